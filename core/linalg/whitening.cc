#include "core/linalg/whitening.h"

#include <Eigen/Core>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/linalg/eigen_views.h"

namespace graphinfo {
namespace {

// The R of a QR decomposition, a column at a time so that it can be stopped.
Eigen::MatrixXd Triangle(Eigen::MatrixXd a, const Context& context) {
  const Index rank = std::min(a.rows(), a.cols());
  Eigen::VectorXd workspace(a.cols());
  for (Index j = 0; j < rank && !context.stopped(); ++j) {
    double tau = 0;
    double beta = 0;
    a.col(j).tail(a.rows() - j).makeHouseholderInPlace(tau, beta);
    a(j, j) = beta;
    a.bottomRightCorner(a.rows() - j, a.cols() - j - 1)
        .applyHouseholderOnTheLeft(a.col(j).tail(a.rows() - j - 1), tau,
                                   workspace.data());
  }
  return a.topRows(rank).triangularView<Eigen::Upper>();
}

// Each column as (value * scale - mean), with magnitudes near 1.
struct Centring {
  Eigen::MatrixXd Apply(const Points& x, size_t begin, size_t end) const {
    return (View(x.Rows(begin, end)).array().rowwise() * scale).rowwise() -
           mean;
  }

  Eigen::Array<double, 1, Eigen::Dynamic> scale;
  Eigen::Array<double, 1, Eigen::Dynamic> mean;
};

absl::StatusOr<Centring> FindCentring(const Points& x, const Context& context) {
  const auto d = static_cast<Index>(x.dimensions());
  const size_t grain = Context::RowGrain(x.dimensions());
  Centring centring{Eigen::ArrayXd::Zero(d), Eigen::ArrayXd::Zero(d)};
  RETURN_IF_ERROR(
      context.SerialFor(x.size(), grain, [&](size_t begin, size_t end) {
        centring.scale = centring.scale.max(
            View(x.Rows(begin, end)).array().abs().colwise().maxCoeff());
      }));
  for (double& scale : centring.scale) {
    scale = std::ldexp(1.0, -std::max(std::ilogb(scale), -1000));
  }
  // Summing differences from the first row keeps an offset out of the error.
  centring.mean = View(x.Rows(0, 1)).array() * centring.scale;
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(d);
  RETURN_IF_ERROR(
      context.SerialFor(x.size(), grain, [&](size_t begin, size_t end) {
        sum += centring.Apply(x, begin, end).colwise().sum();
      }));
  centring.mean += sum.array() / static_cast<double>(x.size());
  return centring;
}

// Factors the halves apart and then their two triangles together.
Eigen::MatrixXd TriangleOfRows(const Points& x, const Centring& centring,
                               size_t begin, size_t end,
                               const Context& context) {
  const size_t d = x.dimensions();
  if (context.stopped()) return Eigen::MatrixXd(0, d);
  if (end - begin <= std::max(Context::RowGrain(d), 8 * d)) {
    return Triangle(centring.Apply(x, begin, end), context);
  }
  const size_t middle = (begin + end) / 2;
  Eigen::MatrixXd top;
  Eigen::MatrixXd bottom;
  Context::Fork(
      [&] { top = TriangleOfRows(x, centring, begin, middle, context); },
      [&] { bottom = TriangleOfRows(x, centring, middle, end, context); });
  Eigen::MatrixXd both(top.rows() + bottom.rows(), d);
  both.topRows(top.rows()) = top;
  both.bottomRows(bottom.rows()) = bottom;
  return Triangle(std::move(both), context);
}

}  // namespace

absl::StatusOr<Whitened> Whiten(const Points& x, const Context& context) {
  const auto d = static_cast<Index>(x.dimensions());
  ASSIGN_OR_RETURN(const Centring centring, FindCentring(x, context));
  const Eigen::MatrixXd factor =
      TriangleOfRows(x, centring, 0, x.size(), context) /
      std::sqrt(x.size() - 1);

  Whitened result;
  Eigen::MatrixXd map = Eigen::MatrixXd::Zero(d, d);
  for (Index j = 0; j < d; ++j) {
    RETURN_IF_ERROR(context.status());
    const double spread = std::abs(factor(j, j));
    map.col(j).head(j) =
        map.topLeftCorner(j, j) * factor.col(j).head(j) / -factor(j, j);
    map(j, j) = 1 / factor(j, j);
    // The rounding of the input, as the map magnifies it.
    double noise = 0;
    for (Index i = 0; i <= j; ++i) {
      noise += std::abs(map(i, j)) *
               (std::abs(centring.mean(i)) + factor.col(i).norm());
    }
    if (!(32 * std::numeric_limits<double>::epsilon() * noise < 1)) {
      return Whitened{.points = {}, .dependent_column = j};
    }
    result.log_volume += std::log(spread) - std::log(centring.scale(j));
  }
  map *= map.diagonal().array().sign().matrix().eval().asDiagonal();

  result.points = Matrix<double>(x.size(), x.dimensions());
  RETURN_IF_ERROR(context.ParallelFor(
      x.size(), Context::RowGrain(x.dimensions()),
      [&](size_t begin, size_t end) {
        Writable(result.points.row(begin), end - begin, x.dimensions())
            .noalias() = centring.Apply(x, begin, end) * map;
      }));
  return result;
}

}  // namespace graphinfo
