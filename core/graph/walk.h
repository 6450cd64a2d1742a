#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/linalg/lanczos.h"

// Random walks on undirected graphs.

namespace graphinfo {

// Bounds on the steps after which a walk from any node is within `tolerance` of
// its long run, in total variation (Levin and Peres, theorems 12.4 and 12.5).
// `second` is the largest modulus among the walk's other eigenvalues, and
// `least_share` the long-run share of its rarest node. Nothing if `second` may
// be 1.
std::optional<double> MixingAtLeast(const Radius& second, double tolerance);
std::optional<double> MixingAtMost(const Radius& second, double least_share,
                                   double tolerance);

// The walk P = D^-1 A, for an A that is known by its products. At a node
// without edges it stays put.
class Walk {
 public:
  // `adjacency` must outlive the walk.
  static absl::StatusOr<Walk> Make(SymmetricMap adjacency, size_t size);

  const std::vector<double>& degrees() const { return degrees_; }

  // MixingAtMost, roughly. Nothing if the graph is disconnected or bipartite.
  // `cost` is that of a product.
  absl::StatusOr<std::optional<double>> Mixing(double tolerance,
                                               double cost) const;

  // Visits start P^k, to about eight digits, for each k of the ascending
  // `steps`. The Lanczos recurrence gets all of them from a few products.
  absl::Status Spread(
      std::span<const double> start, std::span<const int> steps,
      absl::FunctionRef<void(size_t index, std::span<const double>)> visit)
      const;

 private:
  explicit Walk(SymmetricMap adjacency) : adjacency_(adjacency) {}

  // D^-1/2 A D^-1/2, less its stationary part.
  absl::Status Transient(const double* x, double* y) const;
  // Returns how much of it there was.
  double RemoveStationary(std::span<double> x) const;

  SymmetricMap adjacency_;
  std::vector<double> degrees_;
  std::vector<double> inverse_roots_;
  std::vector<double> stationary_;  // The unit vector along D^1/2 1.
};

}  // namespace graphinfo
