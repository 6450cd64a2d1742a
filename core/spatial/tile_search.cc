// Queries are the rows of a tile and a leaf's points its columns. A tile is a
// small matrix product held in registers, tested against the limits before
// anything is stored.
//
// For the Euclidean norm a cell is |p|^2 - 2 q.p + |q|^2. That is within
// e (|p|^2 + |q|^2) of the truth, with e as in frame-inl.h, so both lengths
// are shrunk by e and the cell is a lower bound. For the max norm a cell is
// computed from differences.

#include "core/spatial/tile_search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "core/base/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/spatial/tile_search.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "core/spatial/frame-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

constexpr Floats kF;
constexpr Ints kI;
// 3 by 4 sums, 3 queries and 1 load fill the sixteen registers of AVX2.
constexpr size_t kTileRows = 3;
constexpr size_t kTileVectors = 4;
constexpr size_t kTileWidth = kTileVectors * kLanes;

size_t WholeTiles(size_t count) {
  return (count + kTileWidth - 1) / kTileWidth * kTileWidth;
}

HWY_INLINE uint64_t MaskBits(hn::Mask<Floats> mask) {
  std::array<uint8_t, 8> bytes{};
  hn::StoreMaskBits(kF, mask, bytes.data());
  return kLanes <= 8 ? bytes[0] : bytes[0] | bytes[1] << 8;
}

// A group of queries in their frame, and one strip of points at a time.
template <Norm kNorm>
class Tiles {
 public:
  // `point_bounds`, if given, are bounds that the points have as queries.
  Tiles(const KdTree& tree, const QueryGroup& group,
        std::span<const double> point_bounds)
      : tree_(tree),
        d_(tree.dimensions()),
        rounding_(RoundingBound(d_)),
        bounds_(group.bounds),
        point_bounds_(point_bounds),
        centre_(group.points[group.points.size() / 2]),
        rows_(group.points.size() * d_),
        lengths_(group.points.size()),
        limits_(group.points.size()),
        strip_(d_ * kTileWidth) {
    double spread = 0;
    for (const double* query : group.points) {
      spread =
          std::max(spread, ReducedDistance(Norm::kMax, query, centre_, d_));
    }
    scale_ = FrameScale(spread, centre_, tree);
    const double row_scale = kNorm == Norm::kMax ? scale_ : -2 * scale_;
    for (size_t q = 0; q < group.points.size(); ++q) {
      const double* query = group.points[q];
      float* row = &rows_[q * d_];
      for (size_t j = 0; j < d_; ++j) {
        row[j] = static_cast<float>((query[j] - centre_[j]) * row_scale);
      }
      lengths_[q] = InFrame(ReducedDistance(kNorm, query, centre_, d_));
      UpdateLimit(q);
    }
  }

  const double* centre() const { return centre_; }
  double scale() const { return scale_; }
  float Coordinate(size_t q, size_t j) const {
    return rows_[q * d_ + j] * (kNorm == Norm::kMax ? 1 : -0.5F);
  }
  // The limit for distances computed from differences.
  float BoxLimit(size_t q) const {
    return Widened(bounds_[q]) + rounding_ * lengths_[q];
  }
  void UpdateLimit(size_t q) { limits_[q] = Widened(bounds_[q]) - RowBias(q); }

  // Calls sink.Take(q, position) for each of `queries` that may want a point
  // of the leaf, and with kBothWays sink.Give(q, position) for the reverse.
  template <bool kBothWays, typename Sink>
  void Scan(std::span<const int32_t> queries, const KdTree::Node& leaf,
            Sink& sink) {
    for (size_t first = 0; first < leaf.size(); first += kTileWidth) {
      LoadStrip<kBothWays>(leaf, first);
      size_t i = 0;
      for (; i + kTileRows <= queries.size(); i += kTileRows) {
        ScanTile<kTileRows, kBothWays>(&queries[i], sink);
      }
      if (queries.size() - i == 2) ScanTile<2, kBothWays>(&queries[i], sink);
      if (queries.size() - i == 1) ScanTile<1, kBothWays>(&queries[i], sink);
    }
  }

 private:
  float InFrame(double reduced) const {
    const double scaled = reduced * scale_ * (kNorm == Norm::kMax ? 1 : scale_);
    // Near the top of the range, a cell that overflowed might be within it.
    return scaled < 1e36 ? static_cast<float>(scaled) : kInfinity;
  }
  float Widened(double bound) const {
    return InFrame(bound) * (1 + rounding_) + kUnderflow;
  }
  // What the query adds to each of its cells.
  float RowBias(size_t q) const {
    return lengths_[q] * (kNorm == Norm::kMax ? -rounding_ : 1 - rounding_);
  }

