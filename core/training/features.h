#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/graph/graph.h"
#include "core/training/tape.h"

namespace graphinfo {

// Finite numbers as they were given, sparse or dense. No columns, if none were.
struct FeatureTable {
  static FeatureTable Of(const Points& x);
  static FeatureTable Of(const float* x, size_t rows, size_t columns);
  static FeatureTable Of(const SparseMatrix<double>& x, size_t columns);

  size_t rows = 0;
  size_t columns = 0;
  // Writes the entries of a row, but perhaps not its zeros, and returns how
  // many.
  std::function<size_t(size_t row, uint32_t* columns, double* values)> read =
      {};
  std::vector<std::string> names = {};
  bool whole_rows = false;  // Whether each is written in full and in order.
};

// A feature is used as (x - shift) scale, so that its unit does not matter.
// Columns of mostly zeros, such as counts of words, are not shifted: each is
// divided by its usual entry, and then each row by its norm. A shift other than
// 0 marks a full column among them, which stays out of the norm.
struct FeatureScaling {
  // From those rows, or from all. `norm` is the one for sparse rows, 1 or 2.
  static absl::StatusOr<FeatureScaling> Of(const FeatureTable& table, int norm,
                                           const Context& context,
                                           std::span<const uint32_t> rows = {});

  std::vector<double> shifts;
  std::vector<double> scales;
  int row_norm = 0;  // 0 for dense features.
  std::vector<std::string> names = {};
};

// A name as a whole number that a double holds.
double KeyOf(std::string_view name);

// The rows of an embedding, by key.
class Vocabulary {
 public:
  Vocabulary() = default;
  explicit Vocabulary(std::vector<double> keys);
  static Vocabulary OfNodes(const Graph& graph);

  const std::vector<double>& keys() const { return keys_; }
  size_t size() const { return keys_.size(); }
  // size(), if it is not there.
  size_t Find(double key) const;

 private:
  std::vector<double> keys_;  // In ascending order.
};

// As a network reads them.
class Features {
 public:
  Features() = default;
  // `field` names the table, which must have the columns of the scaling.
  static absl::StatusOr<Features> Of(const char* field,
                                     const FeatureTable& table,
                                     const FeatureScaling& scaling,
                                     const Context& context);
  // A column for each known node. Any other has a row of zeros.
  Features(const Graph& graph, const Vocabulary& known);

  size_t columns() const { return columns_; }
  Input input() const;
  Features Rows(std::span<const uint32_t> rows) const;

 private:
  size_t columns_ = 0;
  Tensor dense_;
  SparseMatrix<float> sparse_;
};

// Gathers the rows of a sparse matrix, one after another.
class RowBuilder {
 public:
  void Add(size_t column, float value) {
    indices_.push_back(column);
    values_.push_back(value);
  }
  void EndRow() { starts_.push_back(indices_.size()); }
  // Those of `a`, with `offset` added to each column.
  void AddRows(const SparseMatrix<float>& a, size_t begin, size_t end,
               size_t offset);
  size_t rows() const { return starts_.size() - 1; }
  SparseMatrix<float> Build() const;

 private:
  std::vector<size_t> starts_ = {0};
  std::vector<uint32_t> indices_;
  std::vector<float> values_;
};

}  // namespace graphinfo
