#pragma once

#include "core/information/gaussianize.h"

namespace graphinfo {

// Step::kCurves. While some column follows a curve in another much better than
// a line, subtracts that curve. Each subtraction is a shear, so it keeps
// volume.
absl::StatusOr<Mapped> Straighten(const Points& x, const Context& context);

}  // namespace graphinfo
