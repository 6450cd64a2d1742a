// Nodes are put in an order in which the adjacency matrix falls into rectangles
// of like probability: by block, or along a kd-tree. Within a rectangle,
// geometric jumps find the pairs that pass its highest probability, and each of
// those is kept with the ratio of its own.

#include "core/models/edge_sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/random.h"
#include "core/linalg/vectors.h"
#include "core/spatial/kd_tree.h"

namespace graphinfo {
namespace {

using Ends = std::vector<uint32_t>;

// The pairs that a task expects to look at.
constexpr double kTaskPairs = 1 << 17;

struct Run {
  size_t begin;
  size_t end;
  size_t size() const { return end - begin; }
};

// Calls visit(i, j) on each pair with i < j, with probability p.
template <typename Visit>
void Thin(Run rows, Run columns, double p, QuickStream& random, Visit visit) {
  if (p <= 0 || columns.size() == 0) return;
  if (p > 0.3) {
    for (size_t i = rows.begin; i < rows.end; ++i) {
      for (size_t j = std::max(columns.begin, i + 1); j < columns.end; ++j) {
        if (random.Uniform() < p) visit(i, j);
      }
    }
    return;
  }
  const double stretch = 1 / std::log1p(-p);
  const size_t cells = rows.size() * columns.size();
  for (size_t cell = 0;; ++cell) {
    const double jump = std::log(random.Uniform()) * stretch;
    if (!(jump < static_cast<double>(cells - cell))) return;
    cell += static_cast<size_t>(jump);
    const size_t i = rows.begin + cell / columns.size();
    const size_t j = columns.begin + cell % columns.size();
    if (i < j) visit(i, j);
  }
}

// Runs tasks that list pairs of places, and joins their lists as edges.
absl::StatusOr<Ends> Collect(
    size_t tasks, std::span<const uint32_t> node_at, uint64_t seed,
    const std::string& stream, const Context& context,
    absl::FunctionRef<void(size_t task, QuickStream&, Ends&)> sample) {
  std::vector<Ends> parts(tasks);
  RETURN_IF_ERROR(context.ParallelFor(tasks, 1, [&](size_t task, size_t) {
    QuickStream random({seed, stream, task});
    sample(task, random, parts[task]);
  }));
  std::vector<size_t> starts = {0};
  for (const Ends& part : parts) starts.push_back(starts.back() + part.size());
  Ends ends;
  ends.reserve(starts.back());
  PreferHugePages(ends.data(), starts.back() * sizeof(uint32_t));
  ends.resize(starts.back());
  RETURN_IF_ERROR(context.ParallelFor(tasks, 1, [&](size_t task, size_t) {
    const Ends part = std::move(parts[task]);
    uint32_t* out = ends.data() + starts[task];
    for (size_t e = 0; e < part.size(); e += 2) {
      const uint32_t a = node_at[part[e]];
      const uint32_t b = node_at[part[e + 1]];
      out[e] = std::min(a, b);
      out[e + 1] = std::max(a, b);
    }
  }));
  return ends;
}

struct BlockOrder {
  BlockOrder(const Nodes& nodes, size_t count)
      : node_at(nodes.size()), blocks(count) {
    for (const int32_t block : nodes.blocks) ++blocks[block].end;
    for (size_t next = 0; Run& block : blocks) {
      block.begin = next;
      next += std::exchange(block.end, next);
    }
    for (uint32_t node = 0; node < nodes.size(); ++node)
      node_at[blocks[nodes.blocks[node]].end++] = node;
  }

