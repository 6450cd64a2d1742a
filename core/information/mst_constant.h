#pragma once

#include <cstddef>

namespace graphinfo {

// For n uniform points on a unit volume without boundary, let t be n times the
// volume of the ball whose radius is an edge of the spanning tree. Returns the
// limit of log(mean t^s) / s for s in [0, 1] (of mean log t at 0).
//
// The Beardwood-Halton-Hammersley constant for edges raised to gamma = d s is
// then beta = mean t^s / V_d^s, with V_d the volume of the unit ball.
double MstVolumeConstant(size_t dimensions, double s);

}  // namespace graphinfo