  template <bool kBothWays>
  void LoadStrip(const KdTree::Node& leaf, size_t first) {
    strip_begin_ = leaf.begin + first;
    strip_size_ = std::min(kTileWidth, leaf.size() - first);
    const double* column = tree_.columns(leaf) + first;
    const size_t stride = leaf.size();
    const size_t d = d_;
    const double* centres = centre_;
    float* strip = strip_.data();
    const auto scale = hn::Set(Doubles(), scale_);
    for (size_t j = 0; j < d; ++j, column += stride) {
      const auto centre = hn::Set(Doubles(), centres[j]);
      for (size_t i = 0; i < kTileWidth; i += kDoubleLanes) {
        StoreInFrame(column + i, centre, scale, strip + j * kTileWidth + i);
      }
    }
    FloatVector lengths[kTileVectors];
    for (auto& length : lengths) length = hn::Zero(kF);
    for (size_t j = 0; kNorm == Norm::kEuclidean && j < d; ++j) {
      for (size_t v = 0; v < kTileVectors; ++v) {
        lengths[v] = AddGap<kNorm>(
            lengths[v], hn::Load(kF, strip + j * kTileWidth + v * kLanes));
      }
    }
    for (size_t v = 0; v < kTileVectors; ++v) {
      const auto real = hn::Lt(hn::Iota(kF, static_cast<float>(v * kLanes)),
                               hn::Set(kF, static_cast<float>(strip_size_)));
      hn::Store(
          hn::IfThenElse(real, hn::Mul(lengths[v], hn::Set(kF, 1 - rounding_)),
                         hn::Set(kF, kInfinity)),
          kF, &column_bias_[v * kLanes]);
    }
    for (size_t i = 0; kBothWays && i < kTileWidth; ++i) {
      column_limits_[i] =
          i < strip_size_ ? Widened(point_bounds_[strip_begin_ + i]) : 0;
    }
  }

  template <size_t kRows, bool kBothWays, typename Sink>
  HWY_INLINE void ScanTile(const int32_t* queries, Sink& sink) {
    FloatVector cells[kRows][kTileVectors];
    std::array<const float*, kRows> rows;
    const size_t d = d_;
    for (size_t r = 0; r < kRows; ++r) {
      rows[r] = rows_.data() + queries[r] * d;
      for (size_t v = 0; v < kTileVectors; ++v) {
        cells[r][v] = hn::Load(kF, &column_bias_[v * kLanes]);
      }
    }
    const float* strip = strip_.data();
    size_t j = 0;
    do {
      FloatVector query[kRows];
#pragma GCC unroll 4
      for (size_t r = 0; r < kRows; ++r) query[r] = hn::Set(kF, rows[r][j]);
#pragma GCC unroll 4
      for (size_t v = 0; v < kTileVectors; ++v) {
        const FloatVector points = hn::Load(kF, strip + v * kLanes);
#pragma GCC unroll 4
        for (size_t r = 0; r < kRows; ++r) {
          cells[r][v] =
              kNorm == Norm::kMax
                  ? AddGap<kNorm>(cells[r][v], hn::Sub(query[r], points))
                  : hn::MulAdd(query[r], points, cells[r][v]);
        }
      }
      strip += kTileWidth;
    } while (++j < d);

    auto far = hn::FirstN(kF, kLanes);
#pragma GCC unroll 4
    for (size_t r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
      for (size_t v = 0; v < kTileVectors; ++v) {
        far = hn::And(far, IsFar<kBothWays>(cells[r][v], queries[r], v));
      }
    }
    if (hn::AllTrue(kF, far)) [[likely]]
      return;
#pragma GCC unroll 4
    for (size_t r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
      for (size_t v = 0; v < kTileVectors; ++v) {
        hn::Store(cells[r][v], kF, &cells_[r][v * kLanes]);
      }
    }
    OfferNear<kBothWays>({queries, kRows}, sink);
  }

  // A cell that overflowed to NaN is not far.
  template <bool kBothWays>
  HWY_INLINE hn::Mask<Floats> IsFar(FloatVector cells, size_t q,
                                    size_t v) const {
    FloatVector limit = hn::Set(kF, limits_[q]);
    if constexpr (kBothWays) {
      limit = hn::Max(limit, hn::Sub(hn::Load(kF, &column_limits_[v * kLanes]),
                                     hn::Set(kF, RowBias(q))));
    }
    return hn::Gt(cells, limit);
  }

