#include "core/training/features.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "absl/container/flat_hash_map.h"

namespace graphinfo {
namespace {

template <typename T>
FeatureTable DenseTable(const T* x, size_t rows, size_t width) {
  return {rows,
          width,
          [=](size_t row, uint32_t* columns, double* values) {
            std::iota(columns, columns + width, 0);
            std::copy_n(x + row * width, width, values);
            return width;
          },
          {},
          true};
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

struct Standard {
  double shift = 0;
  double scale = 0;  // 0 for a constant.
};

// Of the entries of a column that are not 0, from the first of them.
struct Moments {
  void Add(double value) {
    if (count++ == 0) first = value;
    const double gap = (value - first) / std::abs(first);
    sum += gap;
    squares += gap * gap;
    size += std::abs(value);
  }

  // With zeros to make up `n` entries.
  Standard Among(double n) const {
    if (count == 0) return {};
    const double mean = (sum + (n - count) * (first > 0 ? -1 : 1)) / n;
    const double variance = (squares + (n - count)) / n - mean * mean;
    return {first + mean * std::abs(first),
            variance > 1e-28 ? 1 / (std::abs(first) * std::sqrt(variance)) : 0};
  }

  double count = 0;
  double first = 0;
  double sum = 0;
  double squares = 0;
  double size = 0;
};

template <typename Keep>
absl::StatusOr<std::vector<Moments>> MomentsOf(const FeatureTable& table,
                                               const std::vector<bool>& used,
                                               Keep keep,
                                               const Context& context) {
  std::vector<Moments> moments(table.columns);
  const auto add = [&](size_t i, const uint32_t* columns, auto values) {
    for (size_t k = 0; used[i] && k < values.size(); ++k) {
      if (values[k] != 0 && keep(columns[k], values[k]))
        moments[columns[k]].Add(values[k]);
    }
  };
  RETURN_IF_ERROR(context.SerialFor(
      table.rows, 1024,
      [&](size_t begin, size_t end) { EachRow(table, begin, end, add); }));
  return moments;
}

// Standardises a column by its bulk, where a few entries such as -9999 make
// nearly all of its spread. Returns whether there was any such column.
absl::StatusOr<bool> Trim(const FeatureTable& table,
                          const std::vector<bool>& used,
                          std::span<const Moments> all, FeatureScaling& scaling,
                          const Context& context) {
  const auto n = static_cast<double>(std::ranges::count(used, true));
  const auto near = [&](size_t j, double value) {
    return std::abs((value - scaling.shifts[j]) * scaling.scales[j]) < 3;
  };
  ASSIGN_OR_RETURN(const std::vector<Moments> bulk,
                   MomentsOf(table, used, near, context));
  bool trimmed = false;
  for (size_t j = 0; j < table.columns; ++j) {
    if (2 * bulk[j].count <= n) continue;
    const auto [shift, scale] =
        bulk[j].Among(bulk[j].count + (near(j, 0) ? n - all[j].count : 0));
    if (scale <= 5 * scaling.scales[j]) continue;
    scaling.shifts[j] = shift;
    scaling.scales[j] = scale;
    trimmed = true;
  }
  return trimmed;
}

constexpr float kFar = 10;

// Grows slowly far out, so that no node drowns its neighbours.
float Standardised(const FeatureScaling& scaling, size_t j, double value) {
  const double z = (value - scaling.shifts[j]) * scaling.scales[j];
  return static_cast<float>(
      std::abs(z) <= kFar
          ? z
          : std::copysign(kFar + std::log1p(std::abs(z) - kFar), z));
}

// The same for a whole row in order, in vectors. False if any value is far.
bool StandardiseNear(const FeatureScaling& scaling,
                     std::span<const double> values, float* row) {
  const double* shifts = scaling.shifts.data();
  const double* scales = scaling.scales.data();
  int far = 0;
  for (size_t j = 0; j < values.size(); ++j) {
    row[j] = static_cast<float>((values[j] - shifts[j]) * scales[j]);
    far |= std::abs(row[j]) > kFar ? 1 : 0;
  }
  return far == 0;
}

absl::Status CheckUnits(const char* field, const Tensor& x) {
  constexpr float kThirtyDeviations = 13;
  std::vector<uint32_t> far(x.columns());
  for (size_t i = 0; i < x.rows(); ++i) {
    for (size_t j = 0; j < far.size(); ++j)
      far[j] += std::abs(x.row(i)[j]) > kThirtyDeviations ? 1 : 0;
  }
  const auto worst = std::ranges::max_element(far);
  if (*worst <= x.rows() / 2) return absl::OkStatus();
  return Invalid(
      field, ": column ", worst - far.begin(),
      " is mostly far from anything in training; is it in the same unit?");
}

// The columns of `table` with those names, in that order, if it has them all.
std::optional<FeatureTable> Picked(const FeatureTable& table,
                                   const std::vector<std::string>& names) {
  if (names.empty() || table.names == names) return std::nullopt;
  absl::flat_hash_map<std::string, uint32_t> places;
  for (const std::string& name : names) places.emplace(name, places.size());
  const size_t wanted = names.size();
  std::vector<uint32_t> moves(table.columns, wanted);
  for (size_t j = 0; j < table.names.size(); ++j) {
    if (const auto found = places.extract(table.names[j]))
      moves[j] = found.mapped();
  }
  if (table.columns - std::ranges::count(moves, wanted) != wanted)
    return std::nullopt;
  const auto read = [&table, moves, wanted](size_t row, uint32_t* columns,
                                            double* values) {
    size_t kept = 0;
    EachRow(table, row, row + 1, [&](size_t, const uint32_t* from, auto given) {
      for (size_t k = 0; k < given.size(); ++k) {
        if (moves[from[k]] == wanted) continue;
        columns[kept] = moves[from[k]];
        values[kept++] = given[k];
      }
    });
    return kept;
  };
  return FeatureTable{table.rows, wanted, read, names};
}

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
  ASSIGN_OR_RETURN(
      const std::vector<Moments> moments,
      MomentsOf(table, used, [](size_t, double) { return true; }, context));
  double entries = 0;
  for (const Moments& own : moments) entries += own.count;
  const bool sparse = norm > 0 && table.columns >= kLeastSparse &&
                      5 * entries < n * static_cast<double>(table.columns);
  FeatureScaling scaling{{}, {}, sparse ? norm : 0, table.names};
  const auto full = [n](const Moments& own) { return 2 * own.count > n; };
  for (const Moments& own : moments) {
    const auto [shift, scale] = !sparse || full(own) || own.count == 0
                                    ? own.Among(n)
                                    : Standard{0, own.count / own.size};
    scaling.shifts.push_back(shift);
    scaling.scales.push_back(scale);
  }
  bool again = std::ranges::any_of(moments, full);
  for (int pass = 0; again && pass < 3; ++pass) {
    ASSIGN_OR_RETURN(again, Trim(table, used, moments, scaling, context));
  }
  for (size_t j = 0; sparse && j < table.columns; ++j) {
    if (full(moments[j]) && scaling.shifts[j] == 0)
      scaling.shifts[j] = std::numeric_limits<double>::min();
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
  if (const auto picked = Picked(table, scaling.names))
    return Of(field, *picked, scaling, context);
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
      zeros[j] = Standardised(scaling, j, 0);
    std::atomic<bool> maybe_far = false;
    const auto fill = [&](size_t i, const uint32_t* columns, auto values) {
      float* row = x.row(i);
      if (table.whole_rows && StandardiseNear(scaling, values, row)) {
        std::fill(row + table.columns, row + x.width(), 0);
        return;
      }
      if (!maybe_far) maybe_far = true;
      std::ranges::copy(zeros, row);
      for (size_t k = 0; k < values.size(); ++k)
        row[columns[k]] = Standardised(scaling, columns[k], values[k]);
    };
    RETURN_IF_ERROR(context.ParallelFor(
        table.rows, Context::RowGrain(table.columns),
        [&](size_t begin, size_t end) { EachRow(table, begin, end, fill); }));
    if (maybe_far) RETURN_IF_ERROR(CheckUnits(field, x));
    return features;
  }
  RowBuilder rows;
  std::vector<uint32_t> shifted;
  for (uint32_t j = 0; j < table.columns; ++j) {
    if (scaling.shifts[j] != 0) shifted.push_back(j);
  }
  std::vector<double> aside(table.columns);
  const auto add = [&](size_t, const uint32_t* columns, auto values) {
    double norm = 0;
    for (size_t k = 0; k < values.size(); ++k) {
      if (scaling.shifts[columns[k]] != 0)
        aside[columns[k]] = std::exchange(values[k], 0);
      values[k] *= scaling.scales[columns[k]];
      norm +=
          scaling.row_norm == 1 ? std::abs(values[k]) : values[k] * values[k];
    }
    if (scaling.row_norm != 1) norm = std::sqrt(norm);
    for (size_t k = 0; k < values.size(); ++k) {
      if (values[k] != 0)
        rows.Add(columns[k], static_cast<float>(values[k] / norm));
    }
    for (const uint32_t j : shifted)
      rows.Add(j, Standardised(scaling, j, std::exchange(aside[j], 0)));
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
