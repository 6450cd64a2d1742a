#include "core/gcn/depth_advice.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"

namespace graphinfo {
namespace {

constexpr size_t kMostDepths = 4;

const char* NameOf(Architecture architecture) {
  return architecture == Architecture::kGcn
             ? "For a GCN without skip links"
             : "For SGC (propagation, then one linear layer)";
}

}  // namespace

Advice AdviseByAccuracy(Architecture architecture, std::span<const int> depths,
                        std::span<const double> accuracy, size_t nodes,
                        double majority) {
  // Where one class is most of the nodes, there is less to be won.
  const double point = 0.01 * std::min(1.0, 2 * (1 - majority));
  // Each layer of a GCN has weights to fit, which the probe does not show. For
  // SGC the charge only breaks near ties toward less work.
  const bool gcn = architecture == Architecture::kGcn;
  std::vector<double> scores;
  scores.reserve(depths.size());
  for (size_t k = 0; k < depths.size(); ++k)
    scores.push_back(accuracy[k] - point * (gcn ? 1 : 0.01) * depths[k]);
  const size_t best = std::ranges::max_element(scores) - scores.begin();
  const double error = std::sqrt(accuracy[best] * (1 - accuracy[best]) /
                                 static_cast<double>(nodes));
  const double floor = scores[best] - std::max(error, 1.5 * point);
  size_t first = best;
  size_t last = best;
  while (last - first + 1 < kMostDepths) {
    const double below = first > 0 ? scores[first - 1] : -INFINITY;
    const double above =
        last + 1 < scores.size() ? scores[last + 1] : -INFINITY;
    if (std::max(below, above) < floor) break;
    below >= above ? --first : ++last;
  }
  const size_t peak = std::ranges::max_element(accuracy) - accuracy.begin();
  Advice advice{depths[best],
                {&depths[first], &depths[last] + 1},
                absl::StrFormat("%s: a linear probe is best at depth %d, with "
                                "%.1f%% of %d validation nodes right (standard "
                                "error %.1f).",
                                NameOf(architecture), depths[peak],
                                100 * accuracy[peak], nodes, 100 * error)};
  if (peak != best)
    absl::StrAppendFormat(
        &advice.reason, " Depth %d is advised, with %.1f%%, since %s.",
        depths[best], 100 * accuracy[best],
        gcn ? "each trained layer has weights to fit, unlike the probe"
            : "it is less work");
  if (depths[best] == 0 && accuracy[peak] < accuracy[best] + 2 * error + point)
    advice.reason += " Averaging over neighbours does not help these labels.";
  if (best + 1 == depths.size() && best > 0)
    advice.reason += " That is the deepest tried, so try deeper.";
  return advice;
}

Advice AdviseBySpectrum(Architecture architecture, double second_eigenvalue,
                        bool has_edges) {
  if (!has_edges)
    return {
        0, {0}, "No edge joins two nodes, so there is nothing to propagate."};
  const double fading = second_eigenvalue < 1
                            ? std::log(0.1) / std::log(second_eigenvalue)
                            : INFINITY;
  const double usual = architecture == Architecture::kGcn ? 4 : 5;
  const auto last = static_cast<int>(std::clamp(fading, 1.0, usual));
  Advice advice{std::min(last, 2), {}, NameOf(architecture)};
  for (int depth = last > 3 ? 2 : 1; depth <= last; ++depth)
    advice.depths.push_back(depth);
  if (fading < usual) {
    absl::StrAppendFormat(&advice.reason,
                          ": by depth %d every pattern but the degrees has "
                          "faded to under a tenth.",
                          static_cast<int>(fading) + 1);
  } else {
    advice.reason +=
        ": these are the usual depths, and the graph mixes too "
        "slowly to rule any of them out.";
  }
  advice.reason += " Give labels for a measured answer.";
  return advice;
}

}  // namespace graphinfo
