#include "graphinfo/v1/models.pb.h"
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
  return 16 * (columns + 1) * request.n();
}

}  // namespace

std::vector<Method> ModelMethods() {
  return {MakeMethod(RunSamplePoints, SamplePointsMemory,
                     "n: 8 distribution { correlation: 0.5 }")};
}

}  // namespace graphinfo
