// A cell's state is in its time. A final time is stored as it is, and a
// tentative one negated: -infinity before any, +infinity in an obstacle. As
// unsigned integers the final times are then the least, in order, so choosing
// the upwind neighbour takes no branch.
//
// Cells are accepted in order, but their neighbours are updated in batches, so
// that cache misses overlap and the arithmetic fills vectors. A batch spans a
// small part of the time to cross a cell, and never holds two neighbours, so no
// cell in it would have learnt from another.

#include "core/paths/fast_marching.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <memory>

#include "core/paths/arrival_queue.h"
#include "core/paths/tiling.h"
#include "core/paths/upwind.h"

namespace graphinfo {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr auto kNeverBits = std::bit_cast<uint64_t>(kNever);
constexpr uint64_t kTentative = uint64_t{1} << 63;
// Of the time to cross the fastest cell that a batch touches.
constexpr double kBatchSpan = 0.1;
// Where the speed is this many times the mean speed from the source, T is
// nearly flat, and T / r is the harder one to differentiate.
constexpr double kMaxSpeedup = 4;
// In the largest spacing.
constexpr double kNearSource = 8;

double JustAfter(double time) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(time) + 1);
}

// Offers each node around a source the time of a straight line.
void Seed(const Medium& medium, const Place& source,
          absl::FunctionRef<void(size_t cell, double time)> offer) {
  const Grid& grid = medium.grid();
  const std::span<const double> speed = medium.speed();
  const Grid::Corners corners = grid.CornersOf(source, speed);
  const double own = speed[corners[0].cell];
  double sum = 0;
  double total = 0;
  for (const auto [cell, weight] : corners) {
    sum += weight * (IsJump(own, speed[cell]) ? own : speed[cell]);
    total += weight;
  }
  for (const Grid::Corner& corner : corners) {
    const double range = grid.Distance(source, grid.PlaceOf(corner.cell));
    offer(corner.cell, range * (total / sum + 1 / speed[corner.cell]) / 2);
  }
}

// On a line there is one way to go, and the trapezoid rule gives its time.
absl::Status MarchOnLine(const Medium& medium, std::span<const Place> sources,
                         std::span<double> time, std::span<int32_t> nearest,
                         const Context& context) {
  std::ranges::fill(time, kNever);
  std::ranges::fill(nearest, -1);
  const auto offer = [&](size_t cell, double value, int32_t source) {
    if (!(value < time[cell])) return;
    time[cell] = value;
    if (!nearest.empty()) nearest[cell] = source;
  };
  for (int32_t s = 0; s < std::ssize(sources); ++s)
    Seed(medium, sources[s],
         [&](size_t cell, double value) { offer(cell, value, s); });
  const double half = medium.grid().spacing()[0] / 2;
  const auto pass = [&](size_t from, size_t to) {
    if (time[from] >= time[to]) return;
    const double step = half / std::abs(medium.speed()[from]) +
                        half / std::abs(medium.speed()[to]);
    double later = time[from] + step;
    if (later == time[from]) [[unlikely]]
      later = JustAfter(later);
    offer(to, later, nearest.empty() ? 0 : nearest[from]);
  };
  const size_t last = time.size() - 1;
  RETURN_IF_ERROR(
      context.SerialEach(last, 1, [&](size_t i) { pass(i, i + 1); }));
  return context.SerialEach(last, 1,
                            [&](size_t i) { pass(last - i, last - i - 1); });
}

template <size_t kDims, bool kFactored>
class Marcher {
 public:
  Marcher(const Medium& medium, std::span<const Place> sources, int order,
          std::span<int32_t> nearest)
      : medium_(medium),
        sources_(sources),
        jumps_(medium.jumps().empty() ? nullptr : medium.jumps().data()),
        nearest_(nearest.empty() ? nullptr : nearest.data()),
        tiling_(medium.grid()),
        states_(tiling_.slots()),
        unit_(std::ranges::max(medium.grid().spacing())),
        batch_length_(kBatchSpan * std::ranges::min(medium.grid().spacing()) /
                      unit_) {
    stencils_->dimensions = kDims;
    stencils_->factored = kFactored;
    stencils_->top_speed = medium.top_speed() / unit_;
    for (size_t j = 0; j < kDims; ++j) {
      stride_[j] = medium.grid().stride(j);
      const double step = stencils_->axes[j].step =
          medium.grid().spacing()[j] / unit_;
      steps_[j] = {step, -step};
      stencils_->axes[j].ease.fill(1);
      const int32_t size = medium.grid().shape()[j];
      rungs_[j] = Buffer<Rung>(size);
      for (int32_t at = 0; at < size; ++at) {
        const auto move = [&](int32_t by) -> uint32_t {
          if (at + by < 0 || at + by >= size || std::abs(by) > order) return 0;
          return tiling_.term(j, at + by) - tiling_.term(j, at);
        };
        rungs_[j][at] = {{move(-1), move(1)}, {move(-2), move(2)}};
      }
    }
  }

