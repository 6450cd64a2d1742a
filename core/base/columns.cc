#include "core/base/columns.h"

#include <algorithm>
#include <numeric>

namespace graphinfo {

std::vector<size_t> ColumnRange(size_t begin, size_t end) {
  std::vector<size_t> columns(end - begin);
  std::iota(columns.begin(), columns.end(), begin);
  return columns;
}

absl::StatusOr<Matrix<double>> SelectColumns(const Points& x,
                                             std::span<const size_t> columns,
                                             const Context& context) {
  Matrix<double> chosen(x.size(), columns.size());
  RETURN_IF_ERROR(context.ParallelEach(x.size(), columns.size(), [&](size_t i) {
    for (size_t j = 0; j < columns.size(); ++j) chosen(i, j) = x(i, columns[j]);
  }));
  return chosen;
}

absl::StatusOr<Matrix<double>> Gather(const Points& x,
                                      std::span<const uint32_t> rows,
                                      const Context& context) {
  Matrix<double> chosen(rows.size(), x.dimensions());
  RETURN_IF_ERROR(
      context.ParallelEach(rows.size(), x.dimensions(), [&](size_t i) {
        for (size_t j = 0; j < x.dimensions(); ++j)
          chosen(i, j) = x(rows[i], j);
      }));
  return chosen;
}

absl::Status ScaleRows(std::span<const double> factors, const double* x,
                       size_t width, double* y, const Context& context) {
  return context.ParallelEach(factors.size(), width, [&](size_t i) {
    const double factor = factors[i];
    for (size_t c = i * width; c < (i + 1) * width; ++c) y[c] = factor * x[c];
  });
}

absl::StatusOr<Matrix<double>> Beside(std::initializer_list<Points> tables,
                                      const Context& context) {
  size_t columns = 0;
  for (const Points& table : tables) columns += table.dimensions();
  Matrix<double> joint(tables.begin()->size(), columns);
  RETURN_IF_ERROR(context.ParallelEach(joint.rows(), columns, [&](size_t i) {
    double* out = joint.row(i);
    for (const Points& table : tables) {
      for (size_t j = 0; j < table.dimensions(); ++j) *out++ = table(i, j);
    }
  }));
  return joint;
}

}  // namespace graphinfo
