// Sixteen queries walk the tree together, one in each vector lane.
//
// A candidate that is within the limit of any query goes into a log, with its
// sixteen float distances. Each query keeps its k + 1 least keys (a distance
// with the log slot in its low bits) by a chain of min and max, without
// branches; its limit is the k-th, widened by the rounding bound.
//
// So the log holds every true neighbour. If key k + 1 is beyond the limit, the
// first k are the neighbours; otherwise (ties, mostly) the log is read again.
// Either way they are measured and ordered in double precision.

#include "core/spatial/lane_search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/spatial/lane_search.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "core/spatial/frame-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

constexpr size_t kWidth = kLaneQueries;
constexpr size_t kVectors = kWidth / kLanes;
constexpr int32_t kSlotMask = 4095;
constexpr size_t kBatch = 4;
constexpr size_t kFlatLeaves = 12;
constexpr auto kNoKey =
    std::bit_cast<int32_t>(std::numeric_limits<float>::max());

template <Norm kNorm, size_t kDims>
class LaneSearch {
 public:
  LaneSearch(const KdTree& tree, const double* queries, size_t count, size_t k)
      : tree_(tree), queries_(queries), count_(count), k_(k) {
    const double* centre = queries + count / 2 * kDims;
    double spread = 0;
    for (size_t q = 0; q < kWidth; ++q) {
      // Spare lanes repeat the last query.
      const double* query = queries + std::min(q, count - 1) * kDims;
      for (size_t j = 0; j < kDims; ++j) {
        centres_[q * kDims + j] = centre[j];
        spread = std::max(spread, std::abs(query[j] - centre[j]));
      }
    }
    scale_ = FrameScale(spread, centre, tree);
    for (size_t q = 0; q < kWidth; ++q) {
      const double* query = queries + std::min(q, count - 1) * kDims;
      for (size_t j = 0; j < kDims; ++j) {
        lanes_[j][q] = static_cast<float>((query[j] - centre[j]) * scale_);
      }
    }
    for (size_t q = 0; q < kWidth; q += kLanes) {
      FloatVector length = hn::Zero(kF);
      for (size_t j = 0; j < kDims; ++j) {
        length = AddGap<kNorm>(length, hn::Load(kF, &lanes_[j][q]));
      }
      hn::Store(
          hn::MulAdd(length, hn::Set(kF, Widening()), hn::Set(kF, kUnderflow)),
          kF, &slack_[q]);
      hn::Store(hn::Set(kF, kInfinity), kF, &limits_[q]);
      for (size_t rank = 0; rank <= k; ++rank) {
        hn::Store(hn::Set(kI, kNoKey), kI, &keys_[rank][q]);
      }
    }
  }

  bool Run(Neighbor* lists) {
    LeafWalk walk(tree_, centres_.data(), kFlatLeaves);
    while (const KdTree::Node* node = walk.Next(*this)) {
      // Testing a few leaves in a row is cheaper than mispredicted descents.
      std::array<uint32_t, kFlatLeaves> wanted;
      size_t count = 0;
      for (const uint32_t leaf : tree_.leaves(*node)) {
        wanted[count] = leaf;
        count += static_cast<size_t>(node->is_leaf() || Wants(leaf));
      }
      const size_t first = logged_;
      for (size_t i = 0; i < count; ++i) {
        if (!LogLeaf(tree_.nodes()[wanted[i]])) return false;
      }
      if (logged_ > first) RankCandidates(first);
    }
    for (size_t q = 0; q < count_; ++q) {
      if (std::bit_cast<float>(keys_[k_][q] & ~kSlotMask) > limits_[q])
          [[likely]] {
        SettleFromKeys(q, lists + q * k_);
      } else {
        SettleFromLog(q, lists);
      }
    }
    return true;
  }

  // Whether the node's box is within the limit of any query.
  bool Wants(uint32_t node) const {
    std::array<float, 2 * kDims + kDoubleLanes> box;
    StoreInFrame(tree_.box(node), centres_.data(), scale_, 2 * kDims,
                 box.data());
    auto near = hn::FirstN(kF, 0);
    for (size_t q = 0; q < kWidth; q += kLanes) {
      FloatVector gap = hn::Zero(kF);
      for (size_t j = 0; j < kDims; ++j) {
        gap = AddGapToBox<kNorm>(gap, hn::Load(kF, &lanes_[j][q]),
                                 hn::Set(kF, box[j]),
                                 hn::Set(kF, box[kDims + j]));
      }
      near = hn::Or(near, hn::Le(gap, hn::Load(kF, &limits_[q])));
    }
    return !hn::AllFalse(kF, near);
  }

