#include "core/paths/tiling.h"

namespace graphinfo {

Tiling::Tiling(const Grid& grid) : grid_(grid) {
  constexpr size_t kTileBits = 6;
  const size_t d = grid.dimensions();
  const auto tiles = [&](size_t j, size_t bits) -> size_t {
    return ((grid.shape()[j] - 1) >> bits) + 1;
  };

  // The axes take the low bits of a slot in turn, while padding stays small.
  std::array<std::vector<size_t>, kMaxGridDimensions> bits;
  size_t used = 0;
  size_t padded = grid.cells();
  for (size_t turn = 0; turn < d * kTileBits && used < kTileBits; ++turn) {
    const size_t j = d - 1 - turn % d;
    const size_t own = bits[j].size();
    const size_t wider = padded / tiles(j, own) * tiles(j, own + 1) * 2;
    if (5 * wider > 6 * grid.cells()) continue;
    padded = wider;
    bits[j].push_back(used++);
  }
  slots_ = size_t{1} << used;
  for (size_t j = d; j-- > 0;) {
    terms_[j].resize(grid.shape()[j]);
    for (size_t index = 0; index < terms_[j].size(); ++index) {
      size_t term = (index >> bits[j].size()) * slots_;
      for (size_t b = 0; b < bits[j].size(); ++b)
        term += (index >> b & 1) << bits[j][b];
      terms_[j][index] = static_cast<uint32_t>(term);
    }
    slots_ *= tiles(j, bits[j].size());
  }
}

uint32_t Tiling::SlotOf(size_t cell) const {
  const Node node = grid_.NodeOf(cell);
  uint32_t slot = 0;
  for (size_t j = 0; j < grid_.dimensions(); ++j) slot += terms_[j][node[j]];
  return slot;
}

}  // namespace graphinfo
