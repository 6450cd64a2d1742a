#include "core/training/links.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/base/checks.h"
#include "core/linalg/vectors.h"
#include "core/training/node_network.h"
#include "core/training/sides.h"

namespace graphinfo {
namespace {

double Logit(const Model& model, const float* z, size_t width, Link link) {
  const float* first = z + link[0] * width;
  const float* second = z + link[1] * width;
  const int alike = model.dimensions - model.opposed_dimensions;
  return std::inner_product(first, first + alike, second, 0.0) -
         std::inner_product(first + alike, first + model.dimensions,
                            second + alike, 0.0);
}

// The rows of z with the opposed columns negated, or z itself if none are.
const float* Mirror(const Model& model, const float* z, size_t rows,
                    size_t width, std::vector<float>& space) {
  if (model.opposed_dimensions == 0) return z;
  space.assign(z, z + rows * width);
  for (size_t i = 0; i < rows; ++i) {
    for (int j = 1; j <= model.opposed_dimensions; ++j)
      space[i * width + model.dimensions - j] *= -1;
  }
  return space.data();
}

// The first half are edges. Tied logits share their ranks.
LinkScores Rank(std::span<const double> logits) {
  std::vector<std::pair<double, bool>> ranked;
  ranked.reserve(logits.size());
  for (size_t i = 0; i < logits.size(); ++i)
    ranked.emplace_back(std::isnan(logits[i]) ? 0 : -logits[i],
                        2 * i < logits.size());
  std::ranges::sort(ranked);
  const double half = static_cast<double>(logits.size()) / 2;
  LinkScores scores;
  double found = 0;
  for (size_t begin = 0, end = 0; begin < ranked.size(); begin = end) {
    double hits = 0;
    for (; end < ranked.size() && ranked[end].first == ranked[begin].first;
         ++end)
      hits += ranked[end].second ? 1 : 0;
    scores.auc += (static_cast<double>(end - begin) - hits) *
                  (found + hits / 2) / (half * half);
    found += hits;
    scores.average_precision += hits / half * found / static_cast<double>(end);
  }
  return scores;
}

std::vector<double> Logits(const Model& model, const float* z, size_t width,
                           std::span<const Link> links) {
  std::vector<double> logits;
  logits.reserve(links.size());
  for (const Link link : links) logits.push_back(Logit(model, z, width, link));
  return logits;
}

struct HeldOut {
  static absl::StatusOr<HeldOut> Of(const Graph& graph,
                                    const LinkOptions& options,
                                    const Context& context);

