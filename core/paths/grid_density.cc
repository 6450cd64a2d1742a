#include "core/paths/grid_density.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace graphinfo {
namespace {

// In cells. A narrower kernel would show the binning.
constexpr double kLeastWidth = 0.5;

// Convolves along one axis with exp(-t^2 / 2 width^2).
absl::Status Blur(const Grid& grid, size_t axis, double width, const double* in,
                  double* out, const Context& context) {
  const size_t stride = grid.stride(axis);
  const int64_t size = grid.shape()[axis];
  const auto reach =
      static_cast<int64_t>(std::min<double>(size - 1, std::ceil(4.5 * width)));
  std::vector<double> kernel(2 * reach + 1);
  for (int64_t t = -reach; t <= reach; ++t)
    kernel[t + reach] = std::exp(-0.5 * std::pow(t / width, 2));
  // In a slab, a shift along the axis is a shift of the whole run.
  const auto slab = static_cast<int64_t>(stride * size);
  constexpr int64_t kPiece = 2048;
  const int64_t pieces = (slab + kPiece - 1) / kPiece;
  const size_t work = std::min(slab, kPiece) * kernel.size() / 8;
  return context.ParallelEach(
      grid.cells() / slab * pieces, work, [&](int64_t task) {
        const double* from = in + task / pieces * slab;
        double* to = out + task / pieces * slab;
        const int64_t begin = task % pieces * kPiece;
        const int64_t end = std::min(slab, begin + kPiece);
        std::fill(to + begin, to + end, 0);
        for (int64_t t = -reach; t <= reach; ++t) {
          const int64_t shift = t * static_cast<int64_t>(stride);
          const double weight = kernel[t + reach];
          for (int64_t i = std::max(begin, -shift),
                       stop = std::min(end, slab - shift);
               i < stop; ++i)
            to[i] += weight * from[i + shift];
        }
      });
}

// The rows that are not piled up at an end of a column, as they are at a limit
// of detection. Nothing if that is all of them, or under half.
std::optional<Matrix<double>> Unclipped(const Points& x) {
  std::vector<uint32_t> rows(x.size());
  std::ranges::iota(rows, 0);
  for (size_t j = 0; j < x.dimensions(); ++j) {
    for (const double sign : {1, -1}) {
      // The two outermost values, and how many rows have each.
      std::array<std::pair<double, size_t>, 2> ends = {
          {{INFINITY, 0}, {INFINITY, 0}}};
      for (size_t i = 0; i < x.size(); ++i) {
        const double value = sign * x(i, j);
        if (value > ends[1].first) continue;
        if (value < ends[0].first) ends[1] = std::exchange(ends[0], {value, 0});
        if (value > ends[0].first && value < ends[1].first)
          ends[1] = {value, 0};
        ++ends[value == ends[0].first ? 0 : 1].second;
      }
      if (ends[0].second > std::max(5 * ends[1].second, x.size() / 200))
        std::erase_if(
            rows, [&](size_t i) { return sign * x(i, j) == ends[0].first; });
    }
  }
  if (rows.size() == x.size() || 2 * rows.size() < x.size())
    return std::nullopt;
  return Gather(x, rows);
}

class Estimator {
 public:
  Estimator(const Grid& grid, std::span<const double> share,
            const Context& context)
      : grid_(grid),
        share_(share),
        context_(context),
        counts_(grid.cells()),
        selves_(grid.cells()),
        points_(grid.cells()),
        mass_(grid.cells()),
        scratch_(grid.cells()) {}

  // Returns the spread along each axis of the points on the grid.
  absl::StatusOr<std::vector<double>> Bin(const Points& x) {
    const size_t d = grid_.dimensions();
    std::ranges::fill(counts_, 0);
    std::ranges::fill(selves_, 0);
    slices_.clear();
    distinct_ = inside_ = 0;
    Place mean{};
    for (const int32_t size : grid_.shape()) slices_.emplace_back(size);
    absl::flat_hash_map<size_t, double> copies(x.size());
    std::vector<double> spread(d);
    RETURN_IF_ERROR(context_.SerialEach(x.size(), 8, [&](size_t i) {
      Place place{};
      for (size_t j = 0; j < d; ++j) {
        place[j] = (x(i, j) - grid_.origin()[j]) / grid_.spacing()[j];
        if (!(place[j] > -1e-6 && place[j] < grid_.shape()[j] - 1 + 1e-6))
          return;
      }
      const uint32_t cell = grid_.NearestCell(place);
      ++counts_[cell];
      const double earlier = copies[absl::Hash<Place>()(place)]++;
      selves_[cell] += 2 * earlier + 1;
      distinct_ += earlier == 0 ? 1 : 0;
      ++inside_;
      for (size_t j = 0; j < d; ++j) {
        if (earlier == 0) ++slices_[j][std::lround(place[j])];
        const double before = place[j] - mean[j];
        mean[j] += before / inside_;
        spread[j] += before * (place[j] - mean[j]);
      }
    }));
    if (inside_ < 2) {
      return Invalid(x.name(), ": has fewer than 2 rows within the grid, ",
                     grid_.BoxName());
    }
    for (size_t j = 0; j < d; ++j)
      spread[j] = std::sqrt(spread[j] / inside_) * grid_.spacing()[j];
    return spread;
  }

