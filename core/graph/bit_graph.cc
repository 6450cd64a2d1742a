#include "core/graph/bit_graph.h"

#include <algorithm>
#include <array>

namespace graphinfo {
namespace {

using Tile = std::array<uint64_t, 64>;

// Swaps the two off-diagonal quarters of each square, at every size of square.
template <size_t kHalf = 32>
void Transpose(Tile& tile) {
  constexpr uint64_t kLow = ~uint64_t{0} / ((uint64_t{1} << kHalf) + 1);
  for (size_t square = 0; square < 64; square += 2 * kHalf) {
    for (size_t i = square; i < square + kHalf; ++i) {
      const uint64_t differ = ((tile[i] >> kHalf) ^ tile[i + kHalf]) & kLow;
      tile[i] ^= differ << kHalf;
      tile[i + kHalf] ^= differ;
    }
  }
  if constexpr (kHalf > 1) Transpose<kHalf / 2>(tile);
}

}  // namespace

void BitGraph::Mirror() {
  for (size_t node = 0; node < size_; ++node)
    word(node, node / 64) &= ~uint64_t{1} << (node % 64);
  Tile tile;
  for (size_t column = 0; column < words_; ++column) {
    for (size_t row = 0; row <= column; ++row) {
      std::copy_n(&word(64 * row, column), 64, tile.begin());
      Transpose(tile);
      uint64_t* mirrored = &word(64 * column, row);
      for (size_t i = 0; i < 64; ++i) mirrored[i] |= tile[i];
    }
  }
}

// The sums of all 256 subsets of each eight entries of x are made once, so that
// a byte of the matrix costs one addition.
void BitGraph::Multiply(const double* x, double* y) const {
  std::fill_n(y, size_, 0);
  std::array<std::array<double, 256>, 8> sums;
  for (size_t w = 0; w < words_; ++w) {
    for (size_t byte = 0; byte < 8; ++byte) {
      sums[byte][0] = 0;
      for (size_t bit = 0, half = 1; bit < 8; ++bit, half *= 2) {
        const size_t column = 64 * w + 8 * byte + bit;
        const double entry = column < size_ ? x[column] : 0;
        for (size_t subset = 0; subset < half; ++subset)
          sums[byte][half + subset] = sums[byte][subset] + entry;
      }
    }
    const uint64_t* column = &bits_[w * 64 * words_];
    for (size_t node = 0; node < size_; ++node) {
      const auto* bytes = reinterpret_cast<const uint8_t*>(column + node);
      const auto of = [&](size_t byte) { return sums[byte][bytes[byte]]; };
      y[node] += ((of(0) + of(1)) + (of(2) + of(3))) +
                 ((of(4) + of(5)) + (of(6) + of(7)));
    }
  }
}

}  // namespace graphinfo
