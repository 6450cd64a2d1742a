#include <algorithm>
#include <numbers>

#include "absl/container/flat_hash_map.h"
#include "core/base/checks.h"
#include "core/base/special.h"
#include "core/graphon/goodness_of_fit.h"
#include "graphinfo/v1/graphon.pb.h"
#include "server/methods/evidence.h"
#include "server/methods/graphs.h"
#include "server/methods/memory.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

constexpr char kValues[] = "pair_covariates.values";

// The ids that are paired with most others. A rarer one is a slip, not a node.
v1::Array NodesOfPairs(const Labels& ends) {
  v1::Array nodes;
  const std::vector<size_t> sizes = ends.Sizes();
  for (size_t id = 0; id < sizes.size(); ++id) {
    if (2 * sizes[id] > sizes.size()) nodes.add_row_names(ends.names[id]);
  }
  return nodes;
}

absl::Status ReadPairs(const Graph& graph, const v1::PairValues& given,
                       Labels ends, Call& call, CovariateSources& sources) {
  const size_t n = graph.size();
  if (!given.has_pairs()) {
    std::vector<int32_t> shape;
    ASSIGN_OR_RETURN(const auto values,
                     call.ReadValues(kValues, given.values(), shape));
    if (shape.size() < 2 || shape.size() > 3 || n == 0 ||
        !std::cmp_equal(shape[0], n) || shape[1] != shape[0])
      return Invalid(kValues, ": without pairs, it must be [", n, ", ", n,
                     "] or [", n, ", ", n, ", columns]");
    sources.pairs =
        Points(values.data(), n * n, values.size() / (n * n), kValues);
    return CheckPoints(*sources.pairs, 1, call.context()).status();
  }
  ASSIGN_OR_RETURN(sources.pairs, call.ReadPoints(kValues, given.values()));
  if (2 * sources.pairs->size() != ends.of_row.size())
    return Invalid(kValues, ": has ", sources.pairs->size(),
                   " rows, but there are ", ends.of_row.size() / 2, " pairs");
  absl::flat_hash_map<std::string, uint32_t> positions;
  for (size_t node = 0; node < n; ++node)
    positions.emplace(graph.id(node), node);
  std::vector<uint32_t> nodes;
  for (const std::string& id : ends.names) {
    const auto found = positions.find(id);
    if (found == positions.end())
      return Invalid("pair_covariates.pairs: has \"", id,
                     "\", which is no node of ", graph.name());
    nodes.push_back(found->second);
  }
  sources.ends = std::move(ends.of_row);
  for (uint32_t& end : sources.ends) end = nodes[end];
  return CheckPoints(*sources.pairs, 1, call.context()).status();
}

absl::StatusOr<std::vector<bool>> Categorical(
    const v1::GoodnessOfFitRequest& request, const Points& nodes) {
  std::vector<bool> categorical(nodes.dimensions());
  std::vector<std::string> wanted(request.categories().begin(),
                                  request.categories().end());
  for (const int32_t column : request.node_covariates().category_columns())
    wanted.push_back(std::to_string(column));
  const auto names = nodes.column_names();
  for (size_t k = 0; k < wanted.size(); ++k) {
    size_t column = std::ranges::find(names, wanted[k]) - names.begin();
    if (column == names.size() ||
        std::cmp_greater_equal(k, request.categories_size())) {
      for (column = 0;
           column < nodes.dimensions() && std::to_string(column) != wanted[k];)
        ++column;
    }
    if (column == nodes.dimensions())
      return Invalid("categories: \"", wanted[k],
                     "\" is no column of node_covariates");
    categorical[column] = true;
  }
  return categorical;
}

absl::Status WriteCoefficients(const Goodness& result, Call& call,
                               v1::GoodnessOfFitResponse& response) {
  const size_t d = result.names.size();
  std::vector<double> ends;
  for (size_t c = 0; c <= d; ++c) {
    for (const double p : {0.025, 0.975})
      ends.push_back(result.coefficients[c] +
                     NormalQuantile(p) * result.standard_errors[c]);
  }
  response.set_intercept(result.coefficients[d]);
  response.mutable_interval()->set_lower(ends[2 * d]);
  response.mutable_interval()->set_upper(ends[2 * d + 1]);
  ASSIGN_OR_RETURN(
      *response.mutable_covariates(),
      call.WriteTexts(d, [&](size_t c) { return result.names[c]; }));
  ASSIGN_OR_RETURN(*response.mutable_coefficients(),
                   call.Write<double>({result.coefficients.data(), d}));
  ASSIGN_OR_RETURN(*response.mutable_standard_errors(),
                   call.Write<double>({result.standard_errors.data(), d}));
  ASSIGN_OR_RETURN(*response.mutable_intervals(),
                   call.Write<double>({ends.data(), 2 * d}, 2));
  return absl::OkStatus();
}

