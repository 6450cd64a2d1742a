#include <algorithm>

#include "absl/strings/numbers.h"
#include "client/io/graph_file.h"
#include "client/io/records.h"
#include "client/io/text.h"

namespace graphinfo {
namespace {

// The whole numbers of the folder's NAME`ending` file, `width` to a line.
absl::StatusOr<std::vector<int32_t>> ReadNumbers(
    const std::filesystem::path& folder, const std::string& ending,
    size_t width) {
  std::vector<std::filesystem::path> paths;
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(ending) && !name.starts_with('.'))
      paths.push_back(entry.path());
  }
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
      for (const std::string_view field : record.fields) {
        if (record.fields.size() != width ||
            !absl::SimpleAtoi({field.data(), field.size()},
                              &numbers.emplace_back()) ||
            numbers.back() < 1)
          bad_line = record.line;
      }
      return bad_line == 0;
    }));
    if (bad_line > 0)
      return Invalid("line ", bad_line, " is not ",
                     width == 1 ? "a whole number" : "two whole numbers",
                     " from 1 on");
    return numbers;
  };
  return At(paths[0].filename(), read());
}

}  // namespace

absl::StatusOr<GraphFile> ReadTuGraph(const std::filesystem::path& folder,
                                      const std::string& number) {
  ASSIGN_OR_RETURN(const std::vector<int32_t> owners,
                   ReadNumbers(folder, "_graph_indicator.txt", 1));
  ASSIGN_OR_RETURN(const std::vector<int32_t> ends,
                   ReadNumbers(folder, "_A.txt", 2));
  const int32_t graphs = owners.empty() ? 0 : std::ranges::max(owners);
  int32_t wanted = 1;
  if (number.empty()
          ? graphs != 1
          : !absl::SimpleAtoi(number, &wanted) || wanted < 1 || wanted > graphs)
    return Invalid("holds ", graphs,
                   " graphs; choose one, counting from 1, as in FOLDER:1");

  GraphFile file{
      absl::StrCat("graph ", wanted, " of ", graphs, " in a TU folder")};
  for (int32_t node = 1; node <= std::ssize(owners); ++node) {
    if (owners[node - 1] == wanted) file.nodes.push_back(node);
  }
  for (size_t e = 0; e < ends.size(); e += 2) {
    const auto [low, high] = std::minmax(ends[e], ends[e + 1]);
    if (high > std::ssize(owners) || owners[low - 1] != owners[high - 1]) {
      return Invalid("the edge from ", ends[e], " to ", ends[e + 1],
                     " is not within one graph of the indicator file");
    }
    if (owners[low - 1] == wanted) file.Add(ends[e], ends[e + 1]);
  }
  return file;
}

}  // namespace graphinfo