  absl::Status Run(std::span<double> time, const Context& context) {
    RETURN_IF_ERROR(tiling_.ForEach(
        context, [states = states_.data(), speed = medium_.speed().data(),
                  per_unit = 1 / unit_](size_t cell, uint32_t slot) {
          states[slot] = {speed[cell] > 0 ? -kNever : kNever,
                          speed[cell] * per_unit};
        }));
    if (nearest_ != nullptr) std::fill_n(nearest_, time.size(), -1);
    for (int32_t s = 0; s < std::ssize(sources_); ++s) {
      Seed(medium_, sources_[s], [&](size_t cell, double start) {
        Offer(tiling_.SlotOf(cell), cell, start, s);
      });
    }
    while (AcceptBatch()) {
      if (context.stopped()) return context.status();
      jumps_ == nullptr&& nearest_ == nullptr ? Gather<true>()
                                              : Gather<false>();
      std::array<double, Stencils::kCapacity> times;
      SolveStencils(*stencils_, visit_count_, times.data());
      for (size_t i = 0, count = visit_count_; i < count; ++i) {
        const Visit& visit = visits_[i];
        const Accepted& from = accepted_[visit.from];
        Offer(visit.slot, visit.cell, std::max(times[i], JustAfter(from.time)),
              from.source);
      }
    }
    return tiling_.ForEach(
        context, [states = states_.data(), time](size_t cell, uint32_t slot) {
          time[cell] = std::abs(states[slot].time);
        });
  }

 private:
  struct State {
    double time;
    // Its speed, in units of length a unit of time. Once the time is final, and
    // if it is factored, its pace T / r instead.
    double rate;

    uint64_t bits() const { return std::bit_cast<uint64_t>(time); }
  };
  struct Accepted {
    uint32_t slot;
    uint32_t cell;
    uint32_t open;  // A bit for each direction with a cell to update.
    int32_t source;
    std::array<int32_t, kDims> node;
    double time;
    double pace;
  };
  // From one index of an axis to the slots one and two steps down and up,
  // modulo 2^32. Past an edge the move is 0, so that a cell stands in for its
  // neighbour.
  struct Rung {
    std::array<uint32_t, 2> near;
    std::array<uint32_t, 2> far;
  };
  // A neighbour to update.
  struct Visit {
    uint32_t slot;
    uint32_t cell;
    uint32_t from;
    uint32_t direction;  // Twice the axis, and 1 for upwards.
  };
  static constexpr auto kMoves = [] {
    std::array<std::array<int32_t, kDims>, 2 * kDims> moves{};
    for (size_t j = 0; j < 2 * kDims; ++j)
      moves[j][j / 2] = j % 2 == 0 ? -1 : 1;
    return moves;
  }();

  [[gnu::always_inline]] void Offer(uint32_t slot, uint32_t cell, double time,
                                    int32_t source) {
    if (!(time < -states_[slot].time)) return;
    states_[slot].time = -time;
    if (nearest_ != nullptr) nearest_[cell] = source;
    queue_.Push(time, slot, cell);
  }

