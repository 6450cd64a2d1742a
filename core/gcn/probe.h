#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

enum class Role : uint8_t { kNone, kTrain, kValidation, kTest };

struct NodeLabels {
  static constexpr int32_t kUnlabelled = -1;

  // Half of each class for training, and half for validation.
  void DrawRoles(uint64_t seed);

  std::vector<int32_t> of_node;
  size_t classes = 0;
  std::vector<std::string> names = {};
  std::vector<Role> roles = {};  // Empty if not chosen yet.
};

// A linear classifier of propagated features, fitted afresh at each depth.
class Probe {
 public:
  static constexpr size_t kMostClasses = 1000;

  // `features` are those at depth 0.
  static absl::StatusOr<Probe> Make(const NodeLabels& labels,
                                    const Points& features, uint64_t seed);

  size_t validation_nodes() const { return nodes_[1].size(); }

  // The accuracy on them of always naming their largest class.
  double Majority() const;

  struct Scores {
    double validation;
    std::optional<double> test;
  };
  // `ones` is a column of ones that was propagated in the same way.
  absl::StatusOr<Scores> Score(const Points& features,
                               std::span<const double> ones,
                               const Context& context) const;

 private:
  // As if each column had been centred and divided by its range at depth 0, so
  // that units and offsets do not matter.
  void Prepare(const double* row, double one, double* out) const;

  const NodeLabels* labels_ = nullptr;
  std::array<std::vector<uint32_t>, 3> nodes_;  // Training, validation, test.
  std::vector<double> means_;
  std::vector<double> factors_;
};

}  // namespace graphinfo
