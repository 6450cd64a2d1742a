#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/io/graph_inputs.h"

namespace graphinfo {

struct GraphSet {
  std::vector<v1::Graph> graphs;
  std::optional<v1::Array> labels;  // If they came with the graphs.
  std::string summary;              // A line on what was read.
};

// Reads any of:
// - a TU folder, or FOLDER:1..50 or FOLDER:label=1 of it;
// - an edge list with a column "graph";
// - a folder with such an edges.csv, and perhaps nodes.csv and graphs.csv, each
//   of which may have a column "label";
// - every file of any other folder, in order of name; or FILE,FILE.
absl::StatusOr<GraphSet> LoadGraphs(const GraphInput& input,
                                    const ReadOptions& options);

}  // namespace graphinfo
