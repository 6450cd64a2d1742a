#include "core/information/posterior.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "core/base/order.h"
#include "core/base/random.h"
#include "core/linalg/ellipsoid.h"
#include "core/linalg/vectors.h"
#include "core/models/gaussian_mixture.h"

namespace graphinfo {
namespace {

constexpr size_t kFolds = 5;
constexpr size_t kMaxClasses = 64;
constexpr size_t kMaxDimensions = 256;
constexpr size_t kMaxMixtureDimensions = 40;
constexpr size_t kScoringRows = 10'000;
constexpr size_t kMixtureRows = 2000;
// With fewer, no mixture can show a fine difference between classes.
constexpr size_t kLeastPooledRows = 500;
constexpr double kImpossible = -1e300;  // A log density.
constexpr std::array kTrusts = {1.0, 0.75, 0.5, 0.25, 0.1};

// With no parts, all classes share one covariance. The ridge is in units of
// that one.
struct Model {
  const char* name;
  size_t parts;
  double ridge;
};
constexpr Model kModels[] = {{"linear discriminant", 0, 0},
                             {"shrunk quadratic discriminant", 1, 0.3},
                             {"quadratic discriminant", 1, 1e-3},
                             {"2 Gaussians a class", 2, 1e-3},
                             {"4 Gaussians a class", 4, 1e-3},
                             {"8 Gaussians a class", 8, 1e-3},
                             {"16 Gaussians a class", 16, 1e-3}};

// Each class's law. One without a mixture has the shared covariance.
using Laws = std::vector<std::optional<GaussianMixture>>;

// Some training rows, in coordinates where the covariance within classes is the
// identity.
class Training {
 public:
  static std::optional<Training> Of(const Points& x, const Labels& labels,
                                    std::span<const uint32_t> rows) {
    const size_t d = x.dimensions();
    std::vector<std::vector<uint32_t>> members(labels.classes);
    Training training;
    Matrix<double>& means = training.means_;
    means = Matrix<double>::Zeros(labels.classes, d);
    for (const uint32_t row : rows) {
      members[labels.of_row[row]].push_back(row);
      for (size_t j = 0; j < d; ++j) means(labels.of_row[row], j) += x(row, j);
    }
    for (size_t c = 0; c < labels.classes; ++c) {
      for (size_t j = 0; j < d; ++j)
        means(c, j) /= std::max(static_cast<double>(members[c].size()), 1.0);
    }
    Matrix<double> within = Gather(x, rows);
    for (size_t i = 0; i < rows.size(); ++i) {
      for (size_t j = 0; j < d; ++j)
        within(i, j) -= means(labels.of_row[rows[i]], j);
    }
    training.shared_ = Ellipsoid::Fit(
        within, std::vector<double>(rows.size(), 1),
        1e-8 +
            std::pow(static_cast<double>(d) / static_cast<double>(rows.size()),
                     2));
    if (!training.shared_) return std::nullopt;
    training.shared_->Standardize(means, means.row(0));
    for (const auto& own : members)
      training.members_.push_back(training.White(x, own));
    training.pool_ =
        training.White(x, rows.first(std::min(rows.size(), kMixtureRows)));
    return training;
  }

  Matrix<double> White(const Points& x, std::span<const uint32_t> rows) const {
    Matrix<double> white = Gather(x, rows);
    shared_->Standardize(white, white.row(0));
    return white;
  }

  // Where classes are `alike`, their mixtures start from one of the pool, so
  // that they differ only where the classes do.
  Laws Fit(const Model& model, bool alike, uint64_t seed,
           const Context& context) const {
    constexpr int kAdaptingRounds = 6;
    Laws laws(members_.size());
    if (model.parts == 0) return laws;
    const std::optional<GaussianMixture> start =
        alike && model.parts > 1
            ? GaussianMixture::Fit(pool_, model.parts, model.ridge, seed,
                                   context)
            : std::nullopt;
    const auto fit = [&](size_t c, size_t) {
      const Points own = members_[c];
      if (own.size() < 2 * own.dimensions() + 4) return;
      laws[c] = start ? start->Adapted(own.First(2 * kMixtureRows),
                                       kAdaptingRounds, model.ridge, context)
                      : GaussianMixture::Fit(
                            model.parts > 1 ? own.First(kMixtureRows) : own,
                            model.parts, model.ridge, seed, context);
    };
    context.ParallelFor(laws.size(), 1, fit).IgnoreError();
    return laws;
  }

