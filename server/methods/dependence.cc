#include <cmath>
#include <tuple>

#include "absl/strings/numbers.h"
#include "core/base/columns.h"
#include "core/information/mutual_information.h"
#include "core/information/rank_features.h"
#include "graphinfo/v1/dependence.pb.h"
#include "server/methods/estimates.h"
#include "server/methods/labels.h"
#include "server/methods/memory.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

// Both methods take the same fields.
struct Question {
  Target target() const {
    return y ? Target{*y} : Target{Points(classes, "labels"), !amounts};
  }

  Points x;
  Points given;
  std::optional<Points> y = {};
  Matrix<double> classes = {};
  bool amounts = false;  // Whether `classes` holds those instead.
  DependenceOptions options = {};
};

template <typename Request>
absl::StatusOr<DependenceOptions> ReadOptions(const Request& request,
                                              Call& call) {
  DependenceOptions options{
      .window = IfGiven(request.has_window(), request.window()),
      .seed = request.seed()};
  call.Read(
      "estimator", request.estimator(),
      {{v1::MUTUAL_INFORMATION_ESTIMATOR_AUTO, DependenceEstimator::kAuto},
       {v1::MUTUAL_INFORMATION_ESTIMATOR_KSG, DependenceEstimator::kKsg},
       {v1::MUTUAL_INFORMATION_ESTIMATOR_GEOMETRIC,
        DependenceEstimator::kGeometric},
       {v1::MUTUAL_INFORMATION_ESTIMATOR_COPULA_RENYI,
        DependenceEstimator::kCopulaRenyi}},
      options.estimator);
  if (options.estimator == DependenceEstimator::kCopulaRenyi) {
    call.Read("alpha", request.has_alpha(), request.alpha(), options.alpha);
  } else if (request.has_alpha()) {
    return Invalid("alpha: only the estimator copula_renyi has an order");
  }
  call.Read("k", request.has_k(), request.k(), options.k);
  call.Read("permutations", request.has_permutations(), request.permutations(),
            options.permutations);
  options.time_series =
      IfGiven(request.has_time_series(), request.time_series());
  if (options.time_series || options.window)
    call.Record("time_series", options.IsSeries());
  if (options.window) call.Record("window", *options.window);
  call.Read("drop_copies", request.has_drop_copies(), request.drop_copies(),
            options.drop_copies);
  call.Read("interval", request.has_interval(), request.interval(),
            options.interval);
  return options;
}

template <typename Request>
absl::StatusOr<Question> ReadQuestion(const Request& request, Call& call) {
  ASSIGN_OR_RETURN(const Points x, call.ReadPoints("x", request.x()));
  Question question{x, NoColumns(x)};
  if (request.has_y() == request.has_labels()) {
    return Invalid(request.has_y()
                       ? "y: give it or labels, not both"
                       : "y: is missing; give it, or labels for classes");
  }
  if (request.has_y()) {
    ASSIGN_OR_RETURN(question.y, call.ReadPoints("y", request.y()));
  } else {
    ASSIGN_OR_RETURN(const Labels labels,
                     call.ReadLabels("labels", request.labels()));
    question.classes = labels.AsColumn();
    // As classes, near values would have nothing in common.
    question.amounts =
        labels.classes > 20 && KindOf(labels) != LabelKind::kClasses &&
        request.estimator() <= v1::MUTUAL_INFORMATION_ESTIMATOR_AUTO &&
        FollowsClassOrder(x, labels);
    if (question.amounts) {
      for (double& value : question.classes.values())
        std::ignore =
            absl::SimpleAtod(labels.names[static_cast<size_t>(value)], &value);
      call.context().Warn(
          "amounts",
          "labels: its numbers look like amounts, and were read as y; if they "
          "are classes, put a letter before each");
    }
  }
  if (request.has_given()) {
    ASSIGN_OR_RETURN(question.given, call.ReadPoints("given", request.given()));
  }
  ASSIGN_OR_RETURN(question.options, ReadOptions(request, call));
  return question;
}

template <typename Request>
double DependenceMemory(const Request& request, Call& call) {
  Call::Size all = call.SizeOf(request.x());
  all.columns += std::max(1.0, call.SizeOf(request.y()).columns) +
                 call.SizeOf(request.given()).columns;
  // The joint table and its parts are searched at once.
  return PreparationBytes(all) + 2 * TreeBytes(all) +
         3 * ListBytes(all, UsableK(request.has_k() ? request.k()
                                                    : DependenceOptions().k,
                                    all));
}

absl::StatusOr<v1::MutualInformationResponse> RunMutualInformation(
    const v1::MutualInformationRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const Question question, ReadQuestion(request, call));
  ASSIGN_OR_RETURN(
      const DependenceEstimate estimate,
      MutualInformation(question.x, question.target(), question.given,
                        question.options, call.context()));
  if (question.options.IsSeries() || estimate.window > 0)
    call.Record("window", estimate.window);
  v1::MutualInformationResponse response;
  WriteEstimate(estimate, response);
  if (estimate.p_value) response.set_p_value(*estimate.p_value);
  return response;
}

absl::StatusOr<v1::RankFeaturesResponse> RunRankFeatures(
    const v1::RankFeaturesRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const Question question, ReadQuestion(request, call));
  ASSIGN_OR_RETURN(const FeatureRanking result,
                   RankFeatures(question.x, question.target(), question.given,
                                question.options, call.context()));
  const auto each = [&](auto part) {
    std::vector<double> values;
    values.reserve(result.estimates.size());
    for (const DependenceEstimate& estimate : result.estimates)
      values.push_back(std::optional<double>(estimate.*part).value_or(NAN));
    return call.Write<double>(values);
  };
  v1::RankFeaturesResponse response;
  ASSIGN_OR_RETURN(*response.mutable_values(),
                   each(&DependenceEstimate::value));
  ASSIGN_OR_RETURN(*response.mutable_raw_values(),
                   each(&DependenceEstimate::raw_value));
  ASSIGN_OR_RETURN(*response.mutable_ranking(),
                   call.Write<int32_t>(result.ranking));
  if (const auto names = question.x.column_names(); !names.empty()) {
    for (const int32_t column : result.ranking)
      response.add_ranked_names(names[column]);
  }
  if (question.options.permutations > 0) {
    ASSIGN_OR_RETURN(*response.mutable_p_values(),
                     each(&DependenceEstimate::p_value));
  }
  if (!question.options.interval) return response;
  std::vector<double> ends;
  for (const DependenceEstimate& estimate : result.estimates) {
    const Interval interval = estimate.interval.value_or(Interval{NAN, NAN});
    ends.insert(ends.end(), {interval.lower, interval.upper});
  }
  ASSIGN_OR_RETURN(*response.mutable_intervals(), call.Write<double>(ends, 2));
  ASSIGN_OR_RETURN(*response.mutable_drifts(),
                   each(&DependenceEstimate::drift));
  return response;
}

}  // namespace

std::vector<Method> DependenceMethods() {
  const std::string pair =
      "x { values: [0.3, 1.1, 1.2, 2.9, 0.7, 1.8, 2.4, 0.1] } "
      "y { values: [2.2, 3.5, 2.7, 4.1, 1.6, 3.3, 3.9, 1.8] }";
  return {MakeMethod(RunMutualInformation, DependenceMemory, pair),
          MakeMethod(RunRankFeatures, DependenceMemory, pair)};
}

}  // namespace graphinfo
