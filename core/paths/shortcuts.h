#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/paths/edge_power.h"
#include "core/spatial/kd_tree.h"

namespace graphinfo {

inline constexpr uint32_t kNoVertex = std::numeric_limits<uint32_t>::max();

// A way to `to`, whose last edge comes from `from`.
struct Hop {
  double distance = std::numeric_limits<double>::infinity();
  uint32_t from = kNoVertex;
  uint32_t to = kNoVertex;
};

// The certificate that makes paths in the complete graph exact. Labels D that
// are lengths of real paths are the distances, up to a limit, if and only if
//
//   min(D(v), limit) <= D(u) + |u - v|^gamma    for all pairs.
//
// Each node of the kd-tree keeps the least label in it. With the gap to its
// box, that rules out all but a few leaves near v.
class Shortcuts {
 public:
  Shortcuts(const KdTree& tree, const EdgePower& power,
            std::span<const double> labels);

  // Call when a vertex's arcs have been followed, before it can be a `from`. No
  // other edge of it costs less than `floor`.
  void Note(uint32_t vertex, double floor) {
    const double label = labels_[vertex];
    floors_[vertex] = label + floor;
    for (uint32_t node = leaves_[vertex]; label + floor < least_beyond_[node];
         node = parents_[node])
      least_beyond_[node] = label + floor;
    for (uint32_t node = leaves_[vertex]; label < least_new_[node];
         node = parents_[node]) {
      if (least_new_[node] == kNone) touched_.push_back(node);
      least_new_[node] = label;
      least_[node] = std::min(least_[node], label);
    }
  }

  // The best step to each vertex that breaks the condition, given that labels
  // below `settled` are final. With the limit of the last call, it looks only
  // at vertices noted since.
  absl::StatusOr<std::vector<Hop>> Find(double settled, double limit,
                                        const Context& context);

  // The best step to any point, if it is shorter than `limit`.
  Hop BestTo(const double* point, double limit) const;

 private:
  static constexpr double kNone = std::numeric_limits<double>::infinity();
  template <size_t kDims>
  class Search;

  const KdTree& tree_;
  const EdgePower& power_;
  const std::span<const double> labels_;
  // By vertex.
  Buffer<uint32_t> leaves_;
  std::vector<double> floors_;  // With the label.
  // By node. The root is its own parent.
  std::vector<uint32_t> parents_;
  std::vector<double> least_;
  std::vector<double> least_new_;
  std::vector<double> least_beyond_;  // Of floors_.
  std::vector<uint8_t> final_;
  std::vector<uint32_t> touched_;
  double last_limit_ = -1;
};

}  // namespace graphinfo