  std::vector<uint32_t> node_at;
  std::vector<Run> blocks;
};

// A named graphon is one block, in which nodes keep their places.
absl::StatusOr<Ends> SampleBlocks(const GraphModel& model, const Nodes& nodes,
                                  double alpha, uint64_t seed,
                                  const std::string& stream,
                                  const Context& context) {
  const bool graphon = model.options().kernel != Kernel::kBlocks;
  const auto top = [&](size_t a, size_t b) {
    return alpha * (graphon ? model.highest() : model.probability(a, b));
  };
  const BlockOrder order(nodes, model.blocks());
  std::vector<std::pair<size_t, Run>> tasks;
  for (size_t a = 0; a < model.blocks(); ++a) {
    double degree = 1;
    for (size_t b = a; b < model.blocks(); ++b)
      degree += top(a, b) * static_cast<double>(order.blocks[b].size());
    // A task wastes the lower half of its square on the diagonal.
    const auto [begin, end] = order.blocks[a];
    const size_t rows = std::min(static_cast<size_t>(kTaskPairs / degree),
                                 (end - begin) / 16 + 256) +
                        1;
    for (size_t row = begin; row < end; row += rows)
      tasks.emplace_back(a, Run{row, std::min(row + rows, end)});
  }
  const auto sample = [&](size_t task, QuickStream& random, Ends& ends) {
    const auto [a, rows] = tasks[task];
    for (size_t b = a; b < model.blocks(); ++b) {
      const Run columns = {std::max(order.blocks[b].begin, rows.begin),
                           order.blocks[b].end};
      Thin(rows, columns, top(a, b), random, [&](size_t i, size_t j) {
        if (graphon &&
            random.Uniform() * model.highest() >=
                model.Graphon(nodes.positions(i, 0), nodes.positions(j, 0)))
          return;
        ends.push_back(i);
        ends.push_back(j);
      });
    }
  };
  return Collect(tasks.size(), order.node_at, seed, stream, context, sample);
}

// Splits pairs of nodes of a kd-tree until their probabilities are alike, or
// too low to matter.
class RadialSampler {
 public:
  using Pair = std::pair<uint32_t, uint32_t>;

  RadialSampler(const GraphModel& model, const KdTree& tree, double alpha)
      : model_(model), tree_(tree), alpha_(alpha) {}

  // Visits each pair that expects at most `few` candidates, or has leaves only,
  // or, if `even`, has probabilities within a factor of 2.
  template <typename Visit>
  void Split(Pair pair, double few, bool even, const Visit& visit) const {
    const auto [a, b] = pair;
    const auto [near, far] = SquaredGaps(a, b);
    const double top = model_.AtSquaredDistance(near);
    if (top == 0) return;
    const KdTree::Node& first = tree_.nodes()[a];
    const KdTree::Node& second = tree_.nodes()[b];
    const auto pairs = static_cast<double>(first.size() * second.size());
    if (alpha_ * top * pairs <= few || (first.is_leaf() && second.is_leaf()) ||
        (even && 2 * model_.AtSquaredDistance(far) >= top))
      return visit(pair, top);
    const auto split = [&](uint32_t lower, uint32_t upper) {
      Split({lower, upper}, few, even, visit);
    };
    if (a == b) {
      split(a + 1, a + 1);
      split(a + 1, a + first.upper_offset);
      split(a + first.upper_offset, a + first.upper_offset);
    } else if (second.is_leaf() ||
               (!first.is_leaf() && first.size() > second.size())) {
      split(a + 1, b);
      split(a + first.upper_offset, b);
    } else {
      split(a, b + 1);
      split(a, b + second.upper_offset);
    }
  }

  void Sample(Pair pair, double top, QuickStream& random, Ends& ends) const {
    const KdTree::Node& first = tree_.nodes()[pair.first];
    const KdTree::Node& second = tree_.nodes()[pair.second];
    const Run rows{first.begin, first.end};
    const Run columns{second.begin, second.end};
    const bool ball = model_.options().kernel == Kernel::kBall;
    if (ball && alpha_ >= 1) return AllWithinBall(rows, columns, ends);
    if (!ball && alpha_ * top > 0.1)
      return EachByChance(rows, columns, random, ends);
    Thin(rows, columns, alpha_ * top, random, [&](size_t i, size_t j) {
      if (!model_.Exceeds(SquaredDistance(i, j), random.Uniform() * top))
        return;
      ends.push_back(i);
      ends.push_back(j);
    });
  }

 private:
  // Without a branch on the answer, which would often be guessed wrong.
  template <typename Joined>
  static void EachPair(Run rows, Run columns, Ends& ends, Joined joined) {
    size_t used = ends.size();
    ends.resize(used + 2 * rows.size() * columns.size());
    for (size_t i = rows.begin; i < rows.end; ++i) {
      for (size_t j = std::max(columns.begin, i + 1); j < columns.end; ++j) {
        ends[used] = i;
        ends[used + 1] = j;
        used += 2 * static_cast<size_t>(joined(i, j));
      }
    }
    ends.resize(used);
  }

  void AllWithinBall(Run rows, Run columns, Ends& ends) const {
    const double limit = model_.options().width * model_.options().width;
    EachPair(rows, columns, ends,
             [&](size_t i, size_t j) { return SquaredDistance(i, j) < limit; });
  }

