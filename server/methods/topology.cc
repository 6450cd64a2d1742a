#include "core/gcn/topology.h"

#include "core/base/checks.h"
#include "graphinfo/v1/gcn.pb.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

absl::StatusOr<Points> ReadCovariance(const v1::InferTopologyRequest& request,
                                      TopologyOptions& options, Call& call) {
  if (request.has_signals() &&
      (request.has_covariance() || request.has_num_signals()))
    return Invalid(
        "signals: give them, or covariance and num_signals, but not both");
  if (request.has_num_signals()) {
    RETURN_IF_ERROR(
        CheckBetween("num_signals", request.num_signals(), 2, INT32_MAX));
    options.signals = request.num_signals();
  }
  if (request.has_covariance())
    return call.ReadPoints("covariance", request.covariance());
  ASSIGN_OR_RETURN(const Points signals,
                   call.ReadPoints("signals", request.signals()));
  options.signals = signals.size();
  ASSIGN_OR_RETURN(Matrix<double> covariance,
                   SignalCovariance(signals, call.context()));
  return Points(call.Keep(std::move(covariance)), "signals");
}

absl::StatusOr<v1::InferTopologyResponse> RunInferTopology(
    const v1::InferTopologyRequest& request, Call& call) {
  TopologyOptions options{
      .threshold = IfGiven(request.has_threshold(), request.threshold())};
  ASSIGN_OR_RETURN(const Points covariance,
                   ReadCovariance(request, options, call));
  ASSIGN_OR_RETURN(const Topology found,
                   InferTopology(covariance, options, call.context()));
  call.Record("threshold", found.threshold);
  v1::InferTopologyResponse response;
  const std::span<const double> cells = found.adjacency.values();
  response.set_num_edges(
      static_cast<int32_t>(std::ssize(cells) - std::ranges::count(cells, 0.0)) /
      2);
  response.set_residual(found.residual);
  response.set_eigenvalue_gap(found.eigenvalue_gap);
  ASSIGN_OR_RETURN(*response.mutable_adjacency(), call.Write(found.adjacency));
  ASSIGN_OR_RETURN(*response.mutable_weights(), call.Write(found.weights));
  ASSIGN_OR_RETURN(*response.mutable_baseline(), call.Write(found.baseline));
  return response;
}

double InferTopologyMemory(const v1::InferTopologyRequest& request,
                           Call& call) {
  const Call::Size x = call.SizeOf(
      request.has_covariance() ? request.covariance() : request.signals());
  const double nodes = std::min<double>(x.columns, TopologyOptions::kMostNodes);
  return 16 * x.cells() + 160 * nodes * nodes + 4096 * nodes;
}

}  // namespace

std::vector<Method> TopologyMethods() {
  return {MakeMethod(RunInferTopology, InferTopologyMemory,
                     "signals { shape: [4, 3] values: [1, 2, 0, 0, 1, 1, 3, 2, "
                     "1, 0, 0, 2] }")};
}

}  // namespace graphinfo
