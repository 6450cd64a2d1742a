#pragma once

#include <string>

#include "core/base/context.h"
#include "core/information/labels.h"
#include "proto/arrays.h"

// Arrays whose elements name things: classes, or nodes. The things are numbered
// in ascending order, which for text is numerical if all of it is integers.
// Errors name the row, of `columns` elements.

namespace graphinfo {

absl::StatusOr<Labels> LabelsOfText(
    const pb::RepeatedPtrField<std::string>& texts, size_t columns,
    const Context& context);

// With `levels`, each number is a position there.
absl::StatusOr<Labels> LabelsOfNumbers(
    const ArrayView& view, const pb::RepeatedPtrField<std::string>& levels,
    size_t columns, const Context& context);

// The shortest text that reads back the same.
std::string NumberText(double value);

}  // namespace graphinfo
