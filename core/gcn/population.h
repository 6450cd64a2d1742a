#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/gcn/embedding.h"
#include "core/gcn/profiles.h"
#include "core/graph/graph.h"
#include "core/models/graph_model.h"

namespace graphinfo {

// What a model's graphs tend to as n grows.
struct PopulationLimit {
  Profile degrees;                  // Over their mean.
  std::vector<Profile> embeddings;  // Times n, at each depth.
  // The root mean square sampling error of an entry of a deep embedding.
  double fluctuation;
};

// One of the two things to tell apart: graphs of a model, or observed graphs.
// What it is made from must outlive it.
class Population {
 public:
  // Graphs of a higher density are held as bits.
  static constexpr double kDense = 0.02;

  // With `shuffled`, the order of the nodes tells nothing.
  static absl::StatusOr<Population> Of(const GraphModel& model, int n,
                                       int count, bool shuffled, uint64_t seed,
                                       const Context& context);
  static absl::StatusOr<Population> Of(std::string name,
                                       std::span<const Graph> graphs);

  const std::string& name() const { return name_; }
  size_t count() const { return count_; }
  size_t fewest_nodes() const { return fewest_nodes_; }
  size_t most_nodes() const { return most_nodes_; }
  const GraphModel* model() const { return model_; }  // Null if observed.

  // Draws the same graph for the same index.
  absl::Status With(
      size_t index, const Context& context,
      absl::FunctionRef<absl::Status(const Adjacency&, const Walk&)> visit)
      const;

  // Nothing for observed graphs, or for a kernel too narrow to integrate.
  absl::StatusOr<std::optional<PopulationLimit>> Limit(
      std::span<const int> depths, const Context& context) const;

 private:
  std::string name_;
  size_t count_ = 0;
  size_t fewest_nodes_ = 0;
  size_t most_nodes_ = 0;
  std::span<const Graph> graphs_;
  const GraphModel* model_ = nullptr;
  bool dense_ = false;
  bool shuffled_ = false;
  uint64_t seed_ = 0;
};

}  // namespace graphinfo
