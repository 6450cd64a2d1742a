#include "client/io/graph_sets.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "absl/strings/str_split.h"
#include "client/io/word_table.h"

namespace graphinfo {
namespace {

constexpr std::string_view kLabelNames[] = {"label", "class"};

std::vector<std::string> FilesIn(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder, unreadable)) {
    if (entry.is_regular_file(unreadable) &&
        !entry.path().filename().string().starts_with('.'))
      paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

// Graphs by name, from the tables of a folder.
class Tables {
 public:
  Tables(const GraphFile& edges, const ReadOptions& options)
      : options_(options) {
    for (GraphFile& graph : SplitByGraph(edges))
      graphs_[graph.name] = std::move(graph);
  }

  absl::Status AddNodes(const std::string& path) {
    ASSIGN_OR_RETURN(const Owned rows, Read(path));
    const std::optional<size_t> id = rows.table.Named(kNodeNames);
    if (!id) return Invalid("has no column \"id\" or \"node\"");
    for (size_t i = 0; i < rows.graphs.size(); ++i) {
      GraphFile& graph = *rows.graphs[i];
      graph.nodes.push_back(graph.ids.Code(rows.table.cell(i, *id)));
      if (rows.label)
        graph.node_labels.push_back(rows.table.cell(i, *rows.label));
    }
    return absl::OkStatus();
  }

  absl::Status AddLabels(const std::string& path, GraphSet& set) {
    ASSIGN_OR_RETURN(const Owned rows, Read(path));
    if (!rows.label) return absl::OkStatus();
    v1::Array& labels = set.labels.emplace();
    for (size_t i = 0; i < rows.graphs.size(); ++i) {
      labels.add_row_names(rows.graphs[i]->name);
      labels.add_strings(rows.table.cell(i, *rows.label));
    }
    return absl::OkStatus();
  }

  std::vector<GraphFile> Take() {
    std::vector<GraphFile> all;
    all.reserve(graphs_.size());
    for (auto& [name, graph] : graphs_) all.push_back(std::move(graph));
    SortByName(all);
    return all;
  }

 private:
  struct Owned {
    WordTable table;
    std::optional<size_t> label = {};
    std::vector<GraphFile*> graphs = {};  // Of each row.
  };

  absl::StatusOr<Owned> Read(const std::string& path) {
    ASSIGN_OR_RETURN(FileReader file, FileReader::Open(path));
    ASSIGN_OR_RETURN(const std::string text,
                     ReadText(std::move(file), options_));
    ASSIGN_OR_RETURN(WordTable table, WordTable::Parse(text, 1, true));
    const std::optional<size_t> owner = table.Named(kGraphNames);
    if (!owner) return Invalid("has no column \"graph\"");
    Owned rows{std::move(table)};
    rows.label = rows.table.Named(kLabelNames);
    for (size_t i = 0; i < rows.table.rows(); ++i) {
      const std::string& name = rows.table.cell(i, *owner);
      rows.graphs.push_back(&graphs_[name]);
      rows.graphs.back()->name = name;
    }
    return rows;
  }

  const ReadOptions& options_;
  std::map<std::string, GraphFile> graphs_;
};

absl::StatusOr<std::vector<GraphFile>> ReadFiles(
    std::span<const std::string> sources, const ReadOptions& options) {
  std::vector<GraphFile> files;
  for (const std::string& source : sources) {
    const FileArgument argument = SplitFileArgument(source);
    if (argument.path.empty())
      return Invalid("there is no file \"", source, "\"");
    ASSIGN_OR_RETURN(GraphFile file,
                     At(argument.path, ReadGraphFile(argument, options)));
    if (file.graphs.all().size() > 1) {
      std::ranges::move(SplitByGraph(file), std::back_inserter(files));
      continue;
    }
    if (file.name.empty())
      file.name = std::filesystem::path(argument.path).stem();
    files.push_back(std::move(file));
  }
  return files;
}

absl::StatusOr<std::vector<GraphFile>> ReadFolder(const FileArgument& folder,
                                                  const ReadOptions& options,
                                                  GraphSet& set) {
  std::vector<std::string> paths = FilesIn(folder.path);
  const auto find = [&](const char* ending) {
    const auto found = std::ranges::find_if(
        paths, [&](const std::string& path) { return path.ends_with(ending); });
    return found == paths.end() ? "" : *found;
  };
  if (!find("_graph_indicator.txt").empty()) {
    ASSIGN_OR_RETURN(std::vector<GraphFile> files,
                     At(folder.path, ReadTuGraphs(folder.path, folder.choice)));
    if (files.empty()) return files;
    ASSIGN_OR_RETURN(v1::Array labels,
                     At(folder.path, ReadTuLabels(folder.path, files)));
    if (labels.has_raw()) set.labels = std::move(labels);
    return files;
  }
  if (const std::string path = find("/edges.csv"); !path.empty()) {
    ASSIGN_OR_RETURN(
        const GraphFile edges,
        At(path,
           ReadGraphFile({path, folder.choice, folder.chooses}, options)));
    if (!edges.owners.empty()) {
      Tables tables(edges, options);
      if (const std::string nodes = find("/nodes.csv"); !nodes.empty())
        RETURN_IF_ERROR(At(nodes, tables.AddNodes(nodes)));
      if (const std::string graphs = find("/graphs.csv"); !graphs.empty())
        RETURN_IF_ERROR(At(graphs, tables.AddLabels(graphs, set)));
      return tables.Take();
    }
  }
  for (std::string& path : paths)
    path += folder.chooses ? ":" + folder.choice : "";
  return ReadFiles(paths, options);
}

}  // namespace

absl::StatusOr<GraphSet> LoadGraphs(const GraphInput& input,
                                    const ReadOptions& options) {
  const FileArgument argument = SplitFileArgument(input.source);
  // The commas of one file's choice of columns part no files.
  std::vector<std::string> sources = absl::StrSplit(input.source, ',');
  if (!argument.path.empty() && SplitFileArgument(sources.back()).path.empty())
    sources = {input.source};
  GraphSet set;
  std::error_code ignored;
  const bool folder = sources.size() == 1 &&
                      std::filesystem::is_directory(argument.path, ignored);
  ASSIGN_OR_RETURN(const std::vector<GraphFile> files,
                   At(input.field, folder ? ReadFolder(argument, options, set)
                                          : ReadFiles(sources, options)));
  if (files.empty())
    return Invalid(input.field, ": ", input.source, " holds no graphs");
  for (const GraphFile& file : files) file.Fill(set.graphs.emplace_back());
  set.summary = absl::StrCat(files.size(), " graphs of ", input.source);
  return set;
}

}  // namespace graphinfo
