#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "graphinfo/v1/training.pb.h"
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

  // Sets what `graph` does not say yet.
  void Fill(v1::Graph& graph) const;

  std::string format;
  // Nodes are codes in `ids`, or their own ids if it is empty.
  Names ids = {};
  std::vector<int32_t> ends = {};
  std::vector<double> weights = {};  // Empty for all 1.
  std::vector<int32_t> nodes = {};   // Empty if the file has no list of them.
  std::optional<bool> directed = {};
  bool matrix = false;
  std::string name = {};  // Within a collection.
  std::vector<std::string> node_labels = {};
  std::vector<std::string> edge_labels = {};
  // If the file has a column of graphs, each edge's code in `graphs`.
  std::vector<int32_t> owners = {};
  Names graphs = {};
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

// The graphs of an edge list that has a column of them, in ascending order.
std::vector<GraphFile> SplitByGraph(const GraphFile& file);

// Numbers first, by value.
void SortByName(std::vector<GraphFile>& graphs);

// `attribute` names the weight; "weight" if empty.
absl::StatusOr<GraphFile> ParseGraphMl(std::string_view text,
                                       const std::string& attribute);

absl::StatusOr<GraphFile> ParseMatrixMarket(std::string_view text);
// The same file as a dense table, of any shape.
absl::StatusOr<v1::Array> ParseMatrixMarketTable(std::string_view text);

// The same in compressed rows.
absl::StatusOr<v1::SparseTable> ParseMatrixMarketRows(std::string_view text);

// The labels of some graphs of a TU folder; empty if it has none.
absl::StatusOr<v1::Array> ReadTuLabels(const std::filesystem::path& folder,
                                       std::span<const GraphFile> graphs);

// Graphs of a folder of the TU Dortmund collection: all, or those of `choice`,
// which is numbers from 1, as in "1,5..9", or "label=1".
absl::StatusOr<std::vector<GraphFile>> ReadTuGraphs(
    const std::filesystem::path& folder, const std::string& choice);

}  // namespace graphinfo
