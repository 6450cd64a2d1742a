// Triangles, cycles and cliques are found from their node of lowest or highest
// degree (Chiba and Nishizeki). The other counts follow from those and degrees.

#include "core/graphon/motif_counts.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <numeric>

namespace graphinfo {
namespace {

using Counts = std::array<double, Motif::kNames.size()>;

// With the nodes in ascending order of degree.
absl::StatusOr<Graph> ByDegree(const Graph& graph, const Context& parent) {
  std::vector<uint32_t> order(graph.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](uint32_t i) { return graph.Neighbors(i).size(); });
  std::vector<uint32_t> ranks(graph.size());
  for (uint32_t rank = 0; rank < order.size(); ++rank)
    ranks[order[rank]] = rank;
  EdgeList edges{graph.size()};
  for (uint32_t i = 0; i < graph.size(); ++i) {
    for (const uint32_t j : graph.Neighbors(i)) {
      if (i < j) edges.ends.insert(edges.ends.end(), {ranks[i], ranks[j]});
    }
  }
  Context context(&parent);
  return Graph::Make("", std::move(edges), {}, context);
}

class Counter {
 public:
  explicit Counter(const Graph& graph)
      : graph_(graph), starts_(graph.size() + 1) {
    for (uint32_t v = 0; v < graph.size(); ++v) {
      const std::span<const uint32_t> row = graph.Neighbors(v);
      starts_[v + 1] =
          starts_[v] + (row.end() - std::ranges::upper_bound(row, v));
    }
    triangles_ = std::vector<std::atomic<uint32_t>>(starts_.back());
  }

  // Of the nodes in a share of the graph. Notes the triangles on each edge.
  void Visit(size_t share, size_t shares, const Context& context) {
    std::vector<uint32_t> marks(graph_.size());
    for (size_t v = share; v < graph_.size() && !context.stopped();
         v += shares) {
      cliques_ += CliquesFrom(v, marks);
      cycles_ += CyclesUpTo(v, marks);
    }
  }

  Counts Totals() const {
    Counts counts{};
    auto& [edges, two_stars, triangles, paths, stars, cycles, paws, diamonds,
           cliques] = counts;
    const auto degree = [&](size_t v) {
      return static_cast<double>(graph_.Neighbors(v).size());
    };
    for (size_t v = 0; v < graph_.size(); ++v) {
      const double d = degree(v);
      two_stars += d * (d - 1) / 2;
      stars += d * (d - 1) * (d - 2) / 6;
      for (size_t edge = starts_[v]; const uint32_t u : Later(v)) {
        const double on_edge = triangles_[edge++];
        triangles += on_edge;
        paths += (d - 1) * (degree(u) - 1) - on_edge;
        paws += on_edge * (d + degree(u) - 4) / 2;
        diamonds += on_edge * (on_edge - 1) / 2;
      }
    }
    edges = static_cast<double>(graph_.edges());
    triangles /= 3;
    cycles = static_cast<double>(cycles_);
    cliques = static_cast<double>(cliques_);
    return counts;
  }

 private:
  std::span<const uint32_t> Later(size_t v) const {
    return graph_.Neighbors(v).last(starts_[v + 1] - starts_[v]);
  }

  // The edges among a node's later neighbours, as bits, close its triangles,
  // and their own triangles close its cliques.
  uint64_t CliquesFrom(size_t v, std::vector<uint32_t>& marks) {
    const std::span<const uint32_t> later = Later(v);
    const size_t words = (later.size() + 63) / 64;
    std::vector<uint64_t> bits(later.size() * words);
    std::vector<uint32_t> own(later.size());
    for (size_t a = 0; a < later.size(); ++a) marks[later[a]] = a + 1;
    uint64_t cliques = 0;
    for (size_t a = later.size(); a-- > 0;) {
      const std::span<const uint32_t> next = Later(later[a]);
      for (size_t k = next.size(); k-- > 0;) {
        if (marks[next[k]] == 0) continue;
        const size_t b = marks[next[k]] - 1;
        ++own[a];
        ++own[b];
        triangles_[starts_[later[a]] + k].fetch_add(1,
                                                    std::memory_order_relaxed);
        for (size_t w = b / 64; w < words; ++w)
          cliques += std::popcount(bits[a * words + w] & bits[b * words + w]);
        bits[a * words + b / 64] |= uint64_t{1} << (b % 64);
      }
    }
    for (size_t a = 0; a < later.size(); ++a) {
      marks[later[a]] = 0;
      if (own[a] > 0) triangles_[starts_[v] + a] += own[a];
    }
    return cliques;
  }

  // Each two ways of two steps to an earlier node, through earlier nodes.
  uint64_t CyclesUpTo(size_t v, std::vector<uint32_t>& ways) const {
    uint64_t cycles = 0;
    for (const bool counting : {true, false}) {
      for (const uint32_t u : graph_.Neighbors(v)) {
        if (u >= v) break;
        for (const uint32_t w : graph_.Neighbors(u)) {
          if (w >= v) break;
          cycles += counting ? ways[w] : 0;
          ways[w] = counting ? ways[w] + 1 : 0;
        }
      }
    }
    return cycles;
  }

  const Graph& graph_;
  std::vector<size_t> starts_;  // Of each node's edges to later nodes.
  std::vector<std::atomic<uint32_t>> triangles_;
  std::atomic<uint64_t> cycles_ = 0;
  std::atomic<uint64_t> cliques_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<double>> CountMotifs(const Graph& graph,
                                                std::span<const Motif> motifs,
                                                bool induced,
                                                const Context& context) {
  constexpr size_t kShares = 16;
  RETURN_IF_ERROR(graph.CheckUndirected());
  ASSIGN_OR_RETURN(const Graph sorted, ByDegree(graph, context));
  Counter counter(sorted);
  RETURN_IF_ERROR(context.ParallelFor(kShares, 1, [&](size_t share, size_t) {
    counter.Visit(share, kShares, context);
  }));
  Counts counts = counter.Totals();
  std::vector<Motif> named;
  for (const char* name : Motif::kNames) {
    ASSIGN_OR_RETURN(named.emplace_back(), Motif::Parse(name));
  }
  for (size_t m = counts.size(); induced && m-- > 0;) {
    for (size_t denser = m + 1; denser < counts.size(); ++denser)
      counts[m] -= named[m].CopiesIn(named[denser]) * counts[denser];
  }
  std::vector<double> wanted;
  for (const Motif& motif : motifs) {
    const auto same = std::ranges::find_if(named, [&](const Motif& other) {
      return other.CopiesIn(motif) > 0 && motif.CopiesIn(other) > 0;
    });
    wanted.push_back(same == named.end() ? NAN : counts[same - named.begin()]);
  }
  return wanted;
}

}  // namespace graphinfo
