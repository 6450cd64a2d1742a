#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/information/reference.h"

namespace graphinfo {

// A signed sum of the calibrated entropies of some sets of a table's columns,
// as conditional entropy and mutual information are.
class EntropySum {
 public:
  struct Term {
    std::string name;  // For Describe(); may be empty.
    std::vector<size_t> columns;
    double sign;
  };

  // Rows must be in random order. Terms without columns are left out.
  static absl::StatusOr<EntropySum> Fit(const Points& x,
                                        std::vector<Term> terms,
                                        const NeighborOptions& neighbors,
                                        uint64_t seed, const Context& context);

  const Reference::Calibrated& total() const { return total_; }
  const Reference::Calibrated& term(size_t t) const { return entropies_[t]; }
  std::string Describe() const;

  // The sum for other rows, with its bias left in.
  absl::StatusOr<double> Raw(const Points& x, const Context& context) const;

 private:
  std::vector<Term> terms_;
  std::vector<Reference> references_;
  std::vector<Reference::Calibrated> entropies_;
  Reference::Calibrated total_{};
};

}  // namespace graphinfo
