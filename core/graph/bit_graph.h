#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace graphinfo {

// The adjacency matrix of a simple undirected graph, a bit for each pair. Above
// a density of about 2% it is smaller and quicker than sparse rows.
class BitGraph {
 public:
  explicit BitGraph(size_t size)
      : size_(size), words_((size + 63) / 64), bits_(64 * words_ * words_) {}

  size_t size() const { return size_; }
  size_t words() const { return words_; }
  // The edges from `node` to the nodes from 64 w on, lowest bit first.
  uint64_t& word(size_t node, size_t w) {
    return bits_[w * 64 * words_ + node];
  }
  uint64_t word(size_t node, size_t w) const {
    return bits_[w * 64 * words_ + node];
  }

  // Keeps the edges to later nodes, and adds each of them backwards.
  void Mirror();
  // y = A x, on this thread.
  void Multiply(const double* x, double* y) const;

 private:
  size_t size_;
  size_t words_;
  std::vector<uint64_t> bits_;  // In tiles of 64 by 64, down each column.
};

}  // namespace graphinfo
