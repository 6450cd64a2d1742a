#include "core/information/canonical.h"

#include <algorithm>

#include "core/information/gaussianize.h"
#include "core/linalg/dense.h"

namespace graphinfo {

absl::StatusOr<Matrix<double>> CanonicalVariates(const Points& table,
                                                 const Variables& variables,
                                                 size_t count,
                                                 const Context& context) {
  const auto white =
      [&](std::span<const size_t> columns) -> absl::StatusOr<Mapped> {
    ASSIGN_OR_RETURN(const Matrix<double> part,
                     SelectColumns(table, columns, context));
    return Whitening(part, context);
  };
  ASSIGN_OR_RETURN(const Mapped x, white(variables.GivenAndX()));
  ASSIGN_OR_RETURN(const Mapped y, white(variables.GivenAndY()));
  const auto [left, right] =
      SingularVectors(CrossProduct(x.points, y.points),
                      std::min({count, variables.x, variables.y}));
  return Beside({Product(x.points, left), Product(y.points, right)}, context);
}

}  // namespace graphinfo
