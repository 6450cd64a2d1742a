#include "core/graph/filter.h"

#include <algorithm>

#include <cmath>
#include <utility>

#include "core/base/checks.h"
#include "core/linalg/lanczos.h"

namespace graphinfo {
namespace {

constexpr size_t kMaxCoefficients = 10'000;

absl::StatusOr<double> RadiusOf(const Graph& graph, Operator kind,
                                const Context& context) {
  if (!IsLaplacian(kind) && kind != Operator::kAdjacency) return 1;
  if (graph.directed() && kind == Operator::kNormalizedLaplacian) return 2;
  ASSIGN_OR_RETURN(const SparseMatrix<double> matrix,
                   MakeOperator<double>(graph, kind, context));
  double bound = 0;
  for (size_t node = 0; node < graph.size(); ++node) {
    double sum = 0;
    for (size_t k = matrix.starts[node]; k < matrix.starts[node + 1]; ++k)
      sum += std::abs(matrix.values[k]);
    bound = std::max(bound, sum);
  }
  if (bound == 0) return 1;
  if (graph.directed()) return bound;
  // In units of the bound, so that no square overflows.
  ASSIGN_OR_RETURN(const Radius radius,
                   SpectralRadius(
                       [&](const double* x, double* y) {
                         return Multiply(matrix, x, 1, y, context, {1 / bound});
                       },
                       RandomStart(graph.size()),
                       {static_cast<double>(matrix.starts.back())}));
  return radius.value > 1e-14 ? bound * (radius.value + radius.error) : 1;
}

template <typename T>
absl::Status CheckNoOverflow(const Matrix<T>& result, const Context& context) {
  return AllFinite(result.values(), context)
             ? absl::OkStatus()
             : Invalid(
                   "filter: overflows on this signal; use a normalised "
                   "operator, or fewer or smaller coefficients");
}

}  // namespace

absl::StatusOr<Filter> Filter::Make(const Graph& graph, FilterOptions options,
                                    const Context& context) {
  if (options.coefficients.size() > kMaxCoefficients)
    return TooLarge("filter.coefficients: has ", options.coefficients.size(),
                    "; the limit is ", kMaxCoefficients);
  for (size_t k = 0; k < options.coefficients.size(); ++k) {
    if (!std::isfinite(options.coefficients[k]))
      return Invalid("filter.coefficients: entry ", k, " is ",
                     options.coefficients[k], "; it must be finite");
  }
  if (options.radius && !options.chebyshev)
    return Invalid("filter.max_eigenvalue: only a chebyshev filter has one");
  if (options.radius && !(*options.radius > 0 && *options.radius < INFINITY))
    return Invalid("filter.max_eigenvalue: is ", *options.radius,
                   "; it must be finite and above 0");
  if (options.shift != Operator::kAdjacency) {
    if (const absl::Status signs = graph.CheckNoNegativeWeights(); !signs.ok())
      return Invalid(signs.message(), ", unless its operator is adjacency");
  }
  Filter filter(graph);
  if (options.chebyshev) {
    if (!options.radius) {
      ASSIGN_OR_RETURN(options.radius, RadiusOf(graph, options.shift, context));
    }
    filter.shift_ = IsLaplacian(options.shift) ? -1 : 0;
    filter.scale_ = (1 - filter.shift_) / *options.radius;
  }
  filter.options_ = std::move(options);
  return filter;
}

// Horner's rule is b_k = c_k x + M b_k+1. Clenshaw's doubles that product, but
// for the last, and takes off b_k+2. The top b is c x, so it is never stored.
template <typename T>
absl::StatusOr<Matrix<T>> Filter::Apply(const T* signal, size_t width,
                                        const Context& context) const {
  const std::vector<double>& c = options_.coefficients;
  const size_t top = c.size() - 1;
  Matrix<T> older(graph_->size(), width);
  if (top == 0) {
    RETURN_IF_ERROR(
        context.ParallelEach(older.values().size(), 1, [&](size_t i) {
          older.values()[i] = static_cast<T>(c[0] * signal[i]);
        }));
    RETURN_IF_ERROR(CheckNoOverflow(older, context));
    return older;
  }
  ASSIGN_OR_RETURN(
      const SparseMatrix<T> matrix,
      MakeOperator<T>(*graph_, options_.shift, context, scale_, shift_));
  Matrix<T> newer(top > 1 ? graph_->size() : 0, width);
  const double back = options_.chebyshev ? -1 : 0;
  for (size_t k = top; k-- > 0;) {
    const double twice = options_.chebyshev && k > 0 ? 2 : 1;
    const Blend<T> blend{
        static_cast<T>(k + 1 == top ? twice * c[top] : twice),
        static_cast<T>(k + 2 < top ? back : 0),
        static_cast<T>(k + 2 == top ? c[k] + back * c[top] : c[k]), signal};
    RETURN_IF_ERROR(Multiply(matrix, k + 1 == top ? signal : newer.row(0),
                             width, older.row(0), context, blend));
    std::swap(older, newer);
  }
  RETURN_IF_ERROR(CheckNoOverflow(newer, context));
  return newer;
}

template absl::StatusOr<Matrix<float>> Filter::Apply(const float*, size_t,
                                                     const Context&) const;
template absl::StatusOr<Matrix<double>> Filter::Apply(const double*, size_t,
                                                      const Context&) const;

Complex Filter::Gain(Complex eigenvalue) const {
  const Complex x = scale_ * eigenvalue + shift_;
  Complex gain = 0;
  Complex term = 1;
  Complex before = x;  // T_-1, which gives T_1 = x.
  for (const double coefficient : options_.coefficients) {
    gain += coefficient * term;
    before = std::exchange(
        term, options_.chebyshev ? 2.0 * x * term - before : x * term);
  }
  return gain;
}

}  // namespace graphinfo
