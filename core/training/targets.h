#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/gcn/probe.h"
#include "core/training/fit.h"

namespace graphinfo {

enum class TargetKind {
  kClass,   // One of the classes, by softmax and cross-entropy.
  kLabels,  // Any of them, each by a sigmoid.
  kNumber,  // By least squares.
};

// What the outputs of a network stand for.
struct Outputs {
  size_t size() const {
    return kind == TargetKind::kNumber ? 1 : classes.size();
  }
  // Probabilities, or numbers, from those rows of the network's last layer.
  Matrix<float> Read(const Tensor& last, std::span<const uint32_t> rows) const;

  TargetKind kind = TargetKind::kClass;
  std::vector<std::string> classes = {};
  // A number is shift + scale times the output.
  double shift = 0;
  double scale = 1;
};

// Micro scores pool all the decisions, and macro ones average over the classes
// that occur or are predicted. Of kNumber, only the last two are set.
struct Scores {
  double loss = 0;
  double accuracy = 0;  // With every label of an item right.
  double micro_precision = 0;
  double micro_recall = 0;
  double micro_f1 = 0;
  double macro_f1 = 0;
  double rmse = 0;
  double r2 = 0;
};

// What is known of some nodes or graphs, here called items.
struct Targets {
  static constexpr size_t kMostClasses = 10'000;
  static Targets OfClasses(NodeLabels labels);

  size_t size() const { return known.size(); }
  std::vector<uint32_t> Items(Role role) const;

  // Settles the roles and the scale of numbers. Without roles, it gives those
  // shares of each class to validation and test; and without any for
  // validation, some of the training items. Items of one group stay together.
  absl::Status Split(double share, std::span<const uint64_t> groups,
                     uint64_t seed, Context& context);

  // The mean loss over `items`, which are those `rows` of `last`. Gives `last`
  // its gradient.
  double Teach(Tensor& last, std::span<const uint32_t> rows,
               std::span<const uint32_t> items) const;
  // `read` is from Outputs::Read, with a row for each of `items`.
  Scores Score(const Matrix<float>& read,
               std::span<const uint32_t> items) const;
  Validation Validate(const Matrix<float>& read,
                      std::span<const uint32_t> items) const;

  Outputs outputs;
  std::vector<bool> known = {};
  Matrix<double> values = {};  // A class, a 0 or 1 for each label, or a number.
  std::vector<Role> roles = {};
};

}  // namespace graphinfo
