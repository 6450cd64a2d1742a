#pragma once

#include <Eigen/Core>

#include "core/base/matrix.h"

// For this folder only: the others do not see Eigen.

namespace graphinfo {

using Eigen::Index;
using RowMajor =
    Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Eigen::Map<const RowMajor> View(const Points& x) {
  return {x.row(0), static_cast<Index>(x.size()),
          static_cast<Index>(x.dimensions())};
}

inline Eigen::Map<RowMajor> Writable(double* values, size_t rows,
                                     size_t columns) {
  return {values, static_cast<Index>(rows), static_cast<Index>(columns)};
}

}  // namespace graphinfo
