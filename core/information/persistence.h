#pragma once

#include <cstddef>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// For a time series of rank scores: the lag up to which some column, or its
// distance from its mean, still resembles itself. 0 for independent rows, and
// at most an eighth of them.
absl::StatusOr<size_t> PersistenceLag(const Points& series,
                                      const Context& context);

// Whether the first column moves both up and down, in steps far smaller than
// independent rows would take.
bool Wanders(const Points& x);
// Whether some column moves both up and down, and is nearer to its last value
// than to the one four rows back. Rows that are only grouped or roughly
// sorted are not.
bool Remembers(const Points& x);

enum class Runs {
  kShort,   // As those of independent rows.
  kLong,    // And classes come back.
  kSorted,  // About one for each class.
};
// Of a column of classes.
Runs RunsOf(const Points& classes);

// Whether the first column's squared steps grow in proportion to the lag, as a
// random walk's do. A smooth curve's grow as its square, and those of noise not
// at all.
bool Diffuses(const Points& x);

}  // namespace graphinfo
