#include "core/training/fit.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/base/checks.h"

namespace graphinfo {

absl::Status FitOptions::Check() const {
  RETURN_IF_ERROR(CheckBetween("epochs", epochs, 1, 100'000));
  RETURN_IF_ERROR(CheckBetween("patience", patience, 0, 100'000));
  RETURN_IF_ERROR(CheckFinite("weight_decay", weight_decay, 0));
  if (learning_rate > 0 && std::isfinite(learning_rate))
    return absl::OkStatus();
  return Invalid("learning_rate: is ", learning_rate, "; it must be above 0");
}

namespace {

struct Pass {
  Pass(Parameters& source, uint64_t seed, const Context& context)
      : parameters(&source), tape(seed, context) {}

  Parameters parameters;
  Tape tape;
  double loss = 0;
};

// Which epoch to keep, and when to stop.
class Judge {
 public:
  explicit Judge(const FitOptions& options) : options_(options) {}

  absl::Status CheckLoss(double loss, int epoch) {
    if (std::isnan(first_loss_)) first_loss_ = loss;
    if (loss < 1000 * (1 + first_loss_)) return absl::OkStatus();
    return Invalid("the loss diverged in epoch ", epoch,
                   "; lower learning_rate from ", options_.learning_rate,
                   ", or use fewer layers or smaller features");
  }

  // Returns whether to go on.
  bool After(int epoch, const std::optional<Validation>& seen,
             const Parameters& parameters, Fitted& fitted) {
    if (seen ? seen->merit() > best_ : epoch == options_.epochs) {
      best_ = seen ? seen->merit() : 0;
      fitted.best_epoch = last_gain_ = epoch;
      fitted.weights = parameters.Save();
    }
    if (seen) {
      fitted.validation_loss.push_back(seen->loss);
      fitted.validation_score.push_back(seen->score);
      // A score may dip for long while the loss still falls.
      if (seen->loss < least_loss_ || seen->stalled) last_gain_ = epoch;
      least_loss_ = std::min(least_loss_, seen->loss);
    }
    return epoch < options_.epochs && (!seen || options_.patience == 0 ||
                                       epoch - last_gain_ < options_.patience);
  }

 private:
  const FitOptions& options_;
  double first_loss_ = NAN;
  double least_loss_ = INFINITY;
  double best_ = -INFINITY;
  int last_gain_ = 0;
};

}  // namespace

// An epoch is validated beside the first pass of the next, which reads the same
// weights.
absl::StatusOr<Fitted> Fit(Lesson& lesson, const FitOptions& options,
                           Context& context) {
  RETURN_IF_ERROR(options.Check());
  Parameters parameters(options.seed);
  const size_t parts = lesson.Parts();
  std::deque<Pass> passes;
  std::vector<Parameters*> twins;
  for (size_t part = 0; part <= parts; ++part) {
    passes.emplace_back(parameters, Digest(options.seed, part), context);
    if (part < parts) twins.push_back(&passes.back().parameters);
  }
  Judge judge(options);
  Fitted fitted;
  for (int done = 0;; ++done) {
    const size_t batches = lesson.Batches();
    double total = 0;
    for (size_t batch = 0; batch < batches; ++batch) {
      const bool validating = batch == 0 && done > 0;
      std::optional<Validation> seen;
      const auto run = [&](size_t part, size_t) {
        auto& [own, tape, loss] = passes[part];
        if (part == parts) {
          seen = lesson.Validate(tape, own);
        } else if (done < options.epochs) {
          tape.Begin(true);
          own.Rewind();
          loss = lesson.Train(batch, part, tape, own);
          tape.Backward();
        }
      };
      RETURN_IF_ERROR(
          context.ParallelFor(parts + (validating ? 1 : 0), 1, run));
      for (size_t part = 0; part < parts; ++part) {
        RETURN_IF_ERROR(judge.CheckLoss(passes[part].loss, done + 1));
        total += passes[part].loss + passes[part].tape.penalty();
      }
      if (seen && !std::isfinite(seen->merit()))
        RETURN_IF_ERROR(judge.CheckLoss(NAN, done));
      if (validating && !judge.After(done, seen, parameters, fitted))
        return fitted;
      parameters.Step(twins, options.learning_rate, options.weight_decay,
                      context);
    }
    fitted.training_loss.push_back(total /
                                   static_cast<double>(batches * parts));
    context.Progress(static_cast<double>(done + 1) / options.epochs);
  }
}

}  // namespace graphinfo
