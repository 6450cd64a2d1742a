#include <numeric>

#include "core/models/edge_sampler.h"
#include "graphinfo/v1/models.pb.h"
#include "server/methods/graph_models.h"
#include "server/methods/method.h"
#include "server/methods/samples.h"

namespace graphinfo {
namespace {

absl::StatusOr<v1::SamplePointsResponse> RunSamplePoints(
    const v1::SamplePointsRequest& request, Call& call) {
  if (request.n() == 0)
    return Invalid("n: is missing; give the number of rows");
  const v1::Distribution& given = request.distribution();
  ASSIGN_OR_RETURN(const Distribution law,
                   At("distribution", ReadDistribution(given)));
  call.Record("distribution.family",
              ShortName(*v1::Family_descriptor()->FindValueByNumber(
                  std::max(given.family(), v1::FAMILY_GAUSSIAN))));
  call.Record("distribution.dimensions", static_cast<int>(law.dimensions()));
  ASSIGN_OR_RETURN(
      const Distribution::Sample sample,
      law.Draw(request.n(), request.seed(), kJointStream, call.context()));
  v1::SamplePointsResponse response;
  ASSIGN_OR_RETURN(*response.mutable_x(), call.Write(sample.points));
  if (law.parts() > 1) {
    ASSIGN_OR_RETURN(*response.mutable_labels(),
                     call.Write<int32_t>(sample.parts));
  }
  const Truths truths = law.Known();
  if (truths.entropy) response.set_entropy(*truths.entropy);
  if (truths.mutual_information)
    response.set_mutual_information(*truths.mutual_information);
  if (truths.kl_divergence) response.set_kl_divergence(*truths.kl_divergence);
  if (truths.bayes_error) response.set_bayes_error(*truths.bayes_error);
  return response;
}

double SamplePointsMemory(const v1::SamplePointsRequest& request,
                          Call& /*call*/) {
  const auto columns = static_cast<double>(
      Distribution::DimensionsOf(OptionsOf(request.distribution())));
  return 24 * (columns + 1) * request.n();
}

absl::StatusOr<v1::SampleGraphResponse> RunSampleGraph(
    const v1::SampleGraphRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const GraphModel model,
                   ReadModel("model", request.model(), call));
  if (request.n() == 0)
    return Invalid("n: is missing; give the number of nodes");
  ASSIGN_OR_RETURN(const double alpha, model.Sparsity(request.n()));
  ASSIGN_OR_RETURN(const SampledGraph sample,
                   SampleGraph(model, request.n(), request.seed(),
                               "sample graph", call.context()));
  const std::vector<uint32_t>& ends = sample.edges.ends;
  std::vector<int32_t> ids(request.n());
  std::iota(ids.begin(), ids.end(), 0);
  v1::SampleGraphResponse response;
  response.set_num_edges(ends.size() / 2);
  response.set_sparsity(alpha);
  ASSIGN_OR_RETURN(
      *response.mutable_graph()->mutable_edges(),
      call.Write(
          std::span(reinterpret_cast<const int32_t*>(ends.data()), ends.size()),
          2));
  ASSIGN_OR_RETURN(*response.mutable_graph()->mutable_nodes(),
                   call.Write<int32_t>(ids));
  ASSIGN_OR_RETURN(*response.mutable_positions(),
                   call.Write(sample.nodes.positions));
  if (model.blocks() > 1) {
    ASSIGN_OR_RETURN(*response.mutable_blocks(),
                     call.Write<int32_t>(sample.nodes.blocks));
  }
  if (request.model().signal() != v1::NODE_SIGNAL_UNSPECIFIED) {
    ASSIGN_OR_RETURN(*response.mutable_signal(),
                     call.Write(model.SignalAt(sample.nodes)));
  }
  return response;
}

double SampleGraphMemory(const v1::SampleGraphRequest& request, Call& call) {
  return SizeOf(request.model(), request.n(), call).bytes();
}

}  // namespace

std::vector<Method> ModelMethods() {
  return {
      MakeMethod(RunSamplePoints, SamplePointsMemory,
                 "n: 8 distribution { correlation: 0.5 }"),
      MakeMethod(
          RunSampleGraph, SampleGraphMemory,
          "n: 8 model { block_model { probabilities { values: [0.6] } } }")};
}

}  // namespace graphinfo
