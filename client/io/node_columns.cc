#include "client/io/node_columns.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "client/io/records.h"
#include "client/io/word_table.h"

namespace graphinfo {
namespace {

constexpr size_t kMostCandidates = 8;

// As pandas and R number rows, whatever the nodes are called.
bool CountsRows(const pb::RepeatedPtrField<std::string>& cells) {
  int next = !cells.empty() && cells[0] == "1" ? 1 : 0;
  return std::ranges::all_of(cells, [&](const std::string& cell) {
    return cell == std::to_string(next++);
  });
}

bool MayBeIds(const v1::Array& column, bool unnamed) {
  return column.levels_size() == column.shape(0) &&
         !(unnamed && CountsRows(column.levels())) &&
         std::ranges::none_of(column.levels(), [](const std::string& cell) {
           const double number = ParseNumber(cell).value_or(0);
           return number != std::trunc(number);
         });
}

bool HoldsCategories(ColumnKind kind) {
  return kind == ColumnKind::kText || kind == ColumnKind::kTruths;
}

// Puts single columns side by side.
absl::StatusOr<v1::Array> Join(std::span<const v1::Array> parts,
                               const ColumnChoice& choice,
                               const TableLayout& layout) {
  Matrix<double> table(parts[0].shape(0), parts.size());
  for (size_t c = 0; c < parts.size(); ++c) {
    ASSIGN_OR_RETURN(const std::vector<double> values, ToDoubles(parts[c]));
    for (size_t i = 0; i < values.size(); ++i) {
      const bool empty = !parts[c].levels().empty() &&
                         parts[c].levels(static_cast<int>(values[i])).empty();
      table(i, c) = empty ? NAN : values[i];
    }
  }
  v1::Array array = MakeArray(table);
  for (int c = 0; const size_t column : choice.columns) {
    if (!layout.names.empty()) array.add_column_names(layout.names[column]);
    if (HoldsCategories(layout.kinds[column])) array.add_category_columns(c);
    ++c;
  }
  return array;
}

}  // namespace

NodeColumns::NodeColumns(const TableLayout& layout,
                         const std::map<size_t, std::string>& taken, bool whole,
                         bool graphs) {
  const auto add = [&](auto wanted) {
    for (size_t j = 0; j < layout.kinds.size() && layout.kinds.size() > 1;
         ++j) {
      const std::string name =
          layout.names.empty() ? "" : absl::AsciiStrToLower(layout.names[j]);
      if (candidates_.size() < kMostCandidates && !taken.contains(j) &&
          std::ranges::count(candidates_, j) == 0 &&
          wanted(name, layout.kinds[j], j))
        candidates_.push_back(j);
    }
  };
  std::vector<std::string_view> words(std::begin(kNodeNames),
                                      std::end(kNodeNames));
  if (graphs) words = {"graph", "graph_id", "graphid", "id", "name", "file"};
  for (const std::string_view word : words)
    add([&](const std::string& name, ColumnKind, size_t) {
      return name == word;
    });
  certain_ = candidates_.size();
  if (graphs) {
    add([](const std::string&, ColumnKind kind, size_t) {
      return kind == ColumnKind::kText;
    });
    return;
  }
  add([](const std::string& name, ColumnKind kind, size_t) {
    return kind == ColumnKind::kIndex && name.ends_with("id");
  });
  add([&](const std::string& name, ColumnKind kind, size_t j) {
    return kind == ColumnKind::kText ||
           (kind == ColumnKind::kNumbers && !whole &&
            (j < 2 || name.ends_with("id")));
  });
  add([](const std::string&, ColumnKind kind, size_t) {
    return kind == ColumnKind::kIndex;
  });
}

bool NodeColumns::NamesNodes(size_t column) const {
  return std::ranges::count(std::span(candidates_).first(certain_), column) > 0;
}

absl::StatusOr<std::vector<v1::Array>> NodeColumns::Read(
    Table& table, std::span<const ColumnChoice> choices) const {
  const TableLayout& layout = table.layout();
  const auto is_text = [&](size_t j) {
    return HoldsCategories(layout.kinds[j]);
  };
  const auto mixed = [&](const ColumnChoice& choice) {
    return choice.categories && std::ranges::any_of(choice.columns, is_text);
  };
  std::vector<ColumnChoice> parts;
  for (const ColumnChoice& choice : choices) {
    if (!mixed(choice)) parts.push_back(choice);
    for (size_t c = 0; mixed(choice) && c < choice.columns.size(); ++c) {
      const size_t j = choice.columns[c];
      parts.push_back(
          {.place = choice.place, .columns = {j}, .labels = is_text(j)});
    }
  }
  for (const size_t j : candidates_)
    parts.push_back({.place = choices[0].place,
                     .columns = {j},
                     .labels = true,
                     .verbatim = true});
  // A missing label is none, and the service names any other missing value.
  ASSIGN_OR_RETURN(std::vector<v1::Array> read,
                   table.Read(parts, candidates_.empty() ? Missing::kKeepRows
                                                         : Missing::kKeep));
  std::vector<v1::Array> arrays;
  size_t next = 0;
  for (const ColumnChoice& choice : choices) {
    if (!mixed(choice)) {
      arrays.push_back(std::move(read[next++]));
      continue;
    }
    ASSIGN_OR_RETURN(arrays.emplace_back(),
                     Join(std::span(read).subspan(next, choice.columns.size()),
                          choice, layout));
    next += choice.columns.size();
  }
  for (size_t c = 0; c < candidates_.size(); ++c) {
    const v1::Array& ids = read[next + c];
    const bool unnamed =
        layout.kinds[candidates_[c]] == ColumnKind::kIndex &&
        !layout.names.empty() &&
        !absl::AsciiStrToLower(layout.names[candidates_[c]]).ends_with("id");
    if (c >= certain_ && !MayBeIds(ids, unnamed)) continue;
    ASSIGN_OR_RETURN(const std::vector<double> codes, ToDoubles(ids));
    for (v1::Array& array : arrays) {
      for (const double code : codes)
        array.add_row_names(ids.levels(static_cast<int>(code)));
    }
    break;
  }
  return arrays;
}

}  // namespace graphinfo
