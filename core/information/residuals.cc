#include "core/information/residuals.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include "core/base/columns.h"
#include "core/base/random.h"

#include "core/information/broken_lines.h"
#include "core/information/jumps.h"
#include "core/linalg/dense.h"

namespace graphinfo {
namespace {

constexpr size_t kFittingRows = 10'000;
constexpr size_t kRowsPerTerm = 4;
constexpr size_t kMaxWaveColumns = 8;
constexpr size_t kMaxTerms = 250;
// A wild value would rule a product.
constexpr double kReach = 6;

class Basis {
 public:
  Basis(const Points& given, size_t rows_per_term, uint64_t seed) {
    const size_t d = given.dimensions();
    const size_t terms = std::min(given.size() / rows_per_term, kMaxTerms);
    products_ = d * (d - 1) / 2 <= terms / 3 ? d * (d - 1) / 2 : 0;
    const size_t waves =
        d > 1 && d <= kMaxWaveColumns ? (terms - products_) / 2 : 0;
    const size_t each = std::max<size_t>(2, (terms - products_ - waves) / d);
    size_ = products_ + waves;
    for (size_t j = 0; j < d; ++j) {
      const size_t knots = std::min(
          each - 2, static_cast<size_t>(2.5 * std::cbrt(given.size())));
      size_ += curves_.emplace_back(given, j, knots, each).size();
    }
    waves_ = {waves, d + 1};
    RandomStream random(seed, "waves");
    for (size_t w = 0; w < waves; ++w) {
      for (size_t j = 0; j < d; ++j)
        waves_(w, j) = random.Normal() * 1.2 / std::sqrt(d);
      waves_(w, d) = 2 * std::numbers::pi * random.Uniform();
    }
  }

  size_t size() const { return size_; }

  Matrix<double> At(const Points& rows) const {
    Matrix<double> basis(rows.size(), size_);
    std::ranges::fill(basis.values(), 0);
    for (size_t i = 0; i < rows.size(); ++i) {
      double* term = basis.row(i);
      for (size_t j = 0; j < curves_.size(); ++j) {
        if (curves_[j].size() > 1) {
          const auto [piece, along] = curves_[j].Locate(rows(i, j));
          term[piece + 1] = std::clamp(along, 0.0, 1.0);
          term[piece] = 1 - term[piece + 1];
        }
        term += curves_[j].size();
        for (size_t other = 0; other < j && products_ > 0; ++other)
          *term++ = std::clamp(rows(i, j), -kReach, kReach) *
                    std::clamp(rows(i, other), -kReach, kReach);
      }
      for (size_t w = 0; w < waves_.rows(); ++w) {
        const double* wave = waves_.row(w);
        *term++ = std::cos(std::inner_product(
            wave, wave + curves_.size(), rows.row(i), wave[curves_.size()]));
      }
    }
    return basis;
  }

 private:
  std::vector<BrokenLines> curves_;
  Matrix<double> waves_;  // A frequency in each column, then a phase.
  size_t products_;
  size_t size_;
};

// Least squares on the first rows of `given`, which must outlive it.
class Smoother {
 public:
  Smoother(const Points& given, uint64_t seed,
           size_t rows_per_term = kRowsPerTerm)
      : given_(given),
        basis_(given.First(kFittingRows), rows_per_term, seed),
        terms_(basis_.At(given.First(kFittingRows))),
        squares_(CrossProduct(terms_, terms_)) {}

  size_t size() const { return basis_.size(); }

  // For as many rows as `targets` has, which are at least those fitted.
  absl::StatusOr<Matrix<double>> Fitted(const Points& targets,
                                        const Context& context) const {
    const Matrix<double> weights = SolveNormalEquations(
        squares_, CrossProduct(terms_, targets.First(kFittingRows)));
    Matrix<double> fitted(targets.size(), targets.dimensions());
    RETURN_IF_ERROR(context.ParallelFor(
        targets.size(), Context::RowGrain(size()),
        [&](size_t begin, size_t end) {
          const Matrix<double> part =
              end <= terms_.rows()
                  ? Product(Points(terms_).Rows(begin, end), weights)
                  : Product(basis_.At(given_.Rows(begin, end)), weights);
          std::ranges::copy(part.values(), fitted.row(begin));
        }));
    return fitted;
  }

 private:
  Points given_;
  Basis basis_;
  Matrix<double> terms_;
  Matrix<double> squares_;
};

// What a fit leaves of one column.
struct Remainder {
  Remainder(const Points& target, Matrix<double> fit, size_t terms)
      : values(std::move(fit)),
        freedom(static_cast<double>(std::min(target.size(), kFittingRows)) -
                static_cast<double>(terms)) {
    for (size_t i = 0; i < target.size(); ++i) {
      values(i, 0) = target(i, 0) - values(i, 0);
      if (i < kFittingRows) error += values(i, 0) * values(i, 0);
    }
  }

