#include "core/information/paired_sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/checks.h"
#include "core/base/random.h"

#include "core/information/exact_relations.h"
#include "core/information/gaussianize.h"
#include "core/information/rank_scores.h"
#include "core/information/replicates.h"
#include "core/information/residuals.h"
#include "core/information/unround.h"

namespace graphinfo {
namespace {

constexpr size_t kMaxClasses = 20;
constexpr size_t kMinMeanClassSize = 20;
constexpr double kClassGap = 1024;

// The columns of one variable that vary.
struct Side {
  static absl::StatusOr<Side> Of(const Points& x, const Context& context) {
    ASSIGN_OR_RETURN(std::vector<Levels> all, FindAllLevels(x, context));
    Side side;
    for (size_t j = 0; j < all.size(); ++j) {
      if (all[j].size() == 1) continue;
      side.columns.push_back(std::move(all[j]));
      side.names.push_back(absl::StrCat(x.name(), ": ", ColumnName(x, j)));
    }
    return side;
  }

  // Sets `classes` if the rows take few values.
  absl::Status FindClasses(const Context& context) {
    const auto many = [](const Levels& levels) {
      return levels.size() > kMaxClasses;
    };
    if (columns.empty() || std::ranges::any_of(columns, many))
      return absl::OkStatus();
    ASSIGN_OR_RETURN(Ties ties, GroupRows(std::move(columns), context));
    columns = std::move(ties.columns);
    if (ties.groups() >
        std::min(kMaxClasses, ties.order.size() / kMinMeanClassSize))
      return absl::OkStatus();
    classes = ties.groups();
    Levels merged{{}, {}, Buffer<uint32_t>(ties.order.size())};
    for (size_t g = 0; g < classes; ++g) {
      merged.values.push_back(static_cast<double>(g));
      merged.counts.push_back(ties.group(g).size());
      for (const uint32_t row : ties.group(g)) merged.of_row[row] = g;
    }
    columns.resize(1);
    names.resize(1);
    columns[0] = std::move(merged);
    return absl::OkStatus();
  }

