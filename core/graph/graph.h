#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/context.h"
#include "core/base/status.h"

namespace graphinfo {

struct EdgeList {
  std::vector<std::string> ids;     // Of the nodes, in order.
  std::vector<uint32_t> ends;       // Two positions in `ids` for each edge.
  std::span<const double> weights;  // Empty for all 1.
};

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
  struct Arc {
    uint32_t target;
    double weight;
  };

  // Warns of loops, repeats, and edges that only some list both ways. Messages
  // begin with `name`.
  static absl::StatusOr<Graph> Make(std::string name, EdgeList edges,
                                    const GraphOptions& options,
                                    Context& context);

  size_t size() const { return ids_.size(); }
  size_t edges() const {
    return directed_ ? arcs_.size() : (arcs_.size() + loops_) / 2;
  }
  bool directed() const { return directed_; }
  const std::string& name() const { return name_; }
  const std::string& id(size_t node) const { return ids_[node]; }

  // In ascending order of target.
  std::span<const Arc> From(size_t node) const {
    return {arcs_.data() + starts_[node], arcs_.data() + starts_[node + 1]};
  }
  // 0 where there is no arc.
  double Weight(size_t source, size_t target) const;
  double Degree(size_t node) const;

  absl::Status CheckNoNegativeWeights() const;

 private:
  // Fills the rows from the list, each edge also backwards if `mirror`.
  // Returns how many arcs repeated others.
  absl::StatusOr<size_t> Fill(const EdgeList& edges, bool mirror,
                              bool sum_repeats, const Context& context);
  std::string EdgeName(size_t source, size_t target) const;

  std::string name_;
  std::vector<std::string> ids_;
  std::vector<size_t> starts_;
  std::vector<Arc> arcs_;
  size_t loops_ = 0;
  bool directed_ = false;
};

}  // namespace graphinfo
