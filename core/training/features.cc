#include "core/training/features.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graphinfo {
namespace {

template <typename T>
FeatureTable DenseTable(const T* x, size_t rows, size_t width) {
  return {rows, width, [=](size_t row, uint32_t* columns, double* values) {
            std::iota(columns, columns + width, 0);
            std::copy_n(x + row * width, width, values);
            return width;
          }};
}

// Calls visit(row, its columns, its values).
template <typename Visit>
void EachRow(const FeatureTable& table, size_t begin, size_t end, Visit visit) {
  Buffer<uint32_t> columns(table.columns);
  Buffer<double> values(table.columns);
  for (size_t i = begin; i < end; ++i) {
    const size_t count = table.read(i, columns.data(), values.data());
    visit(i, columns.data(), std::span(values.data(), count));
  }
}

// Of the entries of a column that are not 0, from the first of them.
struct Moments {
  void Add(double value) {
    if (count++ == 0) first = value;
    const double gap = (value - first) / std::abs(first);
    sum += gap;
    squares += gap * gap;
    size += std::abs(value);
  }

  double count = 0;
  double first = 0;
  double sum = 0;
  double squares = 0;
  double size = 0;
};

}  // namespace

FeatureTable FeatureTable::Of(const Points& x) {
  FeatureTable table = DenseTable(x.row(0), x.size(), x.dimensions());
  table.names.assign(x.column_names().begin(), x.column_names().end());
  return table;
}

FeatureTable FeatureTable::Of(const float* x, size_t rows, size_t columns) {
  return DenseTable(x, rows, columns);
}

FeatureTable FeatureTable::Of(const SparseMatrix<double>& x, size_t columns) {
  return {x.rows(), columns,
          [&x](size_t row, uint32_t* places, double* values) {
            const size_t count = x.starts[row + 1] - x.starts[row];
            std::copy_n(x.indices.data() + x.starts[row], count, places);
            std::copy_n(x.values.data() + x.starts[row], count, values);
            return count;
          }};
}

absl::StatusOr<FeatureScaling> FeatureScaling::Of(
    const FeatureTable& table, int norm, const Context& context,
    std::span<const uint32_t> rows) {
  constexpr size_t kLeastSparse = 32;
  if (table.columns == 0) return FeatureScaling();
  std::vector<bool> used(table.rows, rows.empty());
  for (const uint32_t row : rows) used[row] = true;
  const auto n = static_cast<double>(std::ranges::count(used, true));
  std::vector<Moments> moments(table.columns);
  RETURN_IF_ERROR(
      context.SerialFor(table.rows, 1024, [&](size_t begin, size_t end) {
        EachRow(table, begin, end,
                [&](size_t i, const uint32_t* columns, auto values) {
                  for (size_t k = 0; used[i] && k < values.size(); ++k) {
                    if (values[k] != 0) moments[columns[k]].Add(values[k]);
                  }
                });
      }));
  double entries = 0;
  for (const Moments& own : moments) entries += own.count;
  const bool sparse = norm > 0 && table.columns >= kLeastSparse &&
                      5 * entries < n * static_cast<double>(table.columns);
  FeatureScaling scaling{{}, {}, sparse ? norm : 0, table.names};
  for (const auto& [count, first, sum, squares, size] : moments) {
    const double zero = first > 0 ? -1 : 1;
    const double mean = (sum + (n - count) * zero) / n;
    const double variance = (squares + (n - count)) / n - mean * mean;
    scaling.shifts.push_back(sparse ? 0 : first + mean * std::abs(first));
    scaling.scales.push_back(count == 0 ? 0
                             : sparse   ? count / size
                             : variance > 1e-28
                                 ? 1 / (std::abs(first) * std::sqrt(variance))
                                 : 0);
  }
  return scaling;
}

double KeyOf(std::string_view name) {
  uint64_t key = name.size();
  for (const char letter : name)
    key = Scramble(key * 257 + static_cast<unsigned char>(letter));
  return static_cast<double>(key >> 12);
}

Vocabulary::Vocabulary(std::vector<double> keys) : keys_(std::move(keys)) {
  std::ranges::sort(keys_);
  keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
}

Vocabulary Vocabulary::OfNodes(const Graph& graph) {
  std::vector<double> keys(graph.size());
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = KeyOf(graph.id(i));
  return Vocabulary(std::move(keys));
}

