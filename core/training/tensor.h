#pragma once

#include <algorithm>
#include <cstddef>

#include "core/base/buffer.h"
#include "core/linalg/products.h"

namespace graphinfo {

// A table of floats and its gradient. Rows are padded with zeros.
class Tensor {
 public:
  Tensor() = default;
  Tensor(size_t rows, size_t columns) {
    Reset(rows, columns);
    std::fill_n(values_, size(), 0);
  }

  // Keeps its memory, if that is enough, and leaves the values unset.
  void Reset(size_t rows, size_t columns) {
    rows_ = rows;
    columns_ = columns;
    reached_ = false;
    Fit(storage_);
    values_ = storage_.data();
  }
  // With the same values, and a gradient of its own.
  Tensor Twin() {
    Tensor twin;
    twin.rows_ = rows_;
    twin.columns_ = columns_;
    twin.values_ = values_;
    return twin;
  }

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  size_t width() const { return PaddedWidth(columns_); }
  size_t size() const { return rows_ * width(); }
  float* row(size_t i = 0) { return values_ + i * width(); }
  const float* row(size_t i = 0) const { return values_ + i * width(); }
  Factor<float> factor() const {
    Factor<float> view(row(), rows_, width());
    view.columns = columns_;
    return view;
  }

  // Whether anything has written the gradient.
  bool reached() const { return reached_; }
  float* gradient(size_t i = 0) { return gradient_.data() + i * width(); }
  // Call before adding to the gradient. Returns the factor for what is there: 0
  // the first time, when it is unset, and then 1.
  float Reach() {
    Fit(gradient_);
    return std::exchange(reached_, true) ? 1 : 0;
  }
  // The same, for a writer that can only add.
  void ReachZeroed() {
    if (Reach() == 0) std::fill_n(gradient(), size(), 0);
  }

 private:
  // Batches vary, so a buffer that must grow takes a margin.
  void Fit(Buffer<float>& buffer) const {
    if (buffer.size() < size())
      buffer = Buffer<float>(size() + (buffer.size() > 0 ? size() / 4 : 0));
  }

  size_t rows_ = 0;
  size_t columns_ = 0;
  float* values_ = nullptr;
  Buffer<float> storage_;
  Buffer<float> gradient_;
  bool reached_ = false;
};

}  // namespace graphinfo
