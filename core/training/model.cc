#include "core/training/model.h"

#include <numeric>

#include "core/base/checks.h"

namespace graphinfo {

void ScoreHeldOut(const Targets& targets, Trained& trained) {
  for (const Role role : {Role::kValidation, Role::kTest}) {
    const std::vector<uint32_t> items = targets.Items(role);
    if (items.empty()) continue;
    Matrix<float> read(items.size(), trained.read.columns());
    for (size_t i = 0; i < items.size(); ++i)
      std::copy_n(trained.read.row(items[i]), read.columns(), read.row(i));
    (role == Role::kTest ? trained.test : trained.validation) =
        targets.Score(read, items);
  }
}

absl::Status CheckPass(const Parameters& parameters,
                       std::span<const float> values, const Context& context) {
  const bool finite = AllFinite(values, context);
  RETURN_IF_ERROR(context.status());
  RETURN_IF_ERROR(parameters.CheckLoaded());
  if (finite) return absl::OkStatus();
  return Invalid(
      "the network's output overflows: its weights have diverged, or "
      "the features are far beyond those of its training");
}

std::vector<uint32_t> FirstRows(size_t count) {
  std::vector<uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace graphinfo
