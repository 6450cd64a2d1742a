// The adapters of the methods on a network's continuous limit.

#include <algorithm>

#include "core/gcn/gnn_limit.h"
#include "core/gcn/gnn_stability.h"
#include "server/methods/activations.h"
#include "server/methods/graph_models.h"
#include "server/methods/memory.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

absl::StatusOr<Network> ReadNetwork(const v1::Network& given,
                                    const GraphModel& model, Call& call) {
  NetworkOptions options;
  call.Read(
      "network.kind", given.kind(),
      {{v1::NETWORK_KIND_SPECTRAL, false}, {v1::NETWORK_KIND_STRUCTURAL, true}},
      options.structural);
  call.Read("network.layers", given.has_layers(), given.layers(),
            options.layers);
  call.Read("network.width", given.has_width(), given.width(), options.width);
  call.Read("network.order", given.has_order(), given.order(), options.order);
  call.Read("network.outputs", given.has_outputs(), given.outputs(),
            options.outputs);
  ReadActivation("network.activation", given.activation(), call,
                 options.activation);
  if (options.structural) {
    call.Read("network.hops", given.has_hops(), given.hops(), options.hops);
    call.Read("network.head_layers", given.has_head_layers(),
              given.head_layers(), options.head_layers);
  } else if (given.has_hops() || given.has_head_layers()) {
    return Invalid(
        "network: only the kind structural has hops and head_layers");
  }
  if (given.has_weights()) {
    ASSIGN_OR_RETURN(options.weights,
                     call.ReadFinite("network.weights", given.weights()));
  }
  return Network::Make(options, model, call.seed(), call.context());
}

// For each point of a space, and for the weights.
double NetworkBytes(const v1::Network& network, double points, double columns) {
  const double width = std::clamp(network.width(), 128, 512);
  const double layers = std::clamp(network.layers(), 2, 64) +
                        std::clamp(network.head_layers(), 1, 64);
  return 40 * points * (width + columns) +
         24 * layers * (std::clamp(network.order(), 1, 16) + 1) * width *
             (width + columns);
}

absl::StatusOr<v1::GnnLimitResponse> RunGnnLimit(
    const v1::GnnLimitRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const GraphModel model,
                   ReadModel("model", request.model(), call));
  ASSIGN_OR_RETURN(const Network network,
                   ReadNetwork(request.network(), model, call));
  LimitOptions options{
      LimitOptions::DefaultSizes(network.options().structural)};
  options.seed = request.seed();
  call.Read("sizes", request.sizes(), options.sizes);
  call.Read("num_graphs", request.has_num_graphs(), request.num_graphs(),
            options.graphs);
  ASSIGN_OR_RETURN(const Convergence result,
                   GnnLimit(model, network, options, call.context()));

  v1::GnnLimitResponse response;
  if (result.slope) response.set_slope(*result.slope);
  if (result.slope && result.slope_margin) {
    response.mutable_interval()->set_lower(*result.slope -
                                           *result.slope_margin);
    response.mutable_interval()->set_upper(*result.slope +
                                           *result.slope_margin);
  }
  if (result.predicted_slope)
    response.set_predicted_slope(*result.predicted_slope);
  if (result.pooled_slope) response.set_pooled_slope(*result.pooled_slope);
  response.set_quadrature_error(result.quadrature_error);
  ASSIGN_OR_RETURN(*response.mutable_sizes(),
                   call.Write<int32_t>(options.sizes));
  for (const auto& [values, target] :
       {std::pair(&result.errors, response.mutable_errors()),
        {&result.pooled_errors, response.mutable_pooled_errors()},
        {&result.mean_degrees, response.mutable_mean_degrees()},
        {&result.pooled_limit, response.mutable_pooled_limit()},
        {&network.weights(), response.mutable_weights()}}) {
    ASSIGN_OR_RETURN(*target, call.Write<double>(*values));
  }
  if (!result.block_accuracy.empty()) {
    ASSIGN_OR_RETURN(*response.mutable_block_accuracy(),
                     call.Write<double>(result.block_accuracy));
  }
  ASSIGN_OR_RETURN(*response.mutable_positions(),
                   call.Write(result.nodes.positions));
  ASSIGN_OR_RETURN(*response.mutable_blocks(),
                   call.Write<int32_t>(result.nodes.blocks));
  ASSIGN_OR_RETURN(*response.mutable_output(), call.Write(result.output));
  ASSIGN_OR_RETURN(*response.mutable_limit(), call.Write(result.limit));
  return response;
}

double GnnLimitMemory(const v1::GnnLimitRequest& request, Call& call) {
  const int n = request.sizes().empty()
                    ? LimitOptions::DefaultSizes(false).back()
                    : std::ranges::max(request.sizes());
  const ModelSize size = SizeOf(request.model(), n, call);
  const double graphs = std::clamp(request.num_graphs(), 8, 256);
  const double watched = 1024 * graphs * (1 + request.sizes_size() / 5.0);
  return AtOnce(graphs) *
             (size.bytes() + 32 * size.edges +
              NetworkBytes(request.network(), size.nodes, size.columns)) +
         NetworkBytes(request.network(), 16384 + watched, size.columns);
}

absl::StatusOr<v1::GnnStabilityResponse> RunGnnStability(
    const v1::GnnStabilityRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const GraphModel model,
                   ReadModel("model", request.model(), call));
  ASSIGN_OR_RETURN(const Network network,
                   ReadNetwork(request.network(), model, call));
  StabilityOptions options;
  call.Read("deformations", request.deformations(), options.deformations);
  call.Read("displacement", request.displacement(),
            {{v1::DISPLACEMENT_WAVE, Displacement::kWave},
             {v1::DISPLACEMENT_DILATION, Displacement::kDilation},
             {v1::DISPLACEMENT_TRANSLATION, Displacement::kTranslation}},
            options.displacement);
  ASSIGN_OR_RETURN(const Stability result,
                   GnnStability(model, network, options, call.context()));

  v1::GnnStabilityResponse response;
  if (result.slope) response.set_slope(*result.slope);
  if (!result.ratios.empty()) {
    ASSIGN_OR_RETURN(*response.mutable_ratios(),
                     call.Write<double>(result.ratios));
  }
  ASSIGN_OR_RETURN(*response.mutable_deformations(),
                   call.Write<double>(options.deformations));
  ASSIGN_OR_RETURN(*response.mutable_gradients(),
                   call.Write<double>(result.gradients));
  ASSIGN_OR_RETURN(*response.mutable_errors(), call.Write(result.errors));
  ASSIGN_OR_RETURN(*response.mutable_pooled_errors(),
                   call.Write(result.pooled_errors));
  ASSIGN_OR_RETURN(*response.mutable_weights(),
                   call.Write<double>(network.weights()));
  return response;
}

double GnnStabilityMemory(const v1::GnnStabilityRequest& request, Call& call) {
  return AtOnce(1000) * NetworkBytes(request.network(), 4096,
                                     SizeOf(request.model(), 1, call).columns);
}

}  // namespace

std::vector<Method> LimitMethods() {
  return {
      MakeMethod(RunGnnLimit, GnnLimitMemory,
                 "model { block_model { probabilities { values: [0.6] } } } "
                 "sizes: [20, 40]"),
      MakeMethod(RunGnnStability, GnnStabilityMemory,
                 "model { latent { distribution { dimensions: 1 } } }")};
}

}  // namespace graphinfo
