#pragma once

#include <cstddef>
#include <vector>

#include "core/training/model.h"

namespace graphinfo {

// A model's network on one graph.
class NodeNetwork {
 public:
  // Sets what a new model must know of its inputs. Nodes without features are
  // told apart by their ids, unless the network is structural.
  static absl::Status Adapt(const Graph& graph, const FeatureTable& features,
                            Model& model, const Context& context);

  // Messages pass along `adjacency`. The model must outlive the result.
  static absl::StatusOr<NodeNetwork> Of(const Model& model, const Graph& graph,
                                        const SparseMatrix<float>& adjacency,
                                        const FeatureTable& features,
                                        Context& context);

  // Of the two-hop counts, before the model's gain.
  double spread() const { return spread_; }
  // What many passes can share: the features after their first hop. Without
  // rows where that is not fixed.
  Tensor FirstHop(const Context& context) const;
  Tensor* Run(Tape& tape, Parameters& parameters,
              const Tensor& first_hop = {}) const;
  // The same, as a pass of its own outside training.
  Tensor* Evaluate(Tape& tape, Parameters& parameters,
                   const Tensor& first_hop = {}) const;

 private:
  absl::Status CountTwoHops(const Context& context);

  const Model* model_ = nullptr;
  std::vector<SparseMatrix<float>> ways_;
  Features features_;
  // For a structural network (Keriven, Bietti and Vaiter): a row for each node
  // i and anchor q with n (N^2)_iq, and the map to the means over the anchors.
  Tensor two_hops_;
  SparseMatrix<float> means_;
  double spread_ = 1;
};

}  // namespace graphinfo
