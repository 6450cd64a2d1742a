#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/gcn/activation.h"
#include "core/graph/walk.h"
#include "core/linalg/sparse.h"

namespace graphinfo {

// An undirected graph, by the products of its adjacency matrix.
struct Adjacency {
  size_t size;
  double cost;  // Of a product with a vector.
  SymmetricMap multiply;
  // Writes a row of the matrix over zeros.
  absl::FunctionRef<void(size_t node, float* row)> write_row;
};

struct EmbeddingOptions {
  Activation activation = Activation::kIdentity;
  // Matrices of n by n, one after another, which the layers take in turn.
  std::span<const double> weights = {};
  // In their place, W_k = I + (spread / k^2) R_k, where R_k has one entry from
  // (-1, 1) in each row and column. The product of the norms stays bounded.
  double weight_spread = 0;

  bool identity_weights() const {
    return weights.empty() && weight_spread == 0;
  }
  // Powers of P have no negative entry for ReLU to cut.
  bool linear() const {
    return activation == Activation::kIdentity ||
           (activation == Activation::kRelu && identity_weights());
  }
};

// The GCN of Magner, Baranwal and Hero. From M_0 = I, its layers are
//
//   M_k = activation(P M_k-1 W_k),  P = D^-1 A,
//
// and the embedding at depth k is the mean row of M_k.
class Embedder {
 public:
  // `n` matters only if there are weights. The depths ascend.
  static absl::StatusOr<Embedder> Make(const EmbeddingOptions& options,
                                       size_t n, std::vector<int> depths,
                                       uint64_t seed);

  // How much the weights can lengthen a row vector, in L1, by that depth.
  double Stretch(int depth) const;

  using Visit = absl::FunctionRef<void(size_t, std::span<const double>)>;
  // Visits the embedding at each depth, with its index.
  absl::Status Embed(const Adjacency& graph, const Walk& walk, Visit visit,
                     const Context& context) const;

 private:
  absl::Status EmbedLinear(const Walk& walk, Visit visit,
                           const Context& context) const;
  absl::Status EmbedNonlinear(const Adjacency& graph, const Walk& walk,
                              Visit visit, const Context& context) const;
  // Replaces x with W_depth' x.
  absl::Status Weigh(int depth, Matrix<float>& x, const Context& context) const;

  EmbeddingOptions options_;
  std::vector<int> depths_;
  std::vector<SparseMatrix<float>> transposed_weights_;
};

}  // namespace graphinfo
