#include "core/information/labels.h"

#include <algorithm>
#include <cmath>

namespace graphinfo {

std::vector<size_t> Labels::Sizes() const {
  std::vector<size_t> sizes(classes);
  for (const uint32_t label : of_row) ++sizes[label];
  return sizes;
}

std::vector<std::vector<uint32_t>> Labels::Members() const {
  std::vector<std::vector<uint32_t>> members(classes);
  for (size_t i = 0; i < of_row.size(); ++i) members[of_row[i]].push_back(i);
  return members;
}

double Labels::Entropy() const {
  double entropy = 0;
  for (const size_t size : Sizes()) {
    const double share =
        static_cast<double>(size) / static_cast<double>(of_row.size());
    if (size > 0) entropy -= share * std::log(share);
  }
  return entropy;
}

Matrix<double> Labels::AsColumn() const {
  Matrix<double> column(of_row.size(), 1);
  std::ranges::copy(of_row, column.row(0));
  return column;
}

Labels Labels::Rows(std::span<const uint32_t> rows) const {
  Labels chosen{{}, classes};
  chosen.of_row.reserve(rows.size());
  for (const uint32_t row : rows) chosen.of_row.push_back(of_row[row]);
  return chosen;
}

size_t Labels::CrossEdges(const Matrix<int32_t>& edges) const {
  size_t cross = 0;
  for (size_t e = 0; e < edges.rows(); ++e)
    cross += of_row[edges(e, 0)] != of_row[edges(e, 1)] ? 1 : 0;
  return cross;
}

absl::Status CheckLabelCount(const Points& x, const Labels& labels) {
  if (labels.of_row.size() != x.size()) {
    return Invalid("labels: has ", labels.of_row.size(), " rows, but ",
                   x.name(), " has ", x.size(),
                   "; give one label for each row");
  }
  return absl::OkStatus();
}

absl::Status CheckLabels(const Points& x, const Labels& labels) {
  RETURN_IF_ERROR(CheckLabelCount(x, labels));
  if (2 * labels.classes > x.size()) {
    return Invalid("labels: ", x.size(), " rows fall in ", labels.classes,
                   " classes, so the mean class size is below 2; labels must "
                   "name classes, not rows or measurements");
  }
  return absl::OkStatus();
}

}  // namespace graphinfo
