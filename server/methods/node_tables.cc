#include "server/methods/node_tables.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <filesystem>
#include <numeric>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "core/base/checks.h"
#include "core/base/columns.h"
#include "server/methods/labels.h"

namespace graphinfo {
namespace {

constexpr uint32_t kNoRow = ~uint32_t{0};

// Only as it would be printed, so not 007.
std::optional<int32_t> IntegerOf(const std::string& id) {
  int32_t value = 0;
  const char* const end = id.data() + id.size();
  const auto [stop, error] = std::from_chars(id.data(), end, value);
  const bool padded =
      id.starts_with("-0") || (id.starts_with('0') && id != "0");
  if (error != std::errc() || stop != end || padded) return std::nullopt;
  return value;
}

// Pairs row names with ids.
struct Match {
  template <typename Id>
  Match(const v1::Array& array, size_t nodes, Id id, bool files = false)
      : rows(nodes, kNoRow) {
    absl::flat_hash_map<std::string, uint32_t> positions(nodes);
    for (uint32_t node = 0; node < nodes; ++node)
      positions.emplace(id(node), node);
    for (uint32_t row = 0; const std::string& name : array.row_names()) {
      auto found = positions.find(name);
      // As a spreadsheet may have written a whole number.
      if (double number = 0; found == positions.end() &&
                             name.find_first_of(".+", 1) != std::string::npos &&
                             absl::SimpleAtod(name, &number))
        found = positions.find(NumberText(number));
      if (found == positions.end() && files)
        found = positions.find(std::filesystem::path(name).stem().string());
      if (found == positions.end()) {
        strangers.push_back(name);
      } else if (std::exchange(rows[found->second], row) != kNoRow) {
        repeat = &name;
      }
      ++row;
    }
  }

  size_t unmatched() const { return std::ranges::count(rows, kNoRow); }
  bool by_position() const { return unmatched() == rows.size(); }
  bool in_order() const {
    return unmatched() == 0 && std::ranges::is_sorted(rows);
  }

