#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "proto/names.h"

namespace graphinfo {

// A table of ids, such as an edge list or a node list. Its cells stay text, so
// 007 is not 7 and NA is a name. Only where every id is a whole number is 1.0
// read as 1.
class WordTable {
 public:
  // `ids` is how many columns of them it has.
  static absl::StatusOr<WordTable> Parse(std::string_view text, size_t ids,
                                         std::optional<bool> header);

  size_t rows() const { return lines_.size() - first_row_; }
  size_t width() const { return width_; }
  size_t line(size_t row) const { return lines_[first_row_ + row]; }
  char delimiter() const { return delimiter_; }
  const std::string& cell(size_t row, size_t column) const {
    return words_.all()[code(row, column)];
  }
  const std::vector<std::string>& names() const {
    return names_;
  }  // Empty without a header.
  const std::string& comments() const {
    return comments_;
  }  // Those at the top.

  // The column with the earliest of these names, which are in lower case.
  std::optional<size_t> Named(std::span<const std::string_view> wanted) const;
  // 1 after a column of row names, as R and pandas write.
  size_t first_column() const {
    return names_.size() > ids_ && names_[0].empty() ? 1 : 0;
  }

  // The cells of those columns, row by row, as codes in `ids`.
  std::vector<int32_t> Ids(std::span<const size_t> rows,
                           std::span<const size_t> columns, Names& ids) const;

 private:
  int32_t code(size_t row, size_t column) const {
    return cells_[(first_row_ + row) * width_ + column];
  }
  absl::Status Split(std::string_view text);
  absl::StatusOr<bool> HasHeader() const;

  size_t ids_ = 0;
  size_t width_ = 0;
  size_t first_row_ = 0;
  char delimiter_ = ',';
  Names words_;
  std::vector<int32_t> cells_;
  std::vector<size_t> lines_;
  std::vector<std::string> names_;
  std::string comments_;
};

inline constexpr std::string_view kSourceNames[] = {
    "source", "from", "src",        "node1", "node_1",
    "u",      "i",    "fromnodeid", "start", "v1"};
inline constexpr std::string_view kTargetNames[] = {
    "target", "to",       "dst", "node2", "node_2", "v",
    "j",      "tonodeid", "end", "v2",    "dest",   "destination"};
inline constexpr std::string_view kGraphNames[] = {"graph", "graph_id",
                                                   "graphid"};
inline constexpr std::string_view kNodeNames[] = {
    "id", "node", "node_id", "nodeid", "nodes", "vertex", "name"};

}  // namespace graphinfo
