#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "client/io/graph_file.h"
#include "client/io/records.h"
#include "client/io/table.h"
#include "client/io/word_table.h"

namespace graphinfo {
namespace {

constexpr std::string_view kWeightNames[] = {"weight", "weights", "w",
                                             "value",  "count",   "strength"};

// A path's or a ring's first column counts the rows too.
bool MayStartWithIndex(const WordTable& table) {
  size_t steps = 0;
  for (size_t i = 0; i < table.rows(); ++i) {
    if (table.cell(i, 0) != std::to_string(i)) return false;
    steps += table.cell(i, 1) == std::to_string(i + 1) ? 1 : 0;
  }
  return table.rows() >= 8 && steps + 1 < table.rows();
}

// Gephi gives each edge a type.
bool IsTypedDirected(const WordTable& table) {
  constexpr std::string_view kType[] = {"type"};
  const std::optional<size_t> type = table.Named(kType);
  size_t i = 0;
  while (type && i < table.rows() &&
         absl::EqualsIgnoreCase(table.cell(i, *type), "directed"))
    ++i;
  return type && i == table.rows();
}

void NoteLookAlikes(GraphFile& file) {
  absl::flat_hash_map<std::string, const std::string*> seen;
  for (const std::string& id : file.ids.all()) {
    const auto [first, added] =
        seen.emplace(absl::AsciiStrToLower(absl::StripSuffix(id, ".")), &id);
    if (added) continue;
    file.notes.push_back(absl::StrCat("\"", *first->second, "\" and \"", id,
                                      "\" are different nodes"));
    return;
  }
}

// The source, the target, and the weight if there is one.
absl::StatusOr<std::vector<size_t>> ChooseColumns(const WordTable& table,
                                                  const std::string& chosen) {
  if (!chosen.empty()) {
    ASSIGN_OR_RETURN(std::vector<size_t> columns,
                     FindColumns(chosen, table.names(), table.width()));
    if (columns.size() == 2 || columns.size() == 3) return columns;
    return Invalid(
        "choose two or three columns, as in FILE:source,target,weight");
  }
  const std::optional<size_t> source = table.Named(kSourceNames);
  const std::optional<size_t> target = table.Named(kTargetNames);
  std::vector<size_t> columns = {table.first_column(),
                                 table.first_column() + 1};
  if (source && target) columns = {*source, *target};
  if (table.names().empty() && table.width() > 2 && MayStartWithIndex(table))
    return Invalid(
        "its first column counts the rows, so it may be an index; choose the "
        "columns, as in FILE:1,2 or FILE:0,1,2");
  std::optional<size_t> weight = table.Named(kWeightNames);
  if (table.names().empty() && table.width() > 2) weight = 2;
  if (weight && std::ranges::count(columns, *weight) == 0)
    columns.push_back(*weight);
  return columns;
}

// SNAP and KONECT describe the graph in comments.
void ReadComments(const std::string& comments, GraphFile& file) {
  if (absl::StrContains(comments, "# Directed graph") ||
      absl::StartsWith(comments, "% asym"))
    file.directed = true;
  const size_t at = comments.find("Nodes: ");
  size_t stated = 0;
  if (at == std::string::npos ||
      !absl::SimpleAtoi(
          comments.substr(at + 7, comments.find(' ', at + 7) - at - 7),
          &stated))
    return;
  if (stated != file.ids.all().size())
    file.notes.push_back(
        absl::StrCat("it states ", stated,
                     " nodes, so give a node list for any without edges"));
}

}  // namespace

absl::StatusOr<GraphFile> ParseEdgeList(std::string_view text,
                                        const EdgeListOptions& options) {
  ASSIGN_OR_RETURN(const WordTable table,
                   WordTable::Parse(text, 2, options.header));
  ASSIGN_OR_RETURN(const std::vector<size_t> columns,
                   ChooseColumns(table, options.columns));
  GraphFile file{table.names().empty() ? "an edge list with no header"
                                       : "an edge list"};
  std::vector<size_t> rows;
  for (size_t i = 0; i < table.rows(); ++i) {
    const auto fault = [&](size_t j, const char* advice) {
      const std::string& cell = table.cell(i, j);
      return Invalid("line ", table.line(i), ", column ",
                     ColumnLabel(table.names(), j), " is ",
                     cell.empty() ? "empty" : absl::StrCat("\"", cell, "\""),
                     advice);
    };
    const auto missing = std::ranges::find_if(columns, [&](const size_t& j) {
      return &j - columns.data() < 2 ? table.cell(i, j).empty()
                                     : IsMissing(table.cell(i, j));
    });
    if (missing != columns.end()) {
      if (options.drop_missing) continue;
      return fault(
          *missing,
          "; fill it in, or pass --drop-missing to leave such rows out");
    }
    rows.push_back(i);
    if (columns.size() == 2) continue;
    const std::string& cell = table.cell(i, columns[2]);
    std::optional<double> weight = ParseNumber(cell);
    // Elsewhere 1,234 might be a thousand.
    if (!weight &&
        (table.delimiter() == ';' || cell.size() - cell.find(',') != 4))
      weight = ParseNumber(cell, ',');
    if (!weight)
      return fault(columns[2],
                   ", which is no weight; to leave that column out, choose two "
                   "as in FILE:0,1");
    file.weights.push_back(*weight);
  }
  file.ends = table.Ids(rows, std::span(columns).first(2), file.ids);
  if (std::ranges::any_of(file.weights,
                          [](double weight) { return weight != 1; }))
    file.notes.push_back("weights from column " +
                         ColumnLabel(table.names(), columns[2]));
  constexpr std::string_view kLabel[] = {"label"};
  if (const auto owner = table.Named(kGraphNames);
      owner && std::ranges::count(columns, *owner) == 0) {
    file.owners = table.Ids(rows, std::array{*owner}, file.graphs);
    for (size_t i = 0; table.Named(kLabel) && i < rows.size(); ++i)
      file.edge_labels.push_back(
          table.cell(rows[i], table.Named(kLabel).value_or(0)));
  }
  for (size_t j = 0; j < table.width(); ++j) {
    if (std::ranges::count(columns, j) == 0)
      file.notes.push_back("left out column " + ColumnLabel(table.names(), j));
  }
  if (rows.size() < table.rows())
    file.notes.push_back(absl::StrCat("dropped ", table.rows() - rows.size(),
                                      " with missing values"));
  if (IsTypedDirected(table)) file.directed = true;
  ReadComments(table.comments(), file);
  NoteLookAlikes(file);
  return file;
}

std::vector<GraphFile> SplitByGraph(const GraphFile& file) {
  std::vector<GraphFile> graphs;
  for (const std::string& name : file.graphs.all())
    graphs.push_back(
        {.format = absl::StrCat("graph ", name, " of ", file.format),
         .directed = file.directed,
         .name = name});
  for (size_t e = 0; e < file.owners.size(); ++e) {
    GraphFile& graph = graphs[file.owners[e]];
    for (const size_t end : {2 * e, 2 * e + 1})
      graph.ends.push_back(graph.ids.Code(file.ids.all()[file.ends[end]]));
    if (!file.weights.empty()) graph.weights.push_back(file.weights[e]);
    if (!file.edge_labels.empty())
      graph.edge_labels.push_back(file.edge_labels[e]);
  }
  SortByName(graphs);
  return graphs;
}

void SortByName(std::vector<GraphFile>& graphs) {
  std::ranges::sort(graphs, {}, [](const GraphFile& graph) {
    return std::pair<double, std::string_view>{
        ParseNumber(graph.name).value_or(INFINITY), graph.name};
  });
}

}  // namespace graphinfo
