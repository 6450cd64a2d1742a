#include "core/information/replicates.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/columns.h"
#include "core/base/order.h"
#include "core/base/quantile.h"
#include "core/base/random.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

// A larger cluster, or one of fewer, is a mode of the law.
constexpr int kMostReplicates = 16;
constexpr size_t kLeastSubjects = 16;
// Chance gives a jump this high to one row in ten.
constexpr double kJump = 5;

// The ranks of each distinct row, from 0 to 1. Coarse columns are left out and
// the rest dithered, since a lattice has jumps of its own.
absl::StatusOr<Matrix<double>> FineRanks(const Ties& ties,
                                         const Context& context) {
  std::vector<size_t> fine = ColumnRange(0, ties.columns.size());
  std::erase_if(fine, [&](size_t j) {
    return ties.columns[j].size() <= 20 || !IsFine(ties.columns[j]);
  });
  if (fine.size() < 3) return Matrix<double>();
  Matrix<double> ranks(ties.groups(), fine.size());
  RETURN_IF_ERROR(
      context.ParallelEach(ties.groups(), 4 * fine.size(), [&](size_t g) {
        for (size_t k = 0; k < fine.size(); ++k) {
          const double dither =
              0x1p-32 * static_cast<double>(Digest(g, k) >> 32);
          ranks(g, k) = (ties.level(g, fine[k]) + dither) /
                        static_cast<double>(ties.columns[fine[k]].size());
        }
      }));
  return ranks;
}

// The highest jump among a row's first neighbours.
struct Jump {
  static Jump Of(const double* distances, double dimension) {
    Jump best;
    for (int j = 1; j < kMostReplicates; ++j) {
      const double height =
          j * dimension * std::log(distances[j] / distances[j - 1]);
      if (height > best.height)
        best = {height, j,
                std::cbrt(distances[j] * distances[j] * distances[j - 1])};
    }
    return best;
  }

  double height = 0;
  int after = 0;  // So many neighbours.
  // Late in it, as a replicate missed costs more than a row lost.
  double radius = 0;
};

struct Scale {
  double dimension = 0;  // Among the subjects.
  double radius = 0;     // Of a usual subject; 0 if there are no replicates.
  int others = 0;        // Its rows, less one.
};

absl::StatusOr<Scale> ScaleOf(const Points& ranks, const Context& context) {
  constexpr int kReach = 2 * kMostReplicates;
  const std::vector<uint32_t> probes =
      RandomStream(0, "probes")
          .Choose(std::min<size_t>(ranks.size(), 96), ranks.size());
  ASSIGN_OR_RETURN(
      const Neighbors near,
      NearestNeighbors(ranks, Gather(ranks, probes), {kReach + 1}, context));
  // The first neighbour is the probe.
  double growth = 0;
  for (size_t p = 0; p < probes.size(); ++p) {
    for (int j = kMostReplicates; j < kReach; ++j)
      growth += j * std::log(near.distances(p, j + 1) / near.distances(p, j));
  }
  Scale scale{static_cast<double>(probes.size() * kMostReplicates) / growth};
  std::vector<double> radii;
  std::vector<int> others;
  for (size_t p = 0; p < probes.size(); ++p) {
    const Jump jump = Jump::Of(near.distances.row(p) + 1, scale.dimension);
    if (jump.height <= kJump) continue;
    radii.push_back(jump.radius);
    others.push_back(jump.after);
  }
  if (3 * radii.size() <= probes.size()) return scale;
  return Scale{scale.dimension, Quantile(radii, 0.5), Quantile(others, 0.5)};
}

// In random order, each row is kept unless one near it was.
absl::StatusOr<std::vector<bool>> OneOfEach(const Points& ranks,
                                            const Scale& scale, uint64_t seed,
                                            const Context& context) {
  ASSIGN_OR_RETURN(const Neighbors near,
                   NearestNeighbors(ranks, {kMostReplicates}, context));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> order,
                   RandomOrder(ranks.size(), {seed, "replicates"}, context));
  std::vector<bool> kept(ranks.size());
  RETURN_IF_ERROR(context.SerialEach(order.size(), 256, [&](size_t at) {
    const uint32_t i = order[at];
    const Jump own = Jump::Of(near.distances.row(i), scale.dimension);
    const double radius =
        std::max(scale.radius, own.height > 1.5 * kJump ? own.radius : 0);
    kept[i] = true;
    for (int j = 0; j < kMostReplicates; ++j) {
      // A stray replicate is further off, but still nearest to its own.
      const double reach =
          std::max(radius, j < scale.others ? 1.4 * scale.radius : 0);
      if (near.distances(i, j) < reach && kept[near.rows(i, j)])
        kept[i] = false;
    }
  }));
  return kept;
}

}  // namespace

absl::Status DropReplicates(Ties& ties, std::span<const uint32_t> classes,
                            uint64_t seed, Context& context) {
  const size_t n = ties.order.size();
  // Many equal rows are copies, or a discrete law.
  if (ties.groups() < 3 * kLeastSubjects || 10 * ties.groups() < 9 * n)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const Matrix<double> ranks, FineRanks(ties, context));
  if (ranks.rows() == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Scale scale, ScaleOf(ranks, context));
  if (scale.radius == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<bool> kept,
                   OneOfEach(ranks, scale, seed, context));

  const size_t subjects = std::ranges::count(kept, true);
  std::vector<size_t> sizes(classes.empty() ? 0
                                            : std::ranges::max(classes) + 1);
  // With few clusters to a class, they are what it looks like.
  if (subjects < std::max(kLeastSubjects, 5 * sizes.size()))
    return absl::OkStatus();
  for (size_t g = 0; g < kept.size() && !classes.empty(); ++g) {
    for (const uint32_t row : ties.group(g))
      sizes[classes[row]] += kept[g] ? 1 : 0;
  }
  const auto is_rare = [&](uint32_t row) {
    return !classes.empty() && sizes[classes[row]] < 2;
  };
  std::vector<uint32_t> rows;
  std::vector<uint32_t> starts = {0};
  for (size_t g = 0; g < kept.size(); ++g) {
    if (!kept[g] && std::ranges::none_of(ties.group(g), is_rare)) continue;
    rows.append_range(ties.group(g));
    starts.push_back(rows.size());
  }
  ties.starts = std::move(starts);
  ties.order = Buffer<uint32_t>(rows.size());
  std::ranges::copy(rows, ties.order.begin());
  context.Warn(
      "replicates",
      absl::StrCat("the ", n,
                   " rows come in tight groups, as replicates of about ",
                   subjects,
                   " subjects would, so one row of each group was used; their "
                   "means, or a paired test, would tell more"));
  return absl::OkStatus();
}

}  // namespace graphinfo
