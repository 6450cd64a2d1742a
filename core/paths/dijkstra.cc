#include "core/paths/dijkstra.h"

#include <algorithm>
#include <cmath>

namespace graphinfo {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr size_t kSmallestStage = 512;

}  // namespace

Dijkstra::Dijkstra(const PointGraph& graph, const EdgePower& power,
                   bool complete)
    : graph_(graph),
      power_(power),
      labels_(graph.size()),
      parents_(graph.size()),
      seen_(graph.size()),
      stage_size_(kSmallestStage) {
  std::ranges::fill(labels_, kNever);
  if (complete) shortcuts_.emplace(graph.tree(), power, labels_);
}

template <size_t kDims>
size_t Dijkstra::Expand(ArrivalQueue& queue, size_t most,
                        const Context& context) {
  const size_t d = kDims > 0 ? kDims : graph_.tree().dimensions();
  const double* points = graph_.tree().point(0);
  const auto current = [this](const ArrivalQueue::Entry& entry) {
    return labels_[entry.item] == entry.time();
  };
  size_t count = 0;
  for (double last = 0; const auto* next = queue.Peek(current); ++count) {
    const uint32_t u = next->item;
    const double label = next->time();
    if (count >= most && label > last) limit_ = std::min(limit_, label);
    if (label >= limit_ || context.stopped()) break;
    last = label;
    queue.Pop();
    if (const auto& soon = queue.upcoming(); !soon.empty())
      __builtin_prefetch(graph_.From(soon.back().item).data());
    seen_count_ += seen_[u] ? 0 : 1;
    seen_[u] = true;

    const auto squared = [&](uint32_t v) {
      return ReducedDistance<Norm::kEuclidean>(points + u * d, points + v * d,
                                               d);
    };
    const std::span<const uint32_t> arcs = graph_.From(u);
    if (shortcuts_)
      shortcuts_->Note(u,
                       arcs.empty() ? 0 : power_.AtLeast(squared(arcs.back())));
    for (size_t first = 0; first < arcs.size(); first += 32) {
      // Few arcs help, and which ones is hard to predict.
      uint32_t hopeful = 0;
      for (size_t j = 0; j < std::min<size_t>(32, arcs.size() - first); ++j) {
        const uint32_t v = arcs[first + j];
        hopeful |= uint32_t{label + power_.AtLeast(squared(v)) < labels_[v]}
                   << j;
      }
      for (; hopeful != 0; hopeful &= hopeful - 1) {
        const uint32_t v = arcs[first + std::countr_zero(hopeful)];
        const double distance = label + power_.Exact(squared(v));
        if (distance < labels_[v])
          Offer({distance, u, v}, distance < limit_ ? queue : queue_);
      }
    }
  }
  return count;
}

size_t Dijkstra::Expand(ArrivalQueue& queue, size_t most,
                        const Context& context) {
  const size_t d = graph_.tree().dimensions();
  return d == 2   ? Expand<2>(queue, most, context)
         : d == 3 ? Expand<3>(queue, most, context)
                  : Expand<0>(queue, most, context);
}

absl::Status Dijkstra::RunStage(const Context& context) {
  const size_t before = seen_count_;
  limit_ = stride_ == 0 || !shortcuts_ ? kNever : settled_ + stride_;
  Expand(queue_, stage_size_, context);
  RETURN_IF_ERROR(context.status());
  if (shortcuts_ && limit_ == kNever && stride_ == 0 &&
      seen_count_ < graph_.size()) {
    // The arcs have led nowhere else. Shortcuts are sought nearby first.
    limit_ = std::numeric_limits<double>::min();
    for (const double label : labels_)
      limit_ = std::max(limit_, label < kNever ? 2 * label : 0);
  }
  size_t expanded = seen_count_ - before;
  while (shortcuts_) {
    ASSIGN_OR_RETURN(const std::vector<Hop> steps,
                     shortcuts_->Find(settled_, limit_, context));
    if (steps.empty()) break;
    repairs_.Rewind();
    for (const Hop& step : steps) Offer(step, repairs_);
    expanded += Expand(repairs_, SIZE_MAX, context);
  }

  // Stages grow while they need little mending.
  const size_t gained = seen_count_ - before;
  if (expanded > 2 * gained) {
    stage_size_ = std::max(kSmallestStage, std::min(stage_size_, gained) / 2);
  } else if (2 * expanded <= 3 * gained) {
    stage_size_ = std::min(2 * stage_size_, graph_.size());
  }
  const size_t wanted = std::min(stage_size_, graph_.size());
  const double growth =
      static_cast<double>(wanted) / static_cast<double>(gained + 1);
  stride_ = std::max(limit_ - settled_, 1e-15 * limit_) *
            std::clamp(1.2 * growth, 0.25, gained == 0 ? 16.0 : 4.0);
  settled_ = seen_count_ == graph_.size() ? kNever : limit_;
  return context.status();
}

Hop Dijkstra::BestTo(const double* point, double limit) const {
  return shortcuts_ ? shortcuts_->BestTo(point, limit) : Hop();
}

}  // namespace graphinfo
