#include "core/information/labels.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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

bool FollowsClassOrder(const Points& x, const Labels& labels) {
  if (x.size() != labels.of_row.size()) return false;
  const std::vector<size_t> sizes = labels.Sizes();
  auto means = Matrix<double>::Zeros(x.dimensions(), labels.classes);
  for (size_t i = 0; i < x.size(); ++i) {
    const uint32_t own = labels.of_row[i];
    for (size_t j = 0; j < x.dimensions(); ++j)
      means(j, own) += x(i, j) / static_cast<double>(sizes[own]);
  }
  const auto classes = static_cast<double>(labels.classes);
  const double chance = std::sqrt(2 * std::log(200 * x.dimensions()) / classes);
  for (size_t j = 0; j < x.dimensions(); ++j) {
    const double mean = std::reduce(means.row(j), means.row(j + 1)) / classes;
    double steps = 0;
    double spread = 0;
    for (size_t c = 0; c < labels.classes; ++c) {
      steps += c > 0 ? std::pow(means(j, c) - means(j, c - 1), 2) : 0;
      spread += 2 * std::pow(means(j, c) - mean, 2);
    }
    if (steps < std::max(0.2, 1 - chance) * spread) return true;
  }
  return false;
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
