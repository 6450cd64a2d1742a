#include "server/methods/examples.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "server/methods/graphs.h"
#include "server/methods/labels.h"

namespace graphinfo {
namespace {

bool IsWhole(double value, double lowest, double highest) {
  return value >= lowest && value <= highest && value == std::trunc(value);
}

// The key of each kind.
absl::StatusOr<std::vector<double>> ReadKeys(const std::string& field,
                                             const v1::Array& array,
                                             Call& call) {
  std::vector<double> keys;
  keys.reserve(array.strings_size());
  for (const std::string& kind : array.strings()) keys.push_back(KeyOf(kind));
  if (!keys.empty()) return keys;
  ASSIGN_OR_RETURN(
      const Labels kinds,
      call.ReadLabels(field.c_str(), array, {.may_be_missing = true}));
  for (const uint32_t code : kinds.of_row)
    keys.push_back(KeyOf(kinds.names[code]));
  return keys;
}

absl::Status AddKinds(const v1::Graph& given, LabelledGraph& own, Call& call) {
  const std::string& name = own.graph.name();
  if (given.has_node_labels()) {
    ASSIGN_OR_RETURN(own.node_keys, ReadKeys(name + ".node_labels",
                                             given.node_labels(), call));
    if (own.node_keys.size() != own.graph.size())
      return Invalid(name, ".node_labels: has ", own.node_keys.size(),
                     " rows, but there are ", own.graph.size(), " nodes");
  }
  if (!given.has_edge_labels() || own.graph.edges() == 0)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(std::vector<double> keys,
                   ReadKeys(name + ".edge_labels", given.edge_labels(), call));
  for (double& key : keys) key += 1;
  absl::StatusOr<Graph> kinds =
      ReadGraph(name, given, call, {.other_weights = keys});
  if (absl::IsInvalidArgument(kinds.status()) ||
      (kinds.ok() && kinds->directed()))
    return Invalid(name,
                   ".edge_labels: needs a row for each edge, and one label for "
                   "an edge listed twice");
  ASSIGN_OR_RETURN(own.edge_keys, std::move(kinds));
  return absl::OkStatus();
}

absl::StatusOr<Targets> WithRoles(Targets targets, const RowOwners& owners,
                                  const NodeTable& split, Call& call) {
  if (split.given()) {
    ASSIGN_OR_RETURN(targets.roles, ReadRoles(owners, split, call));
  }
  return targets;
}

// Takes -999 or -9999 for no label, where all other amounts are far above it.
void ForgetMarkers(Targets& targets, Context& context) {
  const auto marks = [](double value) {
    return value == -999 || value == -9999;
  };
  const std::span<const double> values = targets.values.values();
  if (!std::ranges::any_of(values, marks) ||
      std::ranges::any_of(
          values, [&](double value) { return value < -100 && !marks(value); }))
    return;
  for (size_t i = 0; i < values.size(); ++i)
    targets.known[i] = targets.known[i] && !marks(values[i]);
  context.Warn("missing_labels",
               "labels: -999 and -9999 were taken to mean no label");
}

// Of texts such as "2;7".
absl::StatusOr<Targets> SplitLabels(const Labels& read, Call& call) {
  pb::RepeatedPtrField<std::string> parts;
  std::vector<std::vector<int>> of_name;
  for (const std::string& name : read.names) {
    of_name.emplace_back();
    for (const absl::string_view part :
         absl::StrSplit(name, ';', absl::SkipWhitespace())) {
      of_name.back().push_back(parts.size());
      parts.Add(std::string(absl::StripAsciiWhitespace(part)));
    }
  }
  ASSIGN_OR_RETURN(Labels classes, LabelsOfText(parts, {}, call.context()));
  if (classes.classes < 1 || classes.classes > Targets::kMostClasses)
    return Invalid("labels: has ", classes.classes,
                   " classes; the limits are 1 and ", Targets::kMostClasses);
  Targets targets{{TargetKind::kLabels, std::move(classes.names)},
                  {},
                  Matrix<double>::Zeros(read.of_row.size(), classes.classes)};
  for (const uint32_t code : read.of_row) {
    for (const int part : of_name[code])
      targets.values(targets.size(), classes.of_row[part]) = 1;
    targets.known.push_back(!read.names[code].empty());
  }
  return targets;
}

absl::StatusOr<Targets> ReadLabelColumns(const RowOwners& graphs,
                                         const NodeTable& table, Call& call) {
  ASSIGN_OR_RETURN(const Points x, call.ReadPoints(table.field, table.array));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> rows,
                   RowsOf(graphs, table, x.size(), false, call));
  Targets targets{
      {TargetKind::kLabels}, {}, Matrix<double>(x.size(), x.dimensions())};
  for (size_t j = 0; j < x.dimensions(); ++j)
    targets.outputs.classes.push_back(
        x.column_names().empty() ? std::to_string(j) : x.column_names()[j]);
  for (size_t g = 0; g < x.size(); ++g) {
    const size_t i = rows.empty() ? g : rows[g];
    const std::span row(x.row(i), x.dimensions());
    targets.known.push_back(!std::ranges::all_of(
        row, [](double value) { return std::isnan(value); }));
    for (size_t j = 0; j < row.size(); ++j) {
      if (targets.known.back() && !IsWhole(row[j], 0, 1))
        return Invalid(table.field, ": row ", i, ", column ", j, " is ", row[j],
                       "; in more than one column, labels are 0 or 1");
      targets.values(g, j) = row[j];
    }
  }
  return targets;
}

}  // namespace

