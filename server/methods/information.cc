#include "core/base/checks.h"
#include "core/information/entropy.h"
#include "core/information/fisher.h"
#include "core/information/renyi_divergence.h"
#include "core/information/separability.h"
#include "core/information/two_sample.h"
#include "graphinfo/v1/information.pb.h"
#include "server/methods/estimates.h"
#include "server/methods/memory.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

absl::StatusOr<v1::EntropyResponse> RunEntropy(
    const v1::EntropyRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const Points x, call.ReadPoints("x", request.x()));
  EntropyOptions options{.seed = request.seed()};
  call.Read("kind", request.kind(),
            {{v1::ENTROPY_KIND_SHANNON, EntropyKind::kShannon},
             {v1::ENTROPY_KIND_RENYI, EntropyKind::kRenyi},
             {v1::ENTROPY_KIND_TSALLIS, EntropyKind::kTsallis}},
            options.kind);
  call.Read("estimator", request.estimator(),
            {{v1::ENTROPY_ESTIMATOR_AUTO, EntropyEstimator::kAuto},
             {v1::ENTROPY_ESTIMATOR_KNN, EntropyEstimator::kKnn},
             {v1::ENTROPY_ESTIMATOR_KNN_GRAPH, EntropyEstimator::kKnnGraph},
             {v1::ENTROPY_ESTIMATOR_MST, EntropyEstimator::kMst}},
            options.estimator);
  if (options.kind != EntropyKind::kShannon) {
    call.Read("alpha", request.has_alpha(), request.alpha(), options.alpha);
  } else if (request.has_alpha() && request.alpha() != 1) {
    return Invalid(
        "alpha: Shannon entropy has no order; set kind to renyi or tsallis");
  }
  if (options.estimator != EntropyEstimator::kMst) {
    call.Read("k", request.has_k(), request.k(), options.neighbors.k);
  }
  call.Read("norm", request.norm(), options.neighbors.norm);
  call.Read("interval", request.has_interval(), request.interval(),
            options.interval);
  EntropyEstimate estimate;
  if (request.has_given()) {
    ASSIGN_OR_RETURN(const Points given,
                     call.ReadPoints("given", request.given()));
    ASSIGN_OR_RETURN(estimate,
                     ConditionalEntropy(x, given, options, call.context()));
  } else {
    ASSIGN_OR_RETURN(estimate, Entropy(x, options, call.context()));
  }
  v1::EntropyResponse response;
  WriteEstimate(estimate, response);
  if (estimate.misfit) response.set_misfit(*estimate.misfit);
  return response;
}

double EntropyMemory(const v1::EntropyRequest& request, Call& call) {
  Call::Size x = call.SizeOf(request.x());
  x.columns += call.SizeOf(request.given()).columns;
  return PreparationBytes(x) + TreeBytes(x) +
         ListBytes(
             x,
             UsableK(request.has_k() ? request.k() : NeighborOptions().k, x));
}

// x and y, or the two groups of the rows of x.
template <typename Request>
absl::StatusOr<std::pair<Points, Points>> ReadSamples(const Request& request,
                                                      Call& call) {
  ASSIGN_OR_RETURN(const Points x, call.ReadPoints("x", request.x()));
  if (!request.has_labels()) {
    ASSIGN_OR_RETURN(const Points y, call.ReadPoints("y", request.y()));
    return std::pair(x, y);
  }
  if (request.has_y()) return Invalid("labels: give them or y, not both");
  ASSIGN_OR_RETURN(const Labels labels,
                   call.ReadLabels("labels", request.labels()));
  // Before the split, so that a message counts rows as the table does.
  RETURN_IF_ERROR(CheckPoints(x, 1, call.context()).status());
  RETURN_IF_ERROR(CheckLabelCount(x, labels));
  if (labels.classes != 2)
    return Invalid("labels: must name two groups, not ", labels.classes,
                   "; for more, see bayes-error with pairwise");
  const std::vector<std::vector<uint32_t>> members = labels.Members();
  const auto group = [&](size_t k, std::string_view name) {
    return Points(call.Keep(Gather(x, members[k])).row(0), members[k].size(),
                  x.dimensions(), name, x.column_names());
  };
  return std::pair(group(0, "the first group"), group(1, "the second group"));
}

template <typename Request>
Call::Size PooledSize(const Request& request, Call& call) {
  const Call::Size x = call.SizeOf(request.x());
  return {x.rows + call.SizeOf(request.y()).rows, x.columns};
}