  // The share of distinct points, beyond a handful, in the fullest slice.
  double Crowding() const {
    double most = 0;
    for (const std::vector<double>& slices : slices_)
      most = std::max(most, std::ranges::max(slices));
    return (most - 5) / distinct_;
  }

  absl::Status Smooth(const std::vector<double>& bandwidth) {
    for (auto [in, out] : {std::pair{std::as_const(counts_).data(), &points_},
                           {share_.data(), &mass_}}) {
      for (size_t j = 0; j < grid_.dimensions(); ++j) {
        RETURN_IF_ERROR(Blur(grid_, j, bandwidth[j] / grid_.spacing()[j], in,
                             scratch_.data(), context_));
        std::swap(*out, scratch_);
        in = out->data();
      }
    }
    return absl::OkStatus();
  }

  // The integrated squared error, up to a constant and a factor.
  double Score() const {
    return context_.Sum(grid_.cells(), [&](size_t i) {
      if (!(mass_[i] > 0)) return 0.0;
      const double level = points_[i] / mass_[i];
      return share_[i] * level * level -
             2 * (counts_[i] * points_[i] - selves_[i]) / mass_[i];
    });
  }

  absl::StatusOr<std::vector<double>> ChooseBandwidth(
      std::vector<double> spread, bool round) {
    const auto d = static_cast<double>(spread.size());
    const double square =
        std::inner_product(spread.begin(), spread.end(), spread.begin(), 0.0);
    if (round) std::ranges::fill(spread, std::sqrt(square / d));
    const double coarsest = std::ranges::max(grid_.spacing());
    // From wide to narrow, up to the first minimum: ties make false ones later.
    std::vector<double> best;
    double best_score = 0;
    double factor = std::numbers::sqrt2 * std::pow(inside_, -1 / (d + 4));
    for (int trial = 0; trial < 10; ++trial, factor /= std::numbers::sqrt2) {
      std::vector<double> bandwidth(spread.size());
      for (size_t j = 0; j < spread.size(); ++j) {
        bandwidth[j] =
            std::max(factor * spread[j],
                     kLeastWidth * (round ? coarsest : grid_.spacing()[j]));
      }
      if (bandwidth == best) break;
      RETURN_IF_ERROR(Smooth(bandwidth));
      const double score = Score();
      if (trial > 0 && score >= best_score) break;
      best = std::move(bandwidth);
      best_score = score;
    }
    return best;
  }

  absl::StatusOr<Buffer<double>> Density(size_t rows) {
    double scale = static_cast<double>(rows) + 1;
    for (const double step : grid_.spacing()) scale *= step;
    const double floor =
        1 / context_.Sum(grid_.cells(), [&](size_t i) { return share_[i]; });
    RETURN_IF_ERROR(context_.ParallelEach(grid_.cells(), 1, [&](size_t i) {
      points_[i] = ((mass_[i] > 0 ? points_[i] / mass_[i] : 0) + floor) / scale;
    }));
    return std::move(points_);
  }

 private:
  const Grid& grid_;
  const std::span<const double> share_;
  const Context& context_;
  std::vector<double> counts_;
  // Pairs of a point and a copy of it, which cross-validation leaves out.
  std::vector<double> selves_;
  std::vector<std::vector<double>> slices_;  // Of distinct points.
  double distinct_ = 0;
  double inside_ = 0;
  Buffer<double> points_;  // The counts, blurred.
  Buffer<double> mass_;    // The shares, blurred.
  Buffer<double> scratch_;
};

}  // namespace

absl::StatusOr<GridDensity> EstimateDensity(const Points& x, const Grid& grid,
                                            std::span<const double> share,
                                            const GridDensityOptions& options,
                                            Context& context) {
  std::vector<double> bandwidth = options.bandwidth;
  if (bandwidth.size() == 1)
    bandwidth.assign(grid.dimensions(), options.bandwidth[0]);
  if (!bandwidth.empty() && (bandwidth.size() != grid.dimensions() ||
                             !std::ranges::all_of(bandwidth, [](double width) {
                               return width > 0 && std::isfinite(width);
                             })))
    return Invalid("bandwidth: give one positive value, or one for each axis");
  // A pile would narrow the kernel without end, so it has no say in that.
  const std::optional<Matrix<double>> unclipped = Unclipped(x);
  Estimator estimator(grid, share, context);
  ASSIGN_OR_RETURN(std::vector<double> spread,
                   estimator.Bin(unclipped ? Points(*unclipped, x.name()) : x));
  if (estimator.Crowding() > options.max_crowding) {
    const std::string cause =
        absl::StrCat(std::lround(100 * estimator.Crowding()),
                     "% of the samples lie in one slice of cells, so the grid "
                     "is too coarse for their density");
    if (options.strict) return absl::OutOfRangeError(cause);
    context.Warn("coarse_grid", cause);
  }
  if (bandwidth.empty()) {
    ASSIGN_OR_RETURN(
        bandwidth, estimator.ChooseBandwidth(std::move(spread), options.round));
  }
  if (unclipped) RETURN_IF_ERROR(estimator.Bin(x).status());
  RETURN_IF_ERROR(estimator.Smooth(bandwidth));
  ASSIGN_OR_RETURN(Buffer<double> values, estimator.Density(x.size()));
  return GridDensity{std::move(values), std::move(bandwidth)};
}

}  // namespace graphinfo