  template <bool kBothWays, typename Sink>
  HWY_NOINLINE void OfferNear(std::span<const int32_t> queries, Sink& sink) {
    const uint64_t real = ~uint64_t{0} >> (64 - strip_size_);
    for (size_t r = 0; r < queries.size(); ++r) {
      const size_t q = queries[r];
      uint64_t far = 0;
      for (size_t v = 0; v < kTileVectors; ++v) {
        far |= MaskBits(
                   IsFar<kBothWays>(hn::Load(kF, &cells_[r][v * kLanes]), q, v))
               << (v * kLanes);
      }
      for (uint64_t bits = real & ~far; bits != 0; bits &= bits - 1) {
        const size_t i = std::countr_zero(bits);
        const auto position = static_cast<uint32_t>(strip_begin_ + i);
        if (!(cells_[r][i] > limits_[q])) {
          sink.Take(q, position);
          UpdateLimit(q);
        }
        if constexpr (kBothWays) {
          if (cells_[r][i] > column_limits_[i] - RowBias(q)) continue;
          sink.Give(q, position);
          column_limits_[i] = Widened(point_bounds_[position]);
        }
      }
    }
  }

  const KdTree& tree_;
  size_t d_;
  float rounding_;
  std::span<const double> bounds_;
  std::span<const double> point_bounds_;
  const double* centre_;
  double scale_;
  Buffer<float> rows_;
  Buffer<float> lengths_;
  Buffer<float> limits_;
  Buffer<float> strip_;  // By coordinate: d runs of kTileWidth.
  size_t strip_begin_ = 0;
  size_t strip_size_ = 0;
  alignas(64) std::array<float, kTileWidth> column_bias_;
  alignas(64) std::array<float, kTileWidth> column_limits_;
  alignas(64) std::array<std::array<float, kTileWidth>, kTileRows> cells_;
};

// Tests each node against every query, one in each lane, and scans a leaf for
// just those that it may serve.
template <Norm kNorm>
class GroupWalk {
 public:
  GroupWalk(const KdTree& tree, const QueryGroup& group, Offer offer)
      : tree_(tree),
        group_(group),
        offer_(offer),
        tiles_(tree, group, {}),
        d_(tree.dimensions()),
        width_(WholeTiles(group.points.size())),
        lanes_(d_ * width_),
        limits_(width_),
        labels_(width_),
        near_(width_ / kTileWidth),
        active_(width_),
        centres_(2 * d_ + kDoubleLanes),
        box_(centres_.size()) {
    for (size_t i = 0; i < centres_.size(); ++i)
      centres_[i] = tiles_.centre()[i % d_];
    for (size_t q = 0; q < width_; ++q) {
      const bool real = q < group.points.size();
      for (size_t j = 0; j < d_; ++j) {
        lanes_[q / kTileWidth * kTileWidth * d_ + j * kTileWidth +
               q % kTileWidth] = real ? tiles_.Coordinate(q, j) : 0;
      }
      limits_[q] = real ? tiles_.BoxLimit(q) : -1;
      labels_[q] = real && !group.labels.empty()
                       ? static_cast<int32_t>(group.labels[q])
                       : 0;
    }
  }

  HWY_FLATTEN size_t Run(const Context& context) {
    size_t pairs = 0;
    LeafWalk walk(tree_, tiles_.centre());
    while (const KdTree::Node* leaf = walk.Next(*this)) {
      if (context.stopped()) break;
      const std::span<const int32_t> active(active_.data(), active_count_);
      if (tree_.is_pile(*leaf)) {
        ScanPile(active, *leaf);
      } else {
        tiles_.template Scan<false>(active, *leaf, *this);
        pairs += active.size() * leaf->size();
      }
      // Labelled queries share bounds, so one offer may have lowered them all.
      if (std::exchange(offered_, false) && !group_.labels.empty()) {
        for (size_t q = 0; q < group_.points.size(); ++q) Refresh(q);
      }
    }
    return pairs;
  }

  // Lists the queries whose limits reach the node's box.
  bool Wants(uint32_t node) {
    const size_t d = d_;
    const float* box = box_.data();
    StoreInFrame(tree_.box(node), centres_.data(), tiles_.scale(), 2 * d,
                 box_.data());
    const auto label =
        hn::Set(kI, group_.labels.empty()
                        ? -1
                        : static_cast<int32_t>(group_.node_labels[node]));
    const bool is_leaf = tree_.nodes()[node].is_leaf();
    const float* lanes = lanes_.data();
    size_t count = 0;
    for (size_t first = 0; first < width_; first += kTileWidth) {
      FloatVector gaps[kTileVectors];
      for (auto& gap : gaps) gap = hn::Zero(kF);
      for (size_t j = 0; j < d; ++j, lanes += kTileWidth) {
        const FloatVector low = hn::Set(kF, box[j]);
        const FloatVector high = hn::Set(kF, box[d + j]);
        for (size_t v = 0; v < kTileVectors; ++v) {
          gaps[v] = AddGapToBox<kNorm>(
              gaps[v], hn::Load(kF, lanes + v * kLanes), low, high);
        }
      }
      uint64_t near = 0;
      for (size_t v = 0; v < kTileVectors; ++v) {
        const size_t q = first + v * kLanes;
        const auto own =
            hn::RebindMask(kF, hn::Eq(hn::Load(kI, &labels_[q]), label));
        near |= MaskBits(
                    hn::AndNot(own, hn::Le(gaps[v], hn::Load(kF, &limits_[q]))))
                << (v * kLanes);
      }
      if (!is_leaf && near != 0) return true;
      near_[first / kTileWidth] = near;
    }
    for (size_t first = 0; first < width_; first += kTileWidth) {
      for (uint64_t near = near_[first / kTileWidth]; near != 0;
           near &= near - 1) {
        active_[count++] = static_cast<int32_t>(first + std::countr_zero(near));
      }
    }
    active_count_ = count;
    return count > 0;
  }