  std::vector<Levels> columns;
  std::vector<std::string> names;
  size_t classes = 0;
};

// A number from the ranks alone that tells (a, b) from (b, a).
uint64_t Fingerprint(const Levels& a, const Levels& b) {
  uint64_t sum = 0;
  for (size_t i = 0; i < a.of_row.size(); ++i)
    sum += uint64_t{a.of_row[i]} * a.of_row[i] * (b.of_row[i] + 1);
  return sum;
}

// Whether `a` is the one to be y: a class, the fewer classes, or the fewer
// columns.
bool GoesLast(const Side& a, const Side& b) {
  if (a.columns.empty() || b.columns.empty()) return false;
  if (a.classes != b.classes)
    return b.classes == 0 || (a.classes > 0 && a.classes < b.classes);
  if (a.columns.size() != b.columns.size())
    return a.columns.size() < b.columns.size();
  return Fingerprint(a.columns[0], b.columns[0]) <
         Fingerprint(b.columns[0], a.columns[0]);
}

bool IsSmooth(const Levels& levels) {
  return levels.size() > kMaxClasses &&
         5 * size_t{std::ranges::max(levels.counts)} < levels.of_row.size();
}

}  // namespace

absl::StatusOr<PairedSample> PairedSample::Make(const Points& x,
                                                const Points& y,
                                                const Points& given,
                                                const PairingOptions& options,
                                                Context& context) {
  ASSIGN_OR_RETURN(Side first, Side::Of(x, context));
  ASSIGN_OR_RETURN(Side last, Side::Of(y, context));
  ASSIGN_OR_RETURN(Side known, Side::Of(given, context));
  RETURN_IF_ERROR(first.FindClasses(context));
  RETURN_IF_ERROR(last.FindClasses(context));
  PairedSample sample;
  sample.seed_ = options.seed;
  if (options.y_is_class && !last.columns.empty())
    last.classes = last.columns[0].size();
  sample.swapped_ =
      GoesLast(first, last) && (!options.y_is_class || first.classes > 0);
  if (sample.swapped_) std::swap(first, last);
  sample.variables_ = {known.columns.size(), first.columns.size(),
                       last.columns.size()};
  if (first.columns.empty() || last.columns.empty()) return sample;

  std::vector<std::string> names;
  for (Side* side : {&known, &first, &last}) {
    std::ranges::move(side->columns, std::back_inserter(sample.columns_));
    std::ranges::move(side->names, std::back_inserter(names));
  }
  if (options.keep_order) {
    sample.rows_.resize(x.size());
    std::iota(sample.rows_.begin(), sample.rows_.end(), 0);
  } else {
    ASSIGN_OR_RETURN(Ties ties, GroupRows(std::move(sample.columns_), context));
    Thinning thinning;
    if (options.drop_copies && first.classes == 0) {
      std::span<const uint32_t> classes;
      if (last.classes > 0) classes = ties.columns.back().of_row;
      RETURN_IF_ERROR(DropReplicates(ties, classes, options.seed, context));
      ASSIGN_OR_RETURN(thinning, FindThinning(ties, context));
    }
    ASSIGN_OR_RETURN(sample.rows_,
                     RandomRows(ties, thinning, options.seed, context));
    WarnOfCopies(sample.size(), ties.order.size(), context);
    sample.columns_ = std::move(ties.columns);
  }
  if (last.classes > 0) {
    sample.labels_ = {std::vector<uint32_t>(sample.size()), last.classes};
    RETURN_IF_ERROR(context.ParallelEach(sample.size(), 1, [&](size_t i) {
      sample.labels_->of_row[i] =
          sample.columns_.back().of_row[sample.rows_[i]];
    }));
  }
  RETURN_IF_ERROR(sample.DropExactColumns(names, context));
  return sample;
}

absl::Status PairedSample::DropExactColumns(std::vector<std::string>& names,
                                            const Context& context) {
  ASSIGN_OR_RETURN(const Matrix<double> rows,
                   Values(std::min(size(), kRelationRows), context));
  ASSIGN_OR_RETURN(ExactRelations relations,
                   FindExactRelations(rows, variables_, context));
  if (relations.shared) shared_column_ = std::move(names[*relations.shared]);
  std::ranges::sort(relations.redundant, std::greater());
  for (const size_t j : relations.redundant) {
    columns_.erase(columns_.begin() + static_cast<ptrdiff_t>(j));
    --(j < variables_.given       ? variables_.given
       : j < variables_.first_y() ? variables_.x
                                  : variables_.y);
  }
  return absl::OkStatus();
}

KsgOptions PairedSample::Scale() const {
  KsgOptions scale{.resolution = 1 / static_cast<double>(size())};
  if (labels_) scale.apart = kClassGap / 2;
  return scale;
}

absl::StatusOr<Matrix<double>> PairedSample::Scores(
    const Context& context) const {
  const size_t d = columns_.size();
  const size_t measured = labels_ ? d - 1 : d;
  Matrix<double> scores(size(), d);
  ASSIGN_OR_RETURN(
      const auto breaks,
      FindBreaks(std::span(columns_).first(measured), rows_, context));
  for (size_t j = 0; j < measured; ++j) {
    ASSIGN_OR_RETURN(const std::vector<double> of_level,
                     RankScores(columns_[j], breaks[j], rows_, context));
    RETURN_IF_ERROR(context.ParallelEach(size(), 2, [&](size_t i) {
      scores(i, j) = of_level[columns_[j].of_row[rows_[i]]];
    }));
  }
  if (variables_.given > 0) RETURN_IF_ERROR(RegressOutGiven(scores, context));
  const double noise = Scale().resolution / 2;
  RETURN_IF_ERROR(context.ParallelFor(
      size(), Context::RowGrain(d), [&](size_t begin, size_t end) {
        RandomStream random(seed_, "ties", begin);
        for (size_t i = begin; i < end; ++i) {
          for (size_t j = 0; j < measured; ++j)
            scores(i, j) += noise * random.Uniform();
          if (labels_) scores(i, measured) = kClassGap * labels_->of_row[i];
        }
      }));
  return scores;
}

// What x and y both owe to `given` would leak across a ball and pass for
// dependence.
absl::Status PairedSample::RegressOutGiven(Matrix<double>& scores,
                                           const Context& context) const {
  std::vector<size_t> smooth =
      ColumnRange(variables_.given, columns_.size() - (labels_ ? 1 : 0));
  std::erase_if(smooth, [&](size_t j) { return !IsSmooth(columns_[j]); });
  if (smooth.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(Matrix<double> values, Values(size(), context));
  RETURN_IF_ERROR(Standardize(values, context));
  ASSIGN_OR_RETURN(const Matrix<double> given,
                   SelectColumns(values, variables_.Given(), context));
  ASSIGN_OR_RETURN(values, SelectColumns(values, smooth, context));
  ASSIGN_OR_RETURN(const Matrix<double> ranks,
                   SelectColumns(scores, smooth, context));
  // Noise may add to the values or, more nearly, to their scores.
  ASSIGN_OR_RETURN(const Matrix<double> both, Beside({values, ranks}, context));
  ASSIGN_OR_RETURN(Matrix<double> residuals, Beside({both}, context));
  RETURN_IF_ERROR(RegressOut(given, residuals, seed_, context));
  const auto left = [&](size_t j) {
    return context.Sum(size(), [&](size_t i) {
      return std::abs(residuals(i, j));
    }) / context.Sum(size(), [&](size_t i) { return std::abs(both(i, j)); });
  };
  std::vector<size_t> chosen;
  chosen.reserve(smooth.size());
  for (size_t j = 0; j < smooth.size(); ++j)
    chosen.push_back(left(j) < left(smooth.size() + j) ? j : smooth.size() + j);
  ASSIGN_OR_RETURN(residuals, SelectColumns(residuals, chosen, context));
  ASSIGN_OR_RETURN(residuals, NormalScores(residuals, context));
  return context.ParallelEach(size(), smooth.size(), [&](size_t i) {
    for (size_t j = 0; j < smooth.size(); ++j)
      scores(i, smooth[j]) = residuals(i, j);
  });
}

absl::StatusOr<Matrix<double>> PairedSample::Propensities(
    const Points& scores, const Context& context) const {
  constexpr size_t kMost = 4;
  constexpr double kWeight = 4;
  if (variables_.given < 2) return Matrix<double>(size(), 0);
  std::vector<size_t> rough =
      ColumnRange(variables_.given, columns_.size() - (labels_ ? 1 : 0));
  std::erase_if(rough, [&](size_t j) { return IsSmooth(columns_[j]); });
  const size_t classes = labels_ ? std::min(labels_->classes - 1, kMost) : 0;
  rough.resize(std::min(rough.size(), kMost));
  Matrix<double> targets(size(), classes + rough.size());
  if (targets.columns() == 0) return targets;
  RETURN_IF_ERROR(context.ParallelEach(size(), kMost, [&](size_t i) {
    for (size_t c = 0; c < classes; ++c)
      targets(i, c) = labels_->of_row[i] == c ? 2 * kWeight : 0;
    for (size_t j = 0; j < rough.size(); ++j)
      targets(i, classes + j) = kWeight * scores(i, rough[j]);
  }));
  ASSIGN_OR_RETURN(Matrix<double> given, Values(size(), context));
  ASSIGN_OR_RETURN(given, SelectColumns(given, variables_.Given(), context));
  RETURN_IF_ERROR(Standardize(given, context));
  return StiffFit(given, targets, seed_, context);
}

absl::StatusOr<Matrix<double>> PairedSample::Values(
    size_t count, const Context& context) const {
  Matrix<double> values(count, columns_.size());
  RETURN_IF_ERROR(context.ParallelEach(count, columns_.size(), [&](size_t i) {
    for (size_t j = 0; j < columns_.size(); ++j)
      values(i, j) =
          columns_[j].values[columns_[j].of_row[rows_[i * size() / count]]];
  }));
  return values;
}

absl::StatusOr<Matrix<double>> PairedSample::Measurements(
    const Context& context) const {
  return Dithered(columns_, rows_, seed_, context);
}

}  // namespace graphinfo
