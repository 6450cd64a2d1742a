#pragma once

#include <string>

#include "client/io/files.h"
#include "client/io/graph_file.h"
#include "client/io/inputs.h"

namespace graphinfo {

// A graph as a user names it: FILE or FILE:choice. The choice is the columns of
// an edge list, the weight of GraphML, the number of a TU graph, or "matrix".
struct GraphInput {
  std::string field;
  std::string source;
  std::string nodes = {};  // Optional: FILE or FILE:column.
};

absl::StatusOr<std::string> ReadText(FileReader file,
                                     const ReadOptions& options);
// In whatever format it has.
absl::StatusOr<GraphFile> ReadGraphFile(const FileArgument& argument,
                                        const ReadOptions& options);

// Fills in what `graph` does not say yet. Returns a line on what was read.
absl::StatusOr<std::string> LoadGraph(const GraphInput& input,
                                      const ReadOptions& options,
                                      v1::Graph& graph);

// The first two columns of an edge list, or a literal such as "a,b;c,d".
absl::StatusOr<v1::Array> LoadIdPairs(const std::string& source,
                                      const ReadOptions& options);

// Nothing unless `source` is a Matrix Market file.
absl::StatusOr<std::optional<v1::SparseTable>> LoadSparse(
    const std::string& source, const ReadOptions& options);

}  // namespace graphinfo
