#pragma once

#include <optional>
#include <vector>

#include "core/training/molecules.h"
#include "graphinfo/v1/training.pb.h"
#include "server/methods/node_tables.h"

// What networks are trained on and applied to.

namespace graphinfo {

// A graph, and the features of its nodes in either form.
class NodeExamples {
 public:
  NodeExamples() = default;
  NodeExamples(const NodeExamples&) = delete;
  NodeExamples& operator=(const NodeExamples&) = delete;

  // `tables` are the request's others by node.
  absl::Status Read(const v1::Graph& graph, const v1::Array& dense,
                    const v1::SparseTable& sparse,
                    std::vector<NodeTable> tables, Call& call);

  const Graph& graph() const { return graph_; }
  const FeatureTable& features() const { return features_; }

 private:
  absl::Status ReadSparse(const v1::SparseTable& table, Call& call);

  Graph graph_;
  SparseMatrix<double> sparse_;
  FeatureTable features_;
};

// Without columns, if it is not given. Lasts as long as the call.
absl::StatusOr<FeatureTable> ReadFeatures(const RowOwners& owners,
                                          const NodeTable& table, Call& call);

absl::StatusOr<std::vector<LabelledGraph>> ReadLabelledGraphs(
    const pb::RepeatedPtrField<v1::Graph>& graphs, Call& call);

absl::StatusOr<Targets> ReadNodeTargets(const Graph& graph,
                                        const NodeTable& labels,
                                        const NodeTable& split,
                                        std::optional<bool> regression,
                                        Call& call);
absl::StatusOr<Targets> ReadGraphTargets(const RowOwners& graphs,
                                         const NodeTable& labels,
                                         const NodeTable& split, Call& call);

}  // namespace graphinfo
