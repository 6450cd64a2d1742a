#include "core/information/residuals.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "core/base/columns.h"
#include "core/base/random.h"

#include "core/information/broken_lines.h"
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

absl::StatusOr<Matrix<double>> Fitted(const Points& given,
                                      const Points& targets, uint64_t seed,
                                      const Context& context,
                                      size_t rows_per_term = kRowsPerTerm) {
  const Points rows = given.First(kFittingRows);
  const Basis basis(rows, rows_per_term, seed);
  const Matrix<double> weights =
      LeastSquares(basis.At(rows), targets.First(kFittingRows));
  Matrix<double> fitted(targets.size(), targets.dimensions());
  RETURN_IF_ERROR(context.ParallelFor(
      given.size(), Context::RowGrain(basis.size()),
      [&](size_t begin, size_t end) {
        const Matrix<double> part =
            Product(basis.At(given.Rows(begin, end)), weights);
        std::ranges::copy(part.values(), fitted.row(begin));
      }));
  return fitted;
}

}  // namespace

absl::StatusOr<Matrix<double>> StiffFit(const Points& given,
                                        const Points& targets, uint64_t seed,
                                        const Context& context) {
  constexpr size_t kRows = 20;
  if (given.dimensions() > std::min(given.size() / 10, kMaxTerms))
    return Matrix<double>(given.size(), 0);
  return Fitted(given, targets, seed, context, kRows);
}

absl::Status RegressOut(const Points& given, Matrix<double>& targets,
                        uint64_t seed, const Context& context) {
  if (given.dimensions() > std::min(given.size() / kRowsPerTerm, kMaxTerms))
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const Matrix<double> fitted,
                   Fitted(given, targets, seed, context));
  for (size_t j = 0; j < targets.columns(); ++j) {
    // A curve in the fit sharpens it where the truth steps or levels off.
    ASSIGN_OR_RETURN(Matrix<double> fit,
                     SelectColumns(fitted, {&j, 1}, context));
    if (given.dimensions() > 1) {
      ASSIGN_OR_RETURN(const Matrix<double> target,
                       SelectColumns(targets, {&j, 1}, context));
      ASSIGN_OR_RETURN(fit, Fitted(fit, target, seed, context));
    }
    RETURN_IF_ERROR(context.ParallelEach(
        given.size(), 1, [&](size_t i) { targets(i, j) -= fit(i, 0); }));
  }
  return absl::OkStatus();
}

}  // namespace graphinfo
