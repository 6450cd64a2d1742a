#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/gcn/population.h"

namespace graphinfo {

struct CapacityOptions {
  static constexpr int kGraphs = 100;  // Of each model, by default.
  static constexpr int kMaxDepth = 10'000;

  std::vector<int> depths = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32};  // Ascending.
  // Each entry of the embedding gains a uniform number from (-noise, noise).
  double noise = 0;
  EmbeddingOptions embedding = {};
  uint64_t seed = 0;
};

enum class Verdict { kDeep, kShallow, kNotByThisEmbedding, kTooFewGraphs };

// Distances are in L1 between sorted embeddings, before the noise.
struct AtDepth {
  int depth = 0;
  double distance = 0;        // Between graphs of different kinds.
  double sampling_floor = 0;  // Between graphs of one kind.
  std::optional<double> limit_distance;
  double accuracy = 0;
  double trained_accuracy = 0;
  // All of them hold together with probability 95%.
  std::array<double, 2> interval = {};
  std::array<double, 2> trained_interval = {};
};

struct Capacity {
  // The L1 distance between the sorted degree profiles.
  double delta = 0;
  std::array<std::vector<float>, 2> degree_profiles;
  // From here on a walk is within 1 / n^2 of its long run.
  std::optional<int> mixing_depth;
  // Under delta / 2n, the plug-in test succeeds as n grows (Theorem 3).
  double noise_threshold = 0;
  // No test errs less from the mixing depth on (Theorem 2, halved for equal
  // priors): (1 - delta / (2 noise n))^n / 2.
  std::optional<double> error_lower_bound;
  std::string bound_note;  // Where it holds, or why it is not stated.

  std::vector<AtDepth> by_depth;
  // At the mixing depth, or a large one if there is none.
  AtDepth deep;
  Verdict verdict = Verdict::kNotByThisEmbedding;
  std::string reason;
};

// What the GCN of embedding.h can tell apart (Magner, Baranwal and Hero 2020).
absl::StatusOr<Capacity> GcnCapacity(const std::array<Population, 2>& kinds,
                                     const CapacityOptions& options,
                                     Context& context);

}  // namespace graphinfo
