#include "core/training/stack.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/checks.h"

namespace graphinfo {
namespace {

bool IsPolynomial(Architecture architecture) {
  return architecture == Architecture::kChebNet ||
         architecture == Architecture::kTagcn ||
         architecture == Architecture::kStructural;
}

bool IsLinear(Architecture architecture) {
  return architecture == Architecture::kSgc ||
         architecture == Architecture::kGln;
}

}  // namespace

absl::Status StackOptions::Check() const {
  RETURN_IF_ERROR(CheckBetween("layers", layers, 0, 128));
  RETURN_IF_ERROR(CheckBetween("hidden", hidden, 1, 4096));
  RETURN_IF_ERROR(CheckBetween("order", order, 1, 32));
  for (const auto& [field, rate] : {std::pair("dropout", dropout),
                                    {"input_dropout", input_dropout},
                                    {"weight_dropout", weight_dropout},
                                    {"hop_dropout", hop_dropout}}) {
    if (!(rate >= 0 && rate <= 0.99))
      return Invalid(field, ": is ", rate, "; it must be from 0 to 0.99");
  }
  if (links != Links::kNone && IsLinear(architecture))
    return Invalid("links: a linear network has no hidden layers to link");
  if (hop_dropout > 0 && architecture == Architecture::kAgnn)
    return Invalid("hop_dropout: does not apply to agnn");
  return absl::OkStatus();
}

bool StackOptions::HasFixedFirstHop() const {
  return !IsPolynomial(architecture) && !IsLinear(architecture) &&
         architecture != Architecture::kAgnn && !directed &&
         input_dropout == 0 && hop_dropout == 0;
}

absl::StatusOr<SparseMatrix<float>> AdjacencyOf(const Graph& graph,
                                                const Context& context) {
  RETURN_IF_ERROR(graph.CheckNoNegativeWeights());
  if (graph.size() == 0) return Invalid(graph.name(), ": has no nodes");
  const double mean = graph.MeanWeight();
  std::vector<size_t> starts(graph.size() + 1);
  for (size_t i = 0; i < graph.size(); ++i)
    starts[i + 1] = starts[i] + graph.Neighbors(i).size() -
                    (graph.loops() > 0 && graph.Weight(i, i) != 0 ? 1 : 0);
  auto a = SparseMatrix<float>::Sized(std::move(starts), graph.arcs());
  RETURN_IF_ERROR(context.ParallelEach(graph.size(), 16, [&](size_t i) {
    size_t entry = a.starts[i];
    graph.EachArc(i, [&](uint32_t j, double weight) {
      if (j == i) return;
      a.indices[entry] = j;
      a.values[entry++] =
          graph.weighted() ? static_cast<float>(std::max(weight / mean, 1e-12))
                           : 1;
    });
  }));
  return a;
}

SparseMatrix<float> ShiftOf(const SparseMatrix<float>& adjacency,
                            Architecture architecture) {
  const size_t n = adjacency.rows();
  const bool loops = !IsPolynomial(architecture);
  const size_t entries = adjacency.starts.back();
  // Of the rows, and of the columns.
  std::array<std::vector<float>, 2> scales;
  const auto scale = [&](size_t side) {
    std::vector<float>& sums = scales[side];
    sums.assign(n, loops ? 1 : 0);
    for (size_t i = 0; side == 0 && i < n; ++i)
      sums[i] =
          std::accumulate(&adjacency.values[adjacency.starts[i]],
                          &adjacency.values[adjacency.starts[i + 1]], sums[i]);
    for (size_t k = 0; side == 1 && k < entries; ++k)
      sums[adjacency.indices[k]] += adjacency.values[k];
    for (float& sum : sums)
      sum = architecture == Architecture::kAgnn || sum == 0
                ? 1
                : 1 / std::sqrt(sum);
  };
  const Context unstopped;
  unstopped.ParallelEach(2, entries, scale).IgnoreError();
  const auto& [left, right] = scales;
  auto shift =
      SparseMatrix<float>::Sized(adjacency.starts, entries + (loops ? n : 0));
  for (size_t i = 0; loops && i <= n; ++i) shift.starts[i] += i;
  const auto fill = [&](size_t i) {
    size_t entry = shift.starts[i];
    const auto add = [&](size_t j, float weight) {
      shift.indices[entry] = j;
      shift.values[entry++] = weight * (left[i] * right[j]);
    };
    if (loops) add(i, 1);
    for (size_t k = adjacency.starts[i]; k < adjacency.starts[i + 1]; ++k)
      add(adjacency.indices[k], adjacency.values[k]);
  };
  unstopped.ParallelEach(n, 16, fill).IgnoreError();
  return shift;
}

std::vector<SparseMatrix<float>> WaysOf(const SparseMatrix<float>& adjacency,
                                        const StackOptions& options) {
  std::vector<SparseMatrix<float>> ways;
  ways.push_back(ShiftOf(adjacency, options.architecture));
  if (options.directed) ways.push_back(Transposed(ways[0]));
  return ways;
}

Tensor* Stack::Project(std::span<const Input> inputs, size_t width,
                       Tensor* onto) {
  size_t columns = 0;
  for (const Input& input : inputs) columns += input.columns;
  for (const Input& input : inputs) {
    Tensor* weights = parameters_.Weights(input.columns, width, columns);
    onto = tape_.Project(
        input, tape_.Drop(weights, static_cast<float>(options_.weight_dropout)),
        onto);
  }
  return onto;
}

Tensor* Stack::Hop(Ways ways, size_t way, Tensor* x, float scale,
                   Tensor* onto) {
  const SparseMatrix<float>& shift =
      tape_.Drop(ways[way], static_cast<float>(options_.hop_dropout));
  return tape_.Propagate(
      shift, &shift == &ways[way] ? &ways[ways.size() - 1 - way] : nullptr, x,
      scale, onto);
}

Tensor* Stack::Affine(std::span<const Input> inputs, size_t width, bool relu) {
  Tensor* sum = Project(inputs, width);
  return tape_.Activate(sum, parameters_.Bias(width), relu);
}

// By the recurrences of Clenshaw and Horner, which propagate only `width`
// columns.
Tensor* Stack::Polynomial(Ways ways, size_t way, std::span<const Input> inputs,
                          size_t width, Tensor* onto) {
  const bool chebyshev = options_.architecture == Architecture::kChebNet;
  Tensor* last = nullptr;
  Tensor* before = nullptr;
  for (int k = options_.order; k >= 0; --k) {
    Tensor* term = Project(inputs, width, k == 0 ? onto : nullptr);
    if (last != nullptr)
      Hop(ways, way, last, !chebyshev ? 1.0F : k == 0 ? -1.0F : -2.0F, term);
    if (before != nullptr && chebyshev) tape_.Add(before, -1, term);
    before = std::exchange(last, term);
  }
  return last;
}

Tensor* Stack::Convolve(Ways ways, std::span<const Input> inputs, size_t width,
                        bool relu) {
  if (inputs.size() == 1 && inputs[0].hopped != nullptr)
    return Affine(std::array{Input{.constant = inputs[0].hopped}}, width, relu);
  Tensor* sum = nullptr;
  for (size_t way = 0; way < ways.size(); ++way)
    sum = IsPolynomial(options_.architecture)
              ? Polynomial(ways, way, inputs, width, sum)
              : Hop(ways, way, Project(inputs, width), 1, sum);
  return tape_.Activate(sum, parameters_.Bias(width), relu);
}

Tensor* Stack::Linear(Ways ways, std::span<const Input> inputs,
                      size_t outputs) {
  std::array<Input, 1> factor;
  if (options_.architecture == Architecture::kGln) {
    factor[0] = Dropped(Project(inputs, options_.hidden));
    inputs = factor;
  }
  Tensor* sum = nullptr;
  for (size_t way = 0; way < ways.size(); ++way) {
    Tensor* x = Project(inputs, outputs);
    for (int hop = 1; hop < options_.layers; ++hop)
      x = Hop(ways, way, x, 1, nullptr);
    sum = Hop(ways, way, x, 1, sum);
  }
  return tape_.Activate(sum, parameters_.Bias(outputs), false);
}

void Stack::Link(Tensor*& hidden, Tensor* before, std::vector<Input>& inputs) {
  // At full strength, a deep stack would fit its few labels in a few steps.
  if (options_.links == Links::kResidual && before != nullptr)
    hidden = tape_.Add(
        before, 1, tape_.Add(hidden, 1 / static_cast<float>(options_.layers)));
  if (options_.links != Links::kDense || before == nullptr) inputs.clear();
  inputs.push_back(Dropped(hidden));
}

std::vector<Input> Stack::Convolutions(Ways ways, std::vector<Input> inputs) {
  Tensor* hidden = nullptr;
  for (int layer = 1; layer < options_.layers; ++layer) {
    Tensor* before =
        std::exchange(hidden, Convolve(ways, inputs, options_.hidden, true));
    Link(hidden, before, inputs);
  }
  return inputs;
}

std::vector<Input> Stack::Attentions(Ways ways, std::span<const Input> inputs) {
  Tensor* hidden = Affine(inputs, options_.hidden, true);
  std::vector<Input> last = {Dropped(hidden)};
  for (int layer = 0; layer < options_.layers; ++layer) {
    Tensor* before = hidden;
    // The edges as they lead come last, so that theirs is the attention shown.
    Tensor* back = ways.size() > 1
                       ? tape_.Attend(ways[1], before, parameters_.Scalar(1))
                       : nullptr;
    hidden = tape_.Attend(ways[0], before, parameters_.Scalar(1));
    if (back != nullptr) {
      const std::array both = {Input{hidden}, Input{back}};
      hidden = Project(both, options_.hidden);
    }
    Link(hidden, before, last);
  }
  return last;
}

Tensor* Stack::Run(Ways ways, std::vector<Input> inputs, size_t outputs) {
  for (Input& input : inputs)
    input = tape_.Drop(input, static_cast<float>(options_.input_dropout));
  if (options_.architecture == Architecture::kAgnn)
    return Affine(Attentions(ways, inputs), outputs, false);
  if (options_.layers == 0) return Affine(inputs, outputs, false);
  if (IsLinear(options_.architecture)) return Linear(ways, inputs, outputs);
  inputs = Convolutions(ways, std::move(inputs));
  Tensor* out = Convolve(ways, inputs, outputs, false);
  if (options_.architecture != Architecture::kVgae) return out;
  // As in Kipf and Welling's code, the divergence counts 1 / n of its due.
  const auto n = static_cast<float>(out->rows());
  return tape_.Sample(out, Convolve(ways, inputs, outputs, false), 1 / (n * n));
}

}  // namespace graphinfo
