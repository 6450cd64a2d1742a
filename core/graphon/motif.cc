#include "core/graphon/motif.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_split.h"

namespace graphinfo {

absl::StatusOr<Motif> Motif::Parse(const std::string& text) {
  constexpr std::array kEdges = {"0-1",
                                 "0-1 0-2",
                                 "0-1 0-2 1-2",
                                 "0-1 1-2 2-3",
                                 "0-1 0-2 0-3",
                                 "0-1 1-2 2-3 3-0",
                                 "0-1 0-2 1-2 0-3",
                                 "0-1 0-2 1-2 0-3 1-3",
                                 "0-1 0-2 1-2 0-3 1-3 2-3"};
  const auto* named = std::ranges::find(kNames, text);
  if (named != kNames.end()) return Parse(kEdges[named - kNames.begin()]);
  std::vector<std::string> nodes;
  Motif motif;
  for (const absl::string_view edge :
       absl::StrSplit(text, absl::ByAnyChar(" ;+"), absl::SkipEmpty())) {
    const std::vector<std::string> ends =
        absl::StrSplit(edge, '-', absl::SkipEmpty());
    if (ends.size() != 2 || ends[0] == ends[1])
      return Invalid(
          "\"", edge,
          "\" is neither an edge of two nodes, as in \"0-1 1-2\", nor one of "
          "edge, "
          "two_star, triangle, path, star, cycle, paw, diamond and clique");
    const auto place = [&](const std::string& node) -> size_t {
      if (std::ranges::count(nodes, node) == 0) nodes.push_back(node);
      return std::ranges::find(nodes, node) - nodes.begin();
    };
    const size_t a = place(ends[0]);
    const size_t b = place(ends[1]);
    if (nodes.size() > kMostNodes)
      return TooLarge("\"", text, "\" has more than the limit of ", kMostNodes,
                      " nodes");
    motif.edges_ |= uint64_t{1} << (8 * a + b) | uint64_t{1} << (8 * b + a);
  }
  if (nodes.empty()) return Invalid("one has no edges");
  motif.size_ = nodes.size();
  return motif;
}

double Motif::Embeddings(const Motif& other) const {
  if (size_ != other.size_) return 0;
  std::vector<size_t> order(size_);
  std::iota(order.begin(), order.end(), 0);
  double count = 0;
  do {
    bool fits = true;
    for (size_t pair = 0; fits && pair < size_ * size_; ++pair)
      fits = !joined(pair / size_, pair % size_) ||
             other.joined(order[pair / size_], order[pair % size_]);
    count += fits ? 1 : 0;
  } while (std::ranges::next_permutation(order).found);
  return count;
}

double Motif::CopiesIn(const Motif& other) const {
  return Embeddings(other) / Embeddings(*this);
}

double Motif::Placements(double n) const {
  double tuples = 1;
  for (size_t i = 0; i < size_; ++i)
    tuples *= std::max(n - static_cast<double>(i), 0.0);
  return tuples / Embeddings(*this);
}

}  // namespace graphinfo