  // A row for each class: its log densities, up to a constant that all share.
  Matrix<double> Evidence(const Laws& laws, const TiledPoints& white) const {
    Matrix<double> evidence(laws.size(), white.size());
    for (size_t c = 0; c < laws.size(); ++c) {
      const std::vector<double> logs =
          laws[c] ? laws[c]->LogDensities(white)
                  : GaussianMixture::Standard({means_.row(c), means_.columns()})
                        .LogDensities(white);
      const bool seen = members_[c].rows() > 0;
      std::ranges::transform(logs, evidence.row(c), [seen](double log) {
        return seen && log > kImpossible ? log : kImpossible;
      });
    }
    return evidence;
  }

 private:
  std::optional<Ellipsoid> shared_;
  Matrix<double> means_;
  Matrix<double> pool_;
  std::vector<Matrix<double>> members_;
};

// Rows are dealt to the folds in turn, and each fold is judged by a classifier
// that is fitted to the others.
class CrossFitting {
 public:
  struct Fitted {
    const Model* model = nullptr;
    std::array<Laws, kFolds> laws = {};
    // The evidence is weighed by this, since a wrong model is too sure.
    double trust = 0;
    double brier = 2;  // On the first kScoringRows of the order.
  };

  CrossFitting(const Points& x, const Labels& labels,
               std::vector<uint32_t> order, uint64_t seed,
               const Context& context)
      : x_(x),
        labels_(labels),
        order_(std::move(order)),
        seed_(seed),
        context_(context) {
    for (const size_t size : labels.Sizes())
      log_sizes_.push_back(std::log(size));
  }

  // False if no model can be fitted.
  absl::StatusOr<bool> Prepare() {
    const size_t d = x_.dimensions();
    const size_t most = std::max(4'000'000 / (d * d + 100), 10 * d);
    RETURN_IF_ERROR(context_.ParallelFor(kFolds, 1, [&](size_t f, size_t) {
      std::vector<uint32_t> rows;
      for (size_t i = 0; i < order_.size() && rows.size() < most; ++i) {
        if (i % kFolds != f) rows.push_back(order_[i]);
      }
      std::optional<Training> training = Training::Of(x_, labels_, rows);
      if (!training) return;
      rows = Dealt(f, 0, kScoringRows);
      const Matrix<double> white = training->White(x_, rows);
      folds_[f].emplace(*std::move(training), labels_.Rows(rows).of_row, white);
    }));
    return !std::ranges::contains(folds_, false,
                                  &std::optional<Fold>::has_value);
  }

  absl::StatusOr<Fitted> Fit(const Model& model, bool alike) const {
    Fitted fitted{&model};
    std::array<std::array<double, kTrusts.size()>, kFolds> sums{};
    RETURN_IF_ERROR(context_.ParallelTry(kFolds, [&](size_t f) {
      const auto& [training, labels, white] = *folds_[f];
      fitted.laws[f] = training.Fit(model, alike, seed_, context_);
      const Matrix<double> evidence = training.Evidence(fitted.laws[f], white);
      for (size_t t = 0; t < kTrusts.size(); ++t) {
        const Matrix<double> chances = Chances(evidence, kTrusts[t]);
        double sum = Dot(chances.values(), chances.values());
        for (size_t i = 0; i < labels.size(); ++i)
          sum += 1 - 2 * chances(labels[i], i);
        sums[f][t] = sum;
      }
      return absl::OkStatus();
    }));
    for (size_t t = 0; t < kTrusts.size(); ++t) {
      double brier = 0;
      for (const auto& sum : sums) brier += sum[t];
      brier /= static_cast<double>(std::min(order_.size(), kScoringRows));
      if (brier < fitted.brier)
        std::tie(fitted.brier, fitted.trust) = std::tie(brier, kTrusts[t]);
    }
    return fitted;
  }

