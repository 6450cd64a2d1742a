#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/status.h"

namespace graphinfo {

// y = A x, for a symmetric A.
using SymmetricMap =
    absl::FunctionRef<absl::Status(const double* x, double* y)>;

// The three-term recurrence that makes A tridiagonal. It keeps three vectors.
// They drift from orthogonal, which repeats eigenvalues but neither moves the
// extreme ones nor spoils functions of A.
class Lanczos {
 public:
  explicit Lanczos(std::vector<double> start);

  // Adds a row to the tridiagonal matrix, and moves on to the next vector.
  absl::Status Step(SymmetricMap map);
  // Whether the vectors so far hold all that A does to the start.
  bool exhausted() const { return exhausted_; }

  double start_length() const { return start_length_; }
  const std::vector<double>& vector() const { return current_; }
  const std::vector<double>& diagonal() const { return diagonal_; }
  // The last joins the matrix to the next vector.
  const std::vector<double>& beside() const { return beside_; }

 private:
  std::vector<double> current_;
  std::vector<double> previous_;
  std::vector<double> next_;
  std::vector<double> diagonal_;
  std::vector<double> beside_;
  double start_length_;
  double scale_ = 0;
  bool exhausted_;
};

struct RadiusOptions {
  // Of one product, in multiplications. The more it is, the sooner a rough
  // answer is taken.
  double cost;
  // Rough is within 0.1% of the way to 1, in place of 0.1% of the radius.
  bool below_one = false;
  // Take a rough answer as soon as there is one.
  bool rough = false;
};

// The largest modulus of an eigenvalue is at least `value`, and, from a random
// start, at most value + error.
struct Radius {
  double value = 0;
  double error = 0;
};

absl::StatusOr<Radius> SpectralRadius(SymmetricMap map,
                                      std::vector<double> start,
                                      const RadiusOptions& options);

// A fixed vector with no pattern.
std::vector<double> RandomStart(size_t size);

}  // namespace graphinfo