absl::Status NodeExamples::Read(const v1::Graph& graph, const v1::Array& dense,
                                const v1::SparseTable& sparse,
                                std::vector<NodeTable> tables, Call& call) {
  const NodeTable table{"features", dense};
  const bool compressed = &sparse != &v1::SparseTable::default_instance();
  if (table.given() && compressed)
    return Invalid("features, sparse_features: give only one");
  tables.push_back(compressed ? NodeTable{"features", sparse.counts()} : table);
  ASSIGN_OR_RETURN(
      graph_, ReadGraph("graph", graph, call, {.tables = std::move(tables)}));
  if (compressed) return ReadSparse(sparse, call);
  ASSIGN_OR_RETURN(features_, ReadFeatures(graph_, table, call));
  return absl::OkStatus();
}

absl::Status NodeExamples::ReadSparse(const v1::SparseTable& table,
                                      Call& call) {
  std::vector<int32_t> shape;
  ASSIGN_OR_RETURN(const auto counts, call.ReadValues("sparse_features.counts",
                                                      table.counts(), shape));
  ASSIGN_OR_RETURN(
      const auto columns,
      call.ReadValues("sparse_features.columns", table.columns(), shape));
  ASSIGN_OR_RETURN(const auto values, call.ReadValues("sparse_features.values",
                                                      table.values(), shape));
  std::vector<size_t> starts = {0};
  for (const double count : counts) {
    if (!IsWhole(count, 0, table.width())) break;
    starts.push_back(starts.back() + static_cast<size_t>(count));
  }
  if (table.width() < 1 || starts.size() <= counts.size() ||
      starts.back() != columns.size() || values.size() != columns.size())
    return Invalid(
        "sparse_features: its counts must be from 0 to its width, and add up "
        "to the "
        "length of its columns and of its values");
  ASSIGN_OR_RETURN(
      const std::vector<uint32_t> rows,
      RowsOf(graph_, {"features", table.counts()}, counts.size(), false, call));
  sparse_ = SparseMatrix<double>::Sized({0}, values.size());
  for (size_t node = 0, entry = 0; node < counts.size(); ++node) {
    const size_t i = rows.empty() ? node : rows[node];
    for (size_t k = starts[i]; k < starts[i + 1]; ++k, ++entry) {
      if (!IsWhole(columns[k], k == starts[i] ? 0 : columns[k - 1] + 1,
                   table.width() - 1))
        return Invalid("sparse_features: row ", i, " has the column ",
                       columns[k],
                       "; they must ascend, and be below the width");
      if (!std::isfinite(values[k]))
        return Invalid("features: row ", i, ", column ", columns[k],
                       " is not a finite number");
      sparse_.indices[entry] = static_cast<uint32_t>(columns[k]);
      sparse_.values[entry] = values[k];
    }
    sparse_.starts.push_back(entry);
  }
  features_ = FeatureTable::Of(sparse_, table.width());
  return absl::OkStatus();
}

