#include "server/methods/samples.h"

#include <algorithm>
#include <vector>

#include "core/base/checks.h"
#include "core/base/columns.h"

namespace graphinfo {

DistributionOptions OptionsOf(const v1::Distribution& distribution) {
  DistributionOptions options;
  if (distribution.family() != v1::FAMILY_UNSPECIFIED)
    options.family =
        static_cast<Family>(distribution.family() - v1::FAMILY_GAUSSIAN);
  if (distribution.has_dimensions())
    options.dimensions = distribution.dimensions();
  if (distribution.has_degrees()) options.degrees = distribution.degrees();
  options.correlation = distribution.correlation();
  const auto take = [](const auto& given, std::vector<double>& option) {
    if (!given.empty()) option.assign(given.begin(), given.end());
  };
  take(distribution.location(), options.location);
  take(distribution.scale(), options.scale);
  take(distribution.covariance(), options.covariance);
  take(distribution.concentration(), options.concentration);
  take(distribution.mixture().shares(), options.shares);
  take(distribution.mixture().shifts(), options.shifts);
  take(distribution.mixture().scales(), options.part_scales);
  return options;
}

absl::StatusOr<Distribution> ReadDistribution(
    const v1::Distribution& distribution) {
  if (distribution.has_degrees() &&
      distribution.family() != v1::FAMILY_STUDENT_T)
    return Invalid("degrees: only the family student_t has them");
  if (!distribution.concentration().empty() &&
      distribution.family() != v1::FAMILY_DIRICHLET)
    return Invalid("concentration: only the family dirichlet has one");
  return Distribution::Make(OptionsOf(distribution));
}

absl::StatusOr<Matrix<double>> DrawSample(const v1::Sample& sample,
                                          const std::string& field,
                                          uint64_t seed,
                                          const Context& context) {
  ASSIGN_OR_RETURN(const Distribution law,
                   ReadDistribution(sample.distribution()));
  if (sample.parts() && !sample.columns().empty())
    return Invalid("give columns or parts, not both");
  for (const int32_t column : sample.columns())
    RETURN_IF_ERROR(CheckBetween("columns", column, 0,
                                 static_cast<int64_t>(law.dimensions()) - 1));
  const bool joint = sample.parts() || !sample.columns().empty();
  ASSIGN_OR_RETURN(Distribution::Sample drawn,
                   law.Draw(sample.n(), seed,
                            joint ? kJointStream : "sample " + field, context));
  if (!joint) return std::move(drawn.points);
  if (!sample.parts())
    return SelectColumns(
        drawn.points,
        std::vector<size_t>(sample.columns().begin(), sample.columns().end()),
        context);
  Matrix<double> parts(sample.n(), 1);
  std::ranges::copy(drawn.parts, parts.row(0));
  return parts;
}

}  // namespace graphinfo
