#pragma once

#include <string>

#include "client/io/inputs.h"
#include "graphinfo/v1/graphon.pb.h"

namespace graphinfo {

// Reads a table of two columns of ids and then numbers, of which FILE:a,b
// chooses some; or a .npy file of [n, n] or [n, n, columns]. Returns a line on
// what was read.
absl::StatusOr<std::string> LoadPairs(const NamedSource& input,
                                      const ReadOptions& options,
                                      v1::PairValues& pairs);

}  // namespace graphinfo
