#include "core/graph/graph.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/random.h"

namespace graphinfo {
namespace {

// Weights that went through text, or single precision, on different paths.
bool Agree(double a, double b) { return std::abs(a - b) <= 5e-7 * std::abs(a); }

// What a list tells of its ways, without being sorted.
struct Ways {
  explicit Ways(const EdgeList& edges) {
    size_t up = 0;
    size_t down = 0;
    for (size_t e = 0; e < edges.size(); ++e) {
      const bool counts = edges.weight(e) != 0;
      up += counts && edges.ends[2 * e] < edges.ends[2 * e + 1] ? 1 : 0;
      down += counts && edges.ends[2 * e] > edges.ends[2 * e + 1] ? 1 : 0;
    }
    uint64_t balance = 0;
    for (size_t e = 0; up == down && e < edges.size(); ++e) {
      const uint64_t source = edges.ends[2 * e];
      const uint64_t target = edges.ends[2 * e + 1];
      const double weight = edges.weight(e);
      if (source == target || weight == 0) continue;
      const uint64_t mark = Scramble(
          Scramble(std::min(source, target) << 32 | std::max(source, target)) +
          std::bit_cast<uint64_t>(weight));
      balance += source < target ? mark : -mark;
    }
    triangular = up == 0 || down == 0;
    symmetric = up == down && balance == 0;
  }

