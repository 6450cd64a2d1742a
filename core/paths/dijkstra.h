#pragma once

#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/paths/arrival_queue.h"
#include "core/paths/edge_power.h"
#include "core/paths/point_graph.h"
#include "core/paths/shortcuts.h"

namespace graphinfo {

// Distances from one source, found in stages so that a search can stop early.
//
// A stage runs Dijkstra's method on the graph's arcs up to a limit. For the
// complete graph it then takes every shortcut below that limit, and goes on
// from there until none is left. Mending each stage before the next keeps an
// early error from spreading through all that follows it.
class Dijkstra {
 public:
  Dijkstra(const PointGraph& graph, const EdgePower& power, bool complete);

  // Before the first stage.
  void Start(uint32_t vertex, double distance) {
    Offer({distance, kNoVertex, vertex}, queue_);
  }
  absl::Status RunStage(const Context& context);

  // Distances below this are final. Infinite once all are.
  double settled() const { return settled_; }
  double distance(uint32_t vertex) const { return labels_[vertex]; }
  uint32_t parent(uint32_t vertex) const { return parents_[vertex]; }
  // In the complete graph, if it is shorter than `limit`.
  Hop BestTo(const double* point, double limit) const;

 private:
  void Offer(const Hop& step, ArrivalQueue& queue) {
    labels_[step.to] = step.distance;
    parents_[step.to] = step.from;
    queue.Push(step.distance, step.to);
  }
  // Expands vertices below limit_, which it lowers after `most` of them.
  // Returns how many.
  template <size_t kDims>
  size_t Expand(ArrivalQueue& queue, size_t most, const Context& context);
  size_t Expand(ArrivalQueue& queue, size_t most, const Context& context);

  const PointGraph& graph_;
  const EdgePower& power_;
  Buffer<double> labels_;
  Buffer<uint32_t> parents_;
  std::vector<bool> seen_;
  size_t seen_count_ = 0;
  std::optional<Shortcuts> shortcuts_;
  ArrivalQueue queue_;
  ArrivalQueue repairs_;  // Labels below the limit that shortcuts led to.

  double settled_ = 0;
  double limit_ = 0;
  double stride_ = 0;  // From one limit to the next; 0 before the first.
  size_t stage_size_;
};

}  // namespace graphinfo
