#include "server/methods/graph_models.h"

#include <memory>
#include <utility>

#include "core/base/checks.h"
#include "core/models/edge_sampler.h"
#include "server/methods/samples.h"

namespace graphinfo {
namespace {

absl::Status ReadNumbers(const std::string& field, const v1::Array& array,
                         bool square, Call& call, std::vector<double>& out) {
  ASSIGN_OR_RETURN(const Points table, call.ReadPoints(field.c_str(), array));
  RETURN_IF_ERROR(CheckPoints(table, 1, call.context()).status());
  const bool list = table.size() == 1 || table.dimensions() == 1;
  if (!list && (!square || table.size() != table.dimensions()))
    return Invalid(field, ": is ", table.size(), " by ", table.dimensions(),
                   square ? "; it must be square" : "; it must be one list");
  out.assign(table.row(0), table.row(table.size()));
  return absl::OkStatus();
}

absl::Status ReadLatent(const std::string& field, const v1::LatentModel& latent,
                        Call& call, GraphModelOptions& options) {
  ASSIGN_OR_RETURN(
      Distribution law,
      At(field + ".distribution", ReadDistribution(latent.distribution())));
  options.latent = std::make_shared<Distribution>(std::move(law));
  if (latent.has_width()) options.width = latent.width();
  if (latent.kernel() == v1::LATENT_KERNEL_BLOCK) {
    if (latent.has_width())
      return Invalid(field, ".width: the block kernel has none");
    return ReadNumbers(field + ".probabilities", latent.probabilities(), true,
                       call, options.probabilities);
  }
  if (latent.has_probabilities())
    return Invalid(field, ".probabilities: only the block kernel has them");
  options.kernel = latent.kernel() == v1::LATENT_KERNEL_BALL
                       ? Kernel::kBall
                       : Kernel::kGaussian;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<GraphModel> ReadModel(const std::string& field,
                                     const v1::GraphModel& model, Call& call) {
  const std::array kinds = {model.has_block_model(), model.has_graphon(),
                            model.has_latent()};
  if (const auto count = std::ranges::count(kinds, true); count != 1)
    return Invalid(field, count == 0 ? ": is missing; give" : ": give only",
                   " one of block_model, graphon and latent");
  GraphModelOptions options;
  std::string table = field + ".block_model.probabilities";
  if (const v1::BlockModel& blocks = model.block_model(); kinds[0]) {
    if (blocks.has_shares())
      RETURN_IF_ERROR(ReadNumbers(field + ".block_model.shares",
                                  blocks.shares(), false, call,
                                  options.shares));
    RETURN_IF_ERROR(ReadNumbers(table, blocks.probabilities(), true, call,
                                options.probabilities));
  } else if (model.has_latent()) {
    table = field + ".latent.probabilities";
    RETURN_IF_ERROR(
        ReadLatent(field + ".latent", model.latent(), call, options));
  } else if (model.graphon().name() == v1::GRAPHON_NAME_UNSPECIFIED) {
    table = field + ".graphon.values";
    RETURN_IF_ERROR(ReadNumbers(table, model.graphon().values(), true, call,
                                options.probabilities));
  } else if (model.graphon().has_values()) {
    return Invalid(field, ".graphon: give a name or values, not both");
  } else {
    options.kernel =
        static_cast<Kernel>(static_cast<int>(Kernel::kConstant) +
                            model.graphon().name() - v1::GRAPHON_NAME_CONSTANT);
  }
  call.Read((field + ".regime").c_str(), model.regime(),
            {{v1::REGIME_DENSE, Regime::kDense},
             {v1::REGIME_RELATIVELY_SPARSE, Regime::kRelativelySparse},
             {v1::REGIME_SPARSE, Regime::kSparse}},
            options.regime);
  call.Read((field + ".scale").c_str(), model.has_scale(), model.scale(),
            options.scale);
  options.decay = model.decay();
  if (model.signal() != v1::NODE_SIGNAL_UNSPECIFIED)
    options.signal =
        static_cast<Signal>(model.signal() - v1::NODE_SIGNAL_CONSTANT);
  return GraphModel::Make(field, table, std::move(options));
}

ModelSize SizeOf(const v1::GraphModel& model, int n, Call& call) {
  Call scratch = call.Scratch(call.context());
  const absl::StatusOr<GraphModel> read = ReadModel("model", model, scratch);
  if (!read.ok()) return {};
  const absl::StatusOr<double> density =
      ExpectedDensity(*read, n, call.context());
  if (!density.ok()) return {};
  const GraphModelOptions& options = read->options();
  const size_t columns =
      (options.latent ? options.latent->dimensions() : 1) +
      (options.signal == Signal::kBlock ? read->blocks() : 0);
  return {static_cast<double>(n), *density * n * n / 2,
          static_cast<double>(columns)};
}

}  // namespace graphinfo
