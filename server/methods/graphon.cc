// The adapters of the methods that fit block models and graphons.

#include "core/graphon/graphon.h"

#include <algorithm>
#include <numeric>

#include "core/graphon/motif_chances.h"
#include "core/graphon/motif_counts.h"
#include "graphinfo/v1/graphon.pb.h"
#include "server/methods/evidence.h"
#include "server/methods/graph_models.h"
#include "server/methods/graphs.h"
#include "server/methods/memory.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

// The graph, its embedding, and the fits that are held at once.
double BlockSearchBytes(const v1::Graph& graph, int max_blocks, Call& call) {
  const double blocks = std::clamp(max_blocks, 20, BlockOptions::kMost);
  return GraphBytes(graph, call) + 100 * blocks * MostNodes(graph, call);
}

absl::Status WriteBlocks(const BlockData& data, const BlockFit& fit, Call& call,
                         v1::FitBlockModelResponse& response) {
  const size_t n = data.size();
  const size_t blocks = fit.blocks();
  const Matrix<double> means = BlockMeans(data, fit.counts());
  const std::vector<uint32_t> order = ByDegree(means, fit.counts().sizes);
  std::vector<double> shares(blocks);
  std::vector<int32_t> ranks(blocks);
  for (size_t k = 0; k < blocks; ++k) {
    shares[k] =
        (1 + fit.counts().sizes[order[k]]) / static_cast<double>(n + blocks);
    ranks[order[k]] = static_cast<int32_t>(k);
  }
  std::vector<int32_t> assignments(n);
  Matrix<double> memberships(n, blocks);
  RETURN_IF_ERROR(call.context().ParallelEach(n, blocks, [&](size_t i) {
    assignments[i] = ranks[fit.assignments()[i]];
    for (size_t k = 0; k < blocks; ++k)
      memberships(i, k) = fit.membership(i, order[k]);
  }));
  response.set_num_blocks(static_cast<int>(blocks));
  ASSIGN_OR_RETURN(*response.mutable_shares(), call.Write<double>(shares));
  ASSIGN_OR_RETURN(*response.mutable_probabilities(),
                   call.Write(Reordered(means, order)));
  if (!data.directed() && data.law() == EdgeLaw::kBernoulli) {
    v1::BlockModel& model = *response.mutable_model()->mutable_block_model();
    ASSIGN_OR_RETURN(*model.mutable_shares(), call.Write<double>(shares));
    ASSIGN_OR_RETURN(*model.mutable_probabilities(),
                     call.Write(Reordered(means, order)));
  }
  ASSIGN_OR_RETURN(*response.mutable_history(),
                   call.Write<double>(fit.history()));
  ASSIGN_OR_RETURN(*response.mutable_assignments(),
                   call.Write<int32_t>(assignments));
  ASSIGN_OR_RETURN(*response.mutable_memberships(), call.Write(memberships));
  return absl::OkStatus();
}

absl::StatusOr<v1::FitBlockModelResponse> RunFitBlockModel(
    const v1::FitBlockModelRequest& request, Call& call) {
  EdgeLaw law = EdgeLaw::kBernoulli;
  call.Read("kind", request.kind(),
            {{v1::BLOCK_MODEL_KIND_BERNOULLI, EdgeLaw::kBernoulli},
             {v1::BLOCK_MODEL_KIND_POISSON, EdgeLaw::kPoisson}},
            law);
  ASSIGN_OR_RETURN(
      const Graph graph,
      ReadGraph("graph", request.graph(), call,
                {.loops = false, .weights = law == EdgeLaw::kPoisson}));
  call.Record("degree_corrected", request.degree_corrected());
  if (request.degree_corrected()) law = EdgeLaw::kDegreeCorrected;
  ASSIGN_OR_RETURN(const BlockData data,
                   BlockData::Of(graph, law, call.context()));
  ASSIGN_OR_RETURN(
      const BlockFits found,
      FitBlockModels(data,
                     {IfGiven(request.has_max_blocks(), request.max_blocks()),
                      IfGiven(request.has_num_blocks(), request.num_blocks()),
                      request.seed()},
                     call.context()));
  v1::FitBlockModelResponse response;
  RETURN_IF_ERROR(WriteEvidence(found.Bounds(), call, response));
  RETURN_IF_ERROR(WriteBlocks(data, found.fits[found.chosen], call, response));
  ASSIGN_OR_RETURN(*response.mutable_nodes(), WriteNodeIds(graph, call));
  return response;
}

