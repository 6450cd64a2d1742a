#include "core/training/fit.h"

#include <algorithm>
#include <cmath>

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

absl::StatusOr<Fitted> Fit(Lesson& lesson, const FitOptions& options,
                           Context& context) {
  RETURN_IF_ERROR(options.Check());
  Parameters parameters(options.seed);
  Tape tape(options.seed, context);
  Fitted fitted;
  double first_loss = NAN;
  double best = -INFINITY;
  double least_loss = INFINITY;
  int last_gain = 0;
  for (int epoch = 1; epoch <= options.epochs; ++epoch) {
    const auto check = [&](double loss) -> absl::Status {
      RETURN_IF_ERROR(context.status());
      if (std::isnan(first_loss)) first_loss = loss;
      if (loss < 1000 * (1 + first_loss)) return absl::OkStatus();
      return Invalid("the loss diverged in epoch ", epoch,
                     "; lower learning_rate from ", options.learning_rate,
                     ", or use fewer layers or smaller features");
    };
    const size_t batches = lesson.Batches();
    double total = 0;
    for (size_t batch = 0; batch < batches; ++batch) {
      tape.Begin(true);
      parameters.Rewind();
      const double loss = lesson.Train(batch, tape, parameters);
      RETURN_IF_ERROR(check(loss));
      total += loss + tape.penalty();
      tape.Backward();
      parameters.Step(options.learning_rate, options.weight_decay, context);
    }
    fitted.training_loss.push_back(total / static_cast<double>(batches));
    const std::optional<Validation> seen = lesson.Validate(tape, parameters);
    RETURN_IF_ERROR(check(seen ? seen->loss * 1e-3 : 0));
    context.Progress(static_cast<double>(epoch) / options.epochs);
    if (seen) {
      fitted.validation_loss.push_back(seen->loss);
      fitted.validation_score.push_back(seen->score);
      // A score may dip for long while the loss still falls.
      if (seen->merit() > best || seen->loss < least_loss) last_gain = epoch;
      least_loss = std::min(least_loss, seen->loss);
    }
    if (seen ? seen->merit() > best : epoch == options.epochs) {
      best = seen ? seen->merit() : 0;
      fitted.best_epoch = epoch;
      fitted.weights = parameters.Save();
    } else if (seen && options.patience > 0 &&
               epoch - last_gain == options.patience) {
      break;
    }
  }
  return fitted;
}

}  // namespace graphinfo