  // For each row and class.
  absl::StatusOr<Matrix<double>> Predict(const Fitted& fitted) const {
    const size_t classes = labels_.classes;
    Matrix<double> all(order_.size(), classes);
    RETURN_IF_ERROR(context_.ParallelFor(
        order_.size(), 256 * kFolds, [&](size_t begin, size_t end) {
          for (size_t f = 0; f < kFolds && begin + f < end; ++f) {
            const std::vector<uint32_t> rows = Dealt(f, begin, end);
            const Training& training = folds_[f]->training;
            const Matrix<double> chances = Chances(
                training.Evidence(fitted.laws[f], training.White(x_, rows)),
                fitted.trust);
            for (size_t i = 0; i < rows.size(); ++i) {
              for (size_t c = 0; c < classes; ++c)
                all(rows[i], c) = chances(c, i);
            }
          }
        }));
    return all;
  }

 private:
  struct Fold {
    Training training;
    std::vector<uint32_t> labels;  // Of the rows that score it.
    TiledPoints white;
  };

  // A fold's rows in a range of the order that begins at a multiple of kFolds.
  std::vector<uint32_t> Dealt(size_t fold, size_t begin, size_t end) const {
    std::vector<uint32_t> rows;
    for (size_t i = begin + fold; i < std::min(end, order_.size()); i += kFolds)
      rows.push_back(order_[i]);
    return rows;
  }

  // With a row for each class, as the evidence has.
  Matrix<double> Chances(const Matrix<double>& evidence, double trust) const {
    Matrix<double> chances(evidence.rows(), evidence.columns());
    for (size_t c = 0; c < evidence.rows(); ++c)
      std::transform(evidence.row(c), evidence.row(c + 1), chances.row(c),
                     [trust, prior = log_sizes_[c]](double log) {
                       return prior + trust * log;
                     });
    Softmax(chances);
    return chances;
  }

  const Points& x_;
  const Labels& labels_;
  std::vector<uint32_t> order_;
  std::vector<double> log_sizes_;
  std::array<std::optional<Fold>, kFolds> folds_;
  uint64_t seed_;
  const Context& context_;
};

}  // namespace

absl::StatusOr<Posterior> GaussianPosterior(const Points& x,
                                            const Labels& labels, uint64_t seed,
                                            const Context& context) {
  const size_t n = x.size();
  Posterior best{Guessing(labels), {}};
  if (labels.classes > kMaxClasses || x.dimensions() > kMaxDimensions ||
      n < 4 * kFolds)
    return best;
  ASSIGN_OR_RETURN(std::vector<uint32_t> order,
                   RandomOrder(n, {seed, "folds"}, context));
  CrossFitting fitting(x, labels, std::move(order), seed, context);
  ASSIGN_OR_RETURN(const bool possible, fitting.Prepare());
  if (!possible) return best;
  CrossFitting::Fitted chosen;
  bool alike = false;
  for (const Model& model : kModels) {
    // Larger mixtures are tried only while they go on winning.
    if (model.parts > 1 && (x.dimensions() > kMaxMixtureDimensions ||
                            (model.parts > 4 && chosen.model != &model - 1)))
      break;
    // Small mixtures are fitted both ways, and the last of those chooses for
    // the rest. Classes that are clearly apart need no common start.
    const bool both = model.parts == 2 || model.parts == 4;
    ASSIGN_OR_RETURN(CrossFitting::Fitted fitted,
                     fitting.Fit(model, alike && !both));
    if (both) alike = false;
    if (both && n >= kLeastPooledRows &&
        std::min(fitted.brier, chosen.brier) > 0.75 * best.performance.brier) {
      ASSIGN_OR_RETURN(CrossFitting::Fitted pooled, fitting.Fit(model, true));
      alike = pooled.brier < fitted.brier;
      if (alike) fitted = std::move(pooled);
    }
    if (fitted.brier < chosen.brier) chosen = std::move(fitted);
  }
  if (chosen.model == nullptr) return best;
  ASSIGN_OR_RETURN(Matrix<double> chances, fitting.Predict(chosen));
  const auto mean = [&](auto score) {
    return context.Sum(n, [&](size_t i) {
      return score({chances.row(i), labels.classes}, labels.of_row[i]);
    }) / static_cast<double>(n);
  };
  const Performance performance{chosen.model->name, mean(BrierOf),
                                mean(ErrorOf), n};
  if (performance.brier < best.performance.brier)
    best = {performance, std::move(chances)};
  return best;
}

}  // namespace graphinfo
