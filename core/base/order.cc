#include "core/base/order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <span>

#include "core/base/columns.h"

namespace graphinfo {
namespace {

// The key in the high half and the index in the low, so no two are equal.
using Entry = __uint128_t;

Entry MakeEntry(double key, uint64_t index) {
  const auto bits = std::bit_cast<uint64_t>(key + 0.0);  // -0 becomes 0.
  constexpr uint64_t kSign = uint64_t{1} << 63;
  return Entry{(bits & kSign) != 0 ? ~bits : bits | kSign} << 64 | index;
}

// Splits until the parts are short enough to sort between looks at the stop
// flag.
void Sort(std::span<Entry> entries, const Context& context) {
  if (entries.size() <= Context::kLightGrain) {
    if (!context.stopped())
      boost::sort::pdqsort_branchless(entries.begin(), entries.end());
    return;
  }
  std::array<Entry, 63> sample;
  for (size_t i = 0; i < sample.size(); ++i) {
    sample[i] = entries[(2 * i + 1) * entries.size() / (2 * sample.size())];
  }
  std::sort(sample.begin(), sample.end());
  const Entry pivot = sample[sample.size() / 2];
  size_t below = 0;
  const absl::Status status = context.SerialFor(
      entries.size(), Context::kLightGrain, [&](size_t begin, size_t end) {
        size_t cut = below;
        for (size_t i = begin; i < end; ++i) {
          const bool less = entries[i] < pivot;
          std::swap(entries[i], entries[cut]);
          cut += static_cast<size_t>(less);
        }
        below = cut;
      });
  if (!status.ok()) return;
  Context::Fork([&] { Sort(entries.first(below), context); },
                [&] { Sort(entries.subspan(below), context); });
}

}  // namespace

absl::StatusOr<Buffer<uint32_t>> AscendingOrder(
    size_t count, absl::FunctionRef<double(size_t)> key,
    const Context& context) {
  Buffer<Entry> entries(count);
  RETURN_IF_ERROR(context.ParallelFor(count, Context::kLightGrain,
                                      [&](size_t begin, size_t end) {
                                        for (size_t i = begin; i < end; ++i)
                                          entries[i] = MakeEntry(key(i), i);
                                      }));
  Sort(entries, context);
  Buffer<uint32_t> order(count);
  RETURN_IF_ERROR(context.ParallelFor(
      count, Context::kLightGrain, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i)
          order[i] = static_cast<uint32_t>(entries[i]);
      }));
  return order;
}

absl::StatusOr<Matrix<double>> InHashedOrder(const Points& x,
                                             const Context& context) {
  const auto hash = [&](size_t i) {
    uint64_t digest = 0;
    for (size_t j = 0; j < x.dimensions(); ++j) {
      const auto bits = std::bit_cast<uint64_t>(x(i, j));
      digest = Digest(Digest(digest, bits), bits >> 32);
    }
    return static_cast<double>(digest);
  };
  ASSIGN_OR_RETURN(const Buffer<uint32_t> order,
                   AscendingOrder(x.size(), hash, context));
  return Gather(x, order, context);
}

absl::StatusOr<std::vector<uint32_t>> RandomOrder(size_t count,
                                                  RandomStream random,
                                                  const Context& context) {
  std::vector<uint32_t> order(count);
  RETURN_IF_ERROR(context.SerialEach(count, 4, [&](size_t i) {
    order[i] = i;
    std::swap(order[i], order[random.Below(i + 1)]);
  }));
  return order;
}

}  // namespace graphinfo
