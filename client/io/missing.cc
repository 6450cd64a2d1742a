#include "client/io/missing.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace graphinfo {
namespace {

void MarkMissing(const v1::Array& array, std::vector<bool>& missing) {
  for (int i = 0; i < array.strings_size(); ++i) {
    if (array.strings(i).empty())
      missing[i * missing.size() / array.strings_size()] = true;
  }
  const absl::StatusOr<ArrayView> view = ViewOf(array);
  if (!view.ok()) return;
  std::vector<double> row(view->size() / missing.size());
  for (size_t i = 0; i < missing.size(); ++i) {
    view->CopyTo(row, i * row.size());
    for (const double value : row) {
      if (array.levels().empty()
              ? std::isnan(value)
              : array.levels(static_cast<int>(value)).empty())
        missing[i] = true;
    }
  }
}

// Moves the rows that stay to the front, and returns the elements in them.
template <typename Elements>
size_t Compact(Elements& elements, const std::vector<bool>& missing) {
  const auto width = std::ssize(elements) / std::ssize(missing);
  auto out = elements.begin();
  for (ptrdiff_t i = 0; i < std::ssize(missing); ++i) {
    const auto row = elements.begin() + i * width;
    if (!missing[i])
      out = row == out ? out + width : std::move(row, row + width, out);
  }
  return out - elements.begin();
}

}  // namespace

size_t DropMissingRows(std::span<v1::Array* const> arrays) {
  std::vector<bool> missing(arrays[0]->shape(0));
  if (missing.empty()) return 0;
  for (const v1::Array* array : arrays) MarkMissing(*array, missing);
  const auto dropped =
      static_cast<int32_t>(std::count(missing.begin(), missing.end(), true));
  for (v1::Array* array : arrays) {
    if (array->has_raw())
      array->mutable_raw()->resize(Compact(*array->mutable_raw(), missing));
    array->mutable_values()->Truncate(
        static_cast<int>(Compact(*array->mutable_values(), missing)));
    auto& strings = *array->mutable_strings();
    strings.erase(strings.begin() + static_cast<int>(Compact(strings, missing)),
                  strings.end());
    array->set_shape(0, array->shape(0) - dropped);
  }
  return dropped;
}

}  // namespace graphinfo
