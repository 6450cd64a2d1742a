#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/base/status.h"

namespace graphinfo {

// A small simple undirected graph.
class Motif {
 public:
  static constexpr size_t kMostNodes = 8;
  // The connected ones of up to 4 nodes.
  static constexpr std::array kNames = {"edge", "two_star", "triangle",
                                        "path", "star",     "cycle",
                                        "paw",  "diamond",  "clique"};

  // One of those names, or edges such as "0-1 1-2 2-0".
  static absl::StatusOr<Motif> Parse(const std::string& text);

  size_t size() const { return size_; }
  bool joined(size_t a, size_t b) const {
    return ((edges_ >> (8 * a + b)) & 1) != 0;
  }

  // How many subgraphs like this one another motif of the same size has.
  double CopiesIn(const Motif& other) const;
  // The same in the complete graph of n nodes.
  double Placements(double n) const;

 private:
  // The orders of the nodes that take each edge to one of the other's.
  double Embeddings(const Motif& other) const;

  size_t size_ = 0;
  uint64_t edges_ = 0;
};

}  // namespace graphinfo
