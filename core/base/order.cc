#include "core/base/order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <span>
#include <vector>

namespace graphinfo {
namespace {

// The key in the high half and the index in the low, so no two are equal.
using Entry = __uint128_t;

Entry MakeEntry(double key, uint64_t index) {
  const auto bits = std::bit_cast<uint64_t>(key + 0.0);  // -0 becomes 0.
  constexpr uint64_t kSign = uint64_t{1} << 63;
  return Entry{(bits & kSign) != 0 ? ~bits : bits | kSign} << 64 | index;
}

uint32_t IndexOf(Entry entry) { return static_cast<uint32_t>(entry); }
bool SameKey(Entry a, Entry b) { return (a ^ b) >> 64 == 0; }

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

// Calls entry(i) for every i, and sorts the results.
absl::Status FillAndSort(std::span<Entry> entries,
                         absl::FunctionRef<Entry(size_t)> entry,
                         const Context& context) {
  RETURN_IF_ERROR(context.ParallelFor(entries.size(), Context::kLightGrain,
                                      [&](size_t begin, size_t end) {
                                        for (size_t i = begin; i < end; ++i)
                                          entries[i] = entry(i);
                                      }));
  Sort(entries, context);
  return context.status();
}

absl::StatusOr<Buffer<uint32_t>> Indices(std::span<const Entry> entries,
                                         const Context& context) {
  Buffer<uint32_t> order(entries.size());
  RETURN_IF_ERROR(context.ParallelFor(order.size(), Context::kLightGrain,
                                      [&](size_t begin, size_t end) {
                                        for (size_t i = begin; i < end; ++i) {
                                          order[i] = IndexOf(entries[i]);
                                        }
                                      }));
  return order;
}

}  // namespace

absl::StatusOr<Buffer<uint32_t>> AscendingOrder(
    size_t count, absl::FunctionRef<double(size_t)> key,
    const Context& context) {
  Buffer<Entry> entries(count);
  RETURN_IF_ERROR(FillAndSort(
      entries, [&](size_t i) { return MakeEntry(key(i), i); }, context));
  return Indices(entries, context);
}

absl::StatusOr<Buffer<uint32_t>> RowOrder(const Points& x,
                                          const Context& context) {
  Buffer<Entry> entries(x.size());
  // Each column sorts the runs that the columns before it left tied.
  std::vector<std::span<Entry>> runs = {entries};
  for (size_t j = 0; j < x.dimensions() && !runs.empty(); ++j) {
    std::vector<std::span<Entry>> tied;
    for (const std::span<Entry> run : runs) {
      RETURN_IF_ERROR(FillAndSort(
          run,
          [&](size_t i) {
            const size_t row = j == 0 ? i : IndexOf(run[i]);
            return MakeEntry(x(row, j), row);
          },
          context));
      for (size_t begin = 0, end = 0; begin < run.size(); begin = end) {
        while (end < run.size() && SameKey(run[end], run[begin])) ++end;
        if (end - begin > 1) tied.push_back(run.subspan(begin, end - begin));
      }
    }
    runs = std::move(tied);
  }
  return Indices(entries, context);
}

}  // namespace graphinfo