  // For a Gaussian kernel, where jumps would skip few pairs.
  void EachByChance(Run rows, Run columns, QuickStream& random,
                    Ends& ends) const {
    const double factor =
        -0.5 / (model_.options().width * model_.options().width);
    const size_t step = 1024 / columns.size() + 1;
    thread_local std::vector<double> chances;
    for (size_t first = rows.begin; first < rows.end; first += step) {
      const Run some{first, std::min(first + step, rows.end)};
      chances.assign(some.size() * columns.size(), 0);
      double* row = chances.data();
      for (size_t i = some.begin; i < some.end; ++i, row += columns.size()) {
        for (size_t c = 0, d = tree_.dimensions(); c < d; ++c) {
          const double own = tree_.point(i)[c];
          const double* others = tree_.point(columns.begin) + c;
          for (size_t j = 0; j < columns.size(); ++j)
            row[j] += factor * (own - others[j * d]) * (own - others[j * d]);
        }
      }
      for (double& exponent : chances) exponent = std::max(exponent, -200.0);
      Exp(chances);
      EachPair(
          some, columns, ends, [&, table = chances.data()](size_t i, size_t j) {
            return random.Uniform() <
                   alpha_ *
                       table[(i - first) * columns.size() + j - columns.begin];
          });
    }
  }

  double SquaredDistance(size_t i, size_t j) const {
    const double* x = tree_.point(i);
    const double* y = tree_.point(j);
    double sum = 0;
    for (size_t c = 0; c < tree_.dimensions(); ++c)
      sum += (x[c] - y[c]) * (x[c] - y[c]);
    return sum;
  }

  // The least and the most between two boxes.
  std::pair<double, double> SquaredGaps(uint32_t a, uint32_t b) const {
    const size_t d = tree_.dimensions();
    std::pair<double, double> sums;
    for (size_t c = 0; c < d; ++c) {
      const double ahead = tree_.box(b)[c] - tree_.box(a)[d + c];
      const double behind = tree_.box(a)[c] - tree_.box(b)[d + c];
      const double near = std::max({ahead, behind, 0.0});
      const double far = std::min(ahead, behind);
      sums.first += near * near;
      sums.second += far * far;
    }
    return sums;
  }

  const GraphModel& model_;
  const KdTree& tree_;
  double alpha_;
};

absl::StatusOr<Ends> SampleRadial(const GraphModel& model, const Nodes& nodes,
                                  double alpha, uint64_t seed,
                                  const std::string& stream,
                                  const Context& context) {
  constexpr size_t kMaxTasks = 4'000'000;
  using Pair = RadialSampler::Pair;
  ASSIGN_OR_RETURN(const KdTree tree,
                   KdTree::Build(nodes.positions, 1, 16, context));
  const RadialSampler sampler(model, tree, alpha);
  std::vector<Pair> tasks;
  sampler.Split({0, 0}, 8 * kTaskPairs, false, [&](Pair pair, double) {
    if (tasks.size() < kMaxTasks) tasks.push_back(pair);
  });
  if (tasks.size() == kMaxTasks)
    return TooLarge(model.name(), ": in ", tree.dimensions(),
                    " dimensions this needs more than the limit of 4e12 pairs "
                    "to be looked at");
  std::vector<uint32_t> node_at(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) node_at[i] = tree.row(i);
  return Collect(tasks.size(), node_at, seed, stream, context,
                 [&](size_t task, QuickStream& random, Ends& ends) {
                   sampler.Split(tasks[task], 8, true,
                                 [&](Pair pair, double top) {
                                   sampler.Sample(pair, top, random, ends);
                                 });
                   if (2 * ends.size() < ends.capacity()) ends.shrink_to_fit();
                 });
}

// Sets each bit of `lanes` with probability p. Every lane compares a uniform
// number with p digit by digit, and half are decided at each digit.
uint64_t RandomBits(double p, uint64_t lanes, QuickStream& random) {
  if (p >= 1) return lanes;
  uint64_t below = 0;
  for (auto digits = static_cast<uint64_t>(p * 0x1p64);
       digits != 0 && lanes != 0; digits <<= 1) {
    const uint64_t digit = -(digits >> 63);
    const uint64_t differ = lanes & random.Bits();
    below |= differ & digit;
    lanes ^= differ;
  }
  return below;
}

void FillByBlock(const GraphModel& model, const Nodes& nodes, double alpha,
                 QuickStream random, BitGraph& graph) {
  const std::vector<Run> blocks = BlockOrder(nodes, model.blocks()).blocks;
  for (size_t b = 0; b < blocks.size(); ++b) {
    for (size_t j = blocks[b].begin; j < blocks[b].end;) {
      const size_t w = j / 64;
      const size_t end = std::min(blocks[b].end, 64 * w + 64);
      const uint64_t lanes = ~uint64_t{0} >> (64 - (end - j)) << (j % 64);
      for (size_t a = 0; a <= b; ++a) {
        const double p = alpha * model.probability(a, b);
        for (size_t i = blocks[a].begin; i < std::min(blocks[a].end, end); ++i)
          graph.word(i, w) |= RandomBits(p, lanes, random);
      }
      j = end;
    }
  }
}

void FillByPair(const GraphModel& model, const Nodes& nodes, double alpha,
                QuickStream random, BitGraph& graph) {
  std::vector<double> row(64 * graph.words());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const size_t first = i / 64 * 64;
    model.KernelRow(nodes, i, nodes, first,
                    {&row[first], nodes.size() - first});
    for (size_t w = i / 64; w < graph.words(); ++w) {
      uint64_t word = 0;
      for (size_t j = 0; j < 64; j += 2) {
        const auto halves =
            std::bit_cast<std::array<uint32_t, 2>>(random.Bits());
        for (size_t h = 0; h < 2; ++h) {
          const bool edge = halves[h] < 0x1p32 * alpha * row[64 * w + j + h];
          word |= static_cast<uint64_t>(edge) << (j + h);
        }
      }
      graph.word(i, w) = word;
    }
  }
}

}  // namespace

