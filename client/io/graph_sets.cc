#include "client/io/graph_sets.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "absl/strings/str_split.h"
#include "client/io/files.h"
#include "client/io/graph_file.h"

namespace graphinfo {
namespace {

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

}  // namespace

absl::StatusOr<std::string> LoadGraphs(
    const GraphInput& input, const ReadOptions& options,
    pb::RepeatedPtrField<v1::Graph>& graphs) {
  const FileArgument argument = SplitFileArgument(input.source);
  std::error_code ignored;
  const bool folder = std::filesystem::is_directory(argument.path, ignored);
  std::vector<std::string> sources =
      folder ? FilesIn(argument.path) : absl::StrSplit(input.source, ',');
  if (folder && std::ranges::any_of(sources, [](const std::string& path) {
        return path.ends_with("_graph_indicator.txt");
      })) {
    ASSIGN_OR_RETURN(const std::vector<GraphFile> files,
                     At(input.field + ": " + argument.path,
                        ReadTuGraphs(argument.path, argument.choice)));
    for (const GraphFile& file : files) file.Fill(*graphs.Add());
    sources.clear();
  }
  for (std::string& source : sources) {
    if (folder && argument.chooses)
      absl::StrAppend(&source, ":", argument.choice);
    RETURN_IF_ERROR(
        LoadGraph({input.field, source}, options, *graphs.Add()).status());
  }
  if (graphs.empty())
    return Invalid(input.field, ": ", input.source, " holds no graphs");
  return absl::StrCat(graphs.size(), " graphs of ", input.source);
}

}  // namespace graphinfo