  SparseMatrix<float> training;
  std::vector<Link> validation = {};
  std::vector<Link> test = {};
};

absl::StatusOr<HeldOut> HeldOut::Of(const Graph& graph,
                                    const LinkOptions& options,
                                    const Context& context) {
  const double share = options.validation_share + options.test_share;
  if (!(options.validation_share >= 0 && options.test_share >= 0 &&
        share <= 0.9))
    return Invalid(
        "validation_share, test_share: neither may be negative, nor their sum "
        "above 0.9");
  ASSIGN_OR_RETURN(const SparseMatrix<float> all, AdjacencyOf(graph, context));
  const size_t n = graph.size();
  std::vector<Link> edges;
  for (uint32_t i = 0; i < n; ++i) {
    for (const uint32_t j : graph.Neighbors(i)) {
      if (i < j) edges.push_back({i, j});
    }
  }
  const auto count = static_cast<double>(edges.size());
  const double absent =
      static_cast<double>(n) * static_cast<double>(n - 1) / 2 - count;
  if (count < 5 || absent < 2 * share * count + 4)
    return Invalid(graph.name(), ": has ", count, " edges and lacks ", absent,
                   ", which is too few to learn from and hold some out");
  RandomStream random(options.fit.seed, "held out");
  random.Shuffle<Link>(edges);
  HeldOut held;
  std::set<Link> taken;
  for (const bool test : {true, false}) {
    const double own = test ? options.test_share : options.validation_share;
    const size_t size =
        own > 0 ? std::max<size_t>(1, std::floor(own * count)) : 0;
    std::vector<Link>& pairs = test ? held.test : held.validation;
    pairs.assign(edges.data() + edges.size() - size,
                 edges.data() + edges.size());
    edges.resize(edges.size() - size);
    taken.insert(pairs.begin(), pairs.end());
    while (pairs.size() < 2 * size) {
      Link pair = {static_cast<uint32_t>(random.Below(n)),
                   static_cast<uint32_t>(random.Below(n))};
      std::ranges::sort(pair);
      if (pair[0] != pair[1] && graph.Weight(pair[0], pair[1]) == 0 &&
          taken.insert(pair).second)
        pairs.push_back(pair);
    }
  }
  RowBuilder rows;
  RETURN_IF_ERROR(context.SerialEach(n, 256, [&](size_t node) {
    const auto i = static_cast<uint32_t>(node);
    for (size_t k = all.starts[i]; k < all.starts[i + 1]; ++k) {
      const uint32_t j = all.indices[k];
      if (!taken.contains({std::min(i, j), std::max(i, j)}))
        rows.Add(j, all.values[k]);
    }
    rows.EndRow();
  }));
  held.training = rows.Build();
  // Not even their share of the mean weight may show.
  const std::span weights(held.training.values.data(),
                          held.training.starts.back());
  const double mean = std::reduce(weights.begin(), weights.end(), 0.0) /
                      static_cast<double>(weights.size());
  for (float& weight : weights) weight = static_cast<float>(weight / mean);
  return held;
}

class LinkLesson : public Lesson {
 public:
  LinkLesson(const Model& model, const NodeNetwork& network,
             const HeldOut& held, uint64_t seed, const Context& context)
      : model_(model),
        network_(network),
        first_hop_(network.FirstHop(context)),
        held_(held),
        random_({seed, "other pairs"}) {
    const SparseMatrix<float>& a = held.training;
    RowBuilder edges;
    RowBuilder others;
    const size_t each = a.starts.back() / (2 * a.rows()) + 1;
    for (size_t i = 0; i < a.rows(); ++i) {
      for (size_t k = a.starts[i]; k < a.starts[i + 1]; ++k) {
        if (a.indices[k] > i) edges.Add(a.indices[k], 0);
      }
      for (size_t k = 0; k < each; ++k) others.Add(0, 0);
      edges.EndRow();
      others.EndRow();
    }
    edges_ = edges.Build();
    others_ = others.Build();
  }

  // The other pairs are drawn afresh from all, so they say nothing of what is
  // held out.
  double Train(size_t /*batch*/, size_t /*part*/, Tape& tape,
               Parameters& parameters) override {
    const size_t n = others_.rows();
    for (size_t i = 0; i < n; ++i) {
      for (size_t k = others_.starts[i]; k < others_.starts[i + 1]; ++k) {
        const size_t j = (random_.Bits() >> 32) * (n - 1) >> 32;
        others_.indices[k] = j < i ? j : j + 1;
      }
    }
    return TeachLinks(model_, edges_, others_,
                      *network_.Run(tape, parameters, first_hop_),
                      tape.context());
  }

  std::optional<Validation> Validate(Tape& tape,
                                     Parameters& parameters) override {
    if (held_.validation.empty()) return std::nullopt;
    const Tensor& z = *network_.Evaluate(tape, parameters, first_hop_);
    const std::vector<double> logits =
        Logits(model_, z.row(), z.width(), held_.validation);
    double loss = 0;
    for (size_t i = 0; i < logits.size(); ++i) {
      const double against = 2 * i < logits.size() ? -logits[i] : logits[i];
      loss += std::max(against, 0.0) + std::log1p(std::exp(-std::abs(against)));
    }
    const double auc = Rank(logits).auc;
    best_auc_ = std::max(best_auc_, auc);
    return Validation{loss / static_cast<double>(logits.size()), auc,
                      best_auc_ < 0.65};
  }

