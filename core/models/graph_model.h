#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/models/distribution.h"

namespace graphinfo {

enum class Kernel {
  kBlocks,  // By the blocks of the two nodes.
  // Of the distance r between two latent positions.
  kGaussian,  // exp(-r^2 / (2 width^2))
  kBall,      // 1 if r < width.
  // Graphons, of two uniform numbers.
  kConstant,  // 1
  kProduct,   // u v
  kMean,      // (u + v) / 2
  kDistance,  // 1 - |u - v|
  kLogistic,  // 1 / (1 + exp(-u - v))
  kSine,      // (1 + sin(5 pi (u + v - 1) + 1)) / 2
};

enum class Regime { kDense, kRelativelySparse, kSparse };
enum class Signal { kConstant, kPosition, kNorm, kBlock };

struct GraphModelOptions {
  Kernel kernel = Kernel::kBlocks;
  // Of the latent positions, whose parts are then the blocks. If not set, the
  // positions are uniform on (0, 1), which `shares` cuts into blocks.
  std::shared_ptr<const Distribution> latent = {};
  std::vector<double> shares = {};         // Empty for equal ones.
  std::vector<double> probabilities = {};  // Row by row.
  double width = 1;
  // The sparsity alpha is scale times 1, log(n) / n or 1 / n, by the regime,
  // and in the dense one times n^-decay.
  Regime regime = Regime::kDense;
  double scale = 1;
  double decay = 0;
  // If not set, the position in a latent model, and otherwise the constant 1.
  std::optional<Signal> signal = {};
};

struct Nodes {
  size_t size() const { return blocks.size(); }

  Matrix<double> positions;
  std::vector<int32_t> blocks;
};

// Nodes whose weighted sums stand for integrals over the latent space.
struct Quadrature {
  Nodes nodes;
  std::vector<double> weights;
  bool exact = false;
};

// Nodes are drawn independently, and joined with probability alpha W(x, y).
class GraphModel {
 public:
  static constexpr size_t kMaxBlocks = 4096;

  // `name` begins messages, and `table` those about the probabilities.
  static absl::StatusOr<GraphModel> Make(std::string name,
                                         const std::string& table,
                                         GraphModelOptions options);

  const std::string& name() const { return name_; }
  const GraphModelOptions& options() const { return options_; }
  size_t blocks() const { return blocks_; }
  double probability(size_t a, size_t b) const {
    return options_.probabilities[a * blocks_ + b];
  }
  bool radial() const {
    return options_.kernel == Kernel::kGaussian ||
           options_.kernel == Kernel::kBall;
  }
  bool dense() const {
    return options_.regime == Regime::kDense && options_.decay == 0;
  }
  double highest() const { return highest_; }
  // Whether W, or only its integral over y, stays above a positive constant.
  bool BoundedBelow() const;
  bool DegreesBoundedBelow() const;

  // Alpha. Refuses one that takes a probability past 1.
  absl::StatusOr<double> Sparsity(int n) const;

  // A longer sample begins with the shorter.
  absl::StatusOr<Nodes> DrawNodes(int n, uint64_t seed, std::string_view stream,
                                  const Context& context) const;
  // About `count` nodes; or one for each block, where that is exact for the
  // kernel and, if `for_signal`, the signal.
  Quadrature Integrate(size_t count, bool for_signal) const;
  Matrix<double> SignalAt(const Nodes& nodes) const;

  // W between node i of `from` and each node of `to`, from `begin` on.
  void KernelRow(const Nodes& from, size_t i, const Nodes& to, size_t begin,
                 std::span<double> out) const;
  // Of a radial kernel, and of a graphon.
  double AtSquaredDistance(double squared) const;
  double Graphon(double u, double v) const;
  // Whether AtSquaredDistance is above `level`, mostly without finding it.
  bool Exceeds(double squared, double level) const {
    const double x = squared / (2 * options_.width * options_.width);
    if (options_.kernel == Kernel::kBall) return x < 0.5;
    if (level * (1 + x * (1 + x * (0.5 + x * (1.0 / 6)))) >= 1) return false;
    return level < 1 - x || level < AtSquaredDistance(squared);
  }

 private:
  absl::Status SetBlocks(const std::string& table);

  std::string name_;
  GraphModelOptions options_;  // With the shares and the signal filled in.
  size_t blocks_ = 1;
  double highest_ = 1;
};

// The nodes of both.
Nodes Join(const Nodes& first, const Nodes& second);
Nodes Gather(const Nodes& nodes, std::span<const uint32_t> rows);

}  // namespace graphinfo
