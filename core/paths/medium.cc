#include "core/paths/medium.h"

#include <limits>
#include <vector>

namespace graphinfo {
namespace {

struct Survey {
  double least = std::numeric_limits<double>::infinity();  // Outside obstacles.
  double top = 0;
  bool jumps = false;
};

// Of the cells [begin, end), with their next neighbours.
Survey SurveyOf(const Grid& grid, std::span<const double> speed, size_t begin,
                size_t end) {
  Survey survey;
  for (const double value : speed.subspan(begin, end - begin)) {
    if (value > survey.top) [[unlikely]]
      survey.top = value;
    if (value < survey.least && value > 0) [[unlikely]]
      survey.least = value;
  }
  if (grid.dimensions() == 1) return survey;  // A line takes no differences.
  for (size_t j = 0; j < grid.dimensions(); ++j) {
    const size_t stride = grid.stride(j);
    const size_t slab = stride * grid.shape()[j];
    for (size_t start = begin / slab * slab; start < end; start += slab) {
      const size_t stop = std::min(end, start + slab - stride);
      for (size_t i = std::max(begin, start); i < stop; ++i)
        survey.jumps |= IsJump(speed[i], speed[i + stride]);
    }
  }
  return survey;
}

}  // namespace

absl::StatusOr<Medium> Medium::Make(const Grid& grid,
                                    std::span<const double> speed,
                                    const Context& context) {
  constexpr size_t kGrain = Context::kLightGrain / 2;
  std::vector<Survey> parts(speed.size() / kGrain + 1);
  RETURN_IF_ERROR(
      context.ParallelFor(speed.size(), kGrain, [&](size_t begin, size_t end) {
        parts[begin / kGrain] = SurveyOf(grid, speed, begin, end);
      }));
  Medium medium(grid, speed);
  medium.top_speed_ = std::ranges::max(parts, {}, &Survey::top).top;
  const double least = std::ranges::min(parts, {}, &Survey::least).least;
  const auto [shortest, longest] = std::ranges::minmax(grid.spacing());
  if (longest / least > 1e295 || shortest / medium.top_speed_ < 1e-295) {
    return Invalid("speeds from ", least, " to ", medium.top_speed_,
                   " give times that double precision cannot hold; change the "
                   "units, or make the slowest cells 0");
  }
  if (std::ranges::none_of(parts, &Survey::jumps)) return medium;
  medium.jumps_ = Buffer<uint8_t>(speed.size());
  std::ranges::fill(medium.jumps_, 0);
  for (size_t axis = 0; axis < grid.dimensions(); ++axis)
    RETURN_IF_ERROR(medium.MarkJumps(axis, context));
  return medium;
}

absl::Status Medium::MarkJumps(size_t axis, const Context& context) {
  const size_t stride = grid_.stride(axis);
  const size_t slab = stride * grid_.shape()[axis];
  return context.ParallelEach(grid_.cells() / slab, slab, [&](size_t which) {
    const double* speed = &speed_[which * slab];
    uint8_t* jumps = &jumps_[which * slab];
    for (size_t i = 0; i + stride < slab; ++i) {
      if (!IsJump(speed[i], speed[i + stride])) continue;
      for (const size_t near : {i - stride, i, i + stride, i + 2 * stride}) {
        if (near < slab) jumps[near] |= 1 << axis;
      }
    }
  });
}

}  // namespace graphinfo