  double variance() const { return error / freedom; }

  Matrix<double> values;
  double freedom;
  double error = 0;  // Squared, over the rows fitted.
};

// A curve in the fit sharpens it where the truth steps or levels off.
absl::StatusOr<Remainder> LessCurve(const Points& given, const Points& target,
                                    Matrix<double> fit, size_t terms,
                                    uint64_t seed, const Context& context) {
  if (given.dimensions() == 1) return Remainder(target, std::move(fit), terms);
  const Smoother curve(fit, seed);
  ASSIGN_OR_RETURN(Matrix<double> sharper, curve.Fitted(target, context));
  return Remainder(target, std::move(sharper), terms + curve.size());
}

// Whether the smooth fit beats a plane by a standard error, as it does wherever
// there is a jump to look for.
bool Bends(const Points& given, const Points& target, const Remainder& smooth) {
  const Points rows = given.First(kFittingRows);
  Matrix<double> terms(rows.size(), 1 + rows.dimensions());
  for (size_t i = 0; i < rows.size(); ++i) {
    terms(i, 0) = 1;
    std::copy_n(rows.row(i), rows.dimensions(), terms.row(i) + 1);
  }
  const Points own = target.First(kFittingRows);
  const Remainder flat(own, Product(terms, LeastSquares(terms, own)),
                       terms.columns());
  const double extra = flat.freedom - smooth.freedom;
  return flat.error - smooth.error >
         (extra + std::sqrt(2 * extra)) * smooth.variance();
}

// Takes the target's jumps off first, if that leaves clearly less than `plain`.
absl::StatusOr<Remainder> LessJumps(const Points& given, const Points& target,
                                    const Smoother& smoother, Remainder plain,
                                    uint64_t seed, const Context& context) {
  if (!Bends(given, target, plain)) return plain;
  ASSIGN_OR_RETURN(const Jumps jumps,
                   Jumps::Fit(given.First(kFittingRows),
                              target.First(kFittingRows), seed, context));
  if (jumps.parameters() == 0) return plain;
  Matrix<double> level(target.size(), 1);
  RETURN_IF_ERROR(context.ParallelFor(
      given.size(), Context::RowGrain(smoother.size()),
      [&](size_t begin, size_t end) {
        const Matrix<double> part = jumps.At(given.Rows(begin, end));
        for (size_t i = begin; i < end; ++i)
          level(i, 0) = target(i, 0) - part(i - begin, 0);
      }));
  ASSIGN_OR_RETURN(Matrix<double> fit, smoother.Fitted(level, context));
  ASSIGN_OR_RETURN(Remainder sharp, LessCurve(given, level, std::move(fit),
                                              smoother.size(), seed, context));
  // Mallows's rule.
  const double price =
      2 * static_cast<double>(jumps.parameters()) * sharp.variance();
  return std::move(sharp.error + price < plain.error ? sharp : plain);
}

}  // namespace

absl::StatusOr<Matrix<double>> StiffFit(const Points& given,
                                        const Points& targets, uint64_t seed,
                                        const Context& context) {
  constexpr size_t kRows = 20;
  if (given.dimensions() > std::min(given.size() / 10, kMaxTerms))
    return Matrix<double>(given.size(), 0);
  return Smoother(given, seed, kRows).Fitted(targets, context);
}

absl::Status RegressOut(const Points& given, Matrix<double>& targets,
                        uint64_t seed, const Context& context) {
  if (given.dimensions() > std::min(given.size() / kRowsPerTerm, kMaxTerms))
    return absl::OkStatus();
  const Smoother smoother(given, seed);
  ASSIGN_OR_RETURN(const Matrix<double> fitted,
                   smoother.Fitted(targets, context));
  return context.ParallelTry(targets.columns(), [&](size_t j) {
    ASSIGN_OR_RETURN(const Matrix<double> target,
                     SelectColumns(targets, {&j, 1}, context));
    ASSIGN_OR_RETURN(Matrix<double> fit,
                     SelectColumns(fitted, {&j, 1}, context));
    ASSIGN_OR_RETURN(Remainder left, LessCurve(given, target, std::move(fit),
                                               smoother.size(), seed, context));
    ASSIGN_OR_RETURN(left, LessJumps(given, target, smoother, std::move(left),
                                     seed, context));
    return context.ParallelEach(
        given.size(), 1, [&](size_t i) { targets(i, j) = left.values(i, 0); });
  });
}

}  // namespace graphinfo
