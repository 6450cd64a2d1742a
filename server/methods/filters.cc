#include <optional>
#include <vector>

#include "core/graph/filter.h"
#include "core/graph/fourier.h"
#include "graphinfo/v1/gcn.pb.h"
#include "server/methods/graphs.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

// Up to here a transform takes milliseconds.
constexpr size_t kSmallGraph = 200;

bool NeedsBasis(const v1::FilterSignalRequest& request) {
  return request.eigenvectors() || request.inverse() ||
         (request.has_spectrum() ? request.spectrum()
                                 : request.filter().coefficients().empty());
}

absl::StatusOr<Filter> ReadFilter(const Graph& graph, const v1::Filter& given,
                                  Call& call) {
  FilterOptions options;
  call.Read("filter.coefficients", given.coefficients(), options.coefficients);
  call.Read("filter.operator", given.operator_(),
            {{v1::GRAPH_OPERATOR_NORMALIZED_LAPLACIAN,
              Operator::kNormalizedLaplacian},
             {v1::GRAPH_OPERATOR_LAPLACIAN, Operator::kLaplacian},
             {v1::GRAPH_OPERATOR_ADJACENCY, Operator::kAdjacency},
             {v1::GRAPH_OPERATOR_NORMALIZED_ADJACENCY,
              Operator::kNormalizedAdjacency},
             {v1::GRAPH_OPERATOR_GCN, Operator::kGcn},
             {v1::GRAPH_OPERATOR_RANDOM_WALK, Operator::kRandomWalk}},
            options.shift);
  call.Read(
      "filter.kind", given.kind(),
      {{v1::FILTER_KIND_POLYNOMIAL, false}, {v1::FILTER_KIND_CHEBYSHEV, true}},
      options.chebyshev);
  options.radius = IfGiven(given.has_max_eigenvalue(), given.max_eigenvalue());
  ASSIGN_OR_RETURN(Filter filter, Filter::Make(graph, options, call.context()));
  if (const std::optional<double> radius = filter.options().radius)
    call.Record("filter.max_eigenvalue", *radius);
  return filter;
}

// `shape` is that of the signal.
absl::Status WriteTransform(const Graph& graph, const FourierBasis& basis,
                            const Filter& filter, const Points& signal,
                            const std::vector<int32_t>& shape,
                            bool eigenvectors, Call& call,
                            v1::FilterSignalResponse& response) {
  const auto write = [&](std::vector<int32_t> own, size_t count, auto entry) {
    std::vector<double> parts;
    for (size_t i = 0; i < count; ++i) {
      const Complex value = entry(i);
      parts.push_back(value.real());
      if (graph.directed()) parts.push_back(value.imag());
    }
    if (graph.directed()) own.push_back(2);
    return call.Write<double>(parts, own);
  };
  const size_t n = graph.size();
  ASSIGN_OR_RETURN(const Matrix<Complex> spectrum,
                   basis.Transform(signal, call.context()));
  ASSIGN_OR_RETURN(*response.mutable_spectrum(),
                   write(shape, spectrum.values().size(),
                         [&](size_t i) { return spectrum.values()[i]; }));
  ASSIGN_OR_RETURN(
      *response.mutable_eigenvalues(),
      write({shape[0]}, n, [&](size_t k) { return basis.eigenvalues()[k]; }));
  ASSIGN_OR_RETURN(*response.mutable_gains(),
                   write({shape[0]}, n, [&](size_t k) {
                     return filter.Gain(basis.eigenvalues()[k]);
                   }));
  if (!eigenvectors) return absl::OkStatus();
  ASSIGN_OR_RETURN(*response.mutable_eigenvectors(),
                   write({shape[0], shape[0]}, n * n,
                         [&](size_t i) { return basis.Entry(i / n, i % n); }));
  return absl::OkStatus();
}

absl::StatusOr<v1::FilterSignalResponse> RunFilterSignal(
    const v1::FilterSignalRequest& request, Call& call) {
  const NodeTable table{"signal", request.signal()};
  ASSIGN_OR_RETURN(const Graph graph, ReadGraph("graph", request.graph(), call,
                                                {.tables = {table}}));
  ASSIGN_OR_RETURN(const Filter filter,
                   ReadFilter(graph, request.filter(), call));
  call.Record("eigenvectors", request.eigenvectors());
  call.Record("inverse", request.inverse());
  const bool transform =
      NeedsBasis(request) || (!request.has_spectrum() && !graph.directed() &&
                              graph.size() <= kSmallGraph);
  call.Record("spectrum", transform);

  const float* floats =
      request.inverse() ? nullptr : NodeFloats(graph, table, call);
  Points signal(nullptr, graph.size(),
                static_cast<size_t>(call.SizeOf(table.array).columns));
  if (transform || floats == nullptr) {
    ASSIGN_OR_RETURN(signal, ReadNodePoints(graph, table, call));
  }
  std::vector<int32_t> shape = {static_cast<int32_t>(graph.size())};
  if (signal.dimensions() > 1 || request.signal().shape_size() > 1)
    shape.push_back(static_cast<int32_t>(signal.dimensions()));
  v1::FilterSignalResponse response;
  ASSIGN_OR_RETURN(*response.mutable_nodes(), WriteNodeIds(graph, call));
  if (transform) {
    ASSIGN_OR_RETURN(
        const FourierBasis basis,
        FourierBasis::Of(graph, filter.options().shift, call.context()));
    if (request.inverse()) {
      ASSIGN_OR_RETURN(Matrix<double> back,
                       basis.Invert(signal, call.context()));
      signal = call.Keep(std::move(back));
    }
    RETURN_IF_ERROR(WriteTransform(graph, basis, filter, signal, shape,
                                   request.eigenvectors(), call, response));
  }
  const auto apply = [&](const auto* values) -> absl::StatusOr<v1::Array> {
    ASSIGN_OR_RETURN(const auto filtered,
                     filter.Apply(values, signal.dimensions(), call.context()));
    return call.Write(filtered.values(), shape);
  };
  ASSIGN_OR_RETURN(*response.mutable_signal(),
                   floats != nullptr ? apply(floats) : apply(signal.row(0)));
  return response;
}

double FilterSignalMemory(const v1::FilterSignalRequest& request, Call& call) {
  const Call::Size signal = call.SizeOf(request.signal());
  // A graph past the limit gets the error that names it.
  const double dense =
      NeedsBasis(request) && signal.rows <= 10'000
          ? 64 * signal.rows * signal.rows + 64 * signal.cells()
          : 0;
  return GraphBytes(request.graph(), call) + 40 * signal.cells() + dense;
}

}  // namespace

std::vector<Method> FilterMethods() {
  return {MakeMethod(RunFilterSignal, FilterSignalMemory,
                     "graph { edges { shape: [2, 2] integers: [0, 1, 1, 2] } } "
                     "signal { values: [1, 2, 4] }")};
}

}  // namespace graphinfo
