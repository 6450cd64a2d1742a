#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/io/graph_file.h"
#include "client/io/records.h"
#include "client/io/text.h"
#include "proto/fields.h"

namespace graphinfo {
namespace {

std::vector<std::filesystem::path> FilesEnding(
    const std::filesystem::path& folder, const std::string& ending) {
  std::vector<std::filesystem::path> paths;
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(ending) && !name.starts_with('.'))
      paths.push_back(entry.path());
  }
  return paths;
}

// The whole numbers of the folder's NAME`ending` file, `width` to a line; or as
// many as on the first, if that is 0.
absl::StatusOr<std::vector<int32_t>> ReadNumbers(
    const std::filesystem::path& folder, const std::string& ending,
    size_t width, bool counts = true) {
  const std::vector<std::filesystem::path> paths = FilesEnding(folder, ending);
  if (paths.size() != 1)
    return Invalid("has ", paths.size(), " files named NAME", ending,
                   "; a TU folder has one");
  const auto read = [&]() -> absl::StatusOr<std::vector<int32_t>> {
    ASSIGN_OR_RETURN(FileReader file, FileReader::Open(paths[0]));
    ASSIGN_OR_RETURN(TextReader reader,
                     TextReader::Open(std::move(file), "UTF-8"));
    ASSIGN_OR_RETURN(const std::string text, reader.ReadAll());
    std::vector<int32_t> numbers;
    size_t bad_line = 0;
    RETURN_IF_ERROR(ForEachRecord(text, ',', {}, [&](const Record& record) {
      if (width == 0) width = record.fields.size();
      for (const std::string_view field : record.fields) {
        if (record.fields.size() != width ||
            !absl::SimpleAtoi({field.data(), field.size()},
                              &numbers.emplace_back()) ||
            (counts && numbers.back() < 1))
          bad_line = record.line;
      }
      return bad_line == 0;
    }));
    if (bad_line > 0)
      return Invalid("line ", bad_line, " is not ",
                     width == 1   ? "a whole number"
                     : width == 2 ? "two whole numbers"
                                  : absl::StrCat(width, " whole numbers"),
                     counts ? " from 1 on" : "");
    return numbers;
  };
  return At(paths[0].filename(), read());
}

// One for each of `count` lines; none if there is no such file.
absl::StatusOr<std::vector<int32_t>> ReadKinds(
    const std::filesystem::path& folder, const std::string& ending,
    size_t count) {
  if (FilesEnding(folder, ending).empty()) return std::vector<int32_t>();
  ASSIGN_OR_RETURN(std::vector<int32_t> kinds,
                   ReadNumbers(folder, ending, 0, false));
  if (count == 0 || kinds.size() % count != 0)
    return Invalid("NAME", ending, " has ", kinds.size(), " numbers for ",
                   count, " lines");
  return kinds;
}

// The numbers of one line.
std::string KindOf(std::span<const int32_t> kinds, size_t line, size_t count) {
  const size_t width = kinds.size() / count;
  return absl::StrJoin(kinds.subspan(line * width, width), " ");
}

// Their numbers, from 1.
absl::StatusOr<std::vector<int32_t>> Choose(const std::filesystem::path& folder,
                                            const std::string& choice,
                                            int32_t graphs) {
  std::vector<int32_t> chosen;
  if (int32_t label = 0; choice.starts_with("label=") &&
                         absl::SimpleAtoi(choice.substr(6), &label)) {
    ASSIGN_OR_RETURN(const std::vector<int32_t> labels,
                     ReadNumbers(folder, "_graph_labels.txt", 1, false));
    if (std::ssize(labels) != graphs)
      return Invalid("has ", labels.size(), " labels for ", graphs, " graphs");
    for (int32_t graph = 1; graph <= graphs; ++graph) {
      if (labels[graph - 1] == label) chosen.push_back(graph);
    }
    if (chosen.empty()) return Invalid("has no graph with the label ", label);
    return chosen;
  }
  const std::string list =
      choice.empty() ? absl::StrCat("1..", graphs) : choice;
  for (const absl::string_view item : absl::StrSplit(list, ',')) {
    const auto numbers = ExpandRange({item.data(), item.size()}, graphs);
    for (const std::string& number :
         numbers.value_or(std::vector<std::string>(1))) {
      if (!absl::SimpleAtoi(number, &chosen.emplace_back()) ||
          chosen.back() < 1 || chosen.back() > graphs)
        return Invalid(
            "holds ", graphs,
            " graphs; choose among them, counting from 1, as in FOLDER:1");
    }
  }
  return chosen;
}

}  // namespace

