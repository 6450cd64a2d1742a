#include "core/information/ball_divergence.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/order.h"
#include "core/base/power_mean.h"
#include "core/base/special.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

// The distances from each point of x to its neighbours among so many points.
struct Radii {
  Matrix<double> distances;
  size_t among = 0;
};

absl::StatusOr<Radii> WithinParts(const Points& x, size_t others, int k,
                                  const Context& context) {
  const size_t n = x.size();
  const size_t size = others + 1;
  if (size >= n) {
    ASSIGN_OR_RETURN(Neighbors near, NearestNeighbors(x, {k}, context));
    return Radii{std::move(near.distances), n - 1};
  }
  ASSIGN_OR_RETURN(const std::vector<uint32_t> order,
                   RandomOrder(n, {0, "parts"}, context));
  Radii radii{Matrix<double>(n, k), others};
  RETURN_IF_ERROR(context.ParallelTry((n + size - 1) / size, [&](size_t part) {
    // The last part is filled up from the one before.
    const size_t first = std::min(part * size, n - size);
    const std::span rows(&order[first], size);
    ASSIGN_OR_RETURN(const Neighbors near,
                     NearestNeighbors(Gather(x, rows), {k}, context));
    for (size_t i = part * size - first; i < size; ++i)
      std::copy_n(near.distances.row(i), k, radii.distances.row(rows[i]));
    return absl::OkStatus();
  }));
  return radii;
}

absl::StatusOr<Radii> ToParts(const Points& x, const Points& y, size_t size,
                              int k, const Context& context) {
  constexpr size_t kMostParts = 16;
  if (size >= y.size()) {
    ASSIGN_OR_RETURN(Neighbors near, NearestNeighbors(y, x, {k}, context));
    return Radii{std::move(near.distances), y.size()};
  }
  ASSIGN_OR_RETURN(const std::vector<uint32_t> order,
                   RandomOrder(y.size(), {0, "parts"}, context));
  const size_t parts = std::min({y.size() / size, kMostParts, x.size()});
  Radii radii{Matrix<double>(x.size(), k), size};
  RETURN_IF_ERROR(context.ParallelTry(parts, [&](size_t part) {
    const size_t first = x.size() * part / parts;
    ASSIGN_OR_RETURN(
        const Neighbors near,
        NearestNeighbors(Gather(y, std::span(&order[part * size], size)),
                         x.Rows(first, x.size() * (part + 1) / parts), {k},
                         context));
    std::ranges::copy(near.distances.values(), radii.distances.row(first));
    return absl::OkStatus();
  }));
  return radii;
}

}  // namespace

absl::StatusOr<double> NeighborDivergence(const Points& x, const Points& y,
                                          const BallOptions& options,
                                          const Context& context) {
  const auto [alpha, least_k, k, same_size] = options;
  const size_t fewer = std::min(x.size(), y.size());
  const size_t more = std::max(x.size(), y.size());
  const size_t most =
      same_size && std::cmp_greater(fewer, k) && 10 * more > 11 * fewer ? fewer
                                                                        : more;
  absl::StatusOr<Radii> own;
  absl::StatusOr<Radii> other;
  Context::Fork([&] { own = WithinParts(x, most, k, context); },
                [&] { other = ToParts(x, y, most, k, context); });
  RETURN_IF_ERROR(own.status());
  RETURN_IF_ERROR(other.status());
  const double s = 1 - alpha;
  const auto d = static_cast<double>(x.dimensions());
  double sum = 0;
  for (int j = least_k; j <= k; ++j) {
    const auto log_ratio = [&](size_t i) {
      return d *
             std::log(own->distances(i, j - 1) / other->distances(i, j - 1));
    };
    ASSIGN_OR_RETURN(const double mean,
                     LogPowerMean(x.size(), s, log_ratio, context));
    sum += LogGammaSlope(j, s) - LogGammaSlope(j, -s) - mean;
  }
  return sum / (k - least_k + 1) + std::log(other->among) -
         std::log(own->among);
}

}  // namespace graphinfo
