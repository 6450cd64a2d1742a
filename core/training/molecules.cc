#include "core/training/molecules.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

namespace graphinfo {
namespace {

// Stored models depend on these values.
std::vector<uint64_t> Refined(const Graph& graph,
                              std::span<const uint64_t> colours) {
  std::vector<uint64_t> next(colours.size());
  for (size_t i = 0; i < next.size(); ++i) {
    uint64_t around = 0;
    graph.EachArc(i, [&](uint32_t j, double kind) {
      if (j != i)
        around += Scramble(colours[j] ^ std::bit_cast<uint64_t>(kind));
    });
    next[i] = Scramble(3 * colours[i] + 1 + Scramble(around));
  }
  return next;
}

// Graclus: each node in turn, by degree and then by colour, takes the free
// neighbour with the most weight for the two degrees. One without is paired
// with itself.
std::vector<uint32_t> Match(const SparseMatrix<float>& a,
                            std::span<const uint64_t> colours) {
  const size_t n = a.rows();
  std::vector<float> degrees(n);
  for (size_t i = 0; i < n; ++i)
    degrees[i] = std::reduce(a.values.data() + a.starts[i],
                             a.values.data() + a.starts[i + 1]);
  std::vector<uint32_t> order = FirstRows(n);
  std::ranges::stable_sort(
      order, {}, [&](uint32_t i) { return std::pair(degrees[i], colours[i]); });
  std::vector<bool> taken(n);
  std::vector<uint32_t> pairs;
  for (const uint32_t i : order) {
    if (taken[i]) continue;
    std::tuple<float, uint64_t, uint32_t> best = {0, 0, i};
    for (size_t k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      const uint32_t j = a.indices[k];
      if (!taken[j])
        best = std::max(best, {a.values[k] * (1 / degrees[i] + 1 / degrees[j]),
                               colours[j], j});
    }
    const uint32_t partner = std::get<2>(best);
    taken[i] = taken[partner] = true;
    pairs.insert(pairs.end(), {i, partner});
  }
  return pairs;
}

void Merge(std::span<const uint32_t> pairs, SparseMatrix<float>& a,
           std::vector<uint64_t>& colours) {
  std::vector<uint32_t> parents(a.rows());
  for (size_t k = 0; k < pairs.size(); ++k) parents[pairs[k]] = k / 2;
  RowBuilder rows;
  std::vector<uint64_t> merged;
  for (size_t p = 0; p < pairs.size() / 2; ++p) {
    std::map<uint32_t, float> weights;
    for (const uint32_t i :
         pairs.subspan(2 * p, pairs[2 * p] == pairs[2 * p + 1] ? 1 : 2)) {
      for (size_t k = a.starts[i]; k < a.starts[i + 1]; ++k)
        weights[parents[a.indices[k]]] += a.values[k];
    }
    weights.erase(p);
    for (const auto& [column, weight] : weights) rows.Add(column, weight);
    rows.EndRow();
    merged.push_back(
        Scramble(colours[pairs[2 * p]] + colours[pairs[2 * p + 1]]));
  }
  a = rows.Build();
  colours = std::move(merged);
}

std::vector<double> StrengthsOf(const Graph& graph) {
  std::vector<double> strengths(graph.size());
  for (size_t i = 0; i < graph.size(); ++i) {
    double sum = 0;
    double count = 0;
    graph.EachArc(i, [&](uint32_t j, double weight) {
      sum += j != i ? weight : 0;
      count += j != i ? 1 : 0;
    });
    strengths[i] = std::log(sum / count);
  }
  return strengths;
}

// The sum of the rows of S H weighs those of H by the sums of S, which saves a
// product.
bool PoolsLastShift(const Model& model) {
  return model.network.architecture == Architecture::kGcn &&
         model.network.layers > 0 && model.pooling != Pooling::kCoarsen;
}

}  // namespace

absl::StatusOr<Molecule> Molecule::Of(const LabelledGraph& given,
                                      const Model& model,
                                      const Context& context) {
  constexpr int kDigestRadius = 6;
  const Graph& graph = given.graph;
  RETURN_IF_ERROR(graph.CheckUndirected());
  ASSIGN_OR_RETURN(SparseMatrix<float> adjacency, AdjacencyOf(graph, context));
  const size_t n = graph.size();
  Molecule molecule{Matrix<double>(n, model.radius + 1)};
  std::vector<uint64_t> colours(n);
  for (size_t i = 0; i < n; ++i)
    colours[i] =
        Scramble(given.node_keys.empty()
                     ? 1 + adjacency.starts[i + 1] - adjacency.starts[i]
                     : static_cast<uint64_t>(given.node_keys[i]));
  // Weights that differ a little must not make colours differ.
  const Graph plain =
      given.edge_keys || !graph.weighted() ? Graph() : graph.Unweighted();
  const Graph& kinds = given.edge_keys    ? *given.edge_keys
                       : graph.weighted() ? plain
                                          : graph;
  for (int radius = 0; radius <= std::max(model.radius, kDigestRadius);
       ++radius) {
    if (radius > 0) colours = Refined(kinds, colours);
    for (size_t i = 0; radius <= model.radius && i < n; ++i)
      molecule.colours(i, radius) = static_cast<double>(colours[i] >> 12);
  }
  for (const uint64_t colour :
       graph.weighted() ? Refined(graph, colours) : colours)
    molecule.digest += colour;
  molecule.strengths = StrengthsOf(graph);
  molecule.shifts.push_back(ShiftOf(adjacency, model.network.architecture));
  for (int layer = 0;
       model.pooling == Pooling::kCoarsen && layer < model.network.layers;
       ++layer) {
    Merge(molecule.merges.emplace_back(Match(adjacency, colours)), adjacency,
          colours);
    molecule.shifts.push_back(ShiftOf(adjacency, model.network.architecture));
  }
  return molecule;
}

Batch::Batch(std::span<const Molecule> all, const Features& features,
             std::span<const uint32_t> items, const Model& model)
    : merges(all[0].merges.size()), extras(features.Rows(items)) {
  RowBuilder colours;
  RowBuilder sums;
  std::vector<RowBuilder> levels(all[0].shifts.size());
  for (const uint32_t item : items) {
    const Molecule& molecule = all[item];
    colours.AddRows(molecule.words, 0, molecule.size(), 0);
    const size_t last = molecule.shifts.back().rows();
    const double share = model.pooling == Pooling::kMean
                             ? 1 / static_cast<double>(last)
                             : model.gain;
    const SparseMatrix<float>& shift = molecule.shifts.back();
    for (size_t i = 0; i < last; ++i) {
      const float spread =
          PoolsLastShift(model)
              ? std::reduce(&shift.values[shift.starts[i]],
                            shift.values.data() + shift.starts[i + 1])
              : 1;
      sums.Add(levels.back().rows() + i, static_cast<float>(share) * spread);
    }
    sums.EndRow();
    for (size_t level = 0; level < levels.size(); ++level) {
      const size_t offset = levels[level].rows();
      levels[level].AddRows(molecule.shifts[level], 0,
                            molecule.shifts[level].rows(), offset);
      if (level == merges.size()) continue;
      for (const uint32_t node : molecule.merges[level])
        merges[level].push_back(offset + node);
    }
  }
  words = colours.Build();
  pool = sums.Build();
  for (const RowBuilder& level : levels) shifts.push_back(level.Build());
}

// The network of Baranwal and others, whose GCN activates before it propagates.
Tensor* Batch::Run(const Model& model, Tape& tape,
                   Parameters& parameters) const {
  const StackOptions& options = model.network;
  Stack network(options, tape, parameters);
  Tensor* hidden = tape.Propagate(
      words, nullptr,
      parameters.Embedding(
          model.vocabulary.size() + (model.strength_scale > 0 ? 1 : 0),
          options.hidden));
  for (size_t layer = 0; std::cmp_less(layer, options.layers); ++layer) {
    const SparseMatrix<float>& shift = shifts[merges.empty() ? 0 : layer];
    const std::array input = {network.Dropped(hidden)};
    if (options.architecture != Architecture::kGcn) {
      hidden = network.Convolve({&shift, 1}, input, options.hidden, true);
    } else {
      hidden = network.Affine(input, options.hidden, true);
      if (!PoolsLastShift(model) || std::cmp_less(layer + 1, options.layers))
        hidden = tape.Propagate(shift, &shift, hidden);
    }
    if (!merges.empty()) hidden = tape.MaxPool(merges[layer], hidden);
  }
  const std::array pooled = {
      network.Dropped(tape.Propagate(pool, nullptr, hidden))};
  Tensor* logits = network.Affine(pooled, model.outputs.size(), false);
  if (extras.columns() == 0) return logits;
  // Adam moves each weight at one pace. Without this gain, the many weights of
  // the colours would learn the graphs by heart before these few got anywhere.
  const float gain = std::max(1.0F, 30 / static_cast<float>(extras.columns()));
  Tensor* weights = parameters.Zeros(extras.columns(), model.outputs.size());
  return tape.Add(logits, 1,
                  tape.Add(tape.Project(extras.input(), weights), gain));
}

}  // namespace graphinfo
