#include "server/methods/labels.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"

namespace graphinfo {
namespace {

std::string NameOf(std::string_view label) { return std::string(label); }
std::string NameOf(int64_t label) { return std::to_string(label); }
std::string NameOf(double label) {
  return std::isinf(label) ? "" : NumberText(label);
}

template <typename Key>
std::vector<uint32_t> Ascending(const std::vector<Key>& keys) {
  std::vector<uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t i) { return keys[i]; });
  if constexpr (std::is_same_v<Key, std::string_view>) {
    std::vector<int64_t> numbers(keys.size());
    const auto whole = [&](uint32_t i) {
      return keys[i].empty() ||
             absl::SimpleAtoi(std::string(keys[i]), &numbers[i]);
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
    const LabelOptions& options, const Context& context) {
  for (size_t i = 0; i < count && !options.may_be_missing; ++i) {
    if (text(i).empty()) return Missing(i / options.columns, "empty");
  }
  return Classify(count, text, context);
}

// The usual ids and codes are integers in a narrow range, for which a table
// takes the place of hashing. Nothing for others.
template <typename Integer>
absl::StatusOr<std::optional<Labels>> ClassifyNarrow(
    const ArrayView& view, const pb::RepeatedPtrField<std::string>& levels,
    std::vector<int32_t>* numbers, const Context& context) {
  const size_t count = view.size();
  const auto value = [bytes = view.bytes.data()](size_t i) {
    std::make_unsigned_t<Integer> own = 0;
    std::memcpy(&own, bytes + i * sizeof(own), sizeof(own));
    return own;
  };
  Labels labels;
  std::vector<uint8_t> seen;
  const auto look = [&, value] {
    decltype(value(0)) most = 0;
    for (size_t i = 0; i < count; ++i) most = std::max(most, value(i));
    if (most >= (levels.empty() ? 4 * count : levels.size())) return;
    seen.resize(most + 1);
    uint8_t* marks = seen.data();
    for (size_t i = 0, end = count; i < end; ++i) marks[value(i)] = 1;
  };
  RETURN_IF_ERROR(context.ParallelFor(
      2, count < Context::kLightGrain ? 2 : 1, [&](size_t begin, size_t end) {
        if (begin == 0) look();
        if (end < 2) return;
        labels.of_row.reserve(count);
        PreferHugePages(labels.of_row.data(), count * sizeof(uint32_t));
        labels.of_row.resize(count);
      }));
  if (seen.empty()) return std::nullopt;
  std::vector<uint32_t> ranks(seen.size());
  std::vector<int32_t> used;
  for (int32_t own = 0; own < std::ssize(seen); ++own) {
    if (seen[own] == 0) continue;
    if (!levels.empty() && levels[own].empty()) return std::nullopt;
    ranks[own] = used.size();
    used.push_back(own);
  }
  labels.classes = used.size();
  if (levels.empty() && numbers != nullptr) {
    *numbers = std::move(used);
  } else if (levels.empty()) {
    for (const int32_t own : used) labels.names.push_back(std::to_string(own));
  } else {
    ASSIGN_OR_RETURN(Labels named, Classify(
                                       used.size(),
                                       [&](size_t k) -> std::string_view {
                                         return levels[used[k]];
                                       },
                                       context));
    for (size_t k = 0; k < used.size(); ++k) ranks[used[k]] = named.of_row[k];
    labels.classes = named.classes;
    labels.names = std::move(named.names);
  }
  const bool unchanged = levels.empty() && labels.classes == seen.size();
  RETURN_IF_ERROR(context.ParallelFor(
      count, Context::kLightGrain, [&](size_t begin, size_t end) {
        uint32_t* codes = labels.of_row.data();
        for (size_t i = begin; i < end; ++i)
          codes[i] = unchanged ? value(i) : ranks[value(i)];
      }));
  return labels;
}

}  // namespace

LabelKind KindOf(const Labels& labels) {
  const std::vector<size_t> sizes = labels.Sizes();
  std::map<double, size_t> tally;
  size_t known = 0;
  bool fractions = false;
  for (size_t k = 0; k < labels.names.size(); ++k) {
    double number = 0;
    if (labels.names[k].empty()) continue;
    if (!absl::SimpleAtod(labels.names[k], &number) || !std::isfinite(number))
      return LabelKind::kClasses;
    fractions = fractions || number != std::trunc(number);
    tally[number] += sizes[k];
    known += sizes[k];
  }
  const size_t kinds = tally.size();
  if (fractions || (kinds > 50 && 2 * kinds > known))
    return LabelKind::kAmounts;
  if (kinds <= 10) return LabelKind::kClasses;
  // Codes count up from 0 or 1, beside any mark for no label. So may counts,
  // but their highest are rare.
  const auto codes = std::distance(tally.upper_bound(0), tally.end());
  const bool numbered = std::cmp_greater_equal(codes + 3, kinds) &&
                        tally.rbegin()->first == static_cast<double>(codes);
  size_t highest = 0;
  for (auto at = std::prev(tally.end(), 3); at != tally.end(); ++at)
    highest += at->second;
  return (numbered || kinds <= 20) && 4 * highest * kinds > 3 * known
             ? LabelKind::kClasses
             : LabelKind::kEither;
}

absl::Status CheckClasses(const Labels& labels) {
  const auto kinds =
      std::ssize(labels.names) - std::ranges::count(labels.names, "");
  if (kinds <= 10 || KindOf(labels) == LabelKind::kClasses)
    return absl::OkStatus();
  return Invalid("labels: its ", kinds,
                 " numbers look like amounts, and this method takes classes, "
                 "not amounts; group them into a few ranges or, if they are "
                 "classes, put a letter before each");
}

std::string NumberText(double value) {
  if (value == std::trunc(value) && std::abs(value) < 0x1p53)
    return std::to_string(static_cast<int64_t>(value));
  std::array<char, 32> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), value).ptr};
}

absl::StatusOr<Labels> LabelsOfText(
    const pb::RepeatedPtrField<std::string>& texts, const LabelOptions& options,
    const Context& context) {
  return ClassifyText(
      texts.size(),
      [&](size_t i) -> std::string_view { return texts[static_cast<int>(i)]; },
      options, context);
}

absl::StatusOr<Labels> LabelsOfNumbers(
    const ArrayView& view, const pb::RepeatedPtrField<std::string>& levels,
    const LabelOptions& options, const Context& context) {
  if (const v1::DataType dtype = view.layout.dtype();
      view.size() < (1 << 29) &&
      (dtype == v1::DATA_TYPE_INT32 || dtype == v1::DATA_TYPE_INT64)) {
    ASSIGN_OR_RETURN(std::optional<Labels> narrow,
                     (dtype == v1::DATA_TYPE_INT32
                          ? ClassifyNarrow<int32_t>
                          : ClassifyNarrow<int64_t>)(view, levels,
                                                     options.numbers, context));
    if (narrow) return *std::move(narrow);
  }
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
    if (std::isnan(value) && options.may_be_missing && levels.empty()) {
      values[i] = INFINITY;
      continue;
    }
    if (!std::isfinite(value))
      return Missing(i / options.columns,
                     std::isnan(value) ? "NaN" : "infinite");
    if (!levels.empty() &&
        (value < 0 || value >= levels.size() || value != std::trunc(value)))
      return Missing(i / options.columns,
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
      options, context);
}

}  // namespace graphinfo
