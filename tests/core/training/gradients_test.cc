// Each layer's gradient, against finite differences. The forward passes meet
// their dense formulas in e2e/test_networks.py.

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <vector>

#include "core/training/links.h"
#include "core/training/molecules.h"
#include "tests/core/spatial/vector_targets.h"

namespace graphinfo {
namespace {

constexpr size_t kNodes = 13;

// Runs a pass, gives its output a gradient, and returns the loss.
using Pass = std::function<double(Tape&, Parameters&)>;

void Fill(Tensor& tensor, RandomStream random) {
  for (size_t i = 0; i < tensor.rows(); ++i) {
    for (size_t j = 0; j < tensor.columns(); ++j)
      tensor.row(i)[j] += static_cast<float>(0.3 * random.Normal());
  }
}

double AnyLoss(Tensor* out) {
  Tensor weights(out->rows(), out->columns());
  Fill(weights, {0, "loss"});
  out->Reach();
  std::copy_n(weights.row(), weights.size(), out->gradient());
  double loss = 0;
  for (size_t at = 0; at < out->size(); ++at)
    loss += 1.0 * out->row()[at] * weights.row()[at];
  return loss;
}

void ExpectGradient(const Pass& pass) {
  constexpr float kStep = 1.0F / 512;
  const Context context;
  Parameters parameters(1);
  const auto run = [&](bool back) {
    Tape tape(7, context);  // The same masks and draws each time.
    tape.Begin(true);
    parameters.Rewind();
    const double loss = pass(tape, parameters);
    if (back) tape.Backward();
    return loss + tape.penalty();
  };
  run(false);
  for (uint64_t t = 0; Tensor* tensor : parameters.All()) {
    Fill(*tensor, {t++, "weights"});
    tensor->Reset(tensor->rows(), tensor->columns());
  }
  const double centre = run(true);
  std::vector<std::vector<float>> gradients;
  for (Tensor* tensor : parameters.All()) {
    ASSERT_TRUE(tensor->reached());
    gradients.emplace_back(tensor->gradient(),
                           tensor->gradient(tensor->rows()));
  }
  for (size_t t = 0; Tensor* tensor : parameters.All()) {
    double size = 0;
    for (size_t at = 0; at < tensor->size(); ++at) {
      const double found = gradients[t][at];
      size += std::abs(found);
      if (at % tensor->width() >= tensor->columns()) {
        EXPECT_EQ(found, 0) << "padding";
        continue;
      }
      const float own = tensor->row()[at];
      tensor->row()[at] = own + kStep;
      const double up = (run(false) - centre) / kStep;
      tensor->row()[at] = own - kStep;
      const double down = (centre - run(false)) / kStep;
      tensor->row()[at] = own;
      // At a kink the two sides differ, and the slope lies between them.
      EXPECT_NEAR(found, (up + down) / 2,
                  std::abs(up - down) / 2 + 2e-3 * (1 + std::abs(found)))
          << "tensor " << t << ", entry " << at;
    }
    EXPECT_GT(size, 0) << "tensor " << t;
    ++t;
  }
}

// Its last node has no edges.
Graph RandomGraph(bool directed, uint64_t seed = 0) {
  RandomStream random(seed, "edges");
  EdgeList edges{kNodes};
  std::vector<double> weights;
  for (int e = 0; e < 22; ++e) {
    for (const uint32_t end : random.Choose(2, kNodes - 1))
      edges.ends.push_back(end);
    weights.push_back(0.5 + random.Uniform());
  }
  edges.weights = weights;
  Context context;
  return Graph::Make("graph", edges,
                     {.directed = directed, .sum_repeats = true}, context)
      .value();
}

void ExpectStack(const StackOptions& options) {
  const auto ways =
      WaysOf(AdjacencyOf(RandomGraph(options.directed), {}).value(), options);
  Tensor dense(kNodes, 3);
  Fill(dense, {0, "features"});
  const SparseMatrix<float> sparse =
      AdjacencyOf(RandomGraph(true, 1), {}).value();
  ExpectGradient([&](Tape& tape, Parameters& parameters) {
    return AnyLoss(
        Stack(options, tape, parameters)
            .Run(ways,
                 {{.constant = &dense}, {.sparse = &sparse, .columns = kNodes}},
                 3));
  });
}

TEST(Gradient, OfEveryArchitecture) {
  for (int code = 0; code <= static_cast<int>(Architecture::kVgae); ++code) {
    for (const bool directed : {false, true}) {
      SCOPED_TRACE(testing::Message()
                   << "architecture " << code << ", directed " << directed);
      ExpectStack({.architecture = static_cast<Architecture>(code),
                   .hidden = 5,
                   .order = 3,
                   .directed = directed});
    }
  }
}

TEST(Gradient, ThroughLinksAndEveryDropout) {
  ForEachVectorTarget([] {
    for (const Links links : {Links::kResidual, Links::kDense}) {
      ExpectStack(
          {Architecture::kTagcn, 3, 9, 1, links, true, 0.2, 0.3, 0.1, 0.25});
      ExpectStack({Architecture::kAgnn, 2, 17, 1, links, false, 0.2, 0.3});
    }
  });
}

TEST(Gradient, OfTheGraphClassifierWithEachPoolingAndLoss) {
  for (const Pooling pooling :
       {Pooling::kSum, Pooling::kMean, Pooling::kCoarsen}) {
    const auto kind = static_cast<TargetKind>(pooling);
    Model model{.network = {.hidden = 4},
                .outputs = {kind, {"a", "b"}},
                .pooling = pooling,
                .gain = 0.2};
    model.vocabulary = Vocabulary(std::vector<double>{0, 1, 2, 3, 4});
    std::vector<Molecule> molecules;
    for (const uint64_t seed : {0, 1}) {
      molecules.push_back(
          Molecule::Of({RandomGraph(false, seed)}, model, {}).value());
      RowBuilder words;
      for (size_t i = 0; i < kNodes; ++i) {
        words.Add((i + seed) % 5, 1 + 0.1F * static_cast<float>(i));
        words.EndRow();
      }
      molecules.back().words = words.Build();
    }
    Targets targets{model.outputs, {true, true}, Matrix<double>::Zeros(2, 2)};
    targets.values(1, 0) = 1;
    const std::vector<uint32_t> both = {0, 1};
    const Batch batch(molecules, {}, both, model);
    ExpectGradient([&](Tape& tape, Parameters& parameters) {
      return targets.Teach(*batch.Run(model, tape, parameters), both, both);
    });
  }
}

TEST(Gradient, OfTheLinkLoss) {
  SparseMatrix<float> edges = AdjacencyOf(RandomGraph(true, 0), {}).value();
  SparseMatrix<float> others = AdjacencyOf(RandomGraph(true, 1), {}).value();
  for (const int opposed : {0, 3}) {
    const Model model{.dimensions = 5, .opposed_dimensions = opposed};
    ExpectGradient([&](Tape& tape, Parameters& parameters) {
      return TeachLinks(model, edges, others, *parameters.Weights(kNodes, 5, 1),
                        tape.context());
    });
  }
}

TEST(Dropout, KeepsTheMeanAndForgetsItsLastMask) {
  const Context context;
  Tape tape(0, context);
  Tensor ones(10'000, 8);
  std::fill_n(ones.row(), ones.size(), 1);
  tape.Begin(true);
  const float* first = tape.Drop(&ones, 0.3F)->row();
  const float* second = tape.Drop(&ones, 0.3F)->row();
  double mean = 0;
  double across = 0;
  double along = 0;
  for (size_t at = 1; at < ones.size(); ++at) {
    mean += first[at] / 8e4;
    across += first[at] * second[at] / 8e4;
    along += first[at] * first[at - 1] / 8e4;
  }
  for (const double moment : {mean, across, along})
    EXPECT_NEAR(moment, 1, 0.012);
}

}  // namespace
}  // namespace graphinfo
