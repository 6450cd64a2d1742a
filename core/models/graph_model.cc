#include "core/models/graph_model.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "core/base/checks.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

absl::Status CheckShares(std::span<const double> shares) {
  for (size_t a = 0; a < shares.size(); ++a) {
    if (!(shares[a] >= 0 && shares[a] <= 1))
      return Invalid("entry ", a, " is ", shares[a],
                     " (counting from 0); each must be from 0 to 1");
  }
  // Leaves room for thirds typed to four digits.
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (std::abs(total - 1) <= 2e-4) return absl::OkStatus();
  return Invalid("sum to ", total, "; they must sum to 1");
}

absl::Status CheckProbabilities(std::span<double> table, size_t blocks) {
  for (size_t cell = 0; cell < table.size(); ++cell) {
    if (!(table[cell] >= 0 && table[cell] <= 1))
      return Invalid("row ", cell / blocks, ", column ", cell % blocks, " is ",
                     table[cell],
                     " (counting from 0); each must be from 0 to 1");
  }
  for (size_t a = 0; a < blocks; ++a) {
    for (size_t b = a + 1; b < blocks; ++b) {
      double& upper = table[a * blocks + b];
      double& lower = table[b * blocks + a];
      if (std::abs(upper - lower) > 1e-9 * upper)
        return Invalid("row ", a, ", column ", b, " is ", upper, ", but row ",
                       b, ", column ", a, " is ", lower,
                       " (counting from 0); the table must be symmetric");
      lower = upper;
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<GraphModel> GraphModel::Make(std::string name,
                                            const std::string& table,
                                            GraphModelOptions options) {
  RETURN_IF_ERROR(CheckFinite((name + ".scale").c_str(), options.scale, 0));
  if (!(options.decay >= 0 && options.decay <= 1))
    return Invalid(name, ".decay: is ", options.decay,
                   "; it must be from 0 to 1");
  if (options.decay > 0 && options.regime != Regime::kDense)
    return Invalid(name, ".decay: give it or a regime, not both");
  if (!(options.width > 1e-100 && options.width < 1e100))
    return Invalid(name, ".latent.width: is ", options.width,
                   "; it must be finite and above 0");
  if (!options.signal)
    options.signal = options.latent ? Signal::kPosition : Signal::kConstant;
  GraphModel model;
  model.name_ = std::move(name);
  model.options_ = std::move(options);
  if (model.options_.latent) model.blocks_ = model.options_.latent->parts();
  if (model.options_.kernel == Kernel::kBlocks)
    RETURN_IF_ERROR(model.SetBlocks(table));
  if (model.options_.kernel == Kernel::kLogistic)
    model.highest_ = model.Graphon(1, 1);
  std::vector<double>& shares = model.options_.shares;
  if (model.options_.latent) shares = model.options_.latent->shares();
  if (shares.empty()) shares.assign(model.blocks_, 1);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return model;
}

absl::Status GraphModel::SetBlocks(const std::string& table) {
  const std::vector<double>& shares = options_.shares;
  const size_t cells = options_.probabilities.size();
  if (!shares.empty()) {
    RETURN_IF_ERROR(At(name_ + ".block_model.shares", CheckShares(shares)));
    blocks_ = shares.size();
  } else if (!options_.latent) {
    blocks_ = std::max(1L, std::lround(std::sqrt(cells)));
  }
  if (cells != blocks_ * blocks_)
    return Invalid(table, ": has ", cells, " entries, but ", blocks_,
                   " blocks need ", blocks_, " rows of ", blocks_);
  if (blocks_ > kMaxBlocks)
    return TooLarge(table, ": has ", blocks_, " rows; the limit is ",
                    kMaxBlocks);
  RETURN_IF_ERROR(
      At(table, CheckProbabilities(options_.probabilities, blocks_)));
  highest_ = std::ranges::max(options_.probabilities);
  return absl::OkStatus();
}

bool GraphModel::BoundedBelow() const {
  switch (options_.kernel) {
    case Kernel::kBlocks:
      return std::ranges::min(options_.probabilities) > 0;
    case Kernel::kGaussian:
      return DegreesBoundedBelow();
    default:
      return options_.kernel == Kernel::kConstant ||
             options_.kernel == Kernel::kLogistic;
  }
}

bool GraphModel::DegreesBoundedBelow() const {
  if (radial()) return options_.latent && options_.latent->bounded();
  if (options_.kernel != Kernel::kBlocks)
    return options_.kernel != Kernel::kProduct;
  for (size_t a = 0; a < blocks_; ++a) {
    if (options_.shares[a] > 0 &&
        Dot(options_.shares, {&options_.probabilities[a * blocks_], blocks_}) ==
            0)
      return false;
  }
  return true;
}

absl::StatusOr<double> GraphModel::Sparsity(int n) const {
  RETURN_IF_ERROR(CheckBetween("n", n, 1, kMaxRows));
  const double alpha =
      options_.scale * (options_.regime == Regime::kDense
                            ? std::pow(n, -options_.decay)
                        : options_.regime == Regime::kSparse ? 1.0 / n
                                                             : std::log(n) / n);
  if (alpha * highest_ <= 1 + 1e-12) return alpha;
  return Invalid(name_, ".scale: is ", options_.scale, ", which at n = ", n,
                 " makes the highest edge probability ", alpha * highest_,
                 "; it must be at most 1");
}

absl::StatusOr<Nodes> GraphModel::DrawNodes(int n, uint64_t seed,
                                            std::string_view stream,
                                            const Context& context) const {
  if (options_.latent) {
    ASSIGN_OR_RETURN(Distribution::Sample sample,
                     options_.latent->Draw(n, seed, stream, context));
    return Nodes{std::move(sample.points), std::move(sample.parts)};
  }
  ASSIGN_OR_RETURN(const Distribution uniform,
                   Distribution::Make({Family::kUniform}));
  ASSIGN_OR_RETURN(Distribution::Sample sample,
                   uniform.Draw(n, seed, stream, context));
  std::vector<double> ends(blocks_);
  std::partial_sum(options_.shares.begin(), options_.shares.end(),
                   ends.begin());
  RETURN_IF_ERROR(context.ParallelEach(n, 4, [&](size_t i) {
    sample.parts[i] = static_cast<int32_t>(
        std::lower_bound(ends.begin(), ends.end() - 1, sample.points(i, 0)) -
        ends.begin());
  }));
  return Nodes{std::move(sample.points), std::move(sample.parts)};
}

Quadrature GraphModel::Integrate(size_t count, bool for_signal) const {
  Quadrature rule;
  rule.exact = (options_.kernel == Kernel::kBlocks ||
                options_.kernel == Kernel::kConstant) &&
               (!for_signal || options_.signal == Signal::kConstant ||
                options_.signal == Signal::kBlock);
  if (rule.exact) count = 1;
  if (options_.latent) {
    Distribution::Sample even = options_.latent->Even(count, rule.weights);
    rule.nodes = {std::move(even.points), std::move(even.parts)};
    return rule;
  }
  std::vector<double> midpoints;
  double start = 0;
  for (size_t block = 0; block < blocks_; ++block) {
    const double share = options_.shares[block];
    const double cells = std::ceil(share * static_cast<double>(count));
    for (int cell = 0; cell < cells; ++cell) {
      midpoints.push_back(start + (cell + 0.5) * share / cells);
      rule.nodes.blocks.push_back(static_cast<int32_t>(block));
      rule.weights.push_back(share / cells);
    }
    start += share;
  }
  rule.nodes.positions = Matrix<double>(midpoints.size(), 1);
  std::ranges::copy(midpoints, rule.nodes.positions.row(0));
  return rule;
}

Matrix<double> GraphModel::SignalAt(const Nodes& nodes) const {
  if (options_.signal == Signal::kPosition) return nodes.positions.Copy();
  const bool one_hot = options_.signal == Signal::kBlock;
  auto signal = Matrix<double>::Zeros(nodes.size(), one_hot ? blocks_ : 1);
  for (size_t i = 0; i < nodes.size(); ++i) {
    const std::span x(nodes.positions.row(i), nodes.positions.columns());
    signal(i, one_hot ? nodes.blocks[i] : 0) =
        options_.signal == Signal::kNorm ? std::sqrt(Dot(x, x)) : 1;
  }
  return signal;
}

double GraphModel::AtSquaredDistance(double squared) const {
  const double ratio = squared / (options_.width * options_.width);
  if (options_.kernel == Kernel::kBall) return ratio < 1 ? 1 : 0;
  return std::exp(-ratio / 2);
}

double GraphModel::Graphon(double u, double v) const {
  switch (options_.kernel) {
    case Kernel::kProduct:
      return u * v;
    case Kernel::kMean:
      return (u + v) / 2;
    case Kernel::kDistance:
      return 1 - std::abs(u - v);
    case Kernel::kLogistic:
      return 1 / (1 + std::exp(-u - v));
    case Kernel::kSine:
      return (1 + std::sin(5 * std::numbers::pi * (u + v - 1) + 1)) / 2;
    default:
      return 1;
  }
}

void GraphModel::KernelRow(const Nodes& from, size_t i, const Nodes& to,
                           size_t begin, std::span<double> out) const {
  const double* x = from.positions.row(i);
  const double* others = to.positions.row(begin);
  if (options_.kernel == Kernel::kBlocks) {
    for (size_t j = 0; j < out.size(); ++j)
      out[j] = probability(from.blocks[i], to.blocks[begin + j]);
    return;
  }
  if (!radial()) {
    for (size_t j = 0; j < out.size(); ++j) out[j] = Graphon(*x, others[j]);
    return;
  }
  const size_t d = to.positions.columns();
  const double factor = -0.5 / (options_.width * options_.width);
  std::ranges::fill(out, 0);
  for (size_t c = 0; c < d; ++c) {
    for (size_t j = 0; j < out.size(); ++j) {
      const double gap = x[c] - others[j * d + c];
      out[j] += factor * gap * gap;
    }
  }
  if (options_.kernel == Kernel::kBall) {
    for (double& power : out) power = power > -0.5 ? 1 : 0;
    return;
  }
  // Subnormal numbers, here or in a product of these, are slow.
  for (double& power : out) power = std::max(power, -200.0);
  Exp(out);
}

Nodes Join(const Nodes& first, const Nodes& second) {
  Nodes both{{first.size() + second.size(), second.positions.columns()},
             first.blocks};
  both.blocks.insert(both.blocks.end(), second.blocks.begin(),
                     second.blocks.end());
  std::ranges::copy(first.positions.values(), both.positions.row(0));
  std::ranges::copy(second.positions.values(),
                    both.positions.row(first.size()));
  return both;
}

Nodes Gather(const Nodes& nodes, std::span<const uint32_t> rows) {
  Nodes chosen{Gather(nodes.positions, rows), {}};
  for (const uint32_t row : rows) chosen.blocks.push_back(nodes.blocks[row]);
  return chosen;
}

}  // namespace graphinfo