absl::StatusOr<v1::DivergenceResponse> RunHenzePenrose(
    const Points& x, const Points& y, const v1::DivergenceRequest& request,
    Call& call) {
  if (request.has_k() || request.estimator() == v1::DIVERGENCE_ESTIMATOR_KNN)
    return Invalid(
        request.has_k() ? "k" : "estimator",
        ": henze_penrose uses no neighbours; set kind to kl or renyi");
  SeparabilityOptions options{.seed = request.seed()};
  call.Read("estimator", request.estimator(),
            {{v1::DIVERGENCE_ESTIMATOR_AUTO, SeparabilityEstimator::kAuto},
             {v1::DIVERGENCE_ESTIMATOR_MST, SeparabilityEstimator::kMst}},
            options.estimator);
  call.Read("interval", request.has_interval(), request.interval(),
            options.interval);
  ASSIGN_OR_RETURN(const DivergenceEstimate estimate,
                   HenzePenrose(x, y, options, call.context()));
  v1::DivergenceResponse response;
  WriteEstimate(estimate, response);
  response.set_cross_edges(estimate.cross_edges);
  return response;
}

absl::StatusOr<v1::DivergenceResponse> RunDivergence(
    const v1::DivergenceRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const auto samples, ReadSamples(request, call));
  const auto& [x, y] = samples;
  const v1::DivergenceKind kind =
      request.kind() == v1::DIVERGENCE_KIND_UNSPECIFIED
          ? v1::DIVERGENCE_KIND_HENZE_PENROSE
          : request.kind();
  call.Record(
      "kind",
      ShortName(*v1::DivergenceKind_descriptor()->FindValueByNumber(kind)));
  if (kind != v1::DIVERGENCE_KIND_RENYI && request.has_alpha())
    return Invalid("alpha: only the kind renyi has an order");
  if (kind == v1::DIVERGENCE_KIND_HENZE_PENROSE)
    return RunHenzePenrose(x, y, request, call);
  if (request.estimator() == v1::DIVERGENCE_ESTIMATOR_MST)
    return Invalid("estimator: mst is for the kind henze_penrose; use knn");

  RenyiDivergenceOptions options{.seed = request.seed()};
  if (kind == v1::DIVERGENCE_KIND_KL) {
    options.alpha = 1;
  } else {
    call.Read("alpha", request.has_alpha(), request.alpha(), options.alpha);
  }
  call.Read("estimator", request.estimator(),
            {{v1::DIVERGENCE_ESTIMATOR_AUTO, true},
             {v1::DIVERGENCE_ESTIMATOR_KNN, false}},
            options.calibrate);
  call.Read("k", request.has_k(), request.k(), options.k);
  call.Read("interval", request.has_interval(), request.interval(),
            options.interval);
  ASSIGN_OR_RETURN(const RenyiDivergenceEstimate estimate,
                   RenyiDivergence(x, y, options, call.context()));
  v1::DivergenceResponse response;
  WriteEstimate(estimate, response);
  return response;
}

double DivergenceMemory(const v1::DivergenceRequest& request, Call& call) {
  const Call::Size both = PooledSize(request, call);
  return PreparationBytes(both) + SpanningTreeBytes(both, 1) +
         ListBytes(both, UsableK(request.has_k() ? request.k()
                                                 : RenyiDivergenceOptions().k,
                                 both));
}

absl::StatusOr<v1::TwoSampleTestResponse> RunTwoSampleTest(
    const v1::TwoSampleTestRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const auto samples, ReadSamples(request, call));
  const auto& [x, y] = samples;
  TwoSampleOptions options{
      .trees = IfGiven(request.has_trees(), request.trees()),
      .permutations =
          IfGiven(request.has_permutations(), request.permutations()),
      .standardize = IfGiven(request.has_standardize(), request.standardize()),
      .seed = request.seed()};
  call.Read("drop_copies", request.has_drop_copies(), request.drop_copies(),
            options.drop_copies);
  call.Read("gamma", request.has_gamma(), request.gamma(), options.gamma);
  ASSIGN_OR_RETURN(const TwoSampleResult result,
                   TwoSampleTest(x, y, options, call.context()));
  call.Record("trees", result.trees);
  call.Record("permutations", result.permutations);
  call.Record("standardize", result.standardized);

  v1::TwoSampleTestResponse response;
  response.set_p_value(result.p_value);
  v1::FriedmanRafsky& classical = *response.mutable_friedman_rafsky();
  classical.set_cross_edges(result.friedman_rafsky.cross_edges);
  classical.set_mean(result.friedman_rafsky.mean);
  classical.set_variance(result.friedman_rafsky.variance);
  classical.set_z(result.friedman_rafsky.z);
  classical.set_p_value(result.friedman_rafsky.p_value);
  classical.set_cross_length(result.friedman_rafsky.cross_length);
  v1::ChenFriedman& general = *response.mutable_chen_friedman();
  general.set_within_x(result.chen_friedman.within_x);
  general.set_within_y(result.chen_friedman.within_y);
  general.set_statistic(result.chen_friedman.statistic);
  general.set_p_value(result.chen_friedman.p_value);
  return response;
}

double TwoSampleTestMemory(const v1::TwoSampleTestRequest& request,
                           Call& call) {
  const Call::Size both = PooledSize(request, call);
  return PreparationBytes(both) +
         SpanningTreeBytes(both, std::max(request.trees(), 5));
}

