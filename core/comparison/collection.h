#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "core/comparison/cut_distance.h"
#include "core/comparison/graph_points.h"
#include "core/comparison/signatures.h"

namespace graphinfo {

enum class Measure {
  // These two grow as graphs are more alike.
  kSimilarity,
  kMutualInformation,
  kCutDistance,
  kCutNorm,
  kQuantumJensenShannon,
  kNetLsd,
  kLaplacianSpectrum,
  kHamming,
  kDegreeDivergence,
  kHenzePenrose,
  kEntropyGap,
};

constexpr bool IsDistance(Measure measure) {
  return measure != Measure::kSimilarity &&
         measure != Measure::kMutualInformation;
}

struct MeasureOptions {
  Measure measure = Measure::kSimilarity;
  GraphInformationOptions information = {};
  double beta = 0.1;
  HeatScale heat_scale = HeatScale::kNone;
};

struct Measurement {
  double value = 0;
  Bracket bracket = {value, value};
  // The bracket is then no proof, and may say nothing.
  bool estimate = false;
};

// Between two of some graphs, by their places. It may be called from many
// threads, each with a context of its own.
using Measurer =
    std::function<absl::StatusOr<Measurement>(size_t, size_t, Context&)>;

// Does once for each graph what needs no other. The graphs must outlive the
// result.
absl::StatusOr<Measurer> Prepare(std::span<const Graph> graphs,
                                 const MeasureOptions& options,
                                 Context& context);

inline constexpr size_t kMostCompared = 20'000;

// The symmetric table of a measure.
absl::StatusOr<Matrix<double>> CompareAll(std::span<const Graph> graphs,
                                          const MeasureOptions& options,
                                          Context& context);

}  // namespace graphinfo
