#include "core/linalg/subspace.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/columns.h"
#include "core/base/random.h"
#include "core/linalg/decompositions.h"
#include "core/linalg/dense.h"
#include "core/linalg/products.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

Matrix<double> Cross(const Matrix<double>& a, const Matrix<double>& b) {
  Matrix<double> product(a.columns(), b.columns());
  Multiply<double>(Factor<double>(a).Transposed(), b, product.row(0));
  return product;
}

class Subspace {
 public:
  // A block that would span much of the space spans all of it, and is exact.
  // Where the map is a `semidefinite` matrix, knowing the `top` of its spectrum
  // and how many pairs are `wanted` allows far steeper filters.
  Subspace(BlockMap map, size_t size, size_t width, const Context& context,
           const SparseMatrix<double>* semidefinite = nullptr, double top = 0,
           size_t wanted = 0)
      : map_(map),
        context_(context),
        semidefinite_(semidefinite),
        top_(top),
        wanted_(wanted),
        whole_(4 * width > size) {
    x_ = whole_ ? Identity(size) : Matrix<double>(size, width);
    y_ = Matrix<double>(size, x_.columns());
    if (whole_) return;
    QuickStream random({0, "subspace"});
    for (double& entry : x_.values()) entry = random.Uniform() - 0.5;
  }

  bool whole() const { return whole_; }
  size_t products() const { return products_; }
  const std::vector<double>& values() const { return values_; }

  // Filters the block, if it has values yet, and rotates it to Ritz vectors.
  absl::Status Step() {
    if (!values_.empty()) RETURN_IF_ERROR(Filter());
    if (!whole_) RETURN_IF_ERROR(Orthonormalize());
    RETURN_IF_ERROR(Apply(x_, y_));
    ASSIGN_OR_RETURN(const Eigenpairs<double> ritz,
                     SymmetricEigenpairs(whole_ ? y_.Copy() : Cross(x_, y_)));
    std::vector<uint32_t> order(x_.columns());
    std::iota(order.rbegin(), order.rend(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](uint32_t k) {
      return std::abs(ritz.values[k]);
    });
    values_.clear();
    for (const uint32_t k : order) values_.push_back(ritz.values[k]);
    const Matrix<double> rotation = Gather(ritz.vectors, order);
    RETURN_IF_ERROR(Rotate(rotation, x_));
    return Rotate(rotation, y_);
  }

  std::vector<double> Residuals() const {
    std::vector<double> sums(x_.columns());
    for (size_t i = 0; i < x_.rows(); ++i) {
      const double* x = x_.row(i);
      const double* y = y_.row(i);
      for (size_t k = 0; k < sums.size(); ++k)
        sums[k] += std::pow(y[k] - values_[k] * x[k], 2);
    }
    for (double& sum : sums) sum = std::sqrt(sum);
    return sums;
  }

  // Of a residual, where the top is known.
  double Tolerance(size_t k) const {
    return 1e-7 * (top_ - values_[k]) + 1e-13 * top_;
  }

  absl::StatusOr<LeadingPairs> First(size_t count) const {
    count = std::min(count, values_.size());
    ASSIGN_OR_RETURN(Matrix<double> vectors,
                     SelectColumns(x_, ColumnRange(0, count), context_));
    return LeadingPairs{{values_.data(), values_.data() + count},
                        std::move(vectors)};
  }

 private:
  absl::Status Apply(const Matrix<double>& x, Matrix<double>& y) {
    ++products_;
    return map_(x.row(0), x.columns(), y.row(0));
  }

  // The filter leaves columns of very unequal lengths. They are evened first,
  // or the short ones would keep only half of their digits.
  absl::Status Orthonormalize() {
    const size_t width = x_.columns();
    Matrix<double> products = Cross(x_, x_);
    std::vector<double> scales(width);
    for (size_t j = 0; j < width; ++j)
      scales[j] = products(j, j) > 0 ? 1 / std::sqrt(products(j, j)) : 1;
    for (size_t k = 0; k < width; ++k) {
      for (size_t j = 0; j < width; ++j)
        products(k, j) *= scales[k] * scales[j];
    }
    ASSIGN_OR_RETURN(Eigenpairs<double> gram,
                     SymmetricEigenpairs(std::move(products)));
    for (size_t k = 0; k < width; ++k) {
      const double length =
          std::sqrt(std::max(gram.values[k], 1e-15 * gram.values.back()));
      for (size_t j = 0; j < width; ++j)
        gram.vectors(k, j) *= scales[j] / length;
    }
    return Rotate(gram.vectors, x_);
  }

  // The new columns are the combinations in the rows of `rotation`.
  absl::Status Rotate(const Matrix<double>& rotation, Matrix<double>& x) {
    if (spare_.rows() == 0) spare_ = Matrix<double>(x.rows(), x.columns());
    std::swap(x, spare_);
    return Multiply<double>(spare_, Factor<double>(rotation).Transposed(),
                            x.row(0), context_);
  }

