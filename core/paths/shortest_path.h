#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/paths/path.h"
#include "core/paths/point_graph.h"

namespace graphinfo {

// Where paths begin or end: rows of x, and then other points. Those are joined
// to the graph for their own paths only, so they change no other distance.
struct PathEnds {
  std::vector<int32_t> rows = {};
  std::optional<Points> points = {};

  size_t size() const { return rows.size() + (points ? points->size() : 0); }
};

inline constexpr double kMaxGamma = 500;

struct ShortestPathOptions {
  // The power of the edge lengths, at least 1.
  double gamma = 2;
  GraphKind graph = GraphKind::kComplete;
  // For kKnn.
  int k = 16;
  // With targets, also the distance to every row.
  bool all_distances = false;
  // The targets are the sources, and those are all rows if none is given.
  bool pairwise = false;
  // If not set, up to kMaxPaths, unless pairwise.
  std::optional<bool> trace = {};
  // Of the space that the points fill. If not set, the columns that vary,
  // less one if every row sums to 1.
  std::optional<int> dimension = {};
};

struct PathLengths {
  // A row for each source; no columns where they were not asked for.
  Matrix<double> to_rows = {};
  Matrix<double> to_targets = {};
  std::vector<Path> paths = {};
  int dimension = 0;
  // C(d, gamma), where the theorem below applies and it is known,
  std::optional<double> constant = {};
  // and n^((gamma - 1) / d) / C, unless many rows are copies.
  std::optional<double> scale = {};
};

// The least sum of |x_i - x_j|^gamma along a path in a graph on the rows: the
// Fermat distance. Infinite where there is none. In the complete graph on n
// points from a density f in d dimensions,
//
//   L n^((gamma - 1) / d) / C(d, gamma)  ->  inf of the integral of f^((1 -
//   gamma) / d)
//
// over curves (Hwang, Damelin and Hero 2016), which Eikonal() computes.
absl::StatusOr<PathLengths> ShortestPaths(const Points& x, PathEnds sources,
                                          PathEnds targets,
                                          const ShortestPathOptions& options,
                                          Context& context);

}  // namespace graphinfo
