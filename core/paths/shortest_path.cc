#include "core/paths/shortest_path.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/base/checks.h"
#include "core/paths/dijkstra.h"
#include "core/paths/path_constant.h"
#include "core/paths/simplex.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

// Sources or targets, as the search sees them.
struct Ends {
  size_t size() const { return given.size(); }
  bool is_row(size_t i) const { return i < given.rows.size(); }
  const double* point(const Points& x, size_t i) const {
    return is_row(i) || !given.points
               ? x.row(given.rows[i])
               : given.points->row(i - given.rows.size());
  }
  // The rows that an added point is joined to, outside the complete graph.
  std::span<const int32_t> links(size_t i) const {
    return {nearest.row(i - given.rows.size()), nearest.columns()};
  }

  PathEnds given;
  Matrix<double> scaled = {};  // In the tree's units.
  Matrix<int32_t> nearest = {};
};

// Returns the largest coordinate of added points.
absl::StatusOr<double> CheckEnds(const char* field, const PathEnds& ends,
                                 const Points& x, const Context& context) {
  for (const int32_t row : ends.rows)
    RETURN_IF_ERROR(
        CheckBetween(field, row, 0, static_cast<int64_t>(x.size()) - 1));
  if (!ends.points) return 0;
  RETURN_IF_ERROR(CheckSameColumns(x, *ends.points));
  return CheckPoints(*ends.points, 1, context);
}

absl::StatusOr<Ends> Attach(PathEnds given, const Points& x, double scale,
                            const ShortestPathOptions& options,
                            const Context& context) {
  Ends ends{std::move(given)};
  ends.scaled = Matrix<double>(ends.size(), x.dimensions());
  for (size_t i = 0; i < ends.size(); ++i) {
    for (size_t j = 0; j < x.dimensions(); ++j)
      ends.scaled(i, j) = ends.point(x, i)[j] * scale;
  }
  if (ends.given.points && options.graph != GraphKind::kComplete) {
    const int k = options.graph == GraphKind::kKnn ? options.k : 1;
    ASSIGN_OR_RETURN(Neighbors found,
                     NearestNeighbors(x, *ends.given.points, {k}, context));
    ends.nearest = std::move(found.rows);
  }
  return ends;
}

// Fills in the lengths, a source at a time. Sources may run side by side.
struct Searches {
  bool complete() const { return options.graph == GraphKind::kComplete; }
  double Cost(const double* a, const double* b) const {
    return power.Exact(ReducedDistance<Norm::kEuclidean>(a, b, x.dimensions()));
  }

  absl::Status Solve(size_t s) const {
    const double* source = sources.scaled.row(s);
    if (complete() && options.gamma == 1) return GoStraight(s);
    Dijkstra search(graph, power, complete());
    const auto join = [&](uint32_t v) {
      search.Start(v, Cost(source, graph.tree().point(v)));
    };
    if (sources.is_row(s)) {
      search.Start(graph.vertex(sources.given.rows[s]), 0);
    } else if (complete()) {
      RETURN_IF_ERROR(context.SerialEach(graph.size(), 16, join));
    } else {
      for (const int32_t row : sources.links(s)) join(graph.vertex(row));
    }

    for (size_t t = 0; t < targets.size(); ++t) {
      Hop last = LastStep(search, s, t);
      for (; last.distance >= search.settled() && search.settled() < kNever;
           last = LastStep(search, s, t))
        RETURN_IF_ERROR(search.RunStage(context));
      lengths.to_targets(s, t) = last.distance;
      if (lengths.paths.empty()) continue;
      std::vector<uint32_t> between;
      for (uint32_t v = last.from; v != kNoVertex; v = search.parent(v))
        between.push_back(v);
      if (sources.is_row(s) && !between.empty()) between.pop_back();
      std::ranges::reverse(between);
      SetPath(s, t, between);
    }
    while (lengths.to_rows.columns() > 0 && search.settled() < kNever)
      RETURN_IF_ERROR(search.RunStage(context));
    return context.ParallelEach(lengths.to_rows.columns(), 2, [&](size_t i) {
      lengths.to_rows(s, i) = search.distance(graph.vertex(i));
    });
  }

