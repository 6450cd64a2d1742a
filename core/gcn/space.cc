#include "core/gcn/space.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/gcn/gaussian_factor.h"
#include "core/graph/operators.h"
#include "core/linalg/products.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

class GraphSpace : public Space {
 public:
  explicit GraphSpace(SparseMatrix<double> kernel)
      : Space(
            kernel.rows(),
            std::vector(kernel.rows(), 1 / static_cast<double>(kernel.rows()))),
        kernel_(std::move(kernel)) {}

  absl::Status Integrate(const double* x, size_t width, double* y,
                         const Context& context) const override {
    return Multiply(kernel_, x, width, y, context, {weights()[0]});
  }

  Matrix<double> Columns(size_t begin, size_t end) const override {
    auto columns = Matrix<double>::Zeros(size(), end - begin);
    for (size_t j = begin; j < end; ++j) {
      for (size_t k = kernel_.starts[j]; k < kernel_.starts[j + 1]; ++k)
        columns(kernel_.indices[k], j - begin) = kernel_.values[k];
    }
    return columns;
  }

 private:
  SparseMatrix<double> kernel_;
};

// Factors the kernel, or makes it a few rows at a time, since all of it may
// take gigabytes.
class ModelSpace : public Space {
 public:
  ModelSpace(const GraphModel& model, Nodes points, std::vector<double> weights,
             double negligible)
      : Space(points.size(), std::move(weights)),
        model_(model),
        points_(std::move(points)) {
    if (!model.radial() || model.options().kernel != Kernel::kGaussian) return;
    const size_t m = this->weights().size();
    factor_ =
        GaussianFactor(points_.positions, model.options().width, negligible,
                       std::min({m, kMostCells / size(), kMostRank}));
    // Its error is absolute, and a degree is divided by.
    std::vector<double> degrees(size());
    if (factor_ &&
        (!ByFactor({this->weights().data(), m, 1}, degrees.data(), {}).ok() ||
         !(std::ranges::min(degrees) > 1e-5)))
      factor_.reset();
  }

  absl::Status Integrate(const double* x, size_t width, double* y,
                         const Context& context) const override {
    const size_t m = weights().size();
    Matrix<double> weighted(m, width);
    for (size_t j = 0; j < m; ++j) {
      for (size_t c = 0; c < width; ++c)
        weighted(j, c) = weights()[j] * x[j * width + c];
    }
    if (factor_) return ByFactor(weighted, y, context);
    return context.ParallelFor(size(), 64, [&](size_t begin, size_t end) {
      Matrix<double> kernel(end - begin, m);
      for (size_t i = begin; i < end; ++i)
        model_.KernelRow(points_, i, points_, 0, {kernel.row(i - begin), m});
      Multiply<double>(kernel, weighted, y + begin * width);
    });
  }

  Matrix<double> Columns(size_t begin, size_t end) const override {
    Matrix<double> columns(size(), end - begin);
    for (size_t i = 0; i < size(); ++i)
      model_.KernelRow(points_, i, points_, begin,
                       {columns.row(i), end - begin});
    return columns;
  }

 private:
  static constexpr size_t kMostCells = 4'000'000;
  static constexpr size_t kMostRank = 600;

  absl::Status ByFactor(const Factor<double>& weighted, double* y,
                        const Context& context) const {
    Matrix<double> inner(factor_->columns(), weighted.columns);
    Multiply<double>(
        Factor<double>(*factor_).Rows(0, weighted.rows).Transposed(), weighted,
        inner.row(0));
    return Multiply<double>(*factor_, inner, y, context);
  }

  const GraphModel& model_;
  Nodes points_;
  std::optional<Matrix<double>> factor_;
};

// W is the Kronecker product of a small kernel for each axis.
class GridSpace : public Space {
 public:
  GridSpace(const Points& points, size_t side, double width)
      : Space(
            points.size(),
            std::vector(points.size(), 1 / static_cast<double>(points.size()))),
        side_(side) {
    for (size_t axis = 0, step = size() / side; axis < points.dimensions();
         ++axis, step /= side) {
      Matrix<double>& kernel = kernels_.emplace_back(side, side);
      for (size_t i = 0; i < side; ++i) {
        for (size_t j = 0; j < side; ++j) {
          const double gap =
              (points(i * step, axis) - points(j * step, axis)) / width;
          kernel(i, j) = std::max(-200.0, -gap * gap / 2) - std::log(side);
        }
      }
      Exp(kernel.values());
    }
  }

  absl::Status Integrate(const double* x, size_t width, double* y,
                         const Context& context) const override {
    Buffer<double> spare(size() * width);
    size_t inner = spare.size();
    for (size_t axis = 0; axis < kernels_.size(); ++axis) {
      double* out = (kernels_.size() - axis) % 2 == 1 ? y : spare.data();
      inner /= side_;
      if (inner == 1) {
        Multiply<double>({x, size() / side_, side_}, kernels_[axis], out);
      } else {
        for (size_t at = 0; at < spare.size(); at += side_ * inner)
          Multiply<double>(kernels_[axis], {x + at, side_, inner}, out + at);
      }
      x = out;
    }
    return context.status();
  }

  Matrix<double> Columns(size_t begin, size_t end) const override {
    auto units = Matrix<double>::Zeros(size(), end - begin);
    for (size_t j = begin; j < end; ++j)
      units(j, j - begin) = static_cast<double>(size());
    Matrix<double> columns(size(), end - begin);
    Integrate(units.row(0), end - begin, columns.row(0), {}).IgnoreError();
    return columns;
  }

 private:
  size_t side_;
  std::vector<Matrix<double>> kernels_;  // Each with its axis's weights.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Space>> Space::Of(const Graph& graph,
                                                 double alpha,
                                                 const Context& context) {
  ASSIGN_OR_RETURN(
      SparseMatrix<double> kernel,
      MakeOperator<double>(graph, Operator::kAdjacency, context, 1 / alpha));
  return std::make_unique<GraphSpace>(std::move(kernel));
}

std::unique_ptr<Space> Space::Of(const GraphModel& model, Nodes points,
                                 std::vector<double> weights,
                                 double negligible) {
  return std::make_unique<ModelSpace>(model, std::move(points),
                                      std::move(weights), negligible);
}

std::unique_ptr<Space> Space::OfGrid(const Points& points, size_t side,
                                     double width) {
  return std::make_unique<GridSpace>(points, side, width);
}

std::vector<double> Space::Pool(const Matrix<double>& x) const {
  std::vector<double> mean(x.columns());
  Multiply<double>({weights_.data(), 1, weights_.size()},
                   Factor<double>(x).Rows(0, weights_.size()), mean.data());
  return mean;
}

}  // namespace graphinfo
