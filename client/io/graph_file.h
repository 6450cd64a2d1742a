#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "proto/names.h"

// The formats that graphs come in. Repeats, loops and the order of the nodes
// are the service's to settle.

namespace graphinfo {

// A file that only counts its nodes may claim this many.
inline constexpr size_t kMaxCountedNodes = 50'000'000;

struct GraphFile {
  void Add(int32_t source, int32_t target) {
    ends.insert(ends.end(), {source, target});
  }
  // Lists `count` nodes, from `first` on.
  void CountNodes(int32_t first, size_t count);

  std::string format;
  // Nodes are codes in `ids`, or their own ids if it is empty.
  Names ids = {};
  std::vector<int32_t> ends = {};
  std::vector<double> weights = {};  // Empty for all 1.
  std::vector<int32_t> nodes = {};   // Empty if the file has no list of them.
  std::optional<bool> directed = {};
  bool matrix = false;
  std::vector<std::string> notes = {};  // On what was read, and left out.
};

struct EdgeListOptions {
  // "source,target" or "source,target,weight"; found if empty.
  std::string columns;
  std::optional<bool> header;
  bool drop_missing = false;
};

absl::StatusOr<GraphFile> ParseEdgeList(std::string_view text,
                                        const EdgeListOptions& options);

// `attribute` names the weight; "weight" if empty.
absl::StatusOr<GraphFile> ParseGraphMl(std::string_view text,
                                       const std::string& attribute);

absl::StatusOr<GraphFile> ParseMatrixMarket(std::string_view text);

// The graph of that number, from 1, in a folder of the TU Dortmund collection.
absl::StatusOr<GraphFile> ReadTuGraph(const std::filesystem::path& folder,
                                      const std::string& number);

}  // namespace graphinfo
