#include "graphinfo/v1/paths.pb.h"

#include <algorithm>
#include <cmath>

#include "core/paths/eikonal.h"
#include "core/paths/shortest_path.h"
#include "core/paths/simplex.h"
#include "server/methods/memory.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

template <typename T>
std::vector<T> ListOf(const pb::RepeatedField<T>& field) {
  return {field.begin(), field.end()};
}

// A row for each source, or else the one row.
absl::StatusOr<v1::Array> WriteRows(const Matrix<double>& rows, bool several,
                                    Call& call) {
  return call.Write(rows.values(), several ? rows.columns() : 0);
}

absl::Status WritePaths(const std::vector<Path>& paths, bool with_rows,
                        pb::RepeatedPtrField<v1::Path>& messages, Call& call) {
  for (const Path& path : paths) {
    v1::Path& message = *messages.Add();
    message.set_source(path.source);
    message.set_target(path.target);
    message.set_length(path.length);
    ASSIGN_OR_RETURN(*message.mutable_points(), call.Write(path.points));
    if (!with_rows) continue;
    ASSIGN_OR_RETURN(*message.mutable_rows(), call.Write<int32_t>(path.rows));
  }
  return absl::OkStatus();
}

absl::StatusOr<PathEnds> ReadEnds(const pb::RepeatedField<int32_t>& rows,
                                  const char* field, bool given,
                                  const v1::Array& points, size_t width,
                                  Call& call) {
  PathEnds ends{ListOf(rows)};
  if (given) {
    ASSIGN_OR_RETURN(ends.points, call.ReadCoordinates(field, points, width));
  }
  return ends;
}

absl::StatusOr<v1::ShortestPathResponse> RunShortestPath(
    const v1::ShortestPathRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const Points x, call.ReadPoints("x", request.x()));
  ASSIGN_OR_RETURN(
      PathEnds sources,
      ReadEnds(request.source(), "source_points", request.has_source_points(),
               request.source_points(), x.dimensions(), call));
  ASSIGN_OR_RETURN(
      PathEnds targets,
      ReadEnds(request.targets(), "target_points", request.has_target_points(),
               request.target_points(), x.dimensions(), call));
  ShortestPathOptions options{
      .all_distances = request.all_distances(),
      .pairwise = request.pairwise(),
      .trace = IfGiven(request.has_trace(), request.trace()),
      .dimension = IfGiven(request.has_dimension(), request.dimension())};
  call.Read("gamma", request.has_gamma(), request.gamma(), options.gamma);
  call.Read("graph_kind", request.graph_kind(),
            {{v1::GRAPH_KIND_COMPLETE, GraphKind::kComplete},
             {v1::GRAPH_KIND_KNN, GraphKind::kKnn},
             {v1::GRAPH_KIND_MST, GraphKind::kMst}},
            options.graph);
  if (options.graph == GraphKind::kKnn) {
    call.Read("k", request.has_k(), request.k(), options.k);
  } else if (request.has_k()) {
    return Invalid("k: is for the graph_kind knn only");
  }
  ASSIGN_OR_RETURN(PathLengths lengths,
                   ShortestPaths(x, std::move(sources), std::move(targets),
                                 options, call.context()));
  call.Record("dimension", lengths.dimension);

  v1::ShortestPathResponse response;
  RETURN_IF_ERROR(
      WritePaths(lengths.paths, true, *response.mutable_paths(), call));
  const bool several = options.pairwise || lengths.to_rows.rows() > 1;
  const auto write = [&](Matrix<double>& values, v1::Array& plain,
                         auto scaled) -> absl::Status {
    ASSIGN_OR_RETURN(plain, WriteRows(values, several, call));
    if (!lengths.scale) return absl::OkStatus();
    for (double& value : values.values()) value *= *lengths.scale;
    ASSIGN_OR_RETURN(*(response.*scaled)(), WriteRows(values, several, call));
    return absl::OkStatus();
  };
  if (lengths.to_targets.values().size() == 1)
    response.set_distance(lengths.to_targets(0, 0));
  if (lengths.scale && lengths.constant) {
    response.set_scale(*lengths.scale);
    response.set_constant(*lengths.constant);
    if (response.has_distance())
      response.set_scaled_distance(response.distance() * response.scale());
  }
  using Response = v1::ShortestPathResponse;
  if (lengths.to_targets.columns() > 0)
    RETURN_IF_ERROR(write(lengths.to_targets,
                          *response.mutable_target_distances(),
                          &Response::mutable_scaled_target_distances));
  if (lengths.to_rows.columns() > 0)
    RETURN_IF_ERROR(write(lengths.to_rows, *response.mutable_distances(),
                          &Response::mutable_scaled_distances));
  return response;
}

