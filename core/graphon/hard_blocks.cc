#include "core/graphon/hard_blocks.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/base/checks.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

constexpr int kMostRounds = 30;

// The sum, over a node's neighbours, of the table's row for their block.
void SumOverNeighbors(const BlockData& data, const Assignments& assignments,
                      const Matrix<double>& table, size_t node, double* sums) {
  const SparseMatrix<double>& edges = data.sides()[0].edges;
  std::fill_n(sums, table.columns(), 0);
  for (size_t arc = edges.starts[node]; arc < edges.starts[node + 1]; ++arc) {
    const double* row = table.row(assignments[edges.indices[arc]]);
    for (size_t k = 0; k < table.columns(); ++k) sums[k] += row[k];
  }
}

// Moves each node in turn to the block that fits its row best.
Assignments Reassign(const BlockData& data, const HardBlocks& blocks) {
  const Matrix<double>& q = blocks.densities;
  const size_t count = q.rows();
  Assignments assignments = blocks.assignments;
  std::vector<double> squares(count);
  for (size_t cell = 0; cell < count * count; ++cell)
    squares[cell / count] +=
        blocks.sizes[cell % count] * std::pow(q.values()[cell], 2);
  std::vector<double> costs(count);
  for (size_t i = 0; i < data.size(); ++i) {
    SumOverNeighbors(data, assignments, q, i, costs.data());
    for (size_t k = 0; k < count; ++k) {
      squares[k] -= q(assignments[i], k) * q(assignments[i], k);
      costs[k] = squares[k] - 2 * costs[k];
    }
    assignments[i] = std::ranges::min_element(costs) - costs.begin();
    for (size_t k = 0; k < count; ++k)
      squares[k] += q(assignments[i], k) * q(assignments[i], k);
  }
  return assignments;
}

// Each node that would gain elsewhere takes the best partner there. Sizes stay
// the same, so the pairs without edges cancel.
absl::StatusOr<Assignments> SwapOnce(const BlockData& data,
                                     const HardBlocks& blocks,
                                     const Context& context) {
  const size_t count = blocks.sizes.size();
  Matrix<double> odds(count, count);
  std::vector<double> absent(count);
  for (size_t k = 0; k < count; ++k) {
    for (size_t l = 0; l < count; ++l) {
      const double half = 0.5 / (blocks.sizes[k] * blocks.sizes[l] + 1);
      const double p = std::clamp(blocks.densities(k, l), half, 1 - half);
      odds(k, l) = std::log(p / (1 - p));
      absent[k] += blocks.sizes[l] * std::log1p(-p);
    }
  }
  Assignments assignments = blocks.assignments;
  Matrix<double> scores(data.size(), count);
  RETURN_IF_ERROR(context.ParallelEach(data.size(), 16 * count, [&](size_t i) {
    SumOverNeighbors(data, assignments, odds, i, scores.row(i));
    for (size_t k = 0; k < count; ++k) scores(i, k) += absent[k];
  }));
  std::vector<std::vector<uint32_t>> members(count);
  for (uint32_t i = 0; i < data.size(); ++i)
    members[assignments[i]].push_back(i);
  RETURN_IF_ERROR(context.SerialEach(data.size(), 1024, [&](size_t i) {
    const uint32_t from = assignments[i];
    const auto to = static_cast<uint32_t>(
        std::max_element(scores.row(i), scores.row(i + 1)) - scores.row(i));
    if (to == from) return;
    const auto gain = [&](uint32_t j) {
      return scores(j, from) - scores(j, to);
    };
    uint32_t& partner = *std::ranges::max_element(members[to], {}, gain);
    if (gain(partner) <= gain(i)) return;
    std::swap(assignments[i], assignments[partner]);
    std::swap(partner, *std::ranges::find(members[from], i));
  }));
  return assignments;
}

}  // namespace

HardBlocks::HardBlocks(const BlockData& data, Assignments own, size_t blocks)
    : assignments(std::move(own)), densities(blocks, blocks) {
  BlockCounts counts = data.Count(assignments, blocks);
  sizes = std::move(counts.sizes);
  const double whole = static_cast<double>(data.arcs()) /
                       static_cast<double>(data.size() * (data.size() - 1));
  for (size_t cell = 0; cell < blocks * blocks; ++cell) {
    const double edges = counts.edges[cell];
    const double pairs = counts.pairs[cell];
    const double p = densities.values()[cell] =
        pairs > 0 ? edges / pairs : whole;
    squared_error += edges * (1 - p);
    if (edges > 0 && edges < pairs)
      log_likelihood += edges * std::log(p) + (pairs - edges) * std::log1p(-p);
  }
}

