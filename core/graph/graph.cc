#include "core/graph/graph.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graphinfo {
namespace {

// Weights that went through text or arithmetic on different paths.
bool Agree(double a, double b) {
  return std::abs(a - b) <= 1e-12 * std::abs(a);
}

}  // namespace

absl::StatusOr<Graph> Graph::Make(std::string name, EdgeList edges,
                                  const GraphOptions& options,
                                  Context& context) {
  Graph graph;
  graph.name_ = std::move(name);
  graph.ids_ = std::move(edges.ids);
  ASSIGN_OR_RETURN(const size_t repeats,
                   graph.Fill(edges, false, options.sum_repeats, context));
  size_t rising = 0;
  size_t one_way = 0;
  size_t uneven = 0;
  RETURN_IF_ERROR(context.SerialEach(graph.size(), 64, [&](size_t node) {
    for (const auto [target, weight] : graph.From(node)) {
      const double back = graph.Weight(target, node);
      rising += target > node ? 1 : 0;
      one_way += back == 0 ? 1 : 0;
      uneven += Agree(weight, back) ? 0 : 1;
    }
  }));
  const size_t links = graph.arcs_.size() - graph.loops_;
  const bool triangular = rising == 0 || rising == links;
  const bool directed =
      options.directed.value_or(options.matrix && !triangular);
  graph.directed_ = directed && uneven > 0;
  if (!directed && (uneven > 0 || (options.sum_repeats && !options.matrix))) {
    RETURN_IF_ERROR(
        graph.Fill(edges, true, options.sum_repeats, context).status());
  }

  const auto warn = [&](const char* code, size_t count,
                        const std::string& text) {
    if (count > 0) context.Warn(code, absl::StrCat(graph.name_, ": ", text));
  };
  warn("repeated_edges", repeats,
       absl::StrCat("repeated edges (", repeats,
                    options.sum_repeats ? ") were added up" : ") count once"));
  const size_t zeros =
      options.matrix ? 0 : std::ranges::count(edges.weights, 0);
  warn("zero_weights", zeros,
       absl::StrCat("edges of weight 0 (", zeros, ") were left out"));
  warn("loops", graph.loops_,
       absl::StrCat(
           "loops (", graph.loops_,
           ") were kept; each adds its weight to its node's degree once"));
  if (!directed && !options.directed && one_way < links) {
    warn("one_way_edges", one_way,
         absl::StrCat(
             one_way, " of ", graph.edges(),
             " edges are listed one way and the rest both ways; all were read "
             "as undirected, so set directed if the way matters"));
  }
  return graph;
}

absl::StatusOr<size_t> Graph::Fill(const EdgeList& edges, bool mirror,
                                   bool sum_repeats, const Context& context) {
  const auto each_arc = [&](auto visit) {
    return context.SerialEach(edges.ends.size() / 2, 8, [&](size_t e) {
      const uint32_t source = edges.ends[2 * e];
      const uint32_t target = edges.ends[2 * e + 1];
      const double weight = edges.weights.empty() ? 1 : edges.weights[e];
      if (weight == 0) return;
      visit(source, Arc{target, weight});
      if (mirror && source != target) visit(target, Arc{source, weight});
    });
  };
  starts_.assign(size() + 1, 0);
  RETURN_IF_ERROR(each_arc([&](uint32_t source, Arc) { ++starts_[source]; }));
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  arcs_.resize(starts_.back());
  RETURN_IF_ERROR(each_arc(
      [&](uint32_t source, Arc arc) { arcs_[--starts_[source]] = arc; }));
  RETURN_IF_ERROR(context.ParallelEach(size(), 256, [&](size_t node) {
    std::sort(arcs_.data() + starts_[node], arcs_.data() + starts_[node + 1],
              [](const Arc& a, const Arc& b) {
                return std::pair(a.target, a.weight) <
                       std::pair(b.target, b.weight);
              });
  }));

  size_t kept = 0;
  size_t repeats = 0;
  loops_ = 0;
  for (size_t node = 0; node < size(); ++node) {
    const std::span<const Arc> row = From(node);
    starts_[node] = kept;
    for (size_t a = 0; a < row.size();) {
      Arc arc = row[a];
      for (++a; a < row.size() && row[a].target == arc.target; ++a, ++repeats) {
        if (!sum_repeats && !Agree(arc.weight, row[a].weight)) {
          return Invalid(EdgeName(node, arc.target),
                         " is listed with the weights ", arc.weight, " and ",
                         row[a].weight, "; set sum_repeats to add them",
                         mirror ? ", or directed if the way matters" : "");
        }
        if (sum_repeats) arc.weight += row[a].weight;
      }
      if (arc.weight == 0) continue;
      loops_ += arc.target == node ? 1 : 0;
      arcs_[kept++] = arc;
    }
  }
  starts_.back() = kept;
  arcs_.resize(kept);
  return repeats;
}

double Graph::Weight(size_t source, size_t target) const {
  const std::span<const Arc> row = From(source);
  const auto arc = std::ranges::lower_bound(row, target, {}, &Arc::target);
  return arc != row.end() && arc->target == target ? arc->weight : 0;
}

double Graph::Degree(size_t node) const {
  double degree = 0;
  for (const Arc& arc : From(node)) degree += arc.weight;
  return degree;
}

absl::Status Graph::CheckNoNegativeWeights() const {
  const auto arc = std::ranges::find_if(
      arcs_, [](const Arc& own) { return own.weight < 0; });
  if (arc == arcs_.end()) return absl::OkStatus();
  const size_t source = std::ranges::upper_bound(
                            starts_, static_cast<size_t>(arc - arcs_.begin())) -
                        starts_.begin() - 1;
  return Invalid(EdgeName(source, arc->target), " has the weight ", arc->weight,
                 "; this method needs weights of 0 or more");
}

std::string Graph::EdgeName(size_t source, size_t target) const {
  return absl::StrCat(name_, ": the edge from \"", ids_[source], "\" to \"",
                      ids_[target], "\"");
}

}  // namespace graphinfo