absl::StatusOr<v1::BayesErrorResponse> RunBayesError(
    const v1::BayesErrorRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const Points x, call.ReadPoints("x", request.x()));
  ASSIGN_OR_RETURN(const Labels labels,
                   call.ReadLabels("labels", request.labels()));
  SeparabilityOptions options{.seed = request.seed()};
  call.Read(
      "estimator", request.estimator(),
      {{v1::BAYES_ERROR_ESTIMATOR_AUTO, SeparabilityEstimator::kAuto},
       {v1::BAYES_ERROR_ESTIMATOR_MST, SeparabilityEstimator::kMst},
       {v1::BAYES_ERROR_ESTIMATOR_NOSHAD, SeparabilityEstimator::kEnsemble}},
      options.estimator);
  call.Read("interval", request.has_interval(), request.interval(),
            options.interval);
  ASSIGN_OR_RETURN(const BayesErrorEstimate bounds,
                   BayesError(x, labels, options, call.context()));
  v1::BayesErrorResponse response;
  WriteEstimate(bounds, response);
  if (!bounds.classifier.empty()) response.set_classifier(bounds.classifier);
  response.set_lower_bound(bounds.lower);
  response.set_upper_bound(bounds.upper);
  response.set_cross_edges(bounds.cross_edges);
  response.set_num_classes(static_cast<int32_t>(labels.classes));
  if (bounds.class_edges.rows() > 0) {
    response.mutable_classes()->Add(labels.names.begin(), labels.names.end());
    ASSIGN_OR_RETURN(*response.mutable_class_edges(),
                     call.Write(bounds.class_edges));
  }
  call.Record("pairwise", request.pairwise());
  if (request.pairwise()) {
    ASSIGN_OR_RETURN(const Matrix<double> errors,
                     PairwiseBayesError(x, labels, options, call.context()));
    ASSIGN_OR_RETURN(*response.mutable_pairwise_errors(), call.Write(errors));
  }
  return response;
}

double BayesErrorMemory(const v1::BayesErrorRequest& request, Call& call) {
  const Call::Size x = call.SizeOf(request.x());
  // The chances of up to 64 classes for each row.
  return 2 * (PreparationBytes(x) + SpanningTreeBytes(x, 1)) + 16 * 64 * x.rows;
}

absl::StatusOr<v1::FisherInformationResponse> RunFisherInformation(
    const v1::FisherInformationRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const Points reference,
                   call.ReadPoints("reference", request.reference()));
  ASSIGN_OR_RETURN(const Points perturbed,
                   call.ReadPoints("perturbed", request.perturbed()));
  ASSIGN_OR_RETURN(const Points steps,
                   call.ReadPoints("steps", request.steps()));
  SeparabilityOptions options{.seed = request.seed()};
  call.Read("interval", request.has_interval(), request.interval(),
            options.interval);
  ASSIGN_OR_RETURN(
      const FisherEstimate estimate,
      FisherInformation(reference, perturbed, steps, options, call.context()));
  v1::FisherInformationResponse response;
  ASSIGN_OR_RETURN(*response.mutable_matrix(), call.Write(estimate.matrix));
  if (estimate.lower.rows() > 0) {
    ASSIGN_OR_RETURN(*response.mutable_lower(), call.Write(estimate.lower));
    ASSIGN_OR_RETURN(*response.mutable_upper(), call.Write(estimate.upper));
  }
  response.set_largest_divergence(estimate.largest_divergence);
  return response;
}

double FisherInformationMemory(const v1::FisherInformationRequest& request,
                               Call& call) {
  Call::Size all = call.SizeOf(request.perturbed());
  all.rows += call.SizeOf(request.reference()).rows;
  return PreparationBytes(all) + SpanningTreeBytes(all, 1) +
         PreparationBytes(call.SizeOf(request.steps()));
}

}  // namespace

std::vector<Method> InformationMethods() {
  const std::string x =
      "x { values: [0.3, 1.1, 1.2, 2.9, 0.7, 1.8, 2.4, 0.1] } ";
  const std::string y = "y { values: [2.2, 3.5, 2.7, 4.1, 1.6, 3.3] }";
  return {
      MakeMethod(RunEntropy, EntropyMemory, x),
      MakeMethod(RunDivergence, DivergenceMemory, x + y),
      MakeMethod(RunTwoSampleTest, TwoSampleTestMemory, x + y),
      MakeMethod(RunBayesError, BayesErrorMemory,
                 x + "labels { integers: [0, 0, 1, 1, 0, 1, 1, 0] }"),
      MakeMethod(RunFisherInformation, FisherInformationMemory,
                 "reference { sample { n: 40 } } "
                 "perturbed { sample { n: 40 distribution { location: 1 } } } "
                 "steps { values: 1 }"),
  };
}

}  // namespace graphinfo