absl::StatusOr<v1::GoodnessOfFitResponse> RunGoodnessOfFit(
    const v1::GoodnessOfFitRequest& request, Call& call) {
  const v1::PairValues& pairs = request.pair_covariates();
  Labels ends;
  if (pairs.has_pairs()) {
    ASSIGN_OR_RETURN(ends, call.ReadLabels("pair_covariates.pairs",
                                           pairs.pairs(), {.columns = 2}));
  }
  const v1::Array paired = NodesOfPairs(ends);
  const NodeTable table{"node_covariates", request.node_covariates()};
  GraphNeeds needs = kSimple;
  needs.tables.push_back(table);
  if (pairs.has_pairs()) needs.tables.push_back({"pair_covariates", paired});
  if (!pairs.has_pairs() && pairs.has_values())
    needs.tables.push_back({kValues, pairs.values()});
  ASSIGN_OR_RETURN(const Graph graph,
                   ReadGraph("graph", request.graph(), call, needs));
  RETURN_IF_ERROR(CheckSizeForGoodness(graph.name(), graph.size()));
  CovariateSources sources;
  if (request.has_pair_covariates())
    RETURN_IF_ERROR(ReadPairs(graph, pairs, std::move(ends), call, sources));
  if (table.given()) {
    ASSIGN_OR_RETURN(const Points nodes, ReadNodePoints(graph, table, call));
    ASSIGN_OR_RETURN(sources.categorical, Categorical(request, nodes));
    sources.nodes = nodes;
  } else if (!request.categories().empty()) {
    return Invalid("categories: needs node_covariates");
  }
  GoodnessOptions options{.drop_isolated_nodes = request.drop_isolated_nodes(),
                          .seed = request.seed()};
  call.Record("drop_isolated_nodes", options.drop_isolated_nodes);
  call.Read("max_blocks", request.has_max_blocks(), request.max_blocks(),
            options.max_blocks);
  call.Read("standardize", request.has_standardize(), request.standardize(),
            options.standardize);
  call.Read("resolution", request.has_resolution(), request.resolution(),
            options.resolution);
  ASSIGN_OR_RETURN(const Goodness result,
                   GoodnessOfFit(graph, sources, options, call.context()));

  v1::GoodnessOfFitResponse response;
  response.set_probability_null(std::exp(result.log_posterior[0]));
  response.set_log10_probability_null(result.log_posterior[0] /
                                      std::numbers::ln10);
  response.set_num_blocks(static_cast<int>(result.blocks));
  RETURN_IF_ERROR(WriteCoefficients(result, call, response));
  RETURN_IF_ERROR(WriteEvidence(result.bounds, call, response));
  ASSIGN_OR_RETURN(*response.mutable_residual_graphon(),
                   call.Write(result.residual));
  ASSIGN_OR_RETURN(*response.mutable_nodes(),
                   WriteNodeIds(graph, call, result.nodes));
  ASSIGN_OR_RETURN(*response.mutable_assignments(),
                   call.Write<int32_t>(std::vector<int32_t>(
                       result.assignments.begin(), result.assignments.end())));
  return response;
}

double GoodnessOfFitMemory(const v1::GoodnessOfFitRequest& request,
                           Call& call) {
  const double n = std::min<double>(MostNodes(request.graph(), call),
                                    GoodnessOptions::kMostNodes);
  const Call::Size pairs = call.SizeOf(request.pair_covariates().values());
  const double own =
      std::min<double>(call.SizeOf(request.node_covariates()).columns,
                       GoodnessOptions::kMostCovariates);
  return GraphBytes(request.graph(), call) + 24 * pairs.cells() +
         32 * pairs.rows + 8 * n * n * (3 + own + 2 * AtOnce(10)) + 3e7;
}

}  // namespace

std::vector<Method> GoodnessMethods() {
  return {MakeMethod(
      RunGoodnessOfFit, GoodnessOfFitMemory,
      "graph { edges { shape: [3, 2] integers: [0, 1, 1, 2, 1, 3] } }"
      "node_covariates { values: [1, 2, 4, 8] }")};
}

}  // namespace graphinfo
