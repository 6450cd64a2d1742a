#include "core/graphon/block_moves.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

namespace graphinfo {
namespace {

// A move's bound before any sweep, and two numbers that name it.
using Move = std::tuple<double, uint32_t, uint32_t>;

void KeepBest(std::vector<Move>& moves, size_t count) {
  std::ranges::sort(moves, std::greater());
  moves.resize(std::min(moves.size(), count));
}

// The roots even out the variance of the counts.
Matrix<double> EdgesToBlocks(const BlockData& data,
                             const Assignments& assignments, size_t blocks) {
  auto rows = Matrix<double>::Zeros(data.size(), data.sides().size() * blocks);
  for (size_t offset = 0; const auto& [edges, factors, _] : data.sides()) {
    for (size_t i = 0; i < data.size(); ++i) {
      for (size_t arc = edges.starts[i]; arc < edges.starts[i + 1]; ++arc)
        rows(i, offset + assignments[edges.indices[arc]]) +=
            edges.values[arc] / factors[i];
    }
    offset += blocks;
  }
  for (double& count : rows.values()) count = std::sqrt(count);
  return rows;
}

// Block k becomes 2k and 2k + 1.
Assignments SplitAll(const Matrix<double>& x, size_t columns,
                     const Assignments& assignments, size_t blocks) {
  std::vector<std::vector<uint32_t>> members(blocks);
  for (uint32_t i = 0; i < assignments.size(); ++i)
    members[assignments[i]].push_back(i);
  Assignments halves(assignments.size());
  for (uint32_t k = 0; k < blocks; ++k) {
    if (members[k].empty()) continue;
    const std::vector<double> scores = PrincipalScores(x, columns, members[k]);
    for (size_t i = 0; i < scores.size(); ++i)
      halves[members[k][i]] = 2 * k + (scores[i] > 0 ? 1 : 0);
  }
  return halves;
}

// Keeps the split of one block only.
Assignments SplitMap(size_t blocks, uint32_t split) {
  Assignments into(2 * blocks);
  for (uint32_t half = 0; half < into.size(); ++half) into[half] = half / 2;
  into[2 * split + 1] = blocks;
  return into;
}

Assignments MergeMap(size_t blocks, uint32_t kept, uint32_t later) {
  Assignments into(blocks);
  for (uint32_t k = 0; k < blocks; ++k) into[k] = k > later ? k - 1 : k;
  into[later] = kept;
  return into;
}

Assignments Mapped(Assignments assignments, const Assignments& into) {
  for (uint32_t& block : assignments) block = into[block];
  return assignments;
}

}  // namespace

std::vector<Assignments> Splits(const BlockData& data,
                                const Matrix<double>& embedding,
                                const BlockFit& fit, size_t count) {
  const Assignments& assignments = fit.assignments();
  const size_t blocks = fit.blocks();
  const Matrix<double> edges = EdgesToBlocks(data, assignments, blocks);
  const size_t columns =
      std::min(embedding.columns(), data.sides().size() * (blocks + 1));
  const std::array halves = {
      SplitAll(embedding, columns, assignments, blocks),
      SplitAll(edges, edges.columns(), assignments, blocks)};
  std::vector<Move> moves;
  for (uint32_t way = 0; way < halves.size(); ++way) {
    BlockCounts counts = data.Count(halves[way], 2 * blocks);
    counts.prior = fit.counts().prior;
    for (uint32_t k = 0; k < blocks; ++k) {
      if (counts.sizes[2 * k] * counts.sizes[2 * k + 1] == 0) continue;
      moves.emplace_back(
          data.Bound(counts.Merged(SplitMap(blocks, k), blocks + 1)), way, k);
    }
  }
  KeepBest(moves, count);
  std::vector<Assignments> starts;
  starts.reserve(moves.size());
  for (const auto& [bound, way, k] : moves)
    starts.push_back(Mapped(halves[way], SplitMap(blocks, k)));
  return starts;
}

std::vector<Assignments> Merges(const BlockData& data, const BlockFit& fit,
                                size_t count) {
  const Assignments& assignments = fit.assignments();
  const size_t blocks = fit.blocks();
  BlockCounts counts = data.Count(assignments, blocks);
  counts.prior = fit.counts().prior;
  // Bounds for all the pairs would cost K^4, so each block tries the one whose
  // rates are most like its own.
  std::vector<double> roots;
  roots.reserve(blocks * blocks);
  for (size_t cell = 0; cell < blocks * blocks; ++cell)
    roots.push_back(
        std::sqrt(counts.edges[cell] / (counts.pairs[cell] + 1e-9)));
  std::vector<Move> moves;
  for (uint32_t later = 1; later < blocks; ++later) {
    std::vector<Move> partners;
    for (uint32_t kept = 0; kept < later; ++kept) {
      double gap = 0;
      for (size_t l = 0; l < blocks; ++l) {
        const double out = roots[kept * blocks + l] - roots[later * blocks + l];
        const double in = roots[l * blocks + kept] - roots[l * blocks + later];
        gap += counts.sizes[l] * (out * out + in * in);
      }
      partners.emplace_back(
          -gap / (1 / counts.sizes[kept] + 1 / counts.sizes[later]), kept,
          later);
    }
    KeepBest(partners, 2);
    for (const auto& [likeness, kept, same] : partners)
      moves.emplace_back(
          data.Bound(counts.Merged(MergeMap(blocks, kept, later), blocks - 1)),
          kept, later);
  }
  KeepBest(moves, count);
  std::vector<Assignments> starts;
  starts.reserve(moves.size());
  for (const auto& [bound, kept, later] : moves)
    starts.push_back(Mapped(assignments, MergeMap(blocks, kept, later)));
  return starts;
}

}  // namespace graphinfo
