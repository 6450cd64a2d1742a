#include "core/comparison/assignment.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linalg/products.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/comparison/assignment.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, kNarrowStep> kD;
constexpr size_t kLanes = hn::MaxLanes(kD);

// Rows are kept as floats, which hold any that a dense table can have.
class Paths {
 public:
  Paths(const Matrix<float>& costs, size_t columns)
      : costs_(costs),
        tolls_(costs.columns(), INFINITY),
        lengths_(costs.columns()),
        from_(costs.columns()),
        owners_(costs.columns(), -1),
        chosen_(costs.rows()) {
    std::fill_n(tolls_.begin(), columns, 0);
  }

  const std::vector<uint32_t>& chosen() const { return chosen_; }

  void Add(size_t first) {
    std::ranges::fill(lengths_, INFINITY);
    closed_.clear();
    size_t column = Relax(first, 0);
    while (owners_[column] >= 0) {
      const auto row = static_cast<size_t>(owners_[column]);
      const Closed closed = {column, std::exchange(lengths_[column], INFINITY),
                             std::exchange(tolls_[column], INFINITY)};
      closed_.push_back(closed);
      column = Relax(row, closed.length - costs_(row, column) - closed.toll);
    }
    for (const Closed& closed : closed_)
      tolls_[closed.column] = closed.toll + (lengths_[column] - closed.length);
    for (size_t row = costs_.rows(); row != first;) {
      row = static_cast<size_t>(owners_[column] = from_[column]);
      column = std::exchange(chosen_[row], column);
    }
  }

 private:
  struct Closed {
    size_t column;
    float length;
    float toll;
  };

  // Extends the paths through a row. Returns the nearest open column, and a
  // free one if it can, or ties would make every path long.
  size_t Relax(size_t row, float base) {
    const float* costs = costs_.row(row);
    const float* tolls = tolls_.data();
    float* lengths = lengths_.data();
    float* from = from_.data();
    const size_t width = lengths_.size();
    const auto own = hn::Set(kD, static_cast<float>(row));
    auto least = hn::Set(kD, INFINITY);
    for (size_t j = 0; j < width; j += kLanes) {
      const auto old = hn::LoadU(kD, lengths + j);
      const auto through = hn::LoadU(kD, costs + j) + hn::LoadU(kD, tolls + j) +
                           hn::Set(kD, base);
      hn::StoreU(hn::IfThenElse(through < old, own, hn::LoadU(kD, from + j)),
                 kD, from + j);
      hn::StoreU(hn::Min(old, through), kD, lengths + j);
      least = hn::Min(least, hn::Min(old, through));
    }
    least = hn::MinOfLanes(kD, least);
    size_t nearest = 0;
    for (size_t j = 0; j < width; j += kLanes) {
      const auto tied = hn::LoadU(kD, lengths + j) == least;
      if (hn::AllFalse(kD, tied)) continue;
      const auto free =
          hn::And(tied, hn::LoadU(kD, &owners_[j]) < hn::Zero(kD));
      if (!hn::AllFalse(kD, free)) return j + hn::FindFirstTrue(kD, free);
      nearest = j + hn::FindFirstTrue(kD, tied);
    }
    return nearest;
  }

  const Matrix<float>& costs_;
  std::vector<float> tolls_;  // The dual prices; infinite while closed.
  std::vector<float> lengths_;
  std::vector<float> from_;
  std::vector<float> owners_;
  std::vector<uint32_t> chosen_;
  std::vector<Closed> closed_;
};

}  // namespace

std::vector<uint32_t> AssignRows(const Matrix<float>& costs, size_t columns,
                                 const Context& context) {
  Paths paths(costs, columns);
  for (size_t row = 0; row < costs.rows() && !context.stopped(); ++row)
    paths.Add(row);
  return paths.chosen();
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(AssignRows);

absl::StatusOr<std::vector<uint32_t>> Assign(const Matrix<float>& costs,
                                             size_t columns,
                                             const Context& context) {
  std::vector<uint32_t> chosen =
      HWY_DYNAMIC_DISPATCH(AssignRows)(costs, columns, context);
  RETURN_IF_ERROR(context.status());
  return chosen;
}

}  // namespace graphinfo
#endif