absl::StatusOr<SampledGraph> SampleGraph(const GraphModel& model, int n,
                                         uint64_t seed,
                                         const std::string& stream,
                                         const Context& context) {
  constexpr double kMaxEdges = 2e9;
  ASSIGN_OR_RETURN(const double alpha, model.Sparsity(n));
  if (alpha * n * n > 2 * kMaxEdges) {
    ASSIGN_OR_RETURN(const double density, ExpectedDensity(model, n, context));
    if (density * n * n > 2 * kMaxEdges)
      return TooLarge(model.name(), ": would have about ", density * n * n / 2,
                      " edges; the limit is ", kMaxEdges);
  }
  ASSIGN_OR_RETURN(Nodes nodes,
                   model.DrawNodes(n, seed, stream + " nodes", context));
  ASSIGN_OR_RETURN(Ends ends,
                   (model.radial() ? SampleRadial : SampleBlocks)(
                       model, nodes, alpha, seed, stream + " edges", context));
  return SampledGraph{std::move(nodes),
                      {static_cast<size_t>(n), std::move(ends)}};
}

absl::StatusOr<BitGraph> SampleDenseGraph(const GraphModel& model, int n,
                                          bool by_block, uint64_t seed,
                                          const std::string& stream,
                                          const Context& context) {
  ASSIGN_OR_RETURN(const double alpha, model.Sparsity(n));
  ASSIGN_OR_RETURN(const Nodes nodes,
                   model.DrawNodes(n, seed, stream + " nodes", context));
  const QuickStream random({seed, stream + " bits"});
  BitGraph graph(n);
  const bool long_runs = model.options().kernel == Kernel::kBlocks &&
                         nodes.size() > 16 * model.blocks();
  (by_block && long_runs ? FillByBlock : FillByPair)(model, nodes, alpha,
                                                     random, graph);
  graph.Mirror();
  return graph;
}

absl::StatusOr<double> ExpectedDensity(const GraphModel& model, int n,
                                       const Context& context) {
  ASSIGN_OR_RETURN(const double alpha, model.Sparsity(n));
  Quadrature rule = model.Integrate(32, false);
  if (model.radial()) {
    // Even points are never near each other, and the larger the graph, the
    // narrower a kernel that still matters.
    const int count = std::clamp(n / 1000, 64, 4096);
    ASSIGN_OR_RETURN(rule.nodes, model.DrawNodes(count, 0, "density", context));
    rule.weights.assign(count, 1.0 / count);
  }
  std::vector<double> row(rule.weights.size());
  double mean = 0;
  for (size_t i = 0; i < row.size(); ++i) {
    model.KernelRow(rule.nodes, i, rule.nodes, 0, row);
    if (model.radial()) row[i] = 0;
    mean += rule.weights[i] * Dot(row, rule.weights);
  }
  return alpha * mean;
}

}  // namespace graphinfo
