#include "server/methods/labels.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"

namespace graphinfo {
namespace {

std::string NameOf(std::string_view label) { return std::string(label); }
std::string NameOf(int64_t label) { return std::to_string(label); }
std::string NameOf(double label) { return NumberText(label); }

template <typename Key>
std::vector<uint32_t> Ascending(const std::vector<Key>& keys) {
  std::vector<uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t i) { return keys[i]; });
  if constexpr (std::is_same_v<Key, std::string_view>) {
    std::vector<int64_t> numbers(keys.size());
    const auto whole = [&](uint32_t i) {
      return absl::SimpleAtoi(std::string(keys[i]), &numbers[i]);
    };
    if (std::ranges::all_of(order, whole))
      std::ranges::stable_sort(order, {},
                               [&](uint32_t i) { return numbers[i]; });
  }
  return order;
}

template <typename Label>
absl::StatusOr<Labels> Classify(size_t count, Label label,
                                const Context& context) {
  using Key = decltype(label(0));
  absl::flat_hash_map<Key, uint32_t> codes;
  std::vector<Key> keys;
  Labels labels{std::vector<uint32_t>(count)};
  RETURN_IF_ERROR(context.SerialEach(count, 16, [&](size_t i) {
    const auto [entry, added] = codes.try_emplace(label(i), keys.size());
    if (added) keys.push_back(entry->first);
    labels.of_row[i] = entry->second;
  }));
  std::vector<uint32_t> ranks(keys.size());
  for (const uint32_t code : Ascending(keys)) {
    ranks[code] = labels.classes++;
    labels.names.push_back(NameOf(keys[code]));
  }
  RETURN_IF_ERROR(context.ParallelEach(
      count, 1, [&](size_t i) { labels.of_row[i] = ranks[labels.of_row[i]]; }));
  return labels;
}

absl::Status Missing(size_t row, const std::string& what) {
  return Invalid("row ", row, " is ", what,
                 " (counting from 0); every row needs a label");
}

absl::StatusOr<Labels> ClassifyText(
    size_t count, absl::FunctionRef<std::string_view(size_t)> text,
    size_t columns, const Context& context) {
  for (size_t i = 0; i < count; ++i) {
    if (text(i).empty()) return Missing(i / columns, "empty");
  }
  return Classify(count, text, context);
}

}  // namespace

std::string NumberText(double value) {
  if (value == std::trunc(value) && std::abs(value) < 0x1p53)
    return std::to_string(static_cast<int64_t>(value));
  std::array<char, 32> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), value).ptr};
}

absl::StatusOr<Labels> LabelsOfText(
    const pb::RepeatedPtrField<std::string>& texts, size_t columns,
    const Context& context) {
  return ClassifyText(
      texts.size(),
      [&](size_t i) -> std::string_view { return texts[static_cast<int>(i)]; },
      columns, context);
}

absl::StatusOr<Labels> LabelsOfNumbers(
    const ArrayView& view, const pb::RepeatedPtrField<std::string>& levels,
    size_t columns, const Context& context) {
  // A double would merge large ids.
  if (view.layout.dtype() == v1::DATA_TYPE_INT64 && levels.empty()) {
    const auto whole = [&](size_t i) {
      int64_t label = 0;
      std::memcpy(&label, view.bytes.data() + i * sizeof(label), sizeof(label));
      return label;
    };
    return Classify(view.size(), whole, context);
  }
  std::vector<double> values(view.size());
  view.CopyTo(values);
  for (size_t i = 0; i < values.size(); ++i) {
    const double value = values[i];
    if (!std::isfinite(value))
      return Missing(i / columns, std::isnan(value) ? "NaN" : "infinite");
    if (!levels.empty() &&
        (value < 0 || value >= levels.size() || value != std::trunc(value)))
      return Missing(i / columns,
                     absl::StrCat(value, ", which is no position in levels"));
  }
  if (levels.empty())
    return Classify(
        values.size(), [&](size_t i) { return values[i] + 0.0; }, context);
  return ClassifyText(
      values.size(),
      [&](size_t i) -> std::string_view {
        return levels[static_cast<int>(values[i])];
      },
      columns, context);
}

}  // namespace graphinfo