 private:
  const Model& model_;
  const NodeNetwork& network_;
  Tensor first_hop_;
  const HeldOut& held_;
  QuickStream random_;
  SparseMatrix<float> edges_;
  SparseMatrix<float> others_;
  double best_auc_ = 0;
};

absl::StatusOr<Matrix<float>> Apply(const Model& model,
                                    const NodeNetwork& network,
                                    const Context& context) {
  Parameters parameters(model.weights);
  Tape tape(0, context);
  const Tensor& z = *network.Evaluate(tape, parameters);
  RETURN_IF_ERROR(CheckPass(parameters, {z.row(), z.size()}, context));
  Matrix<float> embedding(z.rows(), z.columns());
  for (size_t i = 0; i < z.rows(); ++i)
    std::copy_n(z.row(i), z.columns(), embedding.row(i));
  return embedding;
}

}  // namespace

double TeachLinks(const Model& model, SparseMatrix<float>& edges,
                  SparseMatrix<float>& others, Tensor& z,
                  const Context& context) {
  constexpr size_t kRows = 512;
  const Kernels& kernels = Kernels::Get();
  std::vector<double> losses(z.rows() / kRows + 1);
  z.ReachZeroed();
  std::vector<float> space;
  const float* mirror = Mirror(model, z.row(), z.rows(), z.width(), space);
  for (SparseMatrix<float>* pairs : {&edges, &others}) {
    const float sign = pairs == &edges ? -1 : 1;
    const float share = 0.5F / static_cast<float>(pairs->starts.back());
    const auto rows = [&](size_t begin, size_t end) {
      kernels.dots(*pairs, begin, end, z.row(), mirror, z.width(),
                   pairs->values.data());
      const std::span logits(pairs->values.data() + pairs->starts[begin],
                             pairs->starts[end] - pairs->starts[begin]);
      std::vector<float> odds(logits.size());
      for (size_t k = 0; k < odds.size(); ++k)
        odds[k] = std::max(-std::abs(logits[k]), -30.0F);
      Exp(odds);
      double loss = 0;
      double product = 1;  // Of which one logarithm serves for many.
      for (size_t k = 0; k < odds.size(); ++k) {
        const float against = sign * logits[k];
        loss += std::max(against, 0.0F);
        product *= 1 + odds[k];
        if (product > 1e300) loss += std::log(std::exchange(product, 1));
        logits[k] = sign * share * (against > 0 ? 1 : odds[k]) / (1 + odds[k]);
      }
      losses[begin / kRows] += share * (loss + std::log(product));
    };
    if (!context.ParallelFor(z.rows(), kRows, rows).ok()) return 0;
    Multiply<float>(*pairs, mirror, z.width(), z.gradient(), context, {1, 1})
        .IgnoreError();
    kernels.scatter(*pairs, 1, mirror, z.width(), z.gradient());
  }
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

absl::StatusOr<TrainedLinks> TrainOnLinks(const Graph& graph,
                                          const FeatureTable& features,
                                          const LinkOptions& options,
                                          Context& context) {
  if (options.network.architecture < Architecture::kGae)
    return Invalid("architecture: must be gae or vgae for links");
  RETURN_IF_ERROR(graph.CheckUndirected());
  RETURN_IF_ERROR(CheckBetween("layers", options.network.layers, 1, 128));
  RETURN_IF_ERROR(CheckBetween("dimensions", options.dimensions, 1, 4096));
  Model model{.task = Task::kLinks,
              .network = options.network,
              .dimensions = options.dimensions,
              .seed = options.fit.seed};
  ASSIGN_OR_RETURN(HeldOut held, HeldOut::Of(graph, options, context));
  ASSIGN_OR_RETURN(const bool two_sided,
                   IsTwoSided(held.training, options.fit.seed, context));
  if (two_sided) model.opposed_dimensions = (model.dimensions + 1) / 2;
  RETURN_IF_ERROR(NodeNetwork::Adapt(graph, features, model, context));
  ASSIGN_OR_RETURN(
      const NodeNetwork network,
      NodeNetwork::Of(model, graph, held.training, features, context));
  LinkLesson lesson(model, network, held, options.fit.seed, context);
  ASSIGN_OR_RETURN(Fitted fitted, Fit(lesson, options.fit, context));
  model.weights = std::move(fitted.weights);
  ASSIGN_OR_RETURN(Matrix<float> z, Apply(model, network, context));
  TrainedLinks trained{std::move(model), std::move(fitted)};
  if (!held.validation.empty())
    trained.validation =
        Rank(Logits(trained.model, z.row(0), z.columns(), held.validation));
  if (!held.test.empty())
    trained.test =
        Rank(Logits(trained.model, z.row(0), z.columns(), held.test));
  if (trained.validation && trained.validation->auc < 0.6)
    context.Warn("near_chance",
                 "held-out edges score hardly above other pairs, so the "
                 "predictions mean little");
  trained.embedding = std::move(z);
  trained.test_pairs = std::move(held.test);
  return trained;
}

absl::StatusOr<Matrix<float>> EmbedNodes(const Model& model, const Graph& graph,
                                         const FeatureTable& features,
                                         Context& context) {
  ASSIGN_OR_RETURN(const SparseMatrix<float> adjacency,
                   AdjacencyOf(graph, context));
  ASSIGN_OR_RETURN(const NodeNetwork network,
                   NodeNetwork::Of(model, graph, adjacency, features, context));
  return Apply(model, network, context);
}

double LinkChance(const Model& model, const Matrix<float>& embedding,
                  Link link) {
  return 1 / (1 + std::exp(-Logit(model, embedding.row(0), embedding.columns(),
                                  link)));
}

absl::StatusOr<std::vector<Link>> MissingLinks(const Model& model,
                                               const Graph& graph,
                                               const Matrix<float>& embedding,
                                               int count,
                                               const Context& context) {
  constexpr size_t kMostNodes = 1'000'000;
  constexpr size_t kSide = 256;
  RETURN_IF_ERROR(CheckBetween("top", count, 1, 1'000'000));
  const size_t n = graph.size();
  if (n > kMostNodes)
    return TooLarge(graph.name(), ": has ", n, " nodes; the limit is ",
                    kMostNodes, " unless pairs are given");
  using Found = std::vector<std::pair<float, Link>>;  // By minus the logit.
  const auto prune = [count](Found& found) {
    std::ranges::sort(found);
    found.resize(std::min<size_t>(found.size(), count));
    return std::ssize(found) == count ? -found.back().first : -INFINITY;
  };
  const Factor<float> z(embedding);
  std::vector<float> space;
  const Factor<float> mirror(
      Mirror(model, embedding.row(0), n, embedding.columns(), space), n,
      embedding.columns());
  const std::vector<uint32_t> sides = SidesOf(graph);
  Found best;
  float least = -INFINITY;
  for (size_t first = 0; first < n; first += kSide) {
    const size_t last = std::min(n, first + kSide);
    std::vector<Found> parts((n - first) / (4 * kSide) + 1);
    RETURN_IF_ERROR(context.ParallelFor(
        n - first, 4 * kSide, [&](size_t begin, size_t end) {
          Matrix<float> logits(last - first, end - begin);
          Multiply<float>(z.Rows(first, last),
                          mirror.Rows(first + begin, first + end).Transposed(),
                          logits.row(0));
          Found& found = parts[begin / (4 * kSide)];
          float bar = least;
          for (uint32_t i = first; i < last; ++i) {
            const float* row = logits.row(i - first);
            for (uint32_t j = first + begin; j < first + end; ++j, ++row) {
              if (*row > bar && j > i && graph.Weight(i, j) == 0 &&
                  (sides.empty() || sides[i] != sides[j]))
                found.push_back({-*row, {i, j}});
            }
            if (std::ssize(found) > 2 * count) bar = prune(found);
          }
        }));
    for (const Found& part : parts)
      best.insert(best.end(), part.begin(), part.end());
    least = prune(best);
  }
  std::vector<Link> links;
  for (const auto& [key, link] : best) links.push_back(link);
  return links;
}

}  // namespace graphinfo
