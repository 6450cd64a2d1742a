#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// The class of each row, from 0 to classes - 1.
struct Labels {
  std::vector<size_t> Sizes() const;
  // The rows of each class.
  std::vector<std::vector<uint32_t>> Members() const;
  // Of the classes' shares of the rows, in nats.
  double Entropy() const;
  // How many of the pairs of rows are of different classes.
  size_t CrossEdges(const Matrix<int32_t>& edges) const;
  Matrix<double> AsColumn() const;
  Labels Rows(std::span<const uint32_t> rows) const;

  std::vector<uint32_t> of_row;
  size_t classes = 0;
  std::vector<std::string> names = {};  // Of the classes, where they are known.
};

// Whether the class means of some column of x change smoothly from each class
// to the next, by von Neumann's ratio. So they do if the classes are amounts.
bool FollowsClassOrder(const Points& x, const Labels& labels);

// Requires a label for each row of x.
absl::Status CheckLabelCount(const Points& x, const Labels& labels);
// Also a mean class size of at least 2.
absl::Status CheckLabels(const Points& x, const Labels& labels);

}  // namespace graphinfo
