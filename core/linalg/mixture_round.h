#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/linalg/ellipsoid.h"

namespace graphinfo {

struct MixturePart {
  double share;
  Ellipsoid shape;
};

// One step of EM.
struct MixtureRound {
  double surprise = 0;  // The sum of -log density, before the step.
  // Fitted to the rows as the parts share them. Some may have been dropped.
  std::vector<Ellipsoid> shapes;
};

// In single precision and one pass. Drops parts whose weight is below `least`.
// Nothing where that precision would not do: for a part that is very thin, or
// that the step moves far.
std::optional<MixtureRound> QuickRound(const TiledPoints& x,
                                       std::span<const MixturePart> parts,
                                       double ridge, double least);

}  // namespace graphinfo
