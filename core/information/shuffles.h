#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/base/status.h"
#include "core/information/variables.h"

namespace graphinfo {

// Rearrangements of y that part it from x, and keep what else it depends on.
class Shuffles {
 public:
  // With `given`, rows trade y within small groups of neighbours there.
  // Otherwise they move in blocks of `block` rows, anywhere.
  static absl::StatusOr<Shuffles> Make(const Points& table,
                                       const Variables& variables, size_t block,
                                       const Context& context);

  // `table` has the rows that Make saw, in any form.
  absl::StatusOr<Matrix<double>> Apply(const Points& table, RandomStream random,
                                       const Context& context) const;

 private:
  std::vector<uint32_t> Sources(size_t n, RandomStream& random) const;

  size_t first_y_ = 0;
  size_t block_ = 1;
  std::vector<uint32_t> members_;  // Group by group.
  std::vector<uint32_t> ends_;
};

}  // namespace graphinfo
