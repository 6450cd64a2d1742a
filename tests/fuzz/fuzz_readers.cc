// Gives each input to every file reader. Whatever they accept must be a valid
// array.

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "client/io/files.h"
#include "client/io/graph_inputs.h"
#include "client/io/inputs.h"

namespace graphinfo {
namespace {

struct Folder {
  Folder() { std::filesystem::create_directory(path); }
  ~Folder() { std::filesystem::remove_all(path); }

  std::filesystem::path path = std::filesystem::temp_directory_path() /
                               absl::StrCat("graphinfo-fuzz-", getpid());
};

void CheckValid(const v1::Array& array) {
  if (array.strings().empty() && !ViewOf(array).ok()) std::abort();
}

void Read(std::string_view bytes) {
  static const Folder folder;
  const std::string file = folder.path / "X_A.txt";
  const size_t half = std::min(bytes.find('@'), bytes.size());
  WriteFile(file, {bytes.substr(0, half)}).IgnoreError();
  WriteFile(folder.path / "X_graph_indicator.txt",
            {bytes.substr(std::min(half + 1, bytes.size()))})
      .IgnoreError();
  const ReadOptions options{
      .encoding = bytes.size() % 7 == 0 ? "CP1252" : "UTF-8",
      .drop_missing = bytes.size() % 2 == 0};

  for (const std::vector<NamedSource>& inputs :
       {std::vector<NamedSource>{{"x", file}},
        {{"x", file}, {"labels", file + ":0", true}}}) {
    const auto loaded = LoadInputs(inputs, options);
    for (size_t i = 0; loaded.ok() && i < loaded->size(); ++i)
      CheckValid((*loaded)[i].array);
  }
  for (const GraphInput& input : {GraphInput{"graph", file},
                                  {"graph", file + ":matrix"},
                                  {"graph", file + ":0,1", file},
                                  {"graph", folder.path.string() + ":1"}}) {
    v1::Graph graph;
    if (LoadGraph(input, options, graph).ok()) CheckValid(graph.edges());
  }
}

}  // namespace
}  // namespace graphinfo

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  graphinfo::Read({data, size});
  return 0;
}
