#pragma once

#include <string>

#include "core/models/graph_model.h"
#include "graphinfo/v1/data.pb.h"
#include "server/methods/call.h"

namespace graphinfo {

absl::StatusOr<GraphModel> ReadModel(const std::string& field,
                                     const v1::GraphModel& model, Call& call);

// For memory estimates. Zeros if the model is not valid.
struct ModelSize {
  double nodes = 0;
  double edges = 0;
  double columns = 0;  // Of the positions and the signal.
  // The edge list as it is drawn, and the nodes.
  double bytes() const { return 24 * edges + nodes * (64 + 32 * columns); }
};
ModelSize SizeOf(const v1::GraphModel& model, int n, Call& call);

}  // namespace graphinfo
