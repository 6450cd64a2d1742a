#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace graphinfo {

// The class of each row, from 0 to classes - 1.
struct Labels {
  std::vector<size_t> Sizes() const {
    std::vector<size_t> sizes(classes);
    for (const uint32_t label : of_row) ++sizes[label];
    return sizes;
  }

  std::vector<uint32_t> of_row;
  size_t classes = 0;
};

}  // namespace graphinfo
