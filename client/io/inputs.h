#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "proto/arrays.h"

namespace graphinfo {

// An array as a user names it: FILE, FILE:column,column, or a literal such as
// "1,2;3,4". A column is a name, or a position counting from 0.
struct NamedSource {
  std::string field;
  std::string source;
  bool labels = false;
  // Its rows are the nodes of a graph. A column of ids gives its row_names, and
  // no row is dropped.
  bool per_node = false;
  bool categories = false;  // Its columns of text are coded.
  bool per_graph = false;   // With per_node: its rows are graphs instead.
};

struct ReadOptions {
  std::optional<bool> header = {};
  std::string encoding = "UTF-8";
  // Leave out the rows that have a missing value.
  bool drop_missing = false;
  // Whether inputs of one length describe the same observations, so that they
  // must lose the same rows.
  bool paired = true;
};

struct LoadedInput {
  v1::Array array;
  std::string summary;  // What was read, and what was left out.
};

// Reads a command's inputs together, each file once. A whole file means its
// numeric columns, less any that another input names.
absl::StatusOr<std::vector<LoadedInput>> LoadInputs(
    std::span<const NamedSource> inputs, const ReadOptions& options);

}  // namespace graphinfo
