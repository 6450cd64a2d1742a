#include "core/graphon/block_sweep.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/graphon/block_sweep.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, BlockSweep::kPadding> kD;
constexpr size_t kLanes = hn::MaxLanes(kD);

// out = start + the sum over k of weights[k] row(k), in columns from `column`
// on, which stay in registers kColumns at a time.
template <size_t kColumns, typename Row>
HWY_INLINE void AddRows(const double* start, const double* weights,
                        size_t begin, size_t end, Row row, size_t width,
                        double* out, size_t column = 0) {
  for (; column + kColumns <= width; column += kColumns) {
    hn::Vec<decltype(kD)> sums[kColumns / kLanes];
    for (size_t v = 0; v < kColumns / kLanes; ++v)
      sums[v] = hn::LoadU(kD, start + column + v * kLanes);
    for (size_t k = begin; k < end; ++k) {
      const double* source = row(k) + column;
      for (size_t v = 0; v < kColumns / kLanes; ++v)
        sums[v] = hn::MulAdd(hn::Set(kD, weights[k]),
                             hn::LoadU(kD, source + v * kLanes), sums[v]);
    }
    for (size_t v = 0; v < kColumns / kLanes; ++v)
      hn::StoreU(sums[v], kD, out + column + v * kLanes);
  }
  if constexpr (kColumns > BlockSweep::kPadding) {
    if (column < width)
      AddRows<kColumns - BlockSweep::kPadding>(start, weights, begin, end, row,
                                               width, out, column);
  }
}

// Turns logs into shares. Their entropy is what it returns, plus the log of
// what it multiplies `product` by.
HWY_INLINE double Normalize(const double* logs, size_t width, double* shares,
                            double& product) {
  auto top = hn::LoadU(kD, logs);
  for (size_t c = kLanes; c < width; c += kLanes)
    top = hn::Max(top, hn::LoadU(kD, logs + c));
  top = hn::MaxOfLanes(kD, top);
  auto total = hn::Zero(kD);
  auto moment = hn::Zero(kD);
  for (size_t c = 0; c < width; c += kLanes) {
    // The floor keeps products of shares clear of slow subnormal numbers.
    const auto log = hn::Max(hn::LoadU(kD, logs + c) - top, hn::Set(kD, -200));
    const auto share = hn::Exp(kD, log);
    total = total + share;
    moment = hn::MulAdd(share, log, moment);
    hn::StoreU(share, kD, shares + c);
  }
  const double sum = hn::GetLane(hn::SumOfLanes(kD, total));
  const double inverse = 1 / sum;
  for (size_t c = 0; c < width; c += kLanes)
    hn::StoreU(hn::LoadU(kD, shares + c) * hn::Set(kD, inverse), kD,
               shares + c);
  product *= sum;
  return -hn::GetLane(hn::SumOfLanes(kD, moment)) * inverse;
}

// kWidth is 0 for any.
template <size_t kWidth>
double UpdateAs(const BlockSweep& sweep, size_t begin, size_t end,
                Matrix<double>& earlier) {
  constexpr size_t kColumns = kWidth > 0 ? kWidth : 16;
  const size_t width = kWidth > 0 ? kWidth : sweep.memberships.columns();
  const std::vector<BlockData::Side>& sides = sweep.data.sides();
  const size_t count = sides.size();
  double* const memberships = sweep.memberships.row(0);
  const bool large = sweep.memberships.values().size() > (1 << 16);
  const std::vector<double> zeros(width);
  std::vector<double> features(2 * count * width);
  std::vector<double> logs(width);
  double entropy = 0;
  double product = 1;
  for (size_t i = begin; i < end; ++i) {
    double* own = memberships + i * width;
    for (size_t s = 0; s < count; ++s) {
      const double factor = sides[s].factors[i];
      double* totals = sweep.totals.row(s);
      for (size_t c = 0; c < width; ++c) totals[c] -= factor * own[c];
    }
    for (size_t s = 0; s < count; ++s) {
      const SparseMatrix<double>& edges = sides[s].edges;
      const uint32_t* targets = edges.indices.data();
      const size_t ahead = large ? edges.starts.back() : 0;
      const auto row = [&](size_t arc) {
        if (arc + 24 < ahead) {
          __builtin_prefetch(memberships + targets[arc + 24] * width);
          __builtin_prefetch(memberships + (targets[arc + 24] + 1) * width - 1);
        }
        return memberships + targets[arc] * width;
      };
      const size_t middle = sides[s].middles[i];
      double* before = earlier.row(i - begin) + s * width;
      AddRows<kColumns>(zeros.data(), edges.values.data(), edges.starts[i],
                        middle, row, width, before);
      AddRows<kColumns>(before, edges.values.data(), middle,
                        edges.starts[i + 1], row, width,
                        &features[2 * s * width]);
      const double factor = sides[s].factors[i];
      const double* others = sweep.totals.row(count - 1 - s);
      for (size_t c = 0; c < width; ++c)
        features[(2 * s + 1) * width + c] = factor * others[c];
    }
    AddRows<kColumns>(
        sweep.gains.row(0), features.data(), 0, features.size(),
        [&, first = sweep.gains.row(1)](size_t k) { return first + k * width; },
        width, logs.data());
    entropy += Normalize(logs.data(), width, own, product);
    if (product > 1e200) entropy += std::log(std::exchange(product, 1));
    for (size_t s = 0; s < count; ++s) {
      const double factor = sides[s].factors[i];
      double* totals = sweep.totals.row(s);
      for (size_t c = 0; c < width; ++c) totals[c] += factor * own[c];
    }
    const double both = sides[0].factors[i] * sides.back().factors[i];
    double* last = earlier.row(i - begin) + count * width;
    for (size_t c = 0; c < width; ++c) last[c] = both * own[c];
  }
  return entropy + std::log(product);
}

}  // namespace

double UpdateNodes(const BlockSweep& sweep, size_t begin, size_t end,
                   Matrix<double>& earlier) {
  const size_t width = sweep.memberships.columns();
  return (width == 4    ? UpdateAs<4>
          : width == 8  ? UpdateAs<8>
          : width == 12 ? UpdateAs<12>
                        : UpdateAs<0>)(sweep, begin, end, earlier);
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(UpdateNodes);

double BlockSweep::Update(size_t begin, size_t end,
                          Matrix<double>& earlier) const {
  return HWY_DYNAMIC_DISPATCH(UpdateNodes)(*this, begin, end, earlier);
}

}  // namespace graphinfo
#endif