double FitBlockModelMemory(const v1::FitBlockModelRequest& request,
                           Call& call) {
  return BlockSearchBytes(request.graph(),
                          std::max(request.max_blocks(), request.num_blocks()),
                          call);
}

absl::StatusOr<v1::EstimateGraphonResponse> RunEstimateGraphon(
    const v1::EstimateGraphonRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const Graph graph,
                   ReadGraph("graph", request.graph(), call, kSimple));
  GraphonOptions options{
      .edge_probabilities = request.edge_probabilities(),
      .blocks = {IfGiven(request.has_max_blocks(), request.max_blocks()),
                 IfGiven(request.has_num_blocks(), request.num_blocks()),
                 request.seed()},
      .threshold = IfGiven(request.has_threshold(), request.threshold()),
      .smooth = request.smooth(),
      .bandwidth = IfGiven(request.has_bandwidth(), request.bandwidth())};
  using enum GraphonEstimator;
  call.Read("estimator", request.estimator(),
            {{v1::GRAPHON_ESTIMATOR_BAYES, kBayes},
             {v1::GRAPHON_ESTIMATOR_USVT, kThresholding},
             {v1::GRAPHON_ESTIMATOR_SORT_AND_SMOOTH, kSortSmooth},
             {v1::GRAPHON_ESTIMATOR_HISTOGRAM, kHistogram},
             {v1::GRAPHON_ESTIMATOR_LEAST_SQUARES, kLeastSquares},
             {v1::GRAPHON_ESTIMATOR_NEIGHBORHOOD_SMOOTHING, kNeighborhoods}},
            options.estimator);
  call.Read("resolution", request.has_resolution(), request.resolution(),
            options.resolution);
  call.Record("edge_probabilities", options.edge_probabilities);
  call.Record("smooth", options.smooth);
  ASSIGN_OR_RETURN(const GraphonEstimate estimate,
                   EstimateGraphon(graph, options, call.context()));
  if (estimate.threshold) call.Record("threshold", *estimate.threshold);
  if (estimate.bandwidth) call.Record("bandwidth", *estimate.bandwidth);

  v1::EstimateGraphonResponse response;
  if (estimate.blocks) response.set_num_blocks(*estimate.blocks);
  if (estimate.rank) response.set_rank(*estimate.rank);
  ASSIGN_OR_RETURN(*response.mutable_graphon(),
                   call.Write(estimate.surface.mean));
  if (!graph.directed()) {
    ASSIGN_OR_RETURN(
        *response.mutable_model()->mutable_graphon()->mutable_values(),
        call.Write(estimate.surface.mean));
  }
  if (options.estimator == kBayes) {
    RETURN_IF_ERROR(WriteEvidence(estimate.bounds, call, response));
    ASSIGN_OR_RETURN(*response.mutable_lower(),
                     call.Write(estimate.surface.lower));
    ASSIGN_OR_RETURN(*response.mutable_upper(),
                     call.Write(estimate.surface.upper));
  }
  std::vector<double> positions(graph.size());
  for (double place = 0.5; const uint32_t node : estimate.order)
    positions[node] = place++ / static_cast<double>(graph.size());
  ASSIGN_OR_RETURN(*response.mutable_nodes(), WriteNodeIds(graph, call));
  ASSIGN_OR_RETURN(*response.mutable_positions(),
                   call.Write<double>(positions));
  if (options.edge_probabilities) {
    ASSIGN_OR_RETURN(*response.mutable_edge_probabilities(),
                     call.Write(estimate.edge_probabilities));
  }
  return response;
}

double EstimateGraphonMemory(const v1::EstimateGraphonRequest& request,
                             Call& call) {
  const double nodes = MostNodes(request.graph(), call);
  const double side = std::min<double>(nodes, GraphonOptions::kMostForPairs);
  const bool pairs =
      request.edge_probabilities() || request.has_threshold() ||
      request.estimator() == v1::GRAPHON_ESTIMATOR_NEIGHBORHOOD_SMOOTHING;
  const double bins = request.estimator() == v1::GRAPHON_ESTIMATOR_HISTOGRAM
                          ? 8000 * std::min(nodes, 1e5)
                          : 0;
  return BlockSearchBytes(request.graph(), request.max_blocks(), call) + 1e8 +
         bins + (pairs ? 24 * side * side : 0);
}