  std::vector<uint32_t> rows;  // Of each node.
  std::vector<std::string> strangers;
  const std::string* repeat = nullptr;
};

// Where the ids number the rows, from 0 or from 1.
std::vector<std::string> CountedNodes(const EdgeList& edges, size_t rows) {
  if (edges.nodes == 0 ||
      !std::ranges::all_of(edges.ids.texts, [](const auto& id) {
        return IntegerOf(id).has_value();
      }))
    return {};
  const int64_t low = IntegerOf(edges.ids[0]).value_or(0);
  const int64_t high = IntegerOf(edges.ids[edges.nodes - 1]).value_or(0);
  const bool from_one = low >= 1 && std::cmp_equal(high, rows);
  if (!from_one && !(low == 0 && std::cmp_less(high, rows))) return {};
  // One row too many at the end is more likely a header.
  if (!from_one && rows == edges.nodes + 1 &&
      std::cmp_equal(high + 1, edges.nodes))
    return {};
  std::vector<std::string> all(rows);
  for (size_t i = 0; i < rows; ++i)
    all[i] = std::to_string(from_one ? i + 1 : i);
  return all;
}

}  // namespace

absl::StatusOr<std::vector<uint32_t>> RowsOf(const RowOwners& owners,
                                             const NodeTable& table,
                                             size_t rows, bool partial,
                                             Call& call) {
  const size_t named = table.array.row_names_size();
  if (named != 0 && named != rows)
    return Invalid(table.field, ": has ", rows, " rows, but ", named,
                   " row_names");
  const bool nodes = owners.kind == "node";
  Match match(
      table.array, named == 0 ? 0 : owners.size,
      [&](size_t node) { return owners.id(node); }, !nodes);
  if (match.by_position()) {
    if (rows != owners.size)
      return Invalid(
          table.field, ": has ", rows, " rows, but ", owners.whole, " has ",
          owners.size,
          nodes ? " nodes; give the rows ids, or the graph a node list that "
                  "includes any nodes without edges"
                : "",
          rows == owners.size + 1 ? "; or is its first row a header?" : "");
    if (named != 0)
      call.context().Warn(
          "rows_by_position",
          absl::StrCat(table.field, ": no row name, such as \"",
                       table.array.row_names(0), "\", is a ", owners.kind,
                       ", so the rows were taken in the ", owners.kind,
                       "s' order"));
    return std::vector<uint32_t>();
  }
  if (match.repeat != nullptr)
    return Invalid(table.field, ": has two rows for the ", owners.kind, " \"",
                   *match.repeat, "\"");
  if (!match.strangers.empty())
    return Invalid(
        table.field, ": has a row for \"", match.strangers[0],
        "\", which is no ", owners.kind, " of ", owners.whole,
        nodes ? "; if it is one without edges, give a node list" : "");
  const auto lacking = std::ranges::find(match.rows, kNoRow);
  if (lacking != match.rows.end() && !partial)
    return Invalid(table.field, ": has no row for the ", owners.kind, " \"",
                   owners.id(lacking - match.rows.begin()), "\"");
  if (match.in_order()) match.rows.clear();
  return std::move(match.rows);
}

namespace {

// A first column of ids would be taken for data, and its order ignored.
absl::Status CheckHoldsNoIds(const RowOwners& owners, const Points& x) {
  if (x.dimensions() < 2 || x.size() < 10) return absl::OkStatus();
  std::vector<std::string> firsts;
  std::vector<std::string> ids;
  for (size_t i = 0; i < x.size(); ++i) {
    if (x(i, 0) != std::trunc(x(i, 0)) || (i > 0 && x(i, 0) == x(i - 1, 0)))
      return absl::OkStatus();
    firsts.push_back(NumberText(x(i, 0)));
    ids.push_back(owners.id(i));
  }
  if (firsts == ids && x.column_names().empty()) return absl::OkStatus();
  std::ranges::sort(firsts);
  std::ranges::sort(ids);
  if (firsts != ids) return absl::OkStatus();
  return Invalid(x.name(), ": ", ColumnName(x, 0),
                 " holds the ids of the nodes; name it node or id, or if it is "
                 "data, put it later");
}

}  // namespace

absl::StatusOr<std::vector<Role>> ReadRoles(const RowOwners& owners,
                                            const NodeTable& table,
                                            Call& call) {
  static const absl::flat_hash_map<std::string, Role> kRoles = {
      {"", Role::kNone},          {"none", Role::kNone},
      {"train", Role::kTrain},    {"training", Role::kTrain},
      {"val", Role::kValidation}, {"valid", Role::kValidation},
      {"dev", Role::kValidation}, {"validation", Role::kValidation},
      {"test", Role::kTest}};
  ASSIGN_OR_RETURN(const Labels split, ReadByNode(owners, table, call));
  std::vector<Role> meanings;
  for (const std::string& name : split.names) {
    const auto found = kRoles.find(absl::AsciiStrToLower(name));
    if (found == kRoles.end())
      return Invalid(table.field, ": has \"", name,
                     "\"; each must be train, val, test or none");
    meanings.push_back(found->second);
  }
  std::vector<Role> roles;
  roles.reserve(split.of_row.size());
  for (const uint32_t code : split.of_row) roles.push_back(meanings[code]);
  return roles;
}

RowOwners::RowOwners(const Graph& graph)
    : whole(graph.name()),
      kind("node"),
      size(graph.size()),
      id([&graph](size_t node) { return graph.id(node); }),
      numbers(graph.ids().numbers) {}

RowOwners::RowOwners(const pb::RepeatedPtrField<v1::Graph>& graphs)
    : whole("graphs"),
      kind("graph"),
      size(graphs.size()),
      id([&graphs](size_t i) {
        const std::string& name = graphs[static_cast<int>(i)].name();
        return name.empty() ? std::to_string(i) : name;
      }) {}

absl::StatusOr<Labels> ReadByNode(const RowOwners& owners,
                                  const NodeTable& table, Call& call) {
  ASSIGN_OR_RETURN(Labels read, call.ReadLabels(table.field, table.array,
                                                {.may_be_missing = true}));
  ASSIGN_OR_RETURN(std::vector<uint32_t> rows,
                   RowsOf(owners, table, read.of_row.size(), true, call));
  if (rows.empty()) return read;
  for (uint32_t& row : rows)
    row = row == kNoRow ? read.names.size() : read.of_row[row];
  read.names.emplace_back();
  read.classes = read.names.size();
  read.of_row = std::move(rows);
  return read;
}

absl::StatusOr<std::vector<std::string>> NodesOfTables(
    const EdgeList& edges, std::span<const NodeTable> tables, Call& call) {
  const NodeIds& ids = edges.ids;
  std::vector<std::string> all;
  const NodeTable* unnamed = nullptr;
  const NodeTable* reordered = nullptr;
  for (const NodeTable& table : tables) {
    if (!table.given()) continue;
    const Match match(table.array,
                      table.array.row_names().empty() ? 0 : edges.nodes,
                      [&](size_t node) { return ids[node]; });
    if (match.by_position()) {
      unnamed = &table;
      continue;
    }
    if (match.unmatched() > 0) continue;
    if (!match.in_order()) reordered = &table;
    if (edges.nodes + match.strangers.size() <=
        std::max(edges.nodes, all.size()))
      continue;
    pb::RepeatedPtrField<std::string> names;
    for (size_t node = 0; node < edges.nodes; ++node) names.Add(ids[node]);
    names.Add(match.strangers.begin(), match.strangers.end());
    ASSIGN_OR_RETURN(Labels sorted,
                     At(table.field, LabelsOfText(names, {}, call.context())));
    all = std::move(sorted.names);
  }
  if (unnamed == nullptr) return all;
  if (reordered != nullptr)
    return Invalid(unnamed->field, ": has no ids, and ", reordered->field,
                   " lists the nodes out of order; give the graph a node list "
                   "in the order of the rows of ",
                   unnamed->field);
  const auto rows =
      std::max<size_t>(unnamed->array.strings_size(),
                       static_cast<size_t>(call.SizeOf(unnamed->array).rows));
  if (edges.nodes > 1 && unnamed->array.row_names().empty() &&
      !unnamed->array.has_sample() && !IntegerOf(ids[edges.nodes - 1]))
    call.context().Warn("rows_by_position",
                        absl::StrCat(unnamed->field,
                                     ": has no ids, so its rows were paired "
                                     "with the nodes in alphabetical order, \"",
                                     ids[0], "\", \"", ids[1],
                                     "\" and so on; give ids or a node list"));
  if (!all.empty() || rows <= edges.nodes) return all;
  all = CountedNodes(edges, rows);
  if (!all.empty())
    call.context().Warn(
        "isolated_nodes",
        absl::StrCat(unnamed->field, ": its rows were taken as the nodes ",
                     all.front(), " to ", all.back(), ", of which ",
                     rows - edges.nodes, " have no edges"));
  return all;
}

absl::StatusOr<Points> ReadNodePoints(const RowOwners& owners,
                                      const NodeTable& table, Call& call) {
  ASSIGN_OR_RETURN(const Points x, call.ReadPoints(table.field, table.array));
  RETURN_IF_ERROR(CheckPoints(x, 1, call.context()).status());
  ASSIGN_OR_RETURN(const std::vector<uint32_t> rows,
                   RowsOf(owners, table, x.size(), false, call));
  if (table.array.row_names().empty())
    RETURN_IF_ERROR(CheckHoldsNoIds(owners, x));
  if (rows.empty()) return x;
  ASSIGN_OR_RETURN(Matrix<double> ordered, Gather(x, rows, call.context()));
  return Points(call.Keep(std::move(ordered)).row(0), x.size(), x.dimensions(),
                table.field, x.column_names());
}

const float* NodeFloats(const RowOwners& owners, const NodeTable& table,
                        Call& call) {
  const absl::StatusOr<ArrayView> view = call.View(table.array);
  if (!view.ok() || view->layout.dtype() != v1::DATA_TYPE_FLOAT32 ||
      view->layout.shape_size() > 2 || view->size() == 0 ||
      !table.array.levels().empty() ||
      reinterpret_cast<uintptr_t>(view->bytes.data()) % alignof(float) != 0)
    return nullptr;
  const auto rows = RowsOf(owners, table, view->layout.shape(0), false, call);
  const auto* values = reinterpret_cast<const float*>(view->bytes.data());
  return rows.ok() && rows->empty() &&
                 AllFinite(std::span(values, view->size()), call.context())
             ? values
             : nullptr;
}

absl::StatusOr<NodeLabels> ReadNodeLabels(const RowOwners& owners,
                                          const NodeTable& labels,
                                          const NodeTable& split, Call& call) {
  ASSIGN_OR_RETURN(const Labels read, ReadByNode(owners, labels, call));
  const auto has = [&](const char* name) {
    return std::ranges::count(read.names, name) > 0;
  };
  const auto named =
      std::ssize(read.names) - std::ranges::count(read.names, "");
  if (named == 3 && has("-1") && has("0") && has("1"))
    return Invalid(labels.field,
                   ": in -1, 0 and 1, the first may be a class or no label; "
                   "rename it, or leave it empty");
  NodeLabels result;
  std::vector<int32_t> classes;
  for (const std::string& name : read.names) {
    const std::string word = absl::AsciiStrToLower(name);
    const bool marked = named > 2 && (word == "?" || word == "-999" ||
                                      word.starts_with("unlabel") ||
                                      (word == "-1" && !has("-2")));
    if (marked)
      call.context().Warn("unlabelled", absl::StrCat(labels.field, ": ", name,
                                                     " was read as no label"));
    if (word == "unknown" || word == "none" || word == "missing")
      call.context().Warn(
          "doubtful_class",
          absl::StrCat(
              labels.field, ": \"", name,
              "\" was read as a class; leave it empty if it is no label"));
    classes.push_back(name.empty() || marked
                          ? NodeLabels::kUnlabelled
                          : static_cast<int32_t>(result.classes++));
    if (classes.back() != NodeLabels::kUnlabelled) result.names.push_back(name);
  }
  for (const uint32_t code : read.of_row)
    result.of_node.push_back(classes[code]);
  if (split.given()) {
    ASSIGN_OR_RETURN(result.roles, ReadRoles(owners, split, call));
  }
  return result;
}

absl::StatusOr<v1::Array> WriteNodeIds(const RowOwners& owners, Call& call,
                                       std::span<const uint32_t> some,
                                       size_t columns) {
  if (some.empty() && !owners.numbers.empty())
    return call.Write<int32_t>(owners.numbers, columns);
  const auto id = [&](size_t i) {
    return owners.id(some.empty() ? i : some[i]);
  };
  std::vector<int32_t> numbers(some.empty() ? owners.size : some.size());
  std::atomic<bool> whole = true;
  RETURN_IF_ERROR(call.context().ParallelEach(numbers.size(), 8, [&](size_t i) {
    const std::optional<int32_t> number = IntegerOf(id(i));
    numbers[i] = number.value_or(0);
    if (!number && whole) whole = false;
  }));
  if (whole) return call.Write<int32_t>(numbers, columns);
  ASSIGN_OR_RETURN(v1::Array texts, call.WriteTexts(numbers.size(), id));
  if (columns > 0 && !texts.strings().empty()) {
    texts.clear_shape();
    texts.add_shape(static_cast<int32_t>(numbers.size() / columns));
    texts.add_shape(static_cast<int32_t>(columns));
  }
  return texts;
}

}  // namespace graphinfo
