#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/graph/graph.h"
#include "core/graphon/pair_table.h"

namespace graphinfo {

struct CovariateSources {
  // A row for each pair in `ends`; or, without them, for each cell of the
  // adjacency matrix.
  std::optional<Points> pairs = {};
  std::vector<uint32_t> ends = {};
  // A row for each node. A column gives each pair the size of its difference,
  // or, if it holds categories, 1 where they match.
  std::optional<Points> nodes = {};
  std::vector<bool> categorical = {};
};

struct Covariates {
  PairTable table;  // As PairKernel wants it.
  std::vector<std::string> names;
  // The table holds (x - centre) / scale. A column that is constant, and so was
  // left at 0, has an infinite scale.
  std::vector<double> centres;
  std::vector<double> scales;
};

// Of the pairs among the `kept` nodes, which ascend. Each must have a row.
absl::StatusOr<Covariates> MakeCovariates(const Graph& graph,
                                          std::span<const uint32_t> kept,
                                          const CovariateSources& sources,
                                          bool standardize, Context& context);

}  // namespace graphinfo
