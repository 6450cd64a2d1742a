#include "core/paths/simplex.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "core/base/quantile.h"

namespace graphinfo {

bool IsOnSimplex(const double* row, size_t bins, double total, double slack) {
  return *std::min_element(row, row + bins) >= -1e-9 * total &&
         std::abs(std::accumulate(row, row + bins, 0.0) / total - 1) <=
             std::max(slack,
                      0.0051 * static_cast<double>(std::min<size_t>(bins, 6)));
}

std::optional<double> CommonTotal(const Points& x) {
  const size_t d = x.dimensions();
  if (d < 2) return std::nullopt;
  if (std::ranges::all_of(std::views::iota(size_t{0}, x.size()), [&](size_t i) {
        return IsOnSimplex(x.row(i), d, 1);
      }))
    return 1;
  if (x.size() < 10 || *std::min_element(x.row(0), x.row(x.size())) < -1e-9)
    return std::nullopt;
  std::vector<double> sums(x.size());
  for (size_t i = 0; i < x.size(); ++i)
    sums[i] = std::accumulate(x.row(i), x.row(i + 1), 0.0);
  const double total = Quantile(sums, 0.5);
  // Columns far from 0 have much the same sum too, but move no more than it.
  double moved = 0;
  double off = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    for (size_t j = 0; j < d; ++j) moved += std::abs(x(i, j) - x(0, j));
    off += std::abs(sums[i] - total);
  }
  if (10 * std::sqrt(d) * off < moved &&
      40 * off < total * static_cast<double>(x.size()))
    return total;
  return std::nullopt;
}

SimplexChart::SimplexChart(std::vector<size_t> order)
    : order_(std::move(order)) {
  for (size_t k = 1; k < bins(); ++k) norms_[k] = 1 / std::sqrt(k * (k + 1));
}

Place SimplexChart::PointOf(const double* shares) const {
  double total = 0;
  for (const size_t bin : order_) total += shares[bin];
  Place point{};
  double before = 0;
  for (size_t k = 1; k < bins(); ++k) {
    before += shares[order_[k - 1]];
    point[k - 1] = (before - k * shares[order_[k]]) * norms_[k] / total;
  }
  return point;
}

Shares SimplexChart::SharesAt(const Place& point) const {
  Shares shares{};
  double later = 1.0 / bins();
  for (size_t k = bins() - 1; k > 0; --k) {
    shares[order_[k]] = later - k * point[k - 1] * norms_[k];
    later += point[k - 1] * norms_[k];
  }
  shares[order_[0]] = later;
  return shares;
}

Shares SimplexChart::Project(Shares shares) const {
  // Michelot's method: share out the excess among the bins that stay positive.
  double cut = 0;
  for (size_t round = 0; round < bins(); ++round) {
    double sum = 0;
    double count = 0;
    for (const size_t bin : order_) {
      sum += shares[bin] > cut ? shares[bin] : 0;
      count += shares[bin] > cut ? 1 : 0;
    }
    if (std::exchange(cut, (sum - 1) / count) == (sum - 1) / count) break;
  }
  for (const size_t bin : order_)
    shares[bin] = std::max(0.0, shares[bin] - cut);
  return shares;
}

absl::StatusOr<Grid> SimplexChart::Box(int32_t nodes) const {
  std::vector<double> spacing;
  std::vector<double> origin;
  for (size_t k = 1; k < bins(); ++k) {
    origin.push_back(-norms_[k] * k);
    spacing.push_back(norms_[k] * (k + 1) / (nodes - 1));
  }
  return Grid::Make(std::vector(bins() - 1, nodes), spacing, origin);
}

std::optional<Shares> SharesOfNode(const Grid& lattice, size_t cell) {
  const Node node = lattice.NodeOf(cell);
  const int32_t steps = lattice.shape()[0] - 1;
  const int32_t rest = steps - std::accumulate(node.begin(), node.end(), 0);
  if (rest < 0) return std::nullopt;
  Shares shares{};
  for (size_t j = 0; j <= lattice.dimensions(); ++j)
    shares[j] =
        static_cast<double>(j < lattice.dimensions() ? node[j] : rest) / steps;
  return shares;
}

// In running sums of the shares the simplex is the region where they rise, and
// Kuhn's triangulation of the cubes there follows its faces.
Grid::Corners LatticeCorners(const Grid& lattice, const Shares& shares) {
  const size_t d = lattice.dimensions();
  const int32_t steps = lattice.shape()[0] - 1;
  std::array<std::pair<double, size_t>, kMaxGridDimensions> rises{};
  uint32_t cell = 0;
  double sum = 0;
  for (int32_t j = 0, last = 0; std::cmp_less(j, d); ++j) {
    sum = std::min<double>(sum + shares[j] * steps, steps);
    const auto whole = static_cast<int32_t>(sum);
    cell += (whole - std::exchange(last, whole)) * lattice.stride(j);
    rises[j] = {sum - whole, j};
  }
  std::ranges::sort(rises, std::greater());
  Grid::Corners corners;
  double above = 1;
  for (const auto& [rise, axis] : rises) {
    if (rise == 0) break;
    if (above > rise) corners.push_back({cell, above - rise});
    above = rise;
    cell +=
        lattice.stride(axis) - (axis + 1 < d ? lattice.stride(axis + 1) : 0);
  }
  corners.push_back({cell, above});
  return corners;
}

}  // namespace graphinfo
