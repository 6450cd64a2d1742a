#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/training/parameters.h"
#include "core/training/tape.h"

namespace graphinfo {

struct FitOptions {
  absl::Status Check() const;

  int epochs = 500;
  // Training stops after this many without a better one; 0 is never.
  int patience = 50;
  double learning_rate = 0.01;
  double weight_decay = 5e-4;
  uint64_t seed = 0;
};

struct Validation {
  double loss = 0;
  double score = 0;
  bool stalled = false;  // At chance, where patience does not run out.
  // What chooses the epoch. The loss alone would favour confidence over being
  // right, and the score alone is noisy.
  double merit() const { return score - 0.1 * loss; }
};

struct Fitted {
  std::vector<float> weights;  // After the best epoch.
  int best_epoch = 0;          // From 1.
  std::vector<double> training_loss;
  std::vector<double> validation_loss;
  std::vector<double> validation_score;
};

// What the training loop needs of a task.
class Lesson {
 public:
  virtual ~Lesson() = default;

  // Begins an epoch.
  virtual size_t Batches() { return 1; }
  // Of each batch. They run at once, and beside Validate().
  virtual size_t Parts() const { return 1; }
  // Runs the network, gives its output a gradient, and returns the mean loss.
  virtual double Train(size_t batch, size_t part, Tape& tape,
                       Parameters& parameters) = 0;
  // Nothing without validation data, and then the last epoch is the best.
  virtual std::optional<Validation> Validate(Tape& tape,
                                             Parameters& parameters) = 0;
};

absl::StatusOr<Fitted> Fit(Lesson& lesson, const FitOptions& options,
                           Context& context);

}  // namespace graphinfo