 private:
  static constexpr Floats kF{};
  static constexpr Ints kI{};

  // Once from the k-th key to the true distance, once back, and once to spare.
  static float Widening() { return 3 * RoundingBound(kDims); }

  // False if the log is full.
  HWY_INLINE bool LogLeaf(const KdTree::Node& leaf) {
    // Beyond the first k, the copies in a pile are of no use.
    const size_t end = leaf.begin + std::min(leaf.size(), std::max(k_, kWidth));
    for (size_t begin = leaf.begin; begin < end; begin += kWidth) {
      if (logged_ + kWidth + kBatch > kSlotMask) return false;
      LogCandidates(begin, std::min(kWidth, end - begin));
    }
    return true;
  }

  HWY_INLINE void LogCandidates(size_t begin, size_t count) {
    std::array<float, kWidth * kDims> points;
    StoreInFrame(tree_.point(begin), centres_.data(), scale_, points.size(),
                 points.data());
    // Local copies, which the stores to the log cannot be taken to change.
    FloatVector lanes[kDims][kVectors];
    FloatVector limits[kVectors];
    for (size_t v = 0; v < kVectors; ++v) {
      for (size_t j = 0; j < kDims; ++j) {
        lanes[j][v] = hn::Load(kF, &lanes_[j][v * kLanes]);
      }
      limits[v] = hn::Load(kF, &limits_[v * kLanes]);
    }
    size_t slot = logged_;
    for (size_t i = 0; i < count; ++i) {
      auto near = hn::FirstN(kF, 0);
      for (size_t v = 0; v < kVectors; ++v) {
        FloatVector distance = hn::Zero(kF);
        for (size_t j = 0; j < kDims; ++j) {
          distance = AddGap<kNorm>(
              distance,
              hn::Sub(lanes[j][v], hn::Set(kF, points[i * kDims + j])));
        }
        hn::Store(distance, kF, &log_[slot][v * kLanes]);
        near = hn::Or(near, hn::Le(distance, limits[v]));
      }
      positions_[slot] = static_cast<uint32_t>(begin + i);
      slot += static_cast<size_t>(!hn::AllFalse(kF, near));
    }
    logged_ = slot;
  }

  // Merges the log from `first` on into the keys, and tightens the limits.
  HWY_INLINE void RankCandidates(size_t first) {
    const size_t end = logged_;
    const size_t k = k_;
    const auto slot_mask = hn::Set(kI, kSlotMask);
    for (size_t pad = 0; pad + 1 < kBatch; ++pad) {
      for (size_t q = 0; q < kWidth; q += kLanes) {
        hn::Store(hn::Set(kF, kInfinity), kF, &log_[end + pad][q]);
      }
    }
    for (size_t slot = first; slot < end; slot += kBatch) {
      hn::Vec<Ints> carried[kBatch][kVectors];
      for (size_t b = 0; b < kBatch; ++b) {
        for (size_t v = 0; v < kVectors; ++v) {
          const auto bits =
              hn::BitCast(kI, hn::Load(kF, &log_[slot + b][v * kLanes]));
          carried[b][v] = hn::Or(hn::AndNot(slot_mask, bits),
                                 hn::Set(kI, static_cast<int32_t>(slot + b)));
        }
      }
      for (size_t rank = 0; rank <= k; ++rank) {
        for (size_t v = 0; v < kVectors; ++v) {
          auto key = hn::Load(kI, &keys_[rank][v * kLanes]);
          for (size_t b = 0; b < kBatch; ++b) {
            const auto larger = hn::Max(key, carried[b][v]);
            key = hn::Min(key, carried[b][v]);
            carried[b][v] = larger;
          }
          hn::Store(key, kI, &keys_[rank][v * kLanes]);
        }
      }
    }
    for (size_t q = 0; q < kWidth; q += kLanes) {
      const auto kth = hn::Or(hn::Load(kI, &keys_[k - 1][q]), slot_mask);
      hn::Store(hn::MulAdd(hn::BitCast(kF, kth), hn::Set(kF, 1 + Widening()),
                           hn::Load(kF, &slack_[q])),
                kF, &limits_[q]);
    }
  }