HardBlocks Bins(const BlockData& data, std::span<const uint32_t> order,
                size_t bandwidth) {
  const size_t count = order.size() / bandwidth;
  Assignments assignments(order.size());
  for (size_t place = 0; place < order.size(); ++place)
    assignments[order[place]] = std::min(place / bandwidth, count - 1);
  return {data, std::move(assignments), count};
}

int HistogramBandwidth(const Graph& graph) {
  const auto n = static_cast<double>(graph.size());
  std::vector<double> degrees = graph.Degrees();
  double along_edges = 0;
  for (size_t i = 0; i < graph.size(); ++i) {
    for (const uint32_t j : graph.Neighbors(i))
      along_edges += degrees[i] * degrees[j];
  }
  const double squares = Dot(degrees, degrees);
  std::ranges::sort(degrees);
  const auto middle = static_cast<int>(graph.size() / 2);
  const auto reach = static_cast<int>(std::min(4 * std::sqrt(n), n / 8));
  double level = 0;
  double slope = 0;
  for (int step = -reach; step <= reach; ++step) {
    level += degrees[middle + step] / (2 * reach + 1);
    slope += degrees[middle + step] * step * 3 / (reach + 1) / (2 * reach + 1) /
             reach;
  }
  const double density = static_cast<double>(graph.arcs()) / (n * (n - 1));
  const double steepness =
      (n + 1) * along_edges / (squares * squares) * slope * level / density;
  const double bandwidth =
      std::sqrt(n / (2 * std::abs(steepness) * std::sqrt(density)));
  return static_cast<int>(bandwidth < n ? std::round(bandwidth) : n);
}

absl::Status SwapToLikelihood(const BlockData& data, HardBlocks& blocks,
                              const Context& context) {
  for (int round = 0; round < kMostRounds; ++round) {
    ASSIGN_OR_RETURN(Assignments swapped, SwapOnce(data, blocks, context));
    HardBlocks next(data, std::move(swapped), blocks.sizes.size());
    if (next.log_likelihood <= blocks.log_likelihood) break;
    blocks = std::move(next);
  }
  return absl::OkStatus();
}

absl::StatusOr<HardBlocks> LeastSquaresBlocks(const BlockData& data,
                                              const BlockOptions& options,
                                              const Context& context) {
  const auto n = static_cast<int>(data.size());
  const int most = options.num_blocks.value_or(options.max_blocks.value_or(
      std::min(static_cast<int>(std::sqrt(n)) + 1, 32)));
  RETURN_IF_ERROR(CheckBetween(options.num_blocks ? "num_blocks" : "max_blocks",
                               most, 1, std::min(n, BlockOptions::kMost)));
  ASSIGN_OR_RETURN(const Matrix<double> embedding, data.Embed(most, context));
  // A smooth graphon has fewer telling columns than blocks, so both are tried.
  const size_t least = options.num_blocks.value_or(1);
  std::vector<std::optional<HardBlocks>> fits(2 * (most - least + 1));
  std::vector<double> scores(fits.size());
  RETURN_IF_ERROR(context.ParallelFor(fits.size(), 1, [&](size_t task, size_t) {
    const size_t count = least + task / 2;
    const size_t columns = task % 2 == 0 ? count : (count + 3) / 4;
    HardBlocks blocks(
        data,
        KMeans(embedding, columns, count, {options.seed, "squares", task}),
        count);
    for (int round = 0; round < kMostRounds && !context.stopped(); ++round) {
      HardBlocks next(data, Reassign(data, blocks), count);
      if (next.squared_error >= (1 - 1e-6) * blocks.squared_error) break;
      blocks = std::move(next);
    }
    scores[task] = data.Bound(data.Count(blocks.assignments, count));
    fits[task] = std::move(blocks);
  }));
  return std::move(fits[std::ranges::max_element(scores) - scores.begin()])
      .value();
}

}  // namespace graphinfo