size_t Vocabulary::Find(double key) const {
  const auto found = std::ranges::lower_bound(keys_, key);
  return found != keys_.end() && *found == key ? found - keys_.begin() : size();
}

absl::StatusOr<Features> Features::Of(const char* field,
                                      const FeatureTable& table,
                                      const FeatureScaling& scaling,
                                      const Context& context) {
  if (table.columns != scaling.scales.size())
    return Invalid(field, ": has ", table.columns,
                   " columns, but the model was trained on ",
                   scaling.scales.size());
  for (size_t j = 0; j < std::min(table.names.size(), scaling.names.size());
       ++j) {
    if (table.names[j] != scaling.names[j])
      return Invalid(field, ": column ", j, " is \"", table.names[j],
                     "\", but in training it was \"", scaling.names[j], "\"");
  }
  Features features;
  features.columns_ = table.columns;
  if (table.columns == 0) return features;
  if (scaling.row_norm == 0) {
    Tensor& x = features.dense_;
    x.Reset(table.rows, table.columns);
    std::vector<float> zeros(x.width());
    for (size_t j = 0; j < table.columns; ++j)
      zeros[j] = static_cast<float>(-scaling.shifts[j] * scaling.scales[j]);
    const auto fill = [&](size_t i, const uint32_t* columns, auto values) {
      float* row = x.row(i);
      std::ranges::copy(zeros, row);
      for (size_t k = 0; k < values.size(); ++k)
        row[columns[k]] =
            static_cast<float>((values[k] - scaling.shifts[columns[k]]) *
                               scaling.scales[columns[k]]);
    };
    RETURN_IF_ERROR(context.ParallelFor(
        table.rows, Context::RowGrain(table.columns),
        [&](size_t begin, size_t end) { EachRow(table, begin, end, fill); }));
    return features;
  }
  RowBuilder rows;
  const auto add = [&](size_t, const uint32_t* columns, auto values) {
    double norm = 0;
    for (size_t k = 0; k < values.size(); ++k) {
      values[k] *= scaling.scales[columns[k]];
      norm +=
          scaling.row_norm == 1 ? std::abs(values[k]) : values[k] * values[k];
    }
    if (scaling.row_norm != 1) norm = std::sqrt(norm);
    for (size_t k = 0; k < values.size(); ++k) {
      if (values[k] != 0)
        rows.Add(columns[k], static_cast<float>(values[k] / norm));
    }
    rows.EndRow();
  };
  RETURN_IF_ERROR(context.SerialFor(
      table.rows, 1024,
      [&](size_t begin, size_t end) { EachRow(table, begin, end, add); }));
  features.sparse_ = rows.Build();
  return features;
}

Features::Features(const Graph& graph, const Vocabulary& known)
    : columns_(known.size()) {
  RowBuilder rows;
  for (size_t i = 0; i < graph.size(); ++i) {
    if (const size_t column = known.Find(KeyOf(graph.id(i)));
        column < known.size())
      rows.Add(column, 1);
    rows.EndRow();
  }
  sparse_ = rows.Build();
}

Input Features::input() const {
  if (sparse_.rows() == 0) return {.constant = &dense_};
  return {.sparse = &sparse_, .columns = columns_};
}

Features Features::Rows(std::span<const uint32_t> rows) const {
  Features some;
  some.columns_ = columns_;
  some.dense_.Reset(rows.size(), columns_);
  for (size_t i = 0; columns_ > 0 && i < rows.size(); ++i)
    std::copy_n(dense_.row(rows[i]), dense_.width(), some.dense_.row(i));
  return some;
}

void RowBuilder::AddRows(const SparseMatrix<float>& a, size_t begin, size_t end,
                         size_t offset) {
  const size_t first = a.starts[begin];
  const size_t base = indices_.size();
  indices_.insert(indices_.end(), a.indices.data() + first,
                  a.indices.data() + a.starts[end]);
  values_.insert(values_.end(), a.values.data() + first,
                 a.values.data() + a.starts[end]);
  for (size_t k = base; k < indices_.size(); ++k) indices_[k] += offset;
  for (size_t i = begin; i < end; ++i)
    starts_.push_back(base + a.starts[i + 1] - first);
}

SparseMatrix<float> RowBuilder::Build() const {
  auto matrix = SparseMatrix<float>::Sized(starts_, indices_.size());
  std::ranges::copy(indices_, matrix.indices.data());
  std::ranges::copy(values_, matrix.values.data());
  return matrix;
}

}  // namespace graphinfo
