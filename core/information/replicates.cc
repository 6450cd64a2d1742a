#include "core/information/replicates.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/columns.h"
#include "core/base/order.h"
#include "core/base/quantile.h"
#include "core/base/random.h"
#include "core/information/twins.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

// A larger cluster, or one of fewer, is a mode of the law.
constexpr int kMostReplicates = 16;
constexpr int kReach = 2 * kMostReplicates;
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
  bool even = false;     // Whether most subjects have that many.
};

// Of a few rows. The first neighbour of each is itself.
absl::StatusOr<Neighbors> Probe(const Points& ranks, const Context& context) {
  const std::vector<uint32_t> probes =
      RandomStream(0, "probes")
          .Choose(std::min<size_t>(ranks.size(), 96), ranks.size());
  return NearestNeighbors(ranks, Gather(ranks, probes), {kReach + 1}, context);
}

// Whether, of two classes, rows tend to be nearest to one of the other.
bool NearestAreUnlike(const Ties& ties, const Neighbors& near,
                      std::span<const uint32_t> classes) {
  if (classes.empty() || std::ranges::max(classes) != 1) return false;
  size_t unlike = 0;
  for (size_t p = 0; p < near.rows.rows(); ++p)
    unlike += classes[ties.group(near.rows(p, 0))[0]] ^
              classes[ties.group(near.rows(p, 1))[0]];
  return 5 * unlike > 3 * near.rows.rows();
}

Scale ScaleOf(const Neighbors& near) {
  const size_t probes = near.rows.rows();
  double growth = 0;
  for (size_t p = 0; p < probes; ++p) {
    for (int j = kMostReplicates; j < kReach; ++j)
      growth += j * std::log(near.distances(p, j + 1) / near.distances(p, j));
  }
  Scale scale{static_cast<double>(probes * kMostReplicates) / growth};
  std::vector<double> radii;
  std::vector<int> others;
  for (size_t p = 0; p < probes; ++p) {
    const Jump jump = Jump::Of(near.distances.row(p) + 1, scale.dimension);
    if (jump.height <= kJump) continue;
    radii.push_back(jump.radius);
    others.push_back(jump.after);
  }
  if (3 * radii.size() <= probes) return scale;
  scale.radius = Quantile(radii, 0.5);
  scale.others = Quantile(others, 0.5);
  scale.even =
      2 * std::ranges::count(others, scale.others) > std::ssize(others);
  return scale;
}

// The row that stands for each. In random order, a row leads itself unless one
// near it does.
absl::StatusOr<std::vector<uint32_t>> Leaders(const Points& ranks,
                                              const Scale& scale, uint64_t seed,
                                              const Context& context) {
  ASSIGN_OR_RETURN(const Neighbors near,
                   NearestNeighbors(ranks, {kMostReplicates}, context));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> order,
                   RandomOrder(ranks.size(), {seed, "replicates"}, context));
  std::vector<uint32_t> leaders(ranks.size(), ~0U);
  RETURN_IF_ERROR(context.SerialEach(order.size(), 256, [&](size_t at) {
    const uint32_t i = order[at];
    const Jump own = Jump::Of(near.distances.row(i), scale.dimension);
    const double radius =
        std::max(scale.radius, own.height > 1.5 * kJump ? own.radius : 0);
    leaders[i] = i;
    for (int j = 0; j < kMostReplicates && leaders[i] == i; ++j) {
      const uint32_t other = near.rows(i, j);
      // A stray replicate is further off, but still nearest to its own.
      const double reach =
          std::max(radius, j < scale.others ? 1.4 * scale.radius : 0);
      if (near.distances(i, j) < reach && leaders[other] == other)
        leaders[i] = other;
    }
  }));
  return leaders;
}

// Whether a row has its leader's class much more or much less often than by
// chance. If not, the groups do no harm.
bool ClassesFollowLeaders(const Ties& ties, std::span<const uint32_t> leaders,
                          std::span<const uint32_t> classes) {
  const auto class_of = [&](size_t g) { return classes[ties.group(g)[0]]; };
  std::vector<double> shares(std::ranges::max(classes) + 1);
  for (const uint32_t own : classes)
    shares[own] += 1 / static_cast<double>(classes.size());
  double followers = 0;
  double alike = 0;
  double chance = 0;
  for (size_t g = 0; g < leaders.size(); ++g) {
    if (leaders[g] == g) continue;
    ++followers;
    alike += class_of(g) == class_of(leaders[g]) ? 1 : 0;
    chance += shares[class_of(g)];
  }
  return alike > std::lerp(chance, followers, 0.25) || alike < 0.75 * chance;
}

}  // namespace

absl::Status DropReplicates(Ties& ties, std::span<const uint32_t> classes,
                            uint64_t seed, Context& context) {
  RETURN_IF_ERROR(DropTwins(ties, classes, seed, context));
  const size_t n = ties.order.size();
  // Many equal rows are copies, or a discrete law.
  if (ties.groups() < 3 * kLeastSubjects || 10 * ties.groups() < 9 * n)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const Matrix<double> ranks, FineRanks(ties, context));
  if (ranks.rows() == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Neighbors near, Probe(ranks, context));
  const Scale scale = ScaleOf(near);
  // Along a curve, the ranks of any two samples pair off.
  if (scale.dimension > 2 && NearestAreUnlike(ties, near, classes)) {
    ASSIGN_OR_RETURN(const bool paired,
                     DropStrayTwins(ties, ranks, classes, seed, context));
    if (paired) return absl::OkStatus();
  }
  // Large groups of chance sizes are drawn from a mixture.
  if (scale.radius == 0 || (classes.empty() && scale.others > 5 && !scale.even))
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<uint32_t> leaders,
                   Leaders(ranks, scale, seed, context));
  std::vector<bool> kept(ties.columns[0].of_row.size());
  size_t subjects = 0;
  for (size_t g = 0; g < leaders.size(); ++g) {
    subjects += leaders[g] == g ? 1 : 0;
    for (const uint32_t row : ties.group(g)) kept[row] = leaders[g] == g;
  }
  if (subjects < kLeastSubjects) return absl::OkStatus();
  if (!classes.empty()) {
    std::vector<size_t> sizes(std::ranges::max(classes) + 1);
    // With few groups to a class, they are what it looks like.
    if (subjects < 5 * sizes.size() ||
        !ClassesFollowLeaders(ties, leaders, classes))
      return absl::OkStatus();
    for (const uint32_t row : ties.order)
      sizes[classes[row]] += kept[row] ? 1 : 0;
    for (const uint32_t row : ties.order)
      kept[row] = kept[row] || sizes[classes[row]] < 2;
  }
  ties.Keep(kept);
  context.Warn(
      "replicates",
      absl::StrCat("the ", n,
                   " rows come in tight groups, as replicates of about ",
                   subjects,
                   " subjects would, so each group counts as one row; their "
                   "means, or a paired test, would tell more"));
  return absl::OkStatus();
}

}  // namespace graphinfo
