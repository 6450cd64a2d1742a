#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "graphinfo/v1/data.pb.h"
#include "graphinfo/v1/datasets.pb.h"
#include "proto/schema.h"

// Reading and writing v1::Array, for the server and its clients.

namespace graphinfo {

// The numbers of an array, wherever they are kept.
struct ArrayView {
  size_t size() const;
  // Converts `out.size()` elements, from element `first` on.
  void CopyTo(std::span<double> out, size_t first = 0) const;

  v1::Layout layout;  // With a shape and a definite type.
  std::string_view bytes;
};

size_t ElementBytes(v1::DataType dtype);
// "[178, 13]"
std::string ShapeText(const pb::RepeatedField<int32_t>& shape);
// The bytes that a layout needs, or why it is not valid.
absl::StatusOr<size_t> LayoutBytes(const v1::Layout& layout);

// Checks that the array holds numbers, in one form, that fit its shape. The
// view lasts as long as the array.
absl::StatusOr<ArrayView> ViewOf(const v1::Array& array);
absl::StatusOr<std::vector<double>> ToDoubles(const v1::Array& array);

// Text becomes strings.
v1::Array RawArray(const v1::Layout& layout, std::string bytes);

template <typename T>
constexpr v1::DataType DataTypeOf() {
  if (std::is_floating_point_v<T>)
    return sizeof(T) == 8 ? v1::DATA_TYPE_FLOAT64 : v1::DATA_TYPE_FLOAT32;
  return sizeof(T) == 8 ? v1::DATA_TYPE_INT64 : v1::DATA_TYPE_INT32;
}

// A table with that many columns, or a vector if `columns` is 0.
template <typename T>
ArrayView ViewOf(std::span<const T> values, size_t columns = 0) {
  static_assert(std::is_signed_v<T> && (sizeof(T) == 4 || sizeof(T) == 8));
  v1::Layout layout;
  layout.set_dtype(DataTypeOf<T>());
  layout.add_shape(static_cast<int32_t>(
      columns == 0 ? values.size() : values.size() / columns));
  if (columns != 0) layout.add_shape(static_cast<int32_t>(columns));
  return {layout,
          {reinterpret_cast<const char*>(values.data()), values.size_bytes()}};
}

template <typename T>
v1::Array MakeArray(std::span<const T> values, size_t columns = 0) {
  const ArrayView view = ViewOf(values, columns);
  return RawArray(view.layout, std::string(view.bytes));
}

template <typename T>
v1::Array MakeArray(const Matrix<T>& matrix) {
  return MakeArray(matrix.values(), matrix.columns());
}

// Moves the elements of a raw array to `values` or `integers`.
void RawToList(v1::Array& array);

struct ArrayField {
  std::string path;  // Dotted, as in "samples.0.x".
  v1::Array* array;
};

// Every array that is set in the message, at any depth.
std::vector<ArrayField> ArraysIn(pb::Message& message);

}  // namespace graphinfo
