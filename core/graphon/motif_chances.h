#pragma once

#include <cstdint>

#include "core/graphon/block_search.h"
#include "core/graphon/motif.h"
#include "core/models/graph_model.h"

// The chance that given nodes hold a motif's edges; with `induced`, and no
// others.

namespace graphinfo {

struct Chance {
  double value = 0;
  double standard_error = 0;  // 0 unless it was simulated.
};

// A sum over the blocks of the motif's nodes while there are at most 1e8 ways
// to choose them, and otherwise a simulation.
absl::StatusOr<Chance> MotifChance(const Motif& motif, bool induced,
                                   const GraphModel& model, double alpha,
                                   uint64_t seed, const Context& context);
// The posterior mean, over the numbers of blocks too (Latouche and Robin).
absl::StatusOr<Chance> MotifChance(const Motif& motif, bool induced,
                                   const BlockData& data, const BlockFits& fits,
                                   uint64_t seed, const Context& context);

}  // namespace graphinfo