  HWY_INLINE Neighbor Measure(size_t q, size_t slot) const {
    const uint32_t position = positions_[slot];
    return {ReducedDistance(kNorm, queries_ + q * kDims,
                            tree_.point(0) + position * kDims, kDims),
            tree_.row(position), position};
  }

  // Puts `neighbor` among the `size` before it, which are in order.
  static HWY_INLINE void Insert(const Neighbor neighbor, Neighbor* list,
                                size_t size) {
    for (; size > 0 && neighbor < list[size - 1]; --size)
      list[size] = list[size - 1];
    list[size] = neighbor;
  }

  HWY_INLINE void SettleFromKeys(size_t q, Neighbor* list) const {
    for (size_t rank = 0, k = k_; rank < k; ++rank) {
      Insert(Measure(q, keys_[rank][q] & kSlotMask), list, rank);
    }
  }

  void SettleFromLog(size_t q, Neighbor* lists) const {
    Neighbor* list = lists + q * k_;
    for (size_t other = q; other-- > 0;) {
      if (std::equal(queries_ + other * kDims, queries_ + (other + 1) * kDims,
                     queries_ + q * kDims)) {
        std::copy_n(lists + other * k_, k_, list);
        return;
      }
    }
    std::array<uint16_t, kSlotMask + 1> slots;
    size_t count = 0;
    for (size_t slot = 0; slot < logged_; ++slot) {
      slots[count] = static_cast<uint16_t>(slot);
      count += static_cast<size_t>(log_[slot][q] <= limits_[q]);
    }
    for (size_t i = 0; i < count; ++i) {
      const Neighbor neighbor = Measure(q, slots[i]);
      if (i < k_ || neighbor < list[k_ - 1]) {
        Insert(neighbor, list, std::min(i, k_ - 1));
      }
    }
  }

  using Row = std::array<float, kWidth>;

  alignas(64) std::array<Row, kDims> lanes_;
  alignas(64) Row slack_;
  alignas(64) Row limits_;
  alignas(
      64) std::array<std::array<int32_t, kWidth>, kMaxLaneNeighbors + 1> keys_;
  // The frame's centre, repeated to match a run of points.
  alignas(64) std::array<double, kWidth * kDims> centres_;
  const KdTree& tree_;
  const double* queries_;
  size_t count_;
  size_t k_;
  double scale_;
  size_t logged_ = 0;
  std::array<uint32_t, kSlotMask + 1> positions_;
  alignas(64) std::array<Row, kSlotMask + 1> log_;
};

template <Norm kNorm, size_t kDims>
HWY_NOINLINE HWY_FLATTEN bool SearchAs(const KdTree& tree,
                                       const double* queries, size_t count,
                                       size_t k, Neighbor* lists) {
  LaneSearch<kNorm, kDims> search(tree, queries, count, k);
  return search.Run(lists);
}

template <size_t kDims = 1>
bool SearchFrom(const KdTree& tree, Norm norm, const double* queries,
                size_t count, size_t k, Neighbor* lists) {
  if constexpr (kDims < kMaxLaneDimensions) {
    if (tree.dimensions() > kDims) {
      return SearchFrom<kDims + 1>(tree, norm, queries, count, k, lists);
    }
  }
  return norm == Norm::kMax
             ? SearchAs<Norm::kMax, kDims>(tree, queries, count, k, lists)
             : SearchAs<Norm::kEuclidean, kDims>(tree, queries, count, k,
                                                 lists);
}

}  // namespace

bool SearchInLanes(const KdTree& tree, Norm norm, const double* queries,
                   size_t count, size_t k, Neighbor* lists) {
  return SearchFrom(tree, norm, queries, count, k, lists);
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(SearchInLanes);

bool SearchInLanes(const KdTree& tree, Norm norm, const double* queries,
                   size_t count, size_t k, Neighbor* lists) {
  return HWY_DYNAMIC_DISPATCH(SearchInLanes)(tree, norm, queries, count, k,
                                             lists);
}

}  // namespace graphinfo
#endif
