#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "core/base/matrix.h"

namespace graphinfo {

// The names of the awkward clouds that Cloud() makes.
std::vector<std::string_view> CloudShapes();

Matrix<double> Cloud(std::string_view shape, size_t n, size_t d,
                     uint64_t seed = 0);

inline Matrix<double> Gaussian(size_t n, size_t d, uint64_t seed = 0) {
  return Cloud("gaussian", n, d, seed);
}

Matrix<double> Column(std::initializer_list<double> values);

// Each value of column j becomes value * scale + offset.
Matrix<double> Moved(const Matrix<double>& x, double scale, double offset,
                     size_t j);
// The same for all columns.
Matrix<double> Moved(const Matrix<double>& x, double scale, double offset);
Matrix<double> Rounded(const Matrix<double>& x, double step);
Matrix<double> Shuffled(const Matrix<double>& x, uint64_t seed);
Matrix<double> Stacked(const Matrix<double>& top, const Matrix<double>& bottom);

}  // namespace graphinfo