  // False if no cell is left.
  [[gnu::noinline]] bool AcceptBatch() {
    State* const states = states_.data();
    const auto current = [states](const ArrivalQueue::Entry& entry) {
      return states[entry.item].bits() == (entry.bits | kTentative);
    };
    const ArrivalQueue::Entry* next = queue_.Peek(current);
    if (next == nullptr) return false;
    const double start = next->time();
    const uint64_t first = next->bits;
    // Each visit may bring a second, for a rival.
    const size_t most =
        Stencils::kCapacity / (2 * kDims) / (nearest_ == nullptr ? 1 : 2);
    double fastest = 0;
    size_t count = 0;
    for (; next != nullptr && count < most &&
           !((next->time() - start) * fastest > batch_length_);
         next = queue_.Peek(current), ++count) {
      Accepted& own = accepted_[count];
      const uint32_t slot = own.slot = next->item;
      uint32_t rest = own.cell = next->tag;
      const double time = own.time = next->time();
      uint32_t open = 0;
      bool beside_batch = false;
#pragma GCC unroll 5
      for (size_t j = 0; j < kDims; ++j) {
        const uint32_t at = j + 1 < kDims ? rest / stride_[j] : rest;
        rest -= at * stride_[j];
        own.node[j] = static_cast<int32_t>(at);
        for (const size_t upwards : {0, 1}) {
          const uint32_t move = rungs_[j][at].near[upwards];
          const State other = states[slot + move];
          const uint64_t tentative = static_cast<int64_t>(other.bits()) >> 63;
          beside_batch |= other.bits() - first < kNeverBits - first;
          open |= (tentative & (move != 0 ? 1 : 0)) << (2 * j + upwards);
          fastest = std::max(
              fastest,
              kFactored ? std::bit_cast<double>(
                              std::bit_cast<uint64_t>(other.rate) & tentative)
                        : other.rate);
        }
      }
      if (beside_batch && count > 0) [[unlikely]]
        break;
      queue_.Pop();
      own.open = open;
      own.source = nearest_ != nullptr ? nearest_[own.cell] : 0;
      states[slot].time = time;
      if constexpr (kFactored) {
        double squared = 0;
        for (size_t j = 0; j < kDims; ++j) {
          const double offset =
              (own.node[j] - sources_[own.source][j]) * steps_[j][0];
          squared += offset * offset;
        }
        states[slot].rate = own.pace =
            squared > 0 ? time / std::sqrt(squared) : 1 / states[slot].rate;
      }
    }
    ListVisits(count);
    if (kFactored && nearest_ != nullptr) AddRivalVisits(count);
    return true;
  }

  void ListVisits(size_t accepted) {
    size_t count = 0;
    for (uint32_t i = 0; i < accepted; ++i) {
      const Accepted own = accepted_[i];
#pragma GCC unroll 10
      for (uint32_t direction = 0; direction < 2 * kDims; ++direction) {
        const size_t j = direction / 2;
        visits_[count] = {
            own.slot + rungs_[j][own.node[j]].near[direction % 2],
            direction % 2 == 0 ? own.cell - stride_[j] : own.cell + stride_[j],
            i, direction};
        count += own.open >> direction & 1;
      }
    }
    visit_count_ = count;
  }

  // A cell that another source holds so far is updated for that source too, or
  // its front would lack the neighbours that ours has taken.
  void AddRivalVisits(uint32_t accepted) {
    for (size_t i = 0, count = visit_count_; i < count; ++i) {
      Visit visit = visits_[i];
      Accepted rival = accepted_[visit.from];
      if (std::exchange(rival.source, nearest_[visit.cell]) ==
              nearest_[visit.cell] ||
          rival.source < 0)
        continue;
      for (size_t direction = 0; direction < 2 * kDims; ++direction) {
        const size_t j = direction / 2;
        const Rung& rung =
            rungs_[j][rival.node[j] + kMoves[visit.direction][j]];
        const State& other = states_[visit.slot + rung.near[direction % 2]];
        if (other.bits() >= kNeverBits ||
            nearest_[visit.cell + kMoves[direction][j] * stride_[j]] !=
                rival.source)
          continue;
        rival.pace = other.rate;
        accepted_[visit.from = accepted++] = rival;
        visits_[visit_count_++] = visit;
        break;
      }
    }
  }

