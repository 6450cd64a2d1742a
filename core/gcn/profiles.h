#pragma once

#include <cstddef>
#include <span>
#include <vector>

// A profile is a set of values in ascending order, seen as a function on (0,
// 1). It is what is left of a vector over nodes when their names are forgotten.

namespace graphinfo {

class Profile {
 public:
  // The weights sum to 1.
  Profile(std::span<const double> values, std::span<const double> weights);

  // The integral of the gap between two: their Wasserstein distance.
  double Distance(const Profile& other) const;
  // Its means over equal bins.
  void Bin(std::span<float> means) const;

 private:
  struct Step {
    double value;
    double end;
  };
  std::vector<Step> steps_;
};

// Profile::Bin, for ascending values of equal weight.
void BinSorted(std::span<const float> values, std::span<float> means);

// The distance between two profiles of as many bins.
double BinnedDistance(std::span<const float> a, std::span<const float> b);

}  // namespace graphinfo
