#include "core/gcn/gaussian_factor.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

struct Column {
  double size;  // No entry of column column' is larger.
  std::vector<double> values;
};

// Cholesky's factor, with the largest pivot first. It stops past `most`
// columns.
std::vector<Column> AlongAxis(const Points& x, size_t axis, double width,
                              double negligible, size_t most) {
  const size_t n = x.size();
  std::vector<double> left(n, 1);
  std::vector<Column> columns;
  while (columns.size() <= most) {
    const size_t pivot = std::ranges::max_element(left) - left.begin();
    if (!(left[pivot] > negligible)) break;
    Column next{left[pivot], std::vector<double>(n)};
    for (size_t i = 0; i < n; ++i) {
      const double gap = (x(i, axis) - x(pivot, axis)) / width;
      next.values[i] = std::max(-200.0, -gap * gap / 2);
    }
    Exp(next.values);
    for (const Column& earlier : columns) {
      const double share = earlier.values[pivot];
      for (size_t i = 0; i < n; ++i)
        next.values[i] -= share * earlier.values[i];
    }
    const double scale = 1 / std::sqrt(next.size);
    for (size_t i = 0; i < n; ++i) {
      next.values[i] *= scale;
      left[i] -= next.values[i] * next.values[i];
    }
    left[pivot] = 0;
    columns.push_back(std::move(next));
  }
  return columns;
}

}  // namespace

std::optional<Matrix<double>> GaussianFactor(const Points& x, double width,
                                             double negligible, size_t most) {
  std::vector<std::vector<Column>> axes;
  // For each axis, and each product of columns of the axes before it: with how
  // many of its own that product is worth taking.
  std::vector<std::vector<size_t>> counts(x.dimensions());
  std::vector<double> sizes = {1};
  for (size_t axis = 0; axis < x.dimensions(); ++axis) {
    axes.push_back(AlongAxis(x, axis, width, negligible, most));
    for (const double size : std::exchange(sizes, {})) {
      const size_t before = sizes.size();
      for (const Column& column : axes.back()) {
        if (size * column.size > negligible)
          sizes.push_back(size * column.size);
      }
      counts[axis].push_back(sizes.size() - before);
      if (sizes.size() > most) return std::nullopt;
    }
  }
  Matrix<double> factor(x.size(), sizes.size());
  std::vector<double> own;
  std::vector<double> before(sizes.size());
  for (size_t i = 0; i < x.size(); ++i) {
    factor(i, 0) = 1;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      own.clear();
      for (const Column& column : axes[axis]) own.push_back(column.values[i]);
      double* out = factor.row(i);
      std::copy_n(out, counts[axis].size(), before.begin());
      for (size_t p = 0; p < counts[axis].size(); out += counts[axis][p++]) {
        for (size_t k = 0; k < counts[axis][p]; ++k)
          out[k] = before[p] * own[k];
      }
    }
  }
  return factor;
}

}  // namespace graphinfo
