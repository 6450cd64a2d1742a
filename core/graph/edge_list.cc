// Writing each arc straight to its row would miss the cache every time. So arcs
// are first dealt to a few hundred bands of rows, and each band, which fits the
// cache, is then sorted by counting: by the digits of the target, then by row.

#include "core/graph/edge_list.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <type_traits>
#include <utility>

#include "core/base/matrix.h"

namespace graphinfo {
namespace {

struct PlainArc {
  uint32_t target;
  uint32_t row;  // In its band.
};

struct WeightedArc : PlainArc {
  double weight;
};

// Turns counts into the places where their runs begin.
void Accumulate(std::span<size_t> counts) {
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), size_t{0});
}

template <typename Arc>
class ArcSorter {
 public:
  ArcSorter(const EdgeList& edges, bool mirror)
      : edges_(edges), mirror_(mirror) {
    constexpr size_t kBandEdges = 8192;
    constexpr size_t kMostBands = 512;
    const size_t wanted = std::min(edges.size() / kBandEdges + 1, kMostBands);
    shift_ = std::min<int>(std::bit_width(edges.nodes / wanted), 16);
    bands_.resize((edges.nodes >> shift_) + 2);
    out_.starts.resize(edges.nodes + 1);
  }

  absl::StatusOr<SortedArcs> Run(const Context& context) {
    RETURN_IF_ERROR(Deal(context));
    RETURN_IF_ERROR(context.ParallelFor(
        bands_.size() - 1, 1, [&](size_t band, size_t) { Sort(band); }));
    out_.starts.back() = bands_.back();
    out_.loops = loops_;
    out_.repeated = repeated_;
    return std::move(out_);
  }

 private:
  static constexpr bool kWeighted = std::is_same_v<Arc, WeightedArc>;

  // Calls visit(place, source, target, edge), counting on from `places`.
  template <typename Visit>
  void EachArc(size_t begin, size_t end, size_t* places, Visit visit) const {
    const uint32_t* ends = edges_.ends.data();
    const int shift = shift_;
    const bool mirror = mirror_;
    for (size_t e = begin; e < end; ++e) {
      const uint32_t source = ends[2 * e];
      const uint32_t target = ends[2 * e + 1];
      if (kWeighted && edges_.weights[e] == 0) continue;
      visit(places[source >> shift]++, source, target, e);
      if (mirror && source != target)
        visit(places[target >> shift]++, target, source, e);
    }
  }

  // Each range of the list has a place of its own in each band.
  absl::Status Deal(const Context& context) {
    const size_t grain =
        std::clamp<size_t>(edges_.size() / 8 + 1, 1 << 14, 1 << 20);
    auto places =
        Matrix<size_t>::Zeros(edges_.size() / grain + 1, bands_.size() + 16);
    const auto each_arc = [&](auto visit) {
      return context.ParallelFor(
          edges_.size(), grain, [&](size_t begin, size_t end) {
            EachArc(begin, end, places.row(begin / grain), visit);
          });
    };
    RETURN_IF_ERROR(each_arc([](size_t, uint32_t, uint32_t, size_t) {}));
    for (size_t band = 0, next = 0; band < bands_.size(); ++band) {
      bands_[band] = next;
      for (size_t range = 0; range < places.rows(); ++range)
        next += std::exchange(places(range, band), next);
    }
    rows_ = Buffer<uint16_t>(bands_.back());
    out_.targets = Buffer<uint32_t>(bands_.back());
    out_.weights = Buffer<double>(kWeighted ? bands_.back() : 0);
    return each_arc([this, rows = rows_.data(), targets = out_.targets.data(),
                     mask = (1U << shift_) - 1](size_t place, uint32_t source,
                                                uint32_t target, size_t e) {
      rows[place] = source & mask;
      targets[place] = target;
      if (kWeighted) out_.weights[place] = edges_.weights[e];
    });
  }

  Buffer<Arc> ByTarget(size_t begin, size_t count) const {
    Buffer<Arc> arcs(count);
    Buffer<Arc> spare(count);
    for (size_t k = 0; k < count; ++k) {
      arcs[k].target = out_.targets[begin + k];
      arcs[k].row = rows_[begin + k];
      if constexpr (kWeighted) arcs[k].weight = out_.weights[begin + k];
    }
    const int bits = std::bit_width(edges_.nodes);
    const int digits = std::max((bits + 10) / 11, 1);
    const int width = (bits + digits - 1) / digits;
    const uint32_t mask = (1U << width) - 1;
    for (int low = 0; low < bits; low += width) {
      std::vector<size_t> places(mask + 1);
      for (const Arc& arc : arcs) ++places[arc.target >> low & mask];
      Accumulate(places);
      for (Arc* to = spare.data(); const Arc& arc : arcs)
        to[places[arc.target >> low & mask]++] = arc;
      std::swap(arcs, spare);
    }
    return arcs;
  }

  void Sort(size_t band) {
    const size_t begin = bands_[band];
    const size_t first = band << shift_;
    const Buffer<Arc> arcs = ByTarget(begin, bands_[band + 1] - begin);
    std::vector<size_t> places(
        std::min(size_t{1} << shift_, edges_.nodes - first));
    for (const Arc& arc : arcs) ++places[arc.row];
    Accumulate(places);
    for (size_t row = 0; row < places.size(); ++row)
      out_.starts[first + row] = places[row] += begin;
    std::vector<uint32_t> latest(places.size(), ~0U);
    size_t loops = 0;
    size_t repeats = 0;
    for (uint32_t* targets = out_.targets.data(); const Arc arc : arcs) {
      const size_t place = places[arc.row]++;
      targets[place] = arc.target;
      if constexpr (kWeighted) out_.weights[place] = arc.weight;
      loops += arc.target == first + arc.row ? 1 : 0;
      repeats +=
          std::exchange(latest[arc.row], arc.target) == arc.target ? 1 : 0;
    }
    loops_ += loops;
    if (repeats > 0) repeated_ = true;
  }

  const EdgeList& edges_;
  bool mirror_;
  int shift_;                  // A band has 2^shift rows.
  std::vector<size_t> bands_;  // Where each begins, and the last ends.
  Buffer<uint16_t> rows_;      // Of the arcs as they were dealt.
  SortedArcs out_;
  std::atomic<size_t> loops_ = 0;
  std::atomic<bool> repeated_ = false;
};

}  // namespace

absl::StatusOr<SortedArcs> SortArcs(const EdgeList& edges, bool mirror,
                                    const Context& context) {
  if (edges.weights.empty())
    return ArcSorter<PlainArc>(edges, mirror).Run(context);
  return ArcSorter<WeightedArc>(edges, mirror).Run(context);
}

}  // namespace graphinfo
