#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/graph/graph.h"
#include "core/models/graph_model.h"

namespace graphinfo {

// Weighted points with a kernel W between them. A sampled graph and its limit
// are both such spaces, so one network runs on either.
class Space {
 public:
  // W = A / alpha, and each node weighs 1 / n.
  static absl::StatusOr<std::unique_ptr<Space>> Of(const Graph& graph,
                                                   double alpha,
                                                   const Context& context);
  // The points past the last weight weigh nothing: they only watch. The model
  // must outlive the space. Terms of W below `negligible` may be left out.
  static std::unique_ptr<Space> Of(const GraphModel& model, Nodes points,
                                   std::vector<double> weights,
                                   double negligible = 1e-14);

  // For a Gaussian kernel, on points of equal weight that are laid out as
  // Distribution::Grid's. They need not be evenly spaced.
  static std::unique_ptr<Space> OfGrid(const Points& points, size_t side,
                                       double width);

  virtual ~Space() = default;

  size_t size() const { return size_; }
  const std::vector<double>& weights() const { return weights_; }

  // y_i = sum over j of W_ij w_j x_j, for rows of `width` values.
  virtual absl::Status Integrate(const double* x, size_t width, double* y,
                                 const Context& context) const = 0;
  // Some columns of W.
  virtual Matrix<double> Columns(size_t begin, size_t end) const = 0;

  // The weighted mean of the rows.
  std::vector<double> Pool(const Matrix<double>& x) const;

 protected:
  Space(size_t size, std::vector<double> weights)
      : size_(size), weights_(std::move(weights)) {}

 private:
  size_t size_;
  std::vector<double> weights_;
};

}  // namespace graphinfo
