#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/base/buffer.h"

namespace graphinfo {

// A row-major table that owns its elements, which start uninitialised.
template <typename T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(size_t rows, size_t columns)
      : values_(rows * columns), rows_(rows), columns_(columns) {}

  static Matrix Zeros(size_t rows, size_t columns) {
    Matrix matrix(rows, columns);
    std::ranges::fill(matrix.values_, T{});
    return matrix;
  }
  Matrix Copy() const {
    Matrix matrix(rows_, columns_);
    std::ranges::copy(values_, matrix.values_.begin());
    return matrix;
  }

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  T* row(size_t i) { return values_.data() + i * columns_; }
  const T* row(size_t i) const { return values_.data() + i * columns_; }
  T& operator()(size_t i, size_t j) { return row(i)[j]; }
  const T& operator()(size_t i, size_t j) const { return row(i)[j]; }
  std::span<T> values() { return values_; }
  std::span<const T> values() const { return values_; }

 private:
  Buffer<T> values_;
  size_t rows_ = 0;
  size_t columns_ = 0;
};

// A view of n points in d dimensions, one a row, with the names that messages
// about them use.
class Points {
 public:
  Points(const double* values, size_t size, size_t dimensions,
         std::string_view name = "x",
         std::span<const std::string> column_names = {})
      : values_(values),
        size_(size),
        dimensions_(dimensions),
        name_(name),
        column_names_(column_names) {}
  // NOLINTNEXTLINE(google-explicit-constructor): a view, like std::span.
  Points(const Matrix<double>& matrix, std::string_view name = "x")
      : Points(matrix.row(0), matrix.rows(), matrix.columns(), name) {}

  size_t size() const { return size_; }
  size_t dimensions() const { return dimensions_; }
  const double* row(size_t i) const { return values_ + i * dimensions_; }
  double operator()(size_t i, size_t j) const { return row(i)[j]; }

  Points Rows(size_t begin, size_t end) const {
    return {row(begin), end - begin, dimensions_, name_, column_names_};
  }
  // All the rows, if there are fewer.
  Points First(size_t count) const { return Rows(0, std::min(count, size_)); }

  std::string name() const { return std::string(name_); }
  // Empty where the columns have no names.
  std::span<const std::string> column_names() const { return column_names_; }

 private:
  const double* values_;
  size_t size_;
  size_t dimensions_;
  std::string_view name_;
  std::span<const std::string> column_names_;
};

// Copies some rows, on this thread.
inline Matrix<double> Gather(const Points& x, std::span<const uint32_t> rows) {
  Matrix<double> chosen(rows.size(), x.dimensions());
  for (size_t i = 0; i < rows.size(); ++i)
    std::copy_n(x.row(rows[i]), x.dimensions(), chosen.row(i));
  return chosen;
}

}  // namespace graphinfo