double ShortestPathMemory(const v1::ShortestPathRequest& request, Call& call) {
  const Call::Size x = call.SizeOf(request.x());
  const auto count = [&](int rows, const v1::Array& points) {
    return rows + call.SizeOf(points).cells() / std::max(1.0, x.columns);
  };
  double sources = count(request.source_size(), request.source_points());
  double targets = count(request.targets_size(), request.target_points());
  if (request.pairwise()) targets = sources = sources > 0 ? sources : x.rows;
  if (targets == 0 || request.all_distances()) targets += x.rows;
  const double k =
      UsableK(request.has_k() ? request.k() : ShortestPathOptions().k, x);
  return TreeBytes(x) + x.rows * (40 + 13 * k + 40 * AtOnce(sources)) +
         24 * sources * targets;
}

absl::StatusOr<std::optional<GridValues>> ReadGrid(const char* field,
                                                   bool given,
                                                   const v1::Array& array,
                                                   Call& call) {
  if (!given) return std::nullopt;
  GridValues grid;
  ASSIGN_OR_RETURN(grid.values, call.ReadValues(field, array, grid.shape));
  return grid;
}

absl::StatusOr<EikonalInput> ReadInput(const v1::EikonalRequest& request,
                                       bool simplex, Call& call) {
  EikonalInput input{.sources = {nullptr, 0, 0}};
  ASSIGN_OR_RETURN(input.speed, ReadGrid("speed", request.has_speed(),
                                         request.speed(), call));
  ASSIGN_OR_RETURN(input.density, ReadGrid("density", request.has_density(),
                                           request.density(), call));
  ASSIGN_OR_RETURN(input.mask,
                   ReadGrid("mask", request.has_mask(), request.mask(), call));
  // A table of one column is a line, if the sources are points on a line.
  const Call::Size sources = call.SizeOf(request.sources());
  const double extra = simplex ? 1 : 0;
  const double given =
      request.sources().shape_size() == 2 || sources.columns > 1
          ? sources.columns
      : sources.rows == 2 + extra ? 2 + extra
                                  : 1 + extra;
  for (std::optional<GridValues>* grid :
       {&input.speed, &input.density, &input.mask}) {
    if (!grid->has_value() || given != 1 + extra) continue;
    GridValues& own = **grid;
    if (own.shape.size() == 2 && std::ranges::min(own.shape) == 1)
      own.shape = {own.shape[0] * own.shape[1]};
  }
  size_t width = 0;
  for (const std::optional<GridValues>& grid : {input.speed, input.density}) {
    if (grid) width = grid->shape.size() + (simplex ? 1 : 0);
  }
  if (request.has_x()) {
    ASSIGN_OR_RETURN(const Points x, call.ReadPoints("x", request.x()));
    input.samples = x;
    width = x.dimensions();
  }
  ASSIGN_OR_RETURN(input.sources,
                   call.ReadCoordinates("sources", request.sources(), width));
  if (request.has_targets()) {
    ASSIGN_OR_RETURN(input.targets,
                     call.ReadCoordinates("targets", request.targets(), width));
  }
  return input;
}

// Besides the input: the times, their copy, and each running march's arrays.
double BytesPerCell(const v1::EikonalRequest& request, Call& call) {
  const double fronts = request.independent()
                            ? std::max(1.0, call.SizeOf(request.sources()).rows)
                            : 1;
  const bool simplex = request.domain() == v1::DOMAIN_SIMPLEX;
  return 16 * fronts + (simplex ? 20 : 10) * AtOnce(fronts) +
         (request.has_x() ? 32 : 12);
}

