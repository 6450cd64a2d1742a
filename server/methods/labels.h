#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/context.h"
#include "core/information/labels.h"
#include "proto/arrays.h"

// Arrays whose elements name things: classes, or nodes. The things are numbered
// in ascending order, which for text is numerical if all of it is integers.

namespace graphinfo {

struct LabelOptions {
  int columns = 1;  // Errors name the row, of this many elements.
  // Empty text and NaN are then a class, whose name is empty.
  bool may_be_missing = false;
  // If given, it gets names that are small whole numbers, and the labels none.
  std::vector<int32_t>* numbers = nullptr;
};

absl::StatusOr<Labels> LabelsOfText(
    const pb::RepeatedPtrField<std::string>& texts, const LabelOptions& options,
    const Context& context);

// With `levels`, each number is a position there.
absl::StatusOr<Labels> LabelsOfNumbers(
    const ArrayView& view, const pb::RepeatedPtrField<std::string>& levels,
    const LabelOptions& options, const Context& context);

enum class LabelKind { kClasses, kAmounts, kEither };
// Text names classes, and so do a few whole numbers, or codes that count up.
LabelKind KindOf(const Labels& labels);
// For methods that cannot regress. Up to 10 amounts pass for classes.
absl::Status CheckClasses(const Labels& labels);

// The shortest text that reads back the same.
std::string NumberText(double value);

}  // namespace graphinfo
