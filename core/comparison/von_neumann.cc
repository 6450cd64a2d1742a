#include "core/comparison/von_neumann.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/special.h"
#include "core/graph/spectrum.h"
#include "core/linalg/quadrature.h"

namespace graphinfo {
namespace {

absl::StatusOr<double> TraceOf(const Graph& graph, Operator kind) {
  RETURN_IF_ERROR(graph.CheckUndirected());
  RETURN_IF_ERROR(graph.CheckNoNegativeWeights());
  if (graph.edges() == 0)
    return Invalid(graph.name(), ": has no edges, so it has no density matrix");
  double trace = 0;
  for (const double degree : graph.Degrees())
    trace += kind == Operator::kLaplacian || degree == 0 ? degree : 1;
  return trace;
}

// With n rho = 1 + M, n (log n - entropy) is the trace of this function of M.
// It leaves out a term of trace 0, which would only add noise.
double Shortfall(double m) { return -Surprise(1 + m) - m; }

// Adds the shortfall of each probe. Returns the most by which their mean may be
// off for want of steps.
absl::StatusOr<double> Probe(TraceProbes quadrature, std::vector<double>& found,
                             const Context& context) {
  constexpr size_t kMostSteps = 500;
  const size_t first = found.size();
  found.resize(first + TraceProbes::kProbes);
  for (size_t due = 3;; due += 1 + due / 8) {
    while (quadrature.steps() < due) RETURN_IF_ERROR(quadrature.Step(context));
    double total = 0;
    double slack = 0;
    for (size_t p = 0; p < TraceProbes::kProbes; ++p) {
      ASSIGN_OR_RETURN(const SpectralRule gauss, quadrature.Rule(p, false));
      ASSIGN_OR_RETURN(const SpectralRule radau, quadrature.Rule(p, true));
      const double lower = gauss.Sum(Shortfall);
      const double upper = radau.Sum(Shortfall);
      total += found[first + p] = (lower + upper) / 2;
      slack += std::abs(upper - lower) / 2;
    }
    if (slack <= 1e-3 * total || due > kMostSteps)
      return slack / TraceProbes::kProbes;
  }
}

absl::StatusOr<VonNeumann> ByQuadrature(const Graph& graph, Operator kind,
                                        double trace, uint64_t seed,
                                        const Context& context) {
  const auto n = static_cast<double>(graph.size());
  ASSIGN_OR_RETURN(const SparseMatrix<float> m,
                   MakeOperator<float>(graph, kind, context, n / trace, -1));
  const std::vector<double> bottom = NullVector(graph, kind);
  const size_t most = std::clamp<size_t>(2e9 / m.starts.back(), 32, 1024);
  std::vector<double> found;
  for (double slack = 0;;) {
    ASSIGN_OR_RETURN(
        const double own,
        Probe({m, bottom, -1, {seed, "probes", found.size()}}, found, context));
    slack = std::max(slack, own);
    const auto count = static_cast<double>(found.size());
    const double mean = std::reduce(found.begin(), found.end()) / count;
    double squares = 0;
    for (const double value : found) squares += std::pow(value - mean, 2);
    const double noise = StudentWidth(count - 1, 0.95) *
                         std::sqrt(squares / count / (count - 1));
    // Single precision leaves an error too.
    if (noise <= 3e-3 * mean || found.size() >= most)
      return VonNeumann{std::log(n) - mean / n,
                        (noise + slack + 1e-5 * mean) / n};
  }
}

}  // namespace

absl::StatusOr<VonNeumann> VonNeumannEntropy(const Graph& graph, Operator kind,
                                             const VonNeumannOptions& options,
                                             const Context& context) {
  ASSIGN_OR_RETURN(const double trace, TraceOf(graph, kind));
  if (!options.exact.value_or(graph.size() <=
                              VonNeumannOptions::kMostExactUnasked))
    return ByQuadrature(graph, kind, trace, options.seed, context);
  ASSIGN_OR_RETURN(const std::vector<double> values,
                   Spectrum(graph, kind, context));
  double entropy = 0;
  for (const double value : values) entropy += Surprise(value / trace);
  return VonNeumann{std::max(entropy, 0.0), 0, true};
}

absl::StatusOr<double> QuadraticEntropy(const Graph& graph, Operator kind,
                                        const Context& context) {
  ASSIGN_OR_RETURN(const double trace, TraceOf(graph, kind));
  ASSIGN_OR_RETURN(const SparseMatrix<double> rho,
                   MakeOperator<double>(graph, kind, context, 1 / trace));
  const double purity = context.Sum(rho.starts.back(), [&](size_t k) {
    return rho.values[k] * rho.values[k];
  });
  RETURN_IF_ERROR(context.status());
  return std::max(1 - purity, 0.0);
}

}  // namespace graphinfo
