#pragma once

#include <cstdint>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/variables.h"

// Dependence from a graph of the pairs (x, y) beside one where y is shuffled.
// Both are centred on 0 under independence. Rows must be in random order and
// free of ties, and there can be no `given`.

namespace graphinfo {

// The Henze-Penrose divergence of the joint law from the product of its
// margins, from 0 to 1 (Sekeh and Hero): half of the rows are shuffled, and the
// spanning tree's edges between the halves are counted.
absl::StatusOr<double> GeometricInformation(const Points& table,
                                            const Variables& variables,
                                            uint64_t seed,
                                            const Context& context);

// Each value's rank in its column, from 0.
absl::StatusOr<Matrix<double>> Copula(const Points& table,
                                      const Context& context);

// The Renyi entropy of the ranks, less that of independent ones.
absl::StatusOr<double> CopulaEntropy(const Points& table, double alpha, int k,
                                     uint64_t seed, const Context& context);

// Renyi information of order alpha, in nats (Pal, Poczos and Szepesvari). With
// L the length of the kNN graph of the ranks, edges raised to d (1 - alpha):
//
//   I = log(L_shuffled / L) / (1 - alpha)
absl::StatusOr<double> CopulaInformation(const Points& table,
                                         const Variables& variables,
                                         double alpha, int k, uint64_t seed,
                                         const Context& context);

}  // namespace graphinfo