absl::StatusOr<v1::EikonalResponse> RunEikonal(
    const v1::EikonalRequest& request, Call& call) {
  EikonalOptions options{
      .spacing = ListOf(request.spacing()),
      .origin = ListOf(request.origin()),
      .shape = ListOf(request.shape()),
      .bandwidth = ListOf(request.bandwidth()),
      .independent = request.independent(),
      .trace = IfGiven(request.has_trace(), request.trace()),
      .max_cells = call.memory_limit() / BytesPerCell(request, call)};
  ASSIGN_OR_RETURN(
      const EikonalInput input,
      ReadInput(request, request.domain() == v1::DOMAIN_SIMPLEX, call));
  // Shares have no density in a box.
  if (input.samples && CommonTotal(*input.samples))
    options.domain = Domain::kSimplex;
  call.Read(
      "domain", request.domain(),
      {{v1::DOMAIN_BOX, Domain::kBox}, {v1::DOMAIN_SIMPLEX, Domain::kSimplex}},
      options.domain);
  call.Read("order", request.has_order(), request.order(), options.march.order);
  call.Read("factored", request.has_factored(), request.factored(),
            options.march.factored);
  if (!request.has_speed()) {
    call.Read("gamma", request.has_gamma(), request.gamma(), options.gamma);
  } else if (request.has_gamma()) {
    return Invalid("gamma: turns a density into a speed, and a speed is given");
  }

  ASSIGN_OR_RETURN(const EikonalSolution solution,
                   Eikonal(input, options, call.context()));

  v1::EikonalResponse response;
  const Grid& grid = solution.grid;
  RETURN_IF_ERROR(
      WritePaths(solution.paths, false, *response.mutable_paths(), call));
  if (solution.target_times.values().size() == 1)
    response.set_time(solution.target_times(0, 0));
  if (input.targets) {
    ASSIGN_OR_RETURN(
        *response.mutable_target_times(),
        WriteRows(solution.target_times, options.independent, call));
  }
  std::vector<int32_t> shape(grid.shape().begin(), grid.shape().end());
  if (options.independent)
    shape.insert(shape.begin(), static_cast<int32_t>(solution.fronts));
  ASSIGN_OR_RETURN(*response.mutable_travel_time(),
                   call.Write(solution.time.values(), shape));
  if (solution.nearest_source.size() > 0) {
    ASSIGN_OR_RETURN(
        *response.mutable_nearest_source(),
        call.Write<int32_t>(solution.nearest_source, grid.shape()));
  }
  if (input.samples) {
    ASSIGN_OR_RETURN(*response.mutable_density(),
                     call.Write<double>(solution.density, grid.shape()));
  }
  response.set_unreached_cells(static_cast<double>(solution.unreached));
  response.mutable_origin()->Add(grid.origin().begin(), grid.origin().end());
  response.mutable_spacing()->Add(grid.spacing().begin(), grid.spacing().end());
  response.mutable_bandwidth()->Add(solution.bandwidth.begin(),
                                    solution.bandwidth.end());
  return response;
}

// A grid for samples may depend on their range, so the core checks it again.
double EikonalMemory(const v1::EikonalRequest& request, Call& call) {
  const Call::Size x = call.SizeOf(request.x());
  double cells = call.SizeOf(request.speed()).cells() +
                 call.SizeOf(request.density()).cells();
  if (request.has_x() && request.spacing().empty() && request.shape().empty() &&
      !request.has_mask()) {
    const bool simplex = request.domain() == v1::DOMAIN_SIMPLEX;
    const auto d = static_cast<size_t>(std::clamp<double>(
        x.columns - (simplex ? 1 : 0), 1, kMaxGridDimensions));
    cells =
        std::pow(DefaultNodes(simplex ? Domain::kSimplex : Domain::kBox, d), d);
  }
  return 16 * x.cells() + cells * BytesPerCell(request, call);
}

}  // namespace

std::vector<Method> PathMethods() {
  return {
      MakeMethod(RunShortestPath, ShortestPathMemory,
                 "x { shape: [4, 2] values: [0, 0, 1, 0, 2, 1, 3, 1] } source: "
                 "0 targets: 3"),
      MakeMethod(RunEikonal, EikonalMemory,
                 "x { values: [0, 1, 3, 4, 6] } sources { values: 1 } targets "
                 "{ values: 5 }"),
  };
}

}  // namespace graphinfo
