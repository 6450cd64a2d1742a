#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

#include "core/information/sampling_error.h"

namespace graphinfo {

enum class DependenceEstimator {
  // ksg.h on a PairedSample, raised where model_information.h sees more.
  kAuto,
  // ksg.h on the data as given.
  kKsg,
  // The two of unpaired_graphs.h, on a PairedSample.
  kGeometric,
  kCopulaRenyi,
};

struct DependenceOptions {
  bool IsSeries() const { return time_series.value_or(false) || window; }

  DependenceEstimator estimator = DependenceEstimator::kAuto;
  int k = 5;
  // The order of kCopulaRenyi.
  double alpha = 0.5;
  // Shuffles behind the p-value; 0 for none.
  int permutations = 0;
  // Whether the rows are in order of time. A window implies it. If not set,
  // kAuto finds out where it matters.
  std::optional<bool> time_series = {};
  // Rows at most this far apart in time ignore each other. If not set, the
  // series' PersistenceLag.
  std::optional<int> window = {};
  bool drop_copies = true;
  bool interval = true;
  uint64_t seed = 0;
};

struct DependenceEstimate {
  double value = 0;      // Within its possible range.
  double raw_value = 0;  // Before clipping.
  std::optional<Interval> interval = {};
  // The neighbours' estimate less its mean on the interval's subsamples.
  std::optional<double> drift = {};
  std::optional<double> p_value = {};
  // What a model added to the neighbours' estimate, and which.
  std::optional<double> bias_correction = {};
  std::string reference = {};
  int window = 0;  // As chosen.
};

// Measurements, or classes as one column of 0, 1, 2, ...
struct Target {
  Points values;
  bool is_class = false;
};

// What MutualInformation requires of its input.
absl::Status CheckDependence(const Points& x, const Target& y,
                             const Points& given,
                             const DependenceOptions& options,
                             const Context& context);

// I(x; y | given), in nats but for kGeometric. `given` may have no columns.
// Infinite, with a warning, where a continuous column of one variable is a
// function of the other.
absl::StatusOr<DependenceEstimate> MutualInformation(
    const Points& x, const Target& y, const Points& given,
    const DependenceOptions& options, Context& context);

}  // namespace graphinfo
