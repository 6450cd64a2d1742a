#pragma once

#include "core/information/labels.h"
#include "core/information/levels.h"

namespace graphinfo {

// Where one of two samples was rounded to an even grid, and the other was
// recorded more finely, rounds that one to the same grid. Otherwise the last
// digits alone would tell them apart. Returns whether it did.
bool RoundAlike(const Labels& samples, Levels& column);

}  // namespace graphinfo
