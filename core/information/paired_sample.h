#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/ksg.h"
#include "core/information/labels.h"
#include "core/information/ties.h"
#include "core/information/variables.h"

namespace graphinfo {

struct PairingOptions {
  bool y_is_class = false;  // If so, y holds 0, 1, 2, ...
  bool drop_copies = true;
  bool keep_order = false;
  uint64_t seed = 0;
};

// The observations of x, y and given, in a form that ignores their units, the
// order of the rows, and which of x and y is which.
//
// Columns that tell nothing are left out, and so are copied rows. A variable
// of few values becomes y, as a class. The rows are in random order.
class PairedSample {
 public:
  static absl::StatusOr<PairedSample> Make(const Points& x, const Points& y,
                                           const Points& given,
                                           const PairingOptions& options,
                                           Context& context);

  size_t size() const { return rows_.size(); }
  const Variables& variables() const { return variables_; }
  bool swapped() const { return swapped_; }
  // Names a column that the other variable fixes, if there is one.
  const std::string& shared_column() const { return shared_column_; }
  // Where y is a class.
  const std::optional<Labels>& labels() const { return labels_; }

  // For neighbour searches: rank scores, with ties broken by seeded noise, and
  // less their smooth dependence on `given`. None of that changes the
  // information.
  absl::StatusOr<Matrix<double>> Scores(const Context& context) const;
  // More columns for `given`, which are functions of it: what it predicts of
  // those that Scores() leaves as they are, such as classes. They keep a ball
  // narrow in the direction that matters.
  absl::StatusOr<Matrix<double>> Propensities(const Points& scores,
                                              const Context& context) const;
  // The resolution of Scores(), and how far apart it puts classes.
  KsgOptions Scale() const;

  // For models of the density: the values, each spread over its rounding step.
  absl::StatusOr<Matrix<double>> Measurements(const Context& context) const;

 private:
  absl::Status DropExactColumns(std::vector<std::string>& names,
                                const Context& context);
  // Of `count` rows, evenly spread.
  absl::StatusOr<Matrix<double>> Values(size_t count,
                                        const Context& context) const;
  absl::Status RegressOutGiven(Matrix<double>& scores,
                               const Context& context) const;

  Variables variables_;
  std::vector<Levels> columns_;
  std::vector<uint32_t> rows_;
  std::optional<Labels> labels_;
  std::string shared_column_;
  bool swapped_ = false;
  uint64_t seed_ = 0;
};

}  // namespace graphinfo