  // No detour is shorter than a straight line.
  absl::Status GoStraight(size_t s) const {
    const double* source = sources.scaled.row(s);
    for (size_t t = 0; t < targets.size(); ++t) {
      lengths.to_targets(s, t) = Cost(source, targets.scaled.row(t));
      if (!lengths.paths.empty()) SetPath(s, t, {});
    }
    return context.ParallelEach(lengths.to_rows.columns(), 8, [&](size_t i) {
      lengths.to_rows(s, i) = Cost(source, graph.tree().point(graph.vertex(i)));
    });
  }

  // The best way so far into a target.
  Hop LastStep(const Dijkstra& search, size_t s, size_t t) const {
    if (targets.is_row(t)) {
      const uint32_t v = graph.vertex(targets.given.rows[t]);
      return search.distance(v) < kNever
                 ? Hop{search.distance(v), search.parent(v)}
                 : Hop();
    }
    const double* target = targets.scaled.row(t);
    const double direct = Cost(sources.scaled.row(s), target);
    if (complete()) return search.BestTo(target, direct);
    Hop best{direct == 0 ? 0 : kNever};
    for (const int32_t row : targets.links(t)) {
      const uint32_t v = graph.vertex(row);
      const double distance =
          search.distance(v) + Cost(graph.tree().point(v), target);
      if (distance < best.distance) best = {distance, v};
    }
    return best;
  }

  void SetPath(size_t s, size_t t, const std::vector<uint32_t>& between) const {
    Path& path = lengths.paths[s * targets.size() + t];
    path = {static_cast<int32_t>(s),
            static_cast<int32_t>(t),
            lengths.to_targets(s, t),
            {0, x.dimensions()}};
    if (path.length == kNever) return;
    path.rows.push_back(sources.is_row(s) ? sources.given.rows[s] : -1);
    for (const uint32_t v : between)
      path.rows.push_back(static_cast<int32_t>(graph.row(v)));
    if (!targets.is_row(t) || targets.given.rows[t] != path.rows.back())
      path.rows.push_back(targets.is_row(t) ? targets.given.rows[t] : -1);
    path.points = Matrix<double>(path.rows.size(), x.dimensions());
    for (size_t i = 0; i < path.rows.size(); ++i) {
      const double* point = path.rows[i] >= 0 ? x.row(path.rows[i])
                            : i == 0          ? sources.point(x, s)
                                              : targets.point(x, t);
      std::copy_n(point, x.dimensions(), path.points.row(i));
    }
  }

  const Points& x;
  const ShortestPathOptions& options;
  const PointGraph& graph;
  const EdgePower& power;
  const Ends& sources;
  const Ends& targets;
  const Context& context;
  PathLengths& lengths;
};

// The powers of the longest and the usual edges must be numbers.
absl::Status CheckPowers(const PointGraph& graph, const EdgePower& power,
                         const Ends& sources, const Ends& targets,
                         double gamma) {
  const size_t d = graph.tree().dimensions();
  const double* low = graph.tree().box(0);
  double longest = ReducedDistance<Norm::kEuclidean>(low, low + d, d);
  for (const Ends* ends : {&sources, &targets}) {
    for (size_t i = ends->given.rows.size(); i < ends->size(); ++i)
      longest = std::max(longest, 4 * graph.Squared(ends->scaled.row(i), 0));
  }
  double usual = 0;
  for (size_t v = 0; v < graph.size(); v += graph.size() / 3 + 1) {
    for (const uint32_t other : graph.From(v))
      usual = std::max(usual, graph.Squared(graph.tree().point(v), other));
  }
  if (power.Exact(longest) < 1e295 &&
      (usual == 0 || power.Exact(usual) > 1e-280))
    return absl::OkStatus();
  return Invalid("gamma: lengths raised to ", gamma,
                 " are beyond double precision; rescale x so that neighbours "
                 "are about 1 apart, or lower gamma");
}

int DimensionOf(const Points& x) {
  int varying = 0;
  for (size_t j = 0; j < x.dimensions(); ++j) {
    size_t i = 1;
    while (i < x.size() && x(i, j) == x(0, j)) ++i;
    varying += i < x.size() ? 1 : 0;
  }
  return std::max(1, CommonTotal(x) ? varying - 1 : varying);
}

