#include "core/graphon/clustering.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/linalg/products.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

Factor<double> Leading(const Matrix<double>& x, size_t columns) {
  Factor<double> part(x);
  part.columns = columns;
  return part;
}

// Returns the squared distances, less the rows' own squares.
double AssignNearest(const Factor<double>& x, const Matrix<double>& centres,
                     Assignments& nearest) {
  constexpr size_t kChunk = 512;
  const size_t count = centres.rows();
  std::vector<double> halves(count);
  for (size_t k = 0; k < count; ++k) {
    const std::span centre(centres.row(k), x.columns);
    halves[k] = Dot(centre, centre) / 2;
  }
  nearest.resize(x.rows);
  Matrix<double> products(std::min(kChunk, x.rows), count);
  double total = 0;
  for (size_t begin = 0; begin < x.rows; begin += kChunk) {
    const size_t end = std::min(begin + kChunk, x.rows);
    Multiply<double>(x.Rows(begin, end), Factor<double>(centres).Transposed(),
                     products.row(0));
    for (size_t i = begin; i < end; ++i) {
      double least = INFINITY;
      uint32_t best = 0;
      for (uint32_t k = 0; k < count; ++k) {
        const double cost = halves[k] - products(i - begin, k);
        best = cost < least ? k : best;
        least = std::min(least, cost);
      }
      nearest[i] = best;
      total += least;
    }
  }
  return total;
}

// Greedy k-means++: each centre is the best of a few drawn by squared distance.
Matrix<double> SpreadCentres(const Matrix<double>& x, size_t count,
                             RandomStream& random) {
  constexpr size_t kTries = 4;
  const size_t n = x.rows();
  std::vector<double> squares(n);
  for (size_t i = 0; i < n; ++i)
    squares[i] = Dot({x.row(i), x.columns()}, {x.row(i), x.columns()});
  std::vector<double> gaps(n, 1e100);
  std::vector<double> running(n);
  std::vector<uint32_t> chosen;
  Matrix<double> tried(kTries, n);
  while (chosen.size() < count) {
    std::partial_sum(gaps.begin(), gaps.end(), running.begin());
    std::vector<uint32_t> rows(kTries);
    for (uint32_t& row : rows)
      row = std::lower_bound(running.begin(), running.end() - 1,
                             random.Uniform() * running.back()) -
            running.begin();
    Multiply<double>(Gather(x, rows), Factor<double>(x).Transposed(),
                     tried.row(0));
    std::pair<double, size_t> best = {INFINITY, 0};
    for (size_t t = 0; t < kTries; ++t) {
      double* own = tried.row(t);
      for (size_t i = 0; i < n; ++i)
        own[i] = std::clamp(squares[i] + squares[rows[t]] - 2 * own[i], 0.0,
                            gaps[i]);
      best = std::min(best, {std::reduce(own, own + n), t});
    }
    chosen.push_back(rows[best.second]);
    std::copy_n(tried.row(best.second), n, gaps.begin());
  }
  return Gather(x, chosen);
}

void MoveCentres(const Matrix<double>& x, const Assignments& nearest,
                 Matrix<double>& centres) {
  std::vector<double> sizes(centres.rows());
  for (const uint32_t k : nearest) {
    if (sizes[k]++ == 0) std::fill_n(centres.row(k), x.columns(), 0);
  }
  for (size_t i = 0; i < x.rows(); ++i) {
    const double share = 1 / sizes[nearest[i]];
    for (size_t j = 0; j < x.columns(); ++j)
      centres(nearest[i], j) += share * x(i, j);
  }
}

// `trend` is by row, and becomes the scores of each split in turn.
void Arrange(const Matrix<double>& x, std::span<uint32_t> rows, int depth,
             std::vector<double>& trend) {
  if (rows.size() < 2) return;
  const std::vector<double> scores = PrincipalScores(x, x.columns(), rows);
  double agreement = 0;
  for (size_t i = 0; i < rows.size(); ++i)
    agreement += scores[i] * trend[rows[i]];
  for (size_t i = 0; i < rows.size(); ++i)
    trend[rows[i]] = agreement < 0 ? -scores[i] : scores[i];
  std::ranges::stable_sort(rows, {}, [&](uint32_t row) { return trend[row]; });
  const size_t lower =
      std::ranges::count_if(rows, [&](uint32_t row) { return trend[row] < 0; });
  if (depth == 0 || lower == 0 || lower == rows.size()) return;
  Arrange(x, rows.first(lower), depth - 1, trend);
  Arrange(x, rows.subspan(lower), depth - 1, trend);
}

}  // namespace

Assignments KMeans(const Matrix<double>& x, size_t columns, size_t clusters,
                   RandomStream random) {
  // The centres come from a sample, since a fit will move them anyway.
  const std::vector<uint32_t> rows =
      random.Choose(std::min(x.rows(), 500 + 60 * clusters), x.rows());
  Matrix<double> sample(rows.size(), columns);
  for (size_t i = 0; i < rows.size(); ++i)
    std::copy_n(x.row(rows[i]), columns, sample.row(i));
  Matrix<double> best;
  double least = INFINITY;
  Assignments nearest;
  for (int start = 0; start < 2; ++start) {
    Matrix<double> centres = SpreadCentres(sample, clusters, random);
    double cost = INFINITY;
    for (int round = 0; round < 10; ++round) {
      const double before =
          std::exchange(cost, AssignNearest(sample, centres, nearest));
      if (before - cost <= 1e-3 * std::abs(cost)) break;
      MoveCentres(sample, nearest, centres);
    }
    if (cost >= least) continue;
    least = cost;
    best = std::move(centres);
  }
  AssignNearest(Leading(x, columns), best, nearest);
  return nearest;
}

std::vector<double> PrincipalScores(const Matrix<double>& x, size_t columns,
                                    std::span<const uint32_t> rows) {
  const size_t step = rows.size() / 400 + 1;
  Matrix<double> sample((rows.size() + step - 1) / step, columns);
  std::vector<double> mean(columns);
  for (size_t i = 0; i < sample.rows(); ++i) {
    for (size_t j = 0; j < columns; ++j)
      mean[j] += sample(i, j) = x(rows[i * step], j);
  }
  for (double& own : mean) own /= static_cast<double>(sample.rows());
  for (size_t i = 0; i < sample.rows(); ++i) {
    for (size_t j = 0; j < columns; ++j) sample(i, j) -= mean[j];
  }
  Matrix<double> spread(columns, columns);
  Multiply<double>(Factor<double>(sample).Transposed(), sample, spread.row(0));
  std::vector<double> direction(columns);
  for (size_t j = 0; j < columns; ++j) direction[j] = std::sin(1 + j);
  for (int round = 0; round < 20; ++round) {
    const std::vector<double> last = direction;
    const double length = std::sqrt(Dot(last, last)) + 1e-300;
    for (size_t j = 0; j < columns; ++j)
      direction[j] = Dot({spread.row(j), columns}, last) / length;
  }
  const double middle = Dot(mean, direction);
  std::vector<double> scores;
  scores.reserve(rows.size());
  for (const uint32_t row : rows)
    scores.push_back(Dot({x.row(row), columns}, direction) - middle);
  return scores;
}

std::vector<uint32_t> Seriate(const Matrix<double>& x,
                              std::span<const double> trend) {
  std::vector<uint32_t> order(x.rows());
  std::iota(order.begin(), order.end(), 0);
  std::vector<double> scores(trend.begin(), trend.end());
  if (x.columns() > 0) Arrange(x, order, 10, scores);
  return order;
}

}  // namespace graphinfo