  // Damps what lies within the block's weakest value. The degree is as high as
  // lets the strongest gain a million-fold, which leaves the block independent.
  absl::Status Filter() {
    const double top = std::abs(values_[0]);
    if (top == 0) return absl::OkStatus();
    const double edge = std::max(std::abs(values_.back()), 1e-3 * top);
    if (semidefinite_ != nullptr && products_ > 1) return DampFromZero(edge);
    const auto degree = static_cast<int>(
        std::clamp(14 / std::acosh(1.1 * top / edge), 1.0, 12.0));
    // Of a random block the values say nothing yet, so it gets plain powers. A
    // little of it stays, in case A has a lower rank.
    if (products_ == 1 || degree == 1) {
      for (int k = products_ == 1 ? 2 : 0; k > 0; --k) {
        RETURN_IF_ERROR(Apply(y_, spare_));
        std::swap(y_, spare_);
      }
      const double length = std::sqrt(Dot(y_.values(), y_.values())) + 1e-300;
      for (size_t i = 0; i < x_.values().size(); ++i)
        x_.values()[i] = y_.values()[i] / length + 1e-6 * x_.values()[i];
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(DampAboutZero(edge, degree));
    for (size_t i = 0; i < x_.values().size(); ++i)
      x_.values()[i] = y_.values()[i] + 1e-2 * x_.values()[i];
    return absl::OkStatus();
  }

  // How much the filter raises that value's share in a product, in nats.
  static double Growth(double value, double edge) {
    return std::acosh(std::max(2 * value / edge - 1, 1 + 1e-12));
  }

  // Chebyshev's filter on [0, edge]. Leading columns that have settled are kept
  // out of it, or their growth would hold the degree down, and a low degree
  // hardly parts values that are close.
  absl::Status DampFromZero(double edge) {
    const size_t width = x_.columns();
    const std::vector<double> residuals = Residuals();
    size_t settled = 0;
    while (settled + 1 < width &&
           residuals[settled] < (settled < settled_ ? 0.5 : 0.01) *
                                    Tolerance(std::max<size_t>(settled, 1)))
      ++settled;
    settled_ = settled;
    // Copies of a wanted value fill the block, and would gain nothing at the
    // edge.
    if (values_[wanted_ - 1] - edge <
        0.01 * residuals.back() + Tolerance(wanted_ - 1))
      edge -= std::min(0.01 * edge, top_ - edge);
    const double strongest =
        settled == 0 ? top_
                     : std::min(top_, values_[settled] + residuals[settled]);
    double enough = 1;
    for (size_t k = 1; k < wanted_; ++k)
      enough = std::max(enough, std::log(4 * residuals[k] / Tolerance(k)) /
                                    Growth(values_[k], edge));
    const auto degree = static_cast<size_t>(
        std::max(2.0, std::min({9 / Growth(strongest, edge), enough + 1, 2000.0,
                                3.0 * static_cast<double>(products_)})));
    products_ += degree - 1;
    ASSIGN_OR_RETURN(const Matrix<double> known,
                     SelectColumns(x_, ColumnRange(0, settled), context_));
    // Threads that shared the rows of a small block would mostly be waiting for
    // each other, so they take half of its columns each.
    const size_t first = settled / 4 * 4;
    const size_t half = x_.rows() <= 8192 ? (width - first) / 8 * 4 : 0;
    const std::array cuts = {first, first + half, width};
    return context_.ParallelTry(2, [&](size_t part) {
      return Recur(cuts[part], cuts[part + 1], known, edge, degree);
    });
  }

  // The recurrence, on a range of columns.
  absl::Status Recur(size_t begin, size_t end, const Matrix<double>& known,
                     double edge, size_t degree) {
    if (begin == end) return absl::OkStatus();
    ASSIGN_OR_RETURN(Matrix<double> older,
                     SelectColumns(x_, ColumnRange(begin, end), context_));
    ASSIGN_OR_RETURN(Matrix<double> newer,
                     SelectColumns(y_, ColumnRange(begin, end), context_));
    for (size_t i = 0; i < newer.values().size(); ++i)
      newer.values()[i] = 2 / edge * newer.values()[i] - older.values()[i];
    const auto period =
        static_cast<size_t>(std::max(18 / Growth(top_, edge), 1.0));
    for (size_t k = 1; k < degree; ++k) {
      if (settled_ > 0 && k % period == 0) {
        RETURN_IF_ERROR(TakeOut(known, older));
        RETURN_IF_ERROR(TakeOut(known, newer));
      }
      RETURN_IF_ERROR(Multiply(*semidefinite_, newer.row(0), newer.columns(),
                               older.row(0), context_,
                               {4 / edge, -1, -2, newer.row(0)}));
      std::swap(older, newer);
    }
    if (settled_ > 0) RETURN_IF_ERROR(TakeOut(known, newer));
    return context_.SerialEach(x_.rows(), end - begin, [&](size_t i) {
      for (size_t k = std::max(begin, settled_); k < end; ++k)
        x_(i, k) = newer(i, k - begin) + 1e-2 * older(i, k - begin);
    });
  }

  // Makes the columns of x orthogonal to some orthonormal ones.
  absl::Status TakeOut(const Matrix<double>& known, Matrix<double>& x) const {
    Matrix<double> along = Cross(known, x);
    for (double& entry : along.values()) entry = -entry;
    return Multiply<double>(known, along, x.row(0), context_, 1);
  }

  // The recurrence on [-edge, edge]. Its last two terms end in x and y.
  absl::Status DampAboutZero(double edge, int degree) {
    for (double& entry : y_.values()) entry /= edge;
    for (int k = 1; k < degree; ++k) {
      RETURN_IF_ERROR(Apply(y_, spare_));
      RETURN_IF_ERROR(
          context_.ParallelFor(x_.values().size(), Context::kLightGrain,
                               [&](size_t begin, size_t end) {
                                 double* older = x_.row(0);
                                 const double* product = spare_.row(0);
                                 const double factor = 2 / edge;
                                 for (size_t i = begin; i < end; ++i)
                                   older[i] = factor * product[i] - older[i];
                               }));
      std::swap(x_, y_);
    }
    return absl::OkStatus();
  }

  BlockMap map_;
  const Context& context_;
  const SparseMatrix<double>* semidefinite_;
  double top_;
  size_t wanted_;
  size_t settled_ = 0;
  bool whole_;
  Matrix<double> x_;
  Matrix<double> y_;  // A x, between steps.
  Matrix<double> spare_;
  std::vector<double> values_;
  size_t products_ = 0;
};

}  // namespace

