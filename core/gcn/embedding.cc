#include "core/gcn/embedding.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/checks.h"
#include "core/base/random.h"
#include "core/linalg/products.h"

namespace graphinfo {
namespace {

SparseMatrix<float> ColumnsAsRows(const double* dense, size_t n) {
  const size_t entries = n * n - std::count(dense, dense + n * n, 0.0);
  SparseMatrix<float> matrix{
      {0}, Buffer<uint32_t>(entries), Buffer<float>(entries)};
  for (size_t j = 0, k = 0; j < n; ++j) {
    for (size_t i = 0; i < n; ++i) {
      if (dense[i * n + j] == 0) continue;
      matrix.indices[k] = i;
      matrix.values[k++] = static_cast<float>(dense[i * n + j]);
    }
    matrix.starts.push_back(k);
  }
  return matrix;
}

SparseMatrix<float> NearIdentity(size_t n, double spread, RandomStream random) {
  const std::vector<uint32_t> others = random.Choose(n, n);
  SparseMatrix<float> matrix{
      {0}, Buffer<uint32_t>(2 * n), Buffer<float>(2 * n)};
  for (size_t j = 0; j < n; ++j) {
    matrix.indices[2 * j] = j;
    matrix.values[2 * j] = 1;
    matrix.indices[2 * j + 1] = others[j];
    matrix.values[2 * j + 1] =
        static_cast<float>(spread * (2 * random.Uniform() - 1));
    matrix.starts.push_back(2 * j + 2);
  }
  return matrix;
}

// The mean of each row. Returns whether the columns agree to rounding.
bool RowMeans(const Matrix<float>& m, std::vector<double>& means) {
  float largest = 0;
  float widest = 0;
  for (size_t i = 0; i < m.rows(); ++i) {
    const std::span row(m.row(i), m.columns());
    means[i] = std::reduce(row.begin(), row.end(), 0.0) /
               static_cast<double>(row.size());
    // Columns that differ at all differ in most rows.
    if (i % 16 != 0) continue;
    const auto [low, high] = std::ranges::minmax(row);
    largest = std::max({largest, -low, high});
    widest = std::max(widest, high - low);
  }
  return widest <= 1e-5F * largest;
}

}  // namespace

absl::StatusOr<Embedder> Embedder::Make(const EmbeddingOptions& options,
                                        size_t n, std::vector<int> depths,
                                        uint64_t seed) {
  RETURN_IF_ERROR(CheckFinite("weight_spread", options.weight_spread, 0));
  if (!options.weights.empty() && options.weight_spread > 0)
    return Invalid("weight_spread: give it or weights, not both");
  if (options.weights.size() % (n * n) != 0)
    return Invalid("weights: has ", options.weights.size(),
                   " values; it must be one or more matrices of ", n, " by ",
                   n);
  Embedder embedder;
  embedder.options_ = options;
  embedder.depths_ = std::move(depths);
  auto& matrices = embedder.transposed_weights_;
  for (size_t at = 0; at < options.weights.size(); at += n * n)
    matrices.push_back(ColumnsAsRows(&options.weights[at], n));
  for (int k = 1; options.weight_spread > 0 && k <= embedder.depths_.back();
       ++k)
    matrices.push_back(NearIdentity(n, options.weight_spread / k / k,
                                    RandomStream(seed, "weights", k)));
  return embedder;
}

double Embedder::Stretch(int depth) const {
  std::vector<double> norms;
  for (const SparseMatrix<float>& matrix : transposed_weights_) {
    std::vector<double> sums(matrix.rows());
    for (size_t k = 0; k < matrix.starts.back(); ++k)
      sums[matrix.indices[k]] += std::abs(matrix.values[k]);
    norms.push_back(std::ranges::max(sums));
  }
  double product = 1;
  for (int k = 0; k < depth && !norms.empty(); ++k)
    product *= norms[k % norms.size()];
  return product;
}

absl::Status Embedder::Weigh(int depth, Matrix<float>& x,
                             const Context& context) const {
  if (transposed_weights_.empty()) return absl::OkStatus();
  Matrix<float> weighed(x.rows(), x.columns());
  RETURN_IF_ERROR(
      Multiply(transposed_weights_[(depth - 1) % transposed_weights_.size()],
               x.row(0), x.columns(), weighed.row(0), context));
  x = std::move(weighed);
  return absl::OkStatus();
}

absl::Status Embedder::Embed(const Adjacency& graph, const Walk& walk,
                             Visit visit, const Context& context) const {
  return options_.linear() ? EmbedLinear(walk, visit, context)
                           : EmbedNonlinear(graph, walk, visit, context);
}

// The mean row of P^k is a walk from the uniform start, and the weights act on
// it afterwards.
absl::Status Embedder::EmbedLinear(const Walk& walk, Visit visit,
                                   const Context& context) const {
  const size_t n = walk.degrees().size();
  std::vector<double> h(n, 1 / static_cast<double>(n));
  if (transposed_weights_.empty()) return walk.Spread(h, depths_, visit);
  Matrix<float> columns(n, depths_.size());
  RETURN_IF_ERROR(
      walk.Spread(h, depths_, [&](size_t index, std::span<const double> own) {
        for (size_t i = 0; i < n; ++i)
          columns(i, index) = static_cast<float>(own[i]);
      }));
  int depth = 0;
  for (size_t index = 0; index < depths_.size(); ++index) {
    while (depth < depths_[index])
      RETURN_IF_ERROR(Weigh(++depth, columns, context));
    for (size_t i = 0; i < n; ++i) h[i] = columns(i, index);
    visit(index, h);
  }
  return absl::OkStatus();
}

// Holds M transposed. Once its rows have merged P changes nothing, and one row
// is all that is left to follow.
absl::Status Embedder::EmbedNonlinear(const Adjacency& graph, const Walk& walk,
                                      Visit visit,
                                      const Context& context) const {
  const size_t n = graph.size;
  auto p = Matrix<float>::Zeros(n, n);
  Matrix<float> m(n, n);
  for (size_t i = 0; i < n; ++i) {
    graph.write_row(i, p.row(i));
    const auto degree = static_cast<float>(walk.degrees()[i]);
    if (degree == 0) p(i, i) = 1;
    for (size_t j = 0; j < n; ++j) m(j, i) = p(i, j) /= degree > 0 ? degree : 1;
  }
  std::vector<double> h(n);
  size_t index = 0;
  for (int depth = 1; index < depths_.size(); ++depth) {
    if (depth > 1 && m.columns() > 1) {
      Matrix<float> next(n, n);
      RETURN_IF_ERROR(Multiply<float>(m, Factor<float>(p).Transposed(),
                                      next.row(0), context));
      m = std::move(next);
    }
    RETURN_IF_ERROR(Weigh(depth, m, context));
    Activate(options_.activation, m.values());
    if (RowMeans(m, h)) {
      m = Matrix<float>(n, 1);
      std::ranges::copy(h, m.row(0));
    }
    if (depth == depths_[index]) visit(index++, h);
  }
  return absl::OkStatus();
}

}  // namespace graphinfo