absl::StatusOr<v1::MotifFrequenciesResponse> RunMotifFrequencies(
    const v1::MotifFrequenciesRequest& request, Call& call) {
  std::vector<std::string> names(request.motifs().begin(),
                                 request.motifs().end());
  if (names.empty()) names.assign(Motif::kNames.begin(), Motif::kNames.end());
  std::vector<Motif> motifs;
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(motifs.emplace_back(), At("motifs", Motif::Parse(name)));
  }
  const bool induced = request.induced();
  call.Record("induced", induced);
  Context& context = call.context();
  v1::MotifFrequenciesResponse response;
  int n = request.n();
  std::optional<Graph> graph;
  if (request.has_graph() || !request.has_model()) {
    if (n != 0) return Invalid("n: is for a model without a graph");
    ASSIGN_OR_RETURN(graph, ReadGraph("graph", request.graph(), call, kSimple));
    RETURN_IF_ERROR(graph->CheckNoNegativeWeights());
    n = static_cast<int>(graph->size());
    ASSIGN_OR_RETURN(std::vector<double> counts,
                     CountMotifs(*graph, motifs, induced, context));
    ASSIGN_OR_RETURN(*response.mutable_observed_counts(),
                     call.Write<double>(counts));
    for (size_t m = 0; m < motifs.size(); ++m)
      counts[m] /= std::max(motifs[m].Placements(n), 1.0);
    ASSIGN_OR_RETURN(*response.mutable_observed(), call.Write<double>(counts));
  }
  std::vector<Chance> chances;
  if (request.has_model()) {
    ASSIGN_OR_RETURN(const GraphModel model,
                     ReadModel("model", request.model(), call));
    if (n == 0 && !model.dense())
      return Invalid("n: is missing, and the model's alpha depends on it");
    ASSIGN_OR_RETURN(const double alpha, model.Sparsity(n == 0 ? 1 : n));
    for (const Motif& motif : motifs) {
      ASSIGN_OR_RETURN(
          chances.emplace_back(),
          MotifChance(motif, induced, model, alpha, request.seed(), context));
    }
  } else if (graph) {
    ASSIGN_OR_RETURN(const BlockData data,
                     BlockData::Of(*graph, EdgeLaw::kBernoulli, context));
    ASSIGN_OR_RETURN(
        const BlockFits fits,
        FitBlockModels(data,
                       {IfGiven(request.has_max_blocks(), request.max_blocks()),
                        {},
                        request.seed()},
                       context));
    for (const Motif& motif : motifs) {
      ASSIGN_OR_RETURN(
          chances.emplace_back(),
          MotifChance(motif, induced, data, fits, request.seed(), context));
    }
  }
  std::vector<double> values(motifs.size());
  const auto write = [&](auto value) {
    for (size_t m = 0; m < motifs.size(); ++m)
      values[m] = value(chances[m], motifs[m]);
    return call.Write<double>(values);
  };
  ASSIGN_OR_RETURN(
      *response.mutable_motifs(),
      call.WriteTexts(names.size(), [&](size_t m) { return names[m]; }));
  ASSIGN_OR_RETURN(
      *response.mutable_expected(),
      write([](Chance chance, const Motif&) { return chance.value; }));
  if (n != 0) {
    ASSIGN_OR_RETURN(*response.mutable_expected_counts(),
                     write([&](Chance chance, const Motif& motif) {
                       return chance.value * motif.Placements(n);
                     }));
  }
  if (std::ranges::max(chances, {}, &Chance::standard_error).standard_error >
      0) {
    ASSIGN_OR_RETURN(*response.mutable_standard_errors(),
                     write([](Chance chance, const Motif&) {
                       return chance.standard_error;
                     }));
  }
  return response;
}

double MotifFrequenciesMemory(const v1::MotifFrequenciesRequest& request,
                              Call& call) {
  return BlockSearchBytes(request.graph(), request.max_blocks(), call) +
         AtOnce(64) * 1e6 * (5 + SizeOf(request.model(), 1, call).columns);
}

}  // namespace

std::vector<Method> GraphonMethods() {
  const std::string example =
      "graph { edges { shape: [4, 2] integers: [0, 1, 1, 2, 1, 3, 2, 3] } }";
  return {MakeMethod(RunFitBlockModel, FitBlockModelMemory, example),
          MakeMethod(RunEstimateGraphon, EstimateGraphonMemory, example),
          MakeMethod(
              RunMotifFrequencies, MotifFrequenciesMemory,
              example + "model { graphon { name: GRAPHON_NAME_CONSTANT } }")};
}

}  // namespace graphinfo
