#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/base/status.h"

namespace graphinfo {

enum class Family { kGaussian, kUniform, kStudentT, kDirichlet };

// A list of one value stands for that value in each column, or each part.
struct DistributionOptions {
  Family family = Family::kGaussian;
  // If not set, what the lists imply.
  std::optional<int> dimensions = {};
  // A row is location + scale * (a draw of the family's standard law), which
  // for kUniform is on the unit cube.
  std::vector<double> location = {0};
  std::vector<double> scale = {1};
  // Of the standard Gaussian or Student law: between each two columns, or
  // whole.
  double correlation = 0;
  std::vector<double> covariance = {};
  double degrees = 3;
  std::vector<double> concentration = {1};
  // A mixture's parts are the law, scaled about its location and then shifted:
  // along the first column, or by a row for each part.
  std::vector<double> shares = {1};
  std::vector<double> shifts = {0};
  std::vector<double> part_scales = {1};
};

// What is known in closed form, in nats.
struct Truths {
  // For kDirichlet, of all the columns but the last, which they fix.
  std::optional<double> entropy;
  // Between the first half of the columns, rounded down, and the rest.
  std::optional<double> mutual_information;
  // Of the first part of a mixture from the second, and in telling them apart.
  std::optional<double> kl_divergence;
  std::optional<double> bayes_error;
};

class Distribution {
 public:
  static absl::StatusOr<Distribution> Make(DistributionOptions options);
  // The columns that Make would give, without checking the options.
  static size_t DimensionsOf(const DistributionOptions& options);

  size_t dimensions() const { return dimensions_; }
  size_t parts() const { return options_.shares.size(); }
  const std::vector<double>& shares() const { return options_.shares; }
  bool bounded() const {
    return options_.family == Family::kUniform ||
           options_.family == Family::kDirichlet;
  }

  struct Sample {
    Matrix<double> points;
    std::vector<int32_t> parts;
  };
  // Streams of different names are independent. A longer sample begins with the
  // shorter.
  absl::StatusOr<Sample> Draw(int rows, uint64_t seed, std::string_view stream,
                              const Context& context) const;

  // About `count` points that are spread more evenly than random ones, and the
  // share of the law that each stands for.
  Sample Even(size_t count, std::vector<double>& weights) const;

  // If the law is uniform on a box: the middles of its cells, `side` along each
  // axis, with the last axis changing fastest.
  std::optional<Sample> Grid(size_t side) const;

  Truths Known() const;

 private:
  absl::Status SetParts();
  absl::Status SetRoot();
  // The two steps to a row. The first fills a column of `draws`, and returns
  // its divisor; its `Source` gives variables as QuickStream does. The second
  // writes a row for each of the `parts`.
  template <typename Source>
  double DrawIndependent(Source& random, Matrix<double>& draws,
                         size_t column) const;
  void Shape(const Matrix<double>& draws, std::span<const double> divisors,
             std::span<const int32_t> parts, double* rows) const;
  double StandardEntropy(size_t begin, size_t end) const;
  void AddTruthsOfTwoGaussians(Truths& truths) const;

  DistributionOptions options_;  // With the lists at full length.
  size_t dimensions_ = 0;
  Matrix<double> root_;  // Of the covariance; without rows for the identity.
};

}  // namespace graphinfo