void SetScale(size_t rows, size_t distinct, const ShortestPathOptions& options,
              PathLengths& lengths, Context& context) {
  if (options.graph == GraphKind::kComplete)
    lengths.constant = PathConstant(lengths.dimension, options.gamma);
  if (!lengths.constant) return;
  if (distinct == rows || options.gamma == 1) {
    lengths.scale = std::pow(rows, (options.gamma - 1) / lengths.dimension) /
                    *lengths.constant;
    return;
  }
  context.Warn(
      "copies",
      absl::StrCat("only ", distinct, " of the ", rows,
                   " rows are distinct, so they are no sample of a density. "
                   "The distances are exact, and there are no scaled ones"));
}

}  // namespace

absl::StatusOr<PathLengths> ShortestPaths(const Points& x, PathEnds sources,
                                          PathEnds targets,
                                          const ShortestPathOptions& options,
                                          Context& context) {
  ASSIGN_OR_RETURN(const double magnitude, CheckPoints(x, 1, context));
  RETURN_IF_ERROR(CheckFinite("gamma", options.gamma, 1));
  if (options.gamma > kMaxGamma)
    return Invalid("gamma: is ", options.gamma, "; the limit is ", kMaxGamma);
  if (options.graph == GraphKind::kKnn)
    RETURN_IF_ERROR(CheckNeighborCount(x, options.k));
  if (options.pairwise) {
    if (targets.size() > 0)
      return Invalid("pairwise: its targets are the sources; give no others");
    if (sources.size() == 0) {
      sources.rows.resize(x.size());
      std::iota(sources.rows.begin(), sources.rows.end(), 0);
    }
    targets = sources;
  }
  if (sources.size() == 0)
    return Invalid("source: is missing; give rows of x, or source_points");
  ASSIGN_OR_RETURN(const double of_sources,
                   CheckEnds("source", sources, x, context));
  ASSIGN_OR_RETURN(const double of_targets,
                   CheckEnds("targets", targets, x, context));

  PathLengths lengths;
  lengths.dimension = options.dimension.value_or(DimensionOf(x));
  RETURN_IF_ERROR(CheckBetween("dimension", lengths.dimension, 1,
                               static_cast<int64_t>(x.dimensions())));
  const size_t pairs = sources.size() * targets.size();
  ASSIGN_OR_RETURN(const bool trace,
                   ShouldTrace(options.pairwise ? options.trace.value_or(false)
                                                : options.trace,
                               pairs));
  lengths.paths.resize(trace ? pairs : 0);
  lengths.to_targets = Matrix<double>(sources.size(), targets.size());
  lengths.to_rows = Matrix<double>(
      sources.size(), pairs == 0 || options.all_distances ? x.size() : 0);

  const double scale =
      KdTree::ScaleFor(std::max({magnitude, of_sources, of_targets}));
  ASSIGN_OR_RETURN(
      const PointGraph graph,
      PointGraph::Build(x, scale, options.graph, options.k, context));
  ASSIGN_OR_RETURN(const Ends from,
                   Attach(std::move(sources), x, scale, options, context));
  ASSIGN_OR_RETURN(const Ends to,
                   Attach(std::move(targets), x, scale, options, context));
  const EdgePower power(options.gamma, scale);
  RETURN_IF_ERROR(CheckPowers(graph, power, from, to, options.gamma));
  SetScale(x.size(), graph.size(), options, lengths, context);
  const Searches searches{x, options, graph, power, from, to, context, lengths};
  RETURN_IF_ERROR(context.ParallelTry(
      from.size(), [&](size_t s) { return searches.Solve(s); }));

  // The two directions add the same edges in opposite orders.
  if (options.pairwise) {
    RETURN_IF_ERROR(
        context.ParallelEach(from.size(), from.size(), [&](size_t s) {
          for (size_t t = 0; t < s; ++t)
            lengths.to_targets(s, t) = lengths.to_targets(t, s);
        }));
  }
  const Matrix<double>& shown =
      pairs == 0 ? lengths.to_rows : lengths.to_targets;
  if (const auto cut = options.graph == GraphKind::kKnn
                           ? std::ranges::count(shown.values(), kNever)
                           : 0;
      cut > 0) {
    context.Warn(
        "unreachable",
        absl::StrCat(
            "the kNN graph is not connected, so ", cut,
            " distances are infinite; raise k, or use the complete graph"));
  }
  return lengths;
}

}  // namespace graphinfo
