#include "core/base/order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "core/base/columns.h"
#include "hwy/contrib/sort/vqsort.h"

namespace graphinfo {
namespace {

using Entry = uint64_t;

template <typename T>
void SortInVectors(std::span<T> values) {
  thread_local const hwy::Sorter sorter;
  sorter(values.data(), values.size(), hwy::SortAscending());
}

// In the same order as the numbers.
uint64_t BitsOf(double key) {
  const auto bits = std::bit_cast<uint64_t>(key + 0.0);  // -0 becomes 0.
  constexpr uint64_t kSign = uint64_t{1} << 63;
  return (bits & kSign) != 0 ? ~bits : bits | kSign;
}

// Splits until the parts are short enough to sort between looks at the stop
// flag. No two entries may be equal.
void Sort(std::span<Entry> entries, const Context& context) {
  if (entries.size() <= 32) return std::sort(entries.begin(), entries.end());
  if (entries.size() <= Context::kLightGrain) {
    if (!context.stopped()) SortInVectors(entries);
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

void Sort(std::span<double> values) { SortInVectors(values); }
void Sort(std::span<float> values) { SortInVectors(values); }

absl::StatusOr<Buffer<uint32_t>> AscendingOrder(
    size_t count, absl::FunctionRef<double(size_t)> key,
    const Context& context) {
  // An entry is a key whose lowest bits have made way for the index. Keys that
  // agree without those are then sorted by them.
  const int width = std::bit_width(count);
  const Entry low = (Entry{1} << width) - 1;
  Buffer<Entry> entries(count);
  Buffer<uint32_t> rests(count);
  RETURN_IF_ERROR(context.ParallelEach(count, 1, [&](size_t i) {
    const uint64_t bits = BitsOf(key(i));
    entries[i] = (bits & ~low) | i;
    rests[i] = bits & low;
  }));
  Sort(entries, context);
  for (size_t begin = 0, end = 1; begin < count && !context.stopped();
       begin = end++) {
    while (end < count && (entries[begin] ^ entries[end]) <= low) ++end;
    if (end - begin == 1) continue;
    const std::span run(&entries[begin], end - begin);
    for (Entry& entry : run)
      entry = Entry{rests[entry & low]} << width | (entry & low);
    if (!std::ranges::is_sorted(run)) Sort(run, context);
  }
  Buffer<uint32_t> order(count);
  RETURN_IF_ERROR(context.ParallelFor(
      count, Context::kLightGrain, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i)
          order[i] = static_cast<uint32_t>(entries[i] & low);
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
