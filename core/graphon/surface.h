#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/base/status.h"

// Functions on the unit square, as their means over a grid of equal cells.

namespace graphinfo {

// Row k of `rows` holds on a stretch as long as widths[k]. Gives the mean row
// over each of `cells` equal stretches.
Matrix<double> MeanRows(const Matrix<double>& rows,
                        std::span<const double> widths, size_t cells);
// The same, down and across.
Matrix<double> StepSurface(const Matrix<double>& values,
                           std::span<const double> widths, size_t cells);

// The blocks in ascending order of degree, which makes a graphon identifiable.
std::vector<uint32_t> ByDegree(const Matrix<double>& values,
                               std::span<const double> widths);
Matrix<double> Reordered(const Matrix<double>& values,
                         std::span<const uint32_t> order);

// The posterior of a step function, whose widths are Dirichlet(1 + sizes).
struct StepPosterior {
  double weight;
  std::vector<double> sizes;
  Matrix<double> means;
  // Optional: a draw of the value between two blocks.
  std::function<double(size_t, size_t, RandomStream&)> draw = nullptr;
};

struct Surface {
  Matrix<double> mean;
  // A 95% band at each cell, if there are draws.
  Matrix<double> lower = {};
  Matrix<double> upper = {};
};

// Over the models, with the blocks of each by degree (Latouche and Robin). Both
// axes share each draw of the widths, so they are not independent.
absl::StatusOr<Surface> AverageSurface(std::span<const StepPosterior> models,
                                       bool symmetric, size_t cells,
                                       uint64_t seed, const Context& context);

}  // namespace graphinfo
