#pragma once

#include <cstdint>

namespace graphinfo {

// A point of a KdTree as seen from a query. The lower row wins a tie.
struct Neighbor {
  double reduced_distance;
  uint32_t row;
  uint32_t position;

  friend bool operator<(const Neighbor& a, const Neighbor& b) {
    if (a.reduced_distance != b.reduced_distance) [[likely]] {
      return a.reduced_distance < b.reduced_distance;
    }
    return a.row < b.row;
  }
};

}  // namespace graphinfo
