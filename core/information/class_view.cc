#include "core/information/class_view.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <vector>

#include "core/base/random.h"
#include "core/base/special.h"
#include "core/information/gaussianize.h"
#include "core/information/neighbor_vote.h"

namespace graphinfo {
namespace {

constexpr size_t kMinRows = 200;
constexpr size_t kTrialRows = 2000;
constexpr size_t kMaxDimensions = 40;
constexpr size_t kTrialVoters = 15;
constexpr double kShrunk = 0.1;
// A view must lower the Brier score by more than chance often would.
constexpr double kMargin = 0.97;

struct ClassView {
  Matrix<double> points;
  Matrix<double> telling;  // The columns that were not shrunk.
};

absl::StatusOr<Matrix<double>> Weighted(const Points& x,
                                        std::span<const double> weights,
                                        const Context& context) {
  const size_t kept = x.dimensions() - std::ranges::count(weights, 0);
  Matrix<double> points(x.size(), kept);
  RETURN_IF_ERROR(context.ParallelEach(x.size(), x.dimensions(), [&](size_t i) {
    double* out = points.row(i);
    for (size_t j = 0; j < x.dimensions(); ++j) {
      if (weights[j] != 0) *out++ = x(i, j) * weights[j];
    }
  }));
  return points;
}

// 1 for each column whose class means differ beyond doubt, given how many
// columns there are, and 0 for the rest.
absl::StatusOr<std::vector<double>> Screen(const Points& x,
                                           const Labels& labels,
                                           const Context& context) {
  const auto n = static_cast<double>(x.size());
  const std::vector<size_t> sizes = labels.Sizes();
  const double threshold =
      ChiSquareQuantile(static_cast<double>(labels.classes - 1),
                        1 - 0.01 / static_cast<double>(x.dimensions()));
  std::vector<double> weights(x.dimensions());
  RETURN_IF_ERROR(context.ParallelFor(x.dimensions(), 1, [&](size_t j, size_t) {
    std::vector<double> sums(labels.classes);
    double squares = 0;
    for (size_t i = 0; i < x.size(); ++i) {
      sums[labels.of_row[i]] += x(i, j);
      squares += x(i, j) * x(i, j);
    }
    const double overall =
        std::pow(std::accumulate(sums.begin(), sums.end(), 0.0), 2) / n;
    double between = -overall;
    for (size_t c = 0; c < sums.size(); ++c)
      between += sums[c] * sums[c] / static_cast<double>(sizes[c]);
    weights[j] = n * between > threshold * (squares - overall) ? 1 : 0;
  }));
  return weights;
}

absl::StatusOr<ClassView> ViewOf(const Points& x, std::vector<double> weights,
                                 const Context& context) {
  ClassView view;
  ASSIGN_OR_RETURN(view.telling, Weighted(x, weights, context));
  std::ranges::replace(weights, 0, kShrunk);
  ASSIGN_OR_RETURN(view.points, Weighted(x, weights, context));
  return view;
}

// Scores views of a subsample.
struct Trial {
  // Infinite once stopped.
  double Brier(const Points& x, std::span<const double> weights) const {
    const absl::StatusOr<Matrix<double>> view = Weighted(x, weights, context);
    if (!view.ok()) return INFINITY;
    const absl::StatusOr<Performance> vote =
        NeighborVote(*view, labels, rows, kTrialVoters, context);
    return vote.ok() ? vote->brier : INFINITY;
  }

  // 1 for each column to keep and 0 for the rest. Ranks the columns by what is
  // lost without each, and tries ever fewer of the best.
  absl::StatusOr<std::vector<double>> ChooseColumns(const Points& x,
                                                    double brier) const {
    const size_t d = x.dimensions();
    std::vector<double> best(d, 1);
    if (d == 1) return best;
    std::vector<double> without(d);
    RETURN_IF_ERROR(context.ParallelFor(d, 1, [&](size_t j, size_t) {
      std::vector<double> weights(d, 1);
      weights[j] = 0;
      without[j] = Brier(x, weights);
    }));
    std::vector<size_t> ranked(d);
    std::iota(ranked.begin(), ranked.end(), 0);
    std::ranges::stable_sort(ranked, std::greater(),
                             [&](size_t j) { return without[j]; });
    double least = kMargin * brier;
    std::vector<double> weights = best;
    for (size_t kept = d; kept > 1;) {
      for (const size_t fewer = kept * 3 / 4; kept > fewer;)
        weights[ranked[--kept]] = 0;
      if (const double score = Brier(x, weights); score < least)
        std::tie(least, best) = std::tie(score, weights);
    }
    return best;
  }

  Labels labels;
  const Context& context;
  std::vector<uint32_t> rows =
      std::views::iota(uint32_t{0},
                       static_cast<uint32_t>(labels.of_row.size())) |
      std::ranges::to<std::vector>();
};

absl::StatusOr<ClassView> FindClassView(const Points& x, const Labels& labels,
                                        uint64_t seed, const Context& context) {
  // Trials would overfit few rows, and cost too much for many columns.
  if (x.size() < kMinRows || x.dimensions() > kMaxDimensions) {
    ASSIGN_OR_RETURN(const std::vector<double> kept,
                     Screen(x, labels, context));
    const size_t count = std::ranges::count(kept, 1);
    return count == 0 || 2 * count > kept.size() ? ClassView()
                                                 : ViewOf(x, kept, context);
  }
  const std::vector<uint32_t> rows =
      RandomStream(seed, "view")
          .Choose(std::min(x.size(), kTrialRows), x.size());
  const Trial trial{labels.Rows(rows), context};

  const std::vector<double> all(x.dimensions(), 1);
  const Matrix<double> plain = Gather(x, rows);
  ASSIGN_OR_RETURN(const Matrix<double> scores, NormalScores(plain, context));
  const double plain_brier = trial.Brier(plain, all);
  const double scores_brier = trial.Brier(scores, all);
  const bool use_scores = scores_brier < kMargin * plain_brier;
  ASSIGN_OR_RETURN(
      std::vector<double> weights,
      trial.ChooseColumns(use_scores ? scores : plain,
                          use_scores ? scores_brier : plain_brier));
  if (!use_scores)
    return weights == all ? ClassView() : ViewOf(x, weights, context);
  ASSIGN_OR_RETURN(const Matrix<double> all_scores, NormalScores(x, context));
  return ViewOf(all_scores, weights, context);
}

}  // namespace

absl::StatusOr<ClassModel> FitClasses(const Points& x, const Labels& labels,
                                      uint64_t seed, const Context& context) {
  absl::StatusOr<Posterior> plain;
  absl::StatusOr<ClassView> found;
  Context::Fork([&] { plain = GaussianPosterior(x, labels, seed, context); },
                [&] { found = FindClassView(x, labels, seed, context); });
  ClassModel model;
  ASSIGN_OR_RETURN(model.posterior, std::move(plain));
  ASSIGN_OR_RETURN(ClassView view, std::move(found));
  if (view.points.rows() == 0) return model;
  ASSIGN_OR_RETURN(Posterior rival,
                   GaussianPosterior(view.telling, labels, seed, context));
  if (rival.performance.brier < model.posterior.performance.brier)
    model.posterior = std::move(rival);
  model.view = std::move(view.points);
  return model;
}

}  // namespace graphinfo
