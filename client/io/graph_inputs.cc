#include "client/io/graph_inputs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/io/graph_file.h"
#include "client/io/npy.h"
#include "client/io/table.h"
#include "client/io/word_table.h"

namespace graphinfo {
namespace {

constexpr char kMatrix[] = "matrix";

GraphFile FromAdjacency(std::span<const double> entries, int32_t n,
                        std::span<const std::string> names) {
  GraphFile file{.format = "an adjacency matrix", .matrix = true};
  for (const std::string& name : names)
    file.nodes.push_back(file.ids.Code(name));
  if (names.empty()) file.CountNodes(0, n);
  for (size_t cell = 0; cell < entries.size(); ++cell) {
    if (entries[cell] == 0) continue;
    file.Add(file.nodes[cell / n], file.nodes[cell % n]);
    file.weights.push_back(entries[cell]);
  }
  return file;
}

// A square of 2 or 3 rows may as well be that many edges.
absl::StatusOr<bool> IsAdjacency(std::span<const double> entries, size_t n) {
  if (n != 2 && n != 3) return true;
  bool simple = true;
  bool ids = true;
  for (size_t cell = 0; cell < entries.size(); ++cell) {
    const double entry = entries[cell];
    simple =
        simple &&
        entry == (cell / n == cell % n ? 0 : entries[cell % n * n + cell / n]);
    ids = ids && (cell % n == 2 || entry == std::trunc(entry));
  }
  if (simple || !ids) return true;
  if (std::ranges::max(entries) > 1) return false;
  return Invalid("may be a matrix or ", n,
                 " edges; say which, as in FILE:matrix or FILE:0,1");
}

// Nothing if the text is no square table of numbers.
absl::StatusOr<std::optional<GraphFile>> ParseAdjacency(
    const std::string& text, const ReadOptions& options, bool told) {
  absl::StatusOr<Table> table =
      Table::Open(TextReader::Of(text), options.header);
  if (!table.ok())
    return told ? table.status()
                : absl::StatusOr<std::optional<GraphFile>>(std::nullopt);
  const TableLayout& layout = table->layout();
  const bool named_rows = layout.kinds[0] == ColumnKind::kIndex ||
                          layout.kinds[0] == ColumnKind::kText;
  std::vector<ColumnChoice> choices = {{"the matrix", {}}};
  for (size_t j = named_rows ? 1 : 0; j < layout.kinds.size(); ++j) {
    if (layout.kinds[j] != ColumnKind::kBlank) choices[0].columns.push_back(j);
  }
  const size_t n = choices[0].columns.size();
  if (n == 0 || (!told && n < 4 && CountLineEnds(text) > 20))
    return std::nullopt;
  if (named_rows) choices.push_back({"the matrix", {0}, true});
  const absl::StatusOr<std::vector<v1::Array>> arrays =
      table->Read(choices, Missing::kRefuse);
  // No edge list is this wide without a header.
  const bool edge_names =
      std::ranges::any_of(layout.names, [](const std::string& name) {
        return name != "V1" && name.size() > 1 &&
               std::ranges::count(kSourceNames, absl::AsciiStrToLower(name)) >
                   0;
      });
  if (edge_names && !told) return std::nullopt;
  const bool wide = told || (n > 5 && (layout.names.empty() || named_rows ||
                                       CountLineEnds(text) < n + 5));
  if (!arrays.ok())
    return wide ? arrays.status()
                : absl::StatusOr<std::optional<GraphFile>>(std::nullopt);
  const v1::Array& matrix = arrays->front();
  if (!std::cmp_equal(matrix.shape(0), n)) {
    if (!wide) return std::nullopt;
    return Invalid("has ", matrix.shape(0), " rows and ", n,
                   " columns, so it is no adjacency matrix; ",
                   layout.may_have_header
                       ? "pass --header if its first line is one"
                       : "for an edge list, choose its columns as in FILE:0,1");
  }
  const std::vector<std::string> names(matrix.column_names().begin(),
                                       matrix.column_names().end());
  const v1::Array& rows = arrays->back();
  std::vector<std::string> row_names(rows.levels().begin(),
                                     rows.levels().end());
  if (named_rows && row_names.empty()) {
    ASSIGN_OR_RETURN(const std::vector<double> numbers, ToDoubles(rows));
    for (const double number : numbers)
      row_names.push_back(absl::StrFormat("%.17g", number));
  }
  const bool rows_match = named_rows && row_names == names;
  if (named_rows && !rows_match &&
      std::is_permutation(names.begin(), names.end(), row_names.begin(),
                          row_names.end()))
    return Invalid("its rows and columns name the nodes in different orders");
  ASSIGN_OR_RETURN(const std::vector<double> entries, ToDoubles(matrix));
  if (!told && !rows_match) {
    if (!names.empty() &&
        std::ranges::count(kSourceNames, absl::AsciiStrToLower(names[0])) > 0 &&
        names[0] != "V1")
      return std::nullopt;
    ASSIGN_OR_RETURN(const bool adjacency, IsAdjacency(entries, n));
    if (!adjacency) return std::nullopt;
  }
  return FromAdjacency(entries, static_cast<int32_t>(n), names);
}

absl::StatusOr<GraphFile> ParseNpyGraph(std::string bytes,
                                        const std::string& choice) {
  ASSIGN_OR_RETURN(const v1::Array array, ParseNpy(std::move(bytes)));
  const int32_t rows = array.shape(0);
  const int32_t columns = array.shape_size() == 2 ? array.shape(1) : 1;
  ASSIGN_OR_RETURN(const std::vector<double> entries, ToDoubles(array));
  if (rows == columns && (choice.empty() || choice == kMatrix)) {
    ASSIGN_OR_RETURN(const bool adjacency,
                     choice.empty() ? IsAdjacency(entries, rows) : true);
    if (adjacency) return FromAdjacency(entries, rows, {});
  }
  if (choice == kMatrix || (columns != 2 && columns != 3))
    return Invalid("has shape ", ShapeText(array.shape()),
                   "; a graph is a square matrix, or edges in 2 or 3 columns");
  if (!choice.empty() && choice != "0,1" && choice != "0,1,2")
    return Invalid("the edges of a .npy file are its columns 0,1 or 0,1,2");
  GraphFile file{"an edge list"};
  // Such ids need no names.
  const bool small = std::ranges::all_of(
      entries, [](double entry) { return std::abs(entry) < 0x1p31; });
  for (size_t cell = 0; cell < entries.size(); ++cell) {
    const double entry = entries[cell];
    if (cell % columns == 2) {
      if (choice != "0,1") file.weights.push_back(entry);
    } else if (entry == std::trunc(entry) && std::abs(entry) < 0x1p53) {
      file.ends.push_back(
          small ? static_cast<int32_t>(entry)
                : file.ids.Code(std::to_string(static_cast<int64_t>(entry))));
    } else {
      return Invalid("row ", cell / columns, " has the node ", entry,
                     "; ids here are whole numbers below 2^53");
    }
  }
  return file;
}

}  // namespace

absl::StatusOr<std::string> ReadText(FileReader file,
                                     const ReadOptions& options) {
  ASSIGN_OR_RETURN(TextReader reader,
                   TextReader::Open(std::move(file), options.encoding));
  return reader.ReadAll();
}

absl::StatusOr<GraphFile> ReadGraphFile(const FileArgument& argument,
                                        const ReadOptions& options) {
  if (std::error_code ignored;
      std::filesystem::is_directory(argument.path, ignored)) {
    ASSIGN_OR_RETURN(std::vector<GraphFile> files,
                     ReadTuGraphs(argument.path, argument.choice));
    if (files.size() == 1) return std::move(files[0]);
    return Invalid("holds ", files.size(),
                   " graphs; choose one, counting from 1, as in FOLDER:1");
  }
  ASSIGN_OR_RETURN(FileReader file, FileReader::Open(argument.path));
  if (IsNpy(file.head())) {
    ASSIGN_OR_RETURN(std::string bytes, file.ReadAll());
    return ParseNpyGraph(std::move(bytes), argument.choice);
  }
  ASSIGN_OR_RETURN(const std::string text, ReadText(std::move(file), options));
  const absl::string_view start = absl::StripLeadingAsciiWhitespace(text);
  if (absl::StartsWithIgnoreCase(start, "%%MatrixMarket"))
    return ParseMatrixMarket({start.data(), start.size()});
  if (absl::StartsWith(start, "<?") || absl::StartsWith(start, "<!") ||
      absl::StartsWith(start, "<graphml"))
    return ParseGraphMl(text, argument.choice);
  if (absl::StartsWith(start, "% bip") || argument.path.ends_with(".lgl"))
    return Invalid(
        "is LGL, or bipartite with two sets of ids; save it as GraphML, or as "
        "an edge list with an id for each node");
  const std::string head = absl::AsciiStrToLower(start.substr(0, 400));
  for (const char* mark : {"*vertices", "graph [", "graph\n[", "graph\r\n[",
                           "graph {", "\"nodes\":"}) {
    if (absl::StrContains(head, mark))
      return Invalid(
          "is GML, Pajek, DOT or JSON; save it as GraphML or an edge list");
  }
  if (argument.choice.empty() || argument.choice == kMatrix) {
    ASSIGN_OR_RETURN(std::optional<GraphFile> matrix,
                     ParseAdjacency(text, options, argument.choice == kMatrix));
    if (matrix) return *std::move(matrix);
  }
  return ParseEdgeList(text,
                       {argument.choice, options.header, options.drop_missing});
}

namespace {

// A file of many graphs is no graph, unless its columns are chosen.
absl::StatusOr<GraphFile> ReadOneGraph(FileArgument argument,
                                       const ReadOptions& options) {
  constexpr std::string_view kMark = "graph=";
  const std::string choice = argument.choice.starts_with(kMark)
                                 ? std::exchange(argument.choice, "")
                                 : "";
  ASSIGN_OR_RETURN(GraphFile file, ReadGraphFile(argument, options));
  if (choice.empty() && (file.graphs.all().size() < 2 || argument.chooses))
    return file;
  if (choice.empty())
    return Invalid(
        "holds ", file.graphs.all().size(),
        " graphs; choose one, as in FILE:graph=", file.graphs.all()[0],
        ", or merge them with FILE:source,target");
  for (GraphFile& graph : SplitByGraph(file)) {
    if (graph.name == choice.substr(kMark.size())) return std::move(graph);
  }
  return Invalid("has no edge with ", choice);
}

absl::StatusOr<v1::Array> ReadNodeList(const FileArgument& argument,
                                       const GraphFile& graph,
                                       const ReadOptions& options) {
  ASSIGN_OR_RETURN(FileReader file, FileReader::Open(argument.path));
  if (IsNpy(file.head())) {
    ASSIGN_OR_RETURN(std::string bytes, file.ReadAll());
    return ParseNpy(std::move(bytes));
  }
  ASSIGN_OR_RETURN(const std::string text, ReadText(std::move(file), options));
  ASSIGN_OR_RETURN(WordTable table, WordTable::Parse(text, 1, std::nullopt));
  // Above a list whose other names all have edges, a name without any is a
  // heading.
  const std::vector<std::string>& known = graph.ids.all();
  if (table.names().empty() &&
      (argument.chooses
           ? !absl::ascii_isdigit(argument.choice[0])
           : table.width() > 1 && !known.empty() &&
                 std::ranges::count(known, table.cell(0, 0)) == 0 &&
                 !absl::ascii_isdigit(table.cell(0, 0)[0]))) {
    if (!argument.chooses)
      return Invalid("line ", table.line(0),
                     " may be a header; name the column of ids, as in "
                     "FILE:name or FILE:0");
    ASSIGN_OR_RETURN(table, WordTable::Parse(text, 1, true));
  }
  std::vector<size_t> columns = {table.Named(kNodeNames).value_or(0)};
  if (argument.chooses) {
    ASSIGN_OR_RETURN(
        columns, FindColumns(argument.choice, table.names(), table.width()));
  }
  if (columns.size() != 1)
    return Invalid("ids are one column, not ", columns.size());
  std::vector<size_t> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  Names ids;
  const std::vector<int32_t> codes = table.Ids(rows, columns, ids);
  return ids.ArrayOf(codes);
}

absl::StatusOr<FileArgument> ExistingFile(const std::string& field,
                                          const std::string& source) {
  FileArgument argument = SplitFileArgument(source);
  if (argument.path.empty())
    return Invalid(field, ": there is no file \"",
                   source.substr(0, source.find(':')), "\"");
  return argument;
}

}  // namespace

void GraphFile::CountNodes(int32_t first, size_t count) {
  nodes.resize(count);
  std::iota(nodes.begin(), nodes.end(), first);
}

void GraphFile::Fill(v1::Graph& graph) const {
  *graph.mutable_edges() = ids.ArrayOf(ends, 2);
  if (!weights.empty()) *graph.mutable_weights() = MakeArray<double>(weights);
  if (!nodes.empty()) *graph.mutable_nodes() = ids.ArrayOf(nodes);
  if (directed && !graph.has_directed()) graph.set_directed(*directed);
  graph.set_matrix(matrix);
  graph.set_name(name);
  if (!node_labels.empty())
    graph.mutable_node_labels()->mutable_strings()->Assign(node_labels.begin(),
                                                           node_labels.end());
  if (!edge_labels.empty())
    graph.mutable_edge_labels()->mutable_strings()->Assign(edge_labels.begin(),
                                                           edge_labels.end());
}

absl::StatusOr<std::string> LoadGraph(const GraphInput& input,
                                      const ReadOptions& options,
                                      v1::Graph& graph) {
  ASSIGN_OR_RETURN(const FileArgument argument,
                   ExistingFile(input.field, input.source));
  ASSIGN_OR_RETURN(GraphFile file, At(input.field + ": " + argument.path,
                                      ReadOneGraph(argument, options)));
  file.Fill(graph);
  if (!input.nodes.empty()) {
    ASSIGN_OR_RETURN(const FileArgument list,
                     ExistingFile("nodes", input.nodes));
    ASSIGN_OR_RETURN(
        *graph.mutable_nodes(),
        At("nodes: " + list.path, ReadNodeList(list, file, options)));
  }
  if (graph.directed()) file.notes.emplace_back("directed");
  file.notes.insert(file.notes.begin(), file.format);
  const size_t nodes =
      graph.has_nodes() ? graph.nodes().shape(0) : file.ids.all().size();
  return absl::StrCat(
      nodes > 0 ? absl::StrCat(nodes, " nodes, ") : "", file.ends.size() / 2,
      file.matrix ? " entries of " : " edges of ", argument.path, " (",
      absl::StrJoin(file.notes, "; "), ")");
}

absl::StatusOr<v1::Array> LoadIdPairs(const std::string& source,
                                      const ReadOptions& options) {
  const FileArgument argument = SplitFileArgument(source);
  GraphFile file;
  if (argument.path.empty() && absl::StrContains(source, ',')) {
    ASSIGN_OR_RETURN(
        file,
        ParseEdgeList(absl::StrReplaceAll(source, {{";", "\n"}}), {"", false}));
  } else {
    RETURN_IF_ERROR(ExistingFile("file", source).status());
    ASSIGN_OR_RETURN(file, At(argument.path, ReadOneGraph(argument, options)));
  }
  return file.ids.ArrayOf(file.ends, 2);
}

absl::StatusOr<std::optional<v1::SparseTable>> LoadSparse(
    const std::string& source, const ReadOptions& options) {
  // A look into a pipe would take its first bytes.
  if (std::error_code ignored;
      !std::filesystem::is_regular_file(source, ignored))
    return std::nullopt;
  ASSIGN_OR_RETURN(FileReader file, FileReader::Open(source));
  if (!absl::StrContains(std::string(file.head()), "%%MatrixM"))
    return std::nullopt;
  ASSIGN_OR_RETURN(const std::string text, ReadText(std::move(file), options));
  return ParseMatrixMarketRows(text);
}

}  // namespace graphinfo
