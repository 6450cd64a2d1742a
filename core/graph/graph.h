#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/status.h"
#include "core/graph/edge_list.h"

namespace graphinfo {

struct GraphOptions {
  // If not set, a matrix that is neither symmetric nor triangular is directed.
  std::optional<bool> directed = {};
  // Whether the edges are the entries of an adjacency matrix.
  bool matrix = false;
  // Otherwise a repeated edge counts once, and its weights must agree.
  bool sum_repeats = false;
};

// A weighted graph in compressed sparse rows. An undirected edge is two arcs
// and a loop is one, so a loop adds its weight to a degree once. No arc has
// weight 0, and a graph whose arcs are symmetric is undirected.
class Graph {
 public:
  // Warns of loops, repeats, and edges that only some list both ways. Messages
  // begin with `name`.
  static absl::StatusOr<Graph> Make(std::string name, EdgeList edges,
                                    const GraphOptions& options,
                                    Context& context);

  size_t size() const { return starts_.size() - 1; }
  size_t arcs() const { return starts_.back(); }
  size_t loops() const { return loops_; }
  size_t edges() const { return directed_ ? arcs() : (arcs() + loops_) / 2; }
  bool directed() const { return directed_; }
  bool weighted() const { return weights_.size() > 0; }
  const std::string& name() const { return name_; }
  const NodeIds& ids() const { return ids_; }
  std::string id(size_t node) const { return ids_[node]; }

  // In ascending order.
  std::span<const uint32_t> Neighbors(size_t node) const {
    return {&targets_[starts_[node]], starts_[node + 1] - starts_[node]};
  }
  // Calls visit(target, weight), in the same order.
  template <typename Visit>
  void EachArc(size_t node, Visit visit) const {
    for (size_t arc = starts_[node]; arc < starts_[node + 1]; ++arc)
      visit(targets_[arc], weighted() ? weights_[arc] : 1.0);
  }
  // 0 where there is no arc.
  double Weight(size_t source, size_t target) const;
  // The weight of the arcs that leave each node.
  std::vector<double> Degrees() const;

  // The same graph, whose node i is this one's order[i].
  Graph Permuted(std::span<const uint32_t> order) const;

  Graph Unweighted() const;
  // Of the edges that are no loops; 1 if there are none.
  double MeanWeight() const;
  // With each weight divided by that.
  Graph Unitless() const;

  absl::Status CheckNoNegativeWeights() const;
  absl::Status CheckUndirected() const;
  // `graph: the edge from "a" to "b"`
  std::string EdgeName(size_t source, size_t target) const;

 private:
  Graph Copy() const;
  // Fills the rows from the list, each edge also backwards if `mirror`.
  // Returns whether any arc repeats another.
  absl::StatusOr<bool> Fill(const EdgeList& edges, bool mirror,
                            const Context& context);
  // Returns how many arcs it took out.
  absl::StatusOr<size_t> MergeRepeats(bool mirror, bool sum_repeats);
  absl::StatusOr<size_t> FillAndMerge(const EdgeList& edges, bool mirror,
                                      bool sum_repeats, const Context& context);
  // Settles the rows, and whether they are directed. Returns how many edges
  // were unexpectedly listed one way only.
  absl::StatusOr<size_t> Build(const EdgeList& edges,
                               const GraphOptions& options, Context& context);
  void Warn(const char* code, size_t count, const std::string& text,
            Context& context) const;

  std::string name_;
  NodeIds ids_;
  std::vector<size_t> starts_ = {0};
  Buffer<uint32_t> targets_;
  Buffer<double> weights_;  // Empty for all 1.
  size_t loops_ = 0;
  bool directed_ = false;
};

}  // namespace graphinfo