absl::StatusOr<std::vector<GraphFile>> ReadTuGraphs(
    const std::filesystem::path& folder, const std::string& choice) {
  ASSIGN_OR_RETURN(const std::vector<int32_t> owners,
                   ReadNumbers(folder, "_graph_indicator.txt", 1));
  ASSIGN_OR_RETURN(const std::vector<int32_t> ends,
                   ReadNumbers(folder, "_A.txt", 2));
  const int32_t graphs = owners.empty() ? 0 : std::ranges::max(owners);
  if (graphs > std::ssize(owners))
    return Invalid("numbers a graph ", graphs, ", but has only ", owners.size(),
                   " nodes");
  ASSIGN_OR_RETURN(const std::vector<int32_t> chosen,
                   Choose(folder, choice, graphs));
  std::vector<GraphFile> all(graphs + 1);
  ASSIGN_OR_RETURN(const std::vector<int32_t> atoms,
                   ReadKinds(folder, "_node_labels.txt", owners.size()));
  ASSIGN_OR_RETURN(const std::vector<int32_t> bonds,
                   ReadKinds(folder, "_edge_labels.txt", ends.size() / 2));
  for (int32_t node = 1; node <= std::ssize(owners); ++node) {
    GraphFile& graph = all[owners[node - 1]];
    graph.nodes.push_back(node);
    if (!atoms.empty())
      graph.node_labels.push_back(KindOf(atoms, node - 1, owners.size()));
  }
  for (size_t e = 0; e < ends.size(); e += 2) {
    const auto [low, high] = std::minmax(ends[e], ends[e + 1]);
    if (high > std::ssize(owners) || owners[low - 1] != owners[high - 1]) {
      return Invalid("the edge from ", ends[e], " to ", ends[e + 1],
                     " is not within one graph of the indicator file");
    }
    GraphFile& graph = all[owners[low - 1]];
    graph.Add(ends[e], ends[e + 1]);
    if (!bonds.empty())
      graph.edge_labels.push_back(KindOf(bonds, e / 2, ends.size() / 2));
  }
  std::vector<GraphFile> files;
  for (const int32_t graph : chosen) {
    files.emplace_back(all[graph]).format =
        absl::StrCat("graph ", graph, " of ", graphs, " in a TU folder");
    files.back().name = std::to_string(graph);
  }
  return files;
}

absl::StatusOr<v1::Array> ReadTuLabels(const std::filesystem::path& folder,
                                       std::span<const GraphFile> graphs) {
  ASSIGN_OR_RETURN(const std::vector<int32_t> owners,
                   ReadNumbers(folder, "_graph_indicator.txt", 1));
  const size_t count = std::ranges::max(owners);
  ASSIGN_OR_RETURN(const std::vector<int32_t> all,
                   ReadKinds(folder, "_graph_labels.txt", count));
  if (all.empty()) return v1::Array();
  const size_t width = all.size() / count;
  std::vector<int32_t> labels;
  for (const GraphFile& graph : graphs) {
    const int32_t* row = &all[(std::stoi(graph.name) - 1) * width];
    labels.insert(labels.end(), row, row + width);
  }
  return MakeArray<int32_t>(labels, width == 1 ? 0 : width);
}

}  // namespace graphinfo