  bool triangular;
  // Each edge is listed backwards too. Wrong once in 2^64 lists.
  bool symmetric;
};

}  // namespace

absl::StatusOr<Graph> Graph::Make(std::string name, EdgeList edges,
                                  const GraphOptions& options,
                                  Context& context) {
  const size_t zeros =
      options.matrix ? 0 : std::ranges::count(edges.weights, 0);
  if (std::ranges::all_of(edges.weights, [](double w) { return w == 1; }))
    edges.weights = {};
  Graph graph;
  graph.name_ = std::move(name);
  graph.ids_ = std::move(edges.ids);
  ASSIGN_OR_RETURN(const size_t one_way, graph.Build(edges, options, context));
  graph.Warn("zero_weights", zeros,
             absl::StrCat("edges of weight 0 (", zeros, ") were left out"),
             context);
  graph.Warn("loops", graph.loops_,
             absl::StrCat(
                 "loops (", graph.loops_,
                 ") were kept; each adds its weight to its node's degree once"),
             context);
  graph.Warn(
      "one_way_edges", one_way,
      absl::StrCat(
          one_way, " of ", graph.edges(),
          " edges are listed one way and the rest both ways; all were read "
          "as undirected, so set directed if the way matters"),
      context);
  return graph;
}

absl::StatusOr<size_t> Graph::Build(const EdgeList& edges,
                                    const GraphOptions& options,
                                    Context& context) {
  const Ways ways(edges);
  const bool directed =
      options.directed.value_or(options.matrix && !ways.triangular);
  if (!directed && !ways.symmetric) {
    // Usually each edge is listed once, and this is all there is to do.
    ASSIGN_OR_RETURN(const bool repeated, Fill(edges, true, context));
    if (!repeated) return 0;
  }
  ASSIGN_OR_RETURN(const size_t repeats,
                   FillAndMerge(edges, false, options.sum_repeats, context));
  size_t one_way = 0;
  size_t uneven = 0;
  bool inexact = false;
  RETURN_IF_ERROR(
      context.SerialEach(ways.symmetric ? 0 : size(), 64, [&](size_t node) {
        EachArc(node, [&](uint32_t target, double weight) {
          const double back = Weight(target, node);
          one_way += back == 0 ? 1 : 0;
          uneven += Agree(weight, back) ? 0 : 1;
          inexact = inexact || weight != back;
        });
      }));
  const size_t links = arcs() - loops_;
  directed_ = directed && uneven > 0;
  if ((!directed && (uneven > 0 || (options.sum_repeats && !options.matrix))) ||
      (!directed_ && inexact && !options.sum_repeats)) {
    RETURN_IF_ERROR(
        FillAndMerge(edges, true, options.sum_repeats, context).status());
  }
  Warn("repeated_edges", repeats,
       absl::StrCat("repeated edges (", repeats,
                    options.sum_repeats ? ") were added up" : ") count once"),
       context);
  return directed || options.directed || one_way == links ? 0 : one_way;
}

void Graph::Warn(const char* code, size_t count, const std::string& text,
                 Context& context) const {
  if (count > 0) context.Warn(code, absl::StrCat(name_, ": ", text));
}

absl::StatusOr<bool> Graph::Fill(const EdgeList& edges, bool mirror,
                                 const Context& context) {
  ASSIGN_OR_RETURN(SortedArcs arcs, SortArcs(edges, mirror, context));
  starts_ = std::move(arcs.starts);
  targets_ = std::move(arcs.targets);
  weights_ = std::move(arcs.weights);
  loops_ = arcs.loops;
  return arcs.repeated;
}

absl::StatusOr<size_t> Graph::FillAndMerge(const EdgeList& edges, bool mirror,
                                           bool sum_repeats,
                                           const Context& context) {
  ASSIGN_OR_RETURN(const bool repeated, Fill(edges, mirror, context));
  return repeated ? MergeRepeats(mirror, sum_repeats) : 0;
}

absl::StatusOr<size_t> Graph::MergeRepeats(bool mirror, bool sum_repeats) {
  if (sum_repeats && !weighted()) {
    weights_ = Buffer<double>(arcs());
    std::ranges::fill(weights_, 1);
  }
  const auto weight_of = [&](size_t a) { return weighted() ? weights_[a] : 1; };
  size_t kept = 0;
  size_t repeats = 0;
  loops_ = 0;
  for (size_t node = 0; node < size(); ++node) {
    const size_t end = starts_[node + 1];
    for (size_t a = std::exchange(starts_[node], kept); a < end;) {
      const uint32_t target = targets_[a];
      double weight = weight_of(a);
      for (++a; a < end && targets_[a] == target; ++a, ++repeats) {
        if (!sum_repeats && !Agree(weight, weight_of(a))) {
          return Invalid(EdgeName(node, target), " is listed with the weights ",
                         weight, " and ", weight_of(a),
                         "; set sum_repeats to add them",
                         mirror ? ", or directed if the way matters" : "");
        }
        if (sum_repeats) weight += weight_of(a);
      }
      if (weight == 0) continue;
      loops_ += target == node ? 1 : 0;
      if (weighted()) weights_[kept] = weight;
      targets_[kept++] = target;
    }
  }
  starts_.back() = kept;
  return repeats;
}

double Graph::Weight(size_t source, size_t target) const {
  const std::span<const uint32_t> row = Neighbors(source);
  if (row.empty()) return 0;
  // Without a branch on the comparison, which would often be guessed wrong.
  size_t at = 0;
  for (size_t left = row.size(); left > 1; left -= left / 2)
    at += left / 2 * static_cast<size_t>(row[at + left / 2] <= target);
  if (row[at] != target) return 0;
  return weighted() ? weights_[starts_[source] + at] : 1;
}

std::vector<double> Graph::Degrees() const {
  std::vector<double> degrees(size());
  for (size_t node = 0; node < size(); ++node) {
    degrees[node] = weighted()
                        ? std::accumulate(&weights_[starts_[node]],
                                          &weights_[starts_[node + 1]], 0.0)
                        : static_cast<double>(Neighbors(node).size());
  }
  return degrees;
}

absl::Status Graph::CheckNoNegativeWeights() const {
  for (size_t arc = 0; weighted() && arc < arcs(); ++arc) {
    if (weights_[arc] >= 0) continue;
    const size_t source =
        std::ranges::upper_bound(starts_, arc) - starts_.begin() - 1;
    return Invalid(EdgeName(source, targets_[arc]), " has the weight ",
                   weights_[arc], "; this method needs weights of 0 or more");
  }
  return absl::OkStatus();
}

Graph Graph::Permuted(std::span<const uint32_t> order) const {
  std::vector<uint32_t> places(size());
  for (uint32_t place = 0; place < size(); ++place)
    places[order[place]] = place;
  Graph other;
  other.name_ = name_;
  other.loops_ = loops_;
  other.directed_ = directed_;
  other.targets_ = Buffer<uint32_t>(arcs());
  other.weights_ = Buffer<double>(weighted() ? arcs() : 0);
  std::vector<std::pair<uint32_t, double>> row;
  for (size_t arc = 0; const uint32_t node : order) {
    if (ids_.texts.empty()) {
      other.ids_.numbers.push_back(ids_.numbers.empty()
                                       ? static_cast<int32_t>(node)
                                       : ids_.numbers[node]);
    } else {
      other.ids_.texts.push_back(ids_.texts[node]);
    }
    row.clear();
    EachArc(node, [&](uint32_t target, double weight) {
      row.emplace_back(places[target], weight);
    });
    std::ranges::sort(row);
    for (const auto& [target, weight] : row) {
      if (weighted()) other.weights_[arc] = weight;
      other.targets_[arc++] = target;
    }
    other.starts_.push_back(arc);
  }
  return other;
}

Graph Graph::Copy() const {
  std::vector<uint32_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  return Permuted(order);
}

Graph Graph::Unweighted() const {
  Graph plain = Copy();
  plain.weights_ = {};
  return plain;
}

double Graph::MeanWeight() const {
  if (!weighted() || arcs() == loops_) return 1;
  double mean = 0;
  for (size_t node = 0; node < size(); ++node) {
    EachArc(node, [&](uint32_t target, double weight) {
      if (target != node) mean += weight / static_cast<double>(arcs() - loops_);
    });
  }
  return mean;
}

Graph Graph::Unitless() const {
  Graph other = Copy();
  for (const double mean = MeanWeight(); double& weight : other.weights_)
    weight /= mean;
  return other;
}

absl::Status Graph::CheckUndirected() const {
  if (!directed_) return absl::OkStatus();
  return Invalid(name_,
                 ": is directed, and this method needs an undirected graph; "
                 "set directed to false to ignore the ways");
}

std::string Graph::EdgeName(size_t source, size_t target) const {
  return absl::StrCat(name_, ": the edge from \"", id(source), "\" to \"",
                      id(target), "\"");
}

}  // namespace graphinfo