  bool Take(size_t q, uint32_t position) {
    const double before = group_.bounds[q];
    const bool more = offer_(q, position);
    offered_ |= group_.bounds[q] < before;
    limits_[q] = tiles_.BoxLimit(q);
    return more;
  }

 private:
  void Refresh(size_t q) {
    tiles_.UpdateLimit(q);
    limits_[q] = tiles_.BoxLimit(q);
  }

  void ScanPile(std::span<const int32_t> queries, const KdTree::Node& pile) {
    for (const int32_t q : queries) {
      uint32_t position = pile.begin;
      while (position < pile.end && Take(q, position)) ++position;
      tiles_.UpdateLimit(q);
    }
  }

  const KdTree& tree_;
  const QueryGroup& group_;
  Offer offer_;
  Tiles<kNorm> tiles_;
  size_t d_;
  size_t width_;
  Buffer<float> lanes_;  // For each kTileWidth queries, by coordinate.
  Buffer<float> limits_;
  Buffer<int32_t> labels_;
  Buffer<uint64_t> near_;
  Buffer<int32_t> active_;
  Buffer<double> centres_;  // Twice over, to match a box.
  Buffer<float> box_;
  size_t active_count_ = 0;
  bool offered_ = false;
};

template <Norm kNorm>
void JoinAs(const KdTree& tree, std::span<const uint32_t> first,
            std::span<const uint32_t> second, std::span<const double> bounds,
            Offer offer) {
  struct Sink {
    void Take(size_t q, uint32_t position) const { offer(begin + q, position); }
    void Give(size_t q, uint32_t position) const { offer(position, begin + q); }
    uint32_t begin;
    Offer offer;
  };
  Sink sink{tree.nodes()[first.front()].begin, offer};
  const size_t count = tree.nodes()[first.back()].end - sink.begin;
  std::vector<const double*> points(count);
  for (size_t q = 0; q < count; ++q) points[q] = tree.point(sink.begin + q);
  std::vector<int32_t> queries(count);
  std::iota(queries.begin(), queries.end(), 0);
  Tiles<kNorm> tiles(tree, {points, bounds.subspan(sink.begin, count)}, bounds);
  for (const uint32_t node : second) {
    if (first.front() == second.front()) {
      tiles.template Scan<false>(queries, tree.nodes()[node], sink);
    } else {
      tiles.template Scan<true>(queries, tree.nodes()[node], sink);
    }
  }
}

}  // namespace

size_t SearchInTiles(const KdTree& tree, Norm norm, const QueryGroup& group,
                     Offer offer, const Context& context) {
  return norm == Norm::kMax
             ? GroupWalk<Norm::kMax>(tree, group, offer).Run(context)
             : GroupWalk<Norm::kEuclidean>(tree, group, offer).Run(context);
}

void JoinLeaves(const KdTree& tree, Norm norm, std::span<const uint32_t> first,
                std::span<const uint32_t> second,
                std::span<const double> bounds, Offer offer) {
  const auto join =
      norm == Norm::kMax ? JoinAs<Norm::kMax> : JoinAs<Norm::kEuclidean>;
  join(tree, first, second, bounds, offer);
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(SearchInTiles);
HWY_EXPORT(JoinLeaves);

size_t SearchInTiles(const KdTree& tree, Norm norm, const QueryGroup& group,
                     Offer offer, const Context& context) {
  return HWY_DYNAMIC_DISPATCH(SearchInTiles)(tree, norm, group, offer, context);
}

void JoinLeaves(const KdTree& tree, Norm norm, std::span<const uint32_t> first,
                std::span<const uint32_t> second,
                std::span<const double> bounds, Offer offer) {
  HWY_DYNAMIC_DISPATCH(JoinLeaves)(tree, norm, first, second, bounds, offer);
}

}  // namespace graphinfo
#endif
