#pragma once

#include <string>

#include "core/graph/graph.h"
#include "graphinfo/v1/data.pb.h"
#include "server/methods/call.h"

namespace graphinfo {

absl::StatusOr<Graph> ReadGraph(const std::string& field,
                                const v1::Graph& graph, Call& call);

// Roughly the peak bytes of that.
double GraphBytes(const v1::Graph& graph, Call& call);

}  // namespace graphinfo
