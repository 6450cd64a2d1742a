#pragma once

#include <string>

#include "client/io/graph_inputs.h"

namespace graphinfo {

// Reads a TU folder, or FOLDER:1..50 or FOLDER:label=1 of it; every file of any
// other folder, in order of name; or FILE,FILE. Returns a line on what was
// read.
absl::StatusOr<std::string> LoadGraphs(const GraphInput& input,
                                       const ReadOptions& options,
                                       pb::RepeatedPtrField<v1::Graph>& graphs);

}  // namespace graphinfo