absl::StatusOr<LeadingPairs> RoughEigenpairs(BlockMap map, size_t size,
                                             size_t count,
                                             const Context& context) {
  Subspace space(map, size, (count + 6) / 4 * 4, context);
  // A signal starts at n^-1/2 of the noise, so it takes log n products to lead.
  const double products = 2.5 * std::log(size + 1);
  do {
    RETURN_IF_ERROR(space.Step());
  } while (!space.whole() && static_cast<double>(space.products()) < products);
  return space.First(count);
}

absl::StatusOr<LeadingPairs> EigenpairsBeyond(BlockMap map, size_t size,
                                              double threshold, size_t most,
                                              const Context& context) {
  constexpr size_t kLeastProducts = 16;
  constexpr size_t kMostProducts = 400;
  for (size_t width = size <= 200 ? size : 8;; width *= 2) {
    Subspace space(map, size, width, context);
    size_t count = 0;
    for (double next = 0;;) {
      RETURN_IF_ERROR(space.Step());
      count = std::ranges::count_if(space.values(), [&](double value) {
        return std::abs(value) >= threshold && value != 0;
      });
      if (count > most)
        return TooLarge("more than the limit of ", most,
                        " eigenvalues are above ", threshold);
      if (space.whole()) return space.First(count);
      if (4 * count > 3 * width) break;
      // The next value rises toward its eigenvalue, which must stay below.
      const double before =
          std::exchange(next, std::abs(space.values()[count]));
      bool settled = space.products() >= kLeastProducts &&
                     next + 3 * (next - before) < threshold;
      const std::vector<double> residuals = space.Residuals();
      for (size_t k = count; settled && k-- > 0;)
        settled = residuals[k] < 1e-5 * std::abs(space.values()[k]);
      if (settled || space.products() > kMostProducts)
        return space.First(count);
    }
  }
}

absl::StatusOr<LeadingPairs> LargestEigenpairs(const SparseMatrix<double>& a,
                                               size_t count, double top,
                                               const Context& context) {
  constexpr size_t kAlwaysWhole = 200;
  constexpr size_t kMostWhole = 10'000;
  constexpr double kMostWork = 1e12;
  const size_t size = a.rows();
  const size_t width = (count + count / 4 + 7) / 4 * 4;
  if (size <= kAlwaysWhole || 12 * width > size) {
    if (size > kMostWhole)
      return TooLarge(
          "so many eigenvectors need a dense matrix, whose limit is ",
          kMostWhole, " rows");
    ASSIGN_OR_RETURN(const Eigenpairs<double> all,
                     SymmetricEigenpairs(Dense(a)));
    LeadingPairs pairs{{}, Matrix<double>(size, std::min(count, size))};
    for (size_t k = 0; k < pairs.vectors.columns(); ++k) {
      pairs.values.push_back(all.values[size - 1 - k]);
      for (size_t i = 0; i < size; ++i)
        pairs.vectors(i, k) = all.vectors(size - 1 - k, i);
    }
    return pairs;
  }
  const auto map = [&](const double* x, size_t columns, double* y) {
    return Multiply(a, x, columns, y, context);
  };
  Subspace space(map, size, width, context, &a, top, count);
  while (static_cast<double>(space.products() * width) *
             static_cast<double>(a.starts.back() + 1000) <
         kMostWork) {
    RETURN_IF_ERROR(space.Step());
    bool settled = space.products() > 1;
    const std::vector<double> residuals = space.Residuals();
    for (size_t k = count; settled && k-- > 1;)
      settled = residuals[k] < space.Tolerance(k);
    if (settled) return space.First(count);
  }
  return TooLarge("its eigenvalues did not part within the limit of ",
                  space.products(), " products");
}

}  // namespace graphinfo