absl::StatusOr<FeatureTable> ReadFeatures(const RowOwners& owners,
                                          const NodeTable& table, Call& call) {
  if (!table.given()) return FeatureTable();
  const auto columns = static_cast<size_t>(call.SizeOf(table.array).columns);
  if (const float* floats = NodeFloats(owners, table, call);
      floats != nullptr && table.array.column_names().empty())
    return FeatureTable::Of(floats, owners.size, columns);
  ASSIGN_OR_RETURN(const Points x, ReadNodePoints(owners, table, call));
  return FeatureTable::Of(x);
}

absl::StatusOr<std::vector<LabelledGraph>> ReadLabelledGraphs(
    const pb::RepeatedPtrField<v1::Graph>& graphs, Call& call) {
  if (graphs.empty()) return Invalid("graphs: is missing");
  ASSIGN_OR_RETURN(std::vector<Graph> plain,
                   ReadGraphs("graphs", graphs, call));
  std::vector<LabelledGraph> all(plain.size());
  RETURN_IF_ERROR(call.context().ParallelTry(all.size(), [&](size_t g) {
    Context context(&call.context());
    Call own = call.Scratch(context);
    all[g].graph = std::move(plain[g]);
    return AddKinds(graphs[static_cast<int>(g)], all[g], own);
  }));
  return all;
}

absl::StatusOr<Targets> ReadNodeTargets(const Graph& graph,
                                        const NodeTable& labels,
                                        const NodeTable& split,
                                        std::optional<bool> regression,
                                        Call& call) {
  ASSIGN_OR_RETURN(const Labels read, ReadByNode(graph, labels, call));
  std::vector<double> numbers(read.names.size());
  const std::string* text = nullptr;
  for (size_t k = 0; k < numbers.size(); ++k) {
    if (!read.names[k].empty() &&
        (!absl::SimpleAtod(read.names[k], &numbers[k]) ||
         !std::isfinite(numbers[k])))
      text = &read.names[k];
  }
  Targets targets{{TargetKind::kNumber}, {}, Matrix<double>(graph.size(), 1)};
  for (const uint32_t code : read.of_row) {
    targets.values(targets.size(), 0) = numbers[code];
    targets.known.push_back(!read.names[code].empty());
  }
  const LabelKind kind = KindOf(read);
  if (!regression && kind == LabelKind::kEither)
    return Invalid("labels: its ",
                   read.names.size() - std::ranges::count(read.names, ""),
                   " whole numbers may be amounts or classes; set regression "
                   "to true or false");
  if (!regression.value_or(kind != LabelKind::kClasses)) {
    ASSIGN_OR_RETURN(NodeLabels classes,
                     ReadNodeLabels(graph, labels, split, call));
    return Targets::OfClasses(std::move(classes));
  }
  if (text != nullptr)
    return Invalid("labels: has \"", *text, "\", but regression needs numbers");
  ForgetMarkers(targets, call.context());
  return WithRoles(std::move(targets), graph, split, call);
}

absl::StatusOr<Targets> ReadGraphTargets(const RowOwners& graphs,
                                         const NodeTable& labels,
                                         const NodeTable& split, Call& call) {
  Targets targets;
  if (call.SizeOf(labels.array).columns > 1) {
    ASSIGN_OR_RETURN(targets, ReadLabelColumns(graphs, labels, call));
    return WithRoles(std::move(targets), graphs, split, call);
  }
  ASSIGN_OR_RETURN(const Labels read, ReadByNode(graphs, labels, call));
  for (const std::string& name : read.names) {
    if (absl::StrContains(name, ';')) {
      ASSIGN_OR_RETURN(targets, SplitLabels(read, call));
      return WithRoles(std::move(targets), graphs, split, call);
    }
  }
  RETURN_IF_ERROR(CheckClasses(read));
  ASSIGN_OR_RETURN(NodeLabels classes,
                   ReadNodeLabels(graphs, labels, split, call));
  return Targets::OfClasses(std::move(classes));
}

}  // namespace graphinfo