  // kSmooth: there is one source, and no jump.
  template <bool kSmooth>
  [[gnu::noinline]] void Gather() {
    Stencils& stencils = *stencils_;
    const State* const states = states_.data();
    for (size_t i = 0, count = visit_count_; i < count; ++i) {
      const Visit visit = visits_[i];
      const Accepted& from = accepted_[visit.from];
      const int32_t source = kSmooth ? 0 : from.source;
      const double speed = stencils.speed[i] = states[visit.slot].rate;
      const uint32_t jumps =
          kSmooth || jumps_ == nullptr ? 0 : jumps_[visit.cell];
      // Beyond a jump, or after a detour near the source, the cone is no longer
      // the
      // shape of the front.
      const double speedup = from.pace * speed;
      const bool factored =
          kFactored &&
          (!IsJump(speedup, 1) || (speedup <= kMaxSpeedup && jumps == 0 &&
                                   from.time > kNearSource * from.pace));
      const double State::* value = factored ? &State::rate : &State::time;
      stencils.base[i] = factored ? from.pace : -from.time;

#pragma GCC unroll 5
      for (size_t j = 0; j < kDims; ++j) {
        const int32_t at = from.node[j] + kMoves[visit.direction][j];
        const Rung& rung = rungs_[j][at];
        const uint64_t below = states[visit.slot + rung.near[0]].bits();
        const uint64_t above = states[visit.slot + rung.near[1]].bits();
        size_t upwards = above < below ? 1 : 0;
        // Between two fronts, ours comes from the side that is ours, or the
        // source's.
        if (!kSmooth && nearest_ != nullptr && factored &&
            std::max(below, above) < kNeverBits) {
          const bool own_below = nearest_[visit.cell - stride_[j]] == source;
          const bool own_above = nearest_[visit.cell + stride_[j]] == source;
          if (!own_below || !own_above)
            upwards =
                own_above || (!own_below && sources_[source][j] > at) ? 1 : 0;
        }
        const State& first = states[visit.slot + rung.near[upwards]];
        const State& second =
            states[visit.slot + (rung.far[upwards] & ((jumps >> j & 1) - 1))];
        Stencils::Axis& axis = stencils.axes[j];
        axis.time[i] = first.time;
        axis.time_beyond[i] = second.time;
        axis.offset[i] = (at - sources_[source][j]) * steps_[j][upwards];
        if constexpr (kFactored) {
          axis.value[i] = first.*value;
          axis.value_beyond[i] = second.*value;
        }
        if constexpr (kSmooth) continue;
        const uint32_t step = upwards != 0 ? stride_[j] : -stride_[j];
        const bool known = first.bits() < kNeverBits;
        // Across a jump, half of the way is at the neighbour's speed.
        const double* speeds = medium_.speed().data();
        axis.ease[i] =
            known && (jumps >> j & 1) != 0
                ? std::max(1e-100, 2 / (1 + speeds[visit.cell] /
                                                speeds[visit.cell + step]))
                : 1;
        if (nearest_ != nullptr && known) {
          const bool rival = nearest_[visit.cell + step] != source;
          if (rival || (second.bits() < kNeverBits &&
                        nearest_[visit.cell + 2 * step] != source))
            axis.time_beyond[i] = kNever;
          if (!rival || !factored) continue;
          axis.value[i] = PaceOfRival(visit.cell + step, first.time, from);
          if (axis.offset[i] < 0)
            axis.time[i] = kNever;  // It is downwind of us.
        }
      }
    }
  }

  // A guess at our own pace in a cell that another source reached first.
  double PaceOfRival(size_t cell, double time, const Accepted& from) const {
    const double range = medium_.grid().Distance(medium_.grid().PlaceOf(cell),
                                                 sources_[from.source]);
    return range > 0 ? std::max(from.pace, time * unit_ / range) : from.pace;
  }

  const Medium& medium_;
  const std::span<const Place> sources_;
  const uint8_t* const jumps_;
  int32_t* const nearest_;
  const Tiling tiling_;
  Buffer<State> states_;  // By slot.
  const double unit_;     // Of length.
  const double batch_length_;
  std::array<Buffer<Rung>, kDims> rungs_;
  std::array<uint32_t, kDims> stride_;
  std::array<std::array<double, 2>, kDims> steps_;  // And their negatives.
  ArrivalQueue queue_;

  std::array<Accepted, Stencils::kCapacity> accepted_;
  std::array<Visit, Stencils::kCapacity> visits_;
  size_t visit_count_ = 0;
  const std::unique_ptr<Stencils> stencils_ = std::make_unique<Stencils>();
};

template <size_t kDims = 2>
absl::Status MarchIn(const Medium& medium, std::span<const Place> sources,
                     const MarchOptions& options, std::span<double> time,
                     std::span<int32_t> nearest, const Context& context) {
  if constexpr (kDims < kMaxGridDimensions) {
    if (medium.grid().dimensions() > kDims)
      return MarchIn<kDims + 1>(medium, sources, options, time, nearest,
                                context);
  }
  return options.factored
             ? Marcher<kDims, true>(medium, sources, options.order, nearest)
                   .Run(time, context)
             : Marcher<kDims, false>(medium, sources, options.order, nearest)
                   .Run(time, context);
}

}  // namespace

absl::Status March(const Medium& medium, std::span<const Place> sources,
                   const MarchOptions& options, std::span<double> time,
                   std::span<int32_t> nearest, const Context& context) {
  return medium.grid().dimensions() == 1
             ? MarchOnLine(medium, sources, time, nearest, context)
             : MarchIn(medium, sources, options, time, nearest, context);
}

}  // namespace graphinfo
