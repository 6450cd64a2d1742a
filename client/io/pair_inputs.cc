#include "client/io/pair_inputs.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "client/io/files.h"
#include "client/io/npy.h"
#include "client/io/table.h"
#include "client/io/word_table.h"
#include "proto/names.h"

namespace graphinfo {
namespace {

// By their names, or else the first two after any row numbers.
std::array<size_t, 2> EndColumns(const TableLayout& layout) {
  const auto named =
      [&](std::span<const std::string_view> wanted) -> std::optional<size_t> {
    for (const std::string_view word : wanted) {
      for (size_t j = 0; j < layout.names.size(); ++j) {
        if (absl::AsciiStrToLower(layout.names[j]) == word) return j;
      }
    }
    return std::nullopt;
  };
  const std::optional<size_t> source = named(kSourceNames);
  const std::optional<size_t> target = named(kTargetNames);
  if (source && target) return {*source, *target};
  const size_t first = !layout.names.empty() && layout.names[0].empty() ? 1 : 0;
  return {first, first + 1};
}

absl::Status ReadPairs(const FileArgument& argument, const ReadOptions& options,
                       v1::PairValues& pairs) {
  ASSIGN_OR_RETURN(FileReader file, FileReader::Open(argument.path));
  if (IsNpy(file.head())) {
    ASSIGN_OR_RETURN(std::string bytes, file.ReadAll());
    ASSIGN_OR_RETURN(*pairs.mutable_values(), ParseNpy(std::move(bytes)));
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(TextReader text,
                   TextReader::Open(std::move(file), options.encoding));
  ASSIGN_OR_RETURN(Table table, Table::Open(std::move(text), options.header));
  const TableLayout& layout = table.layout();
  const std::array<size_t, 2> ends = EndColumns(layout);
  std::vector<ColumnChoice> choices = {{"values", {}}};
  if (argument.chooses) {
    ASSIGN_OR_RETURN(
        choices[0].columns,
        FindColumns(argument.choice, layout.names, layout.kinds.size()));
  }
  for (size_t j = 0; j < layout.kinds.size() && !argument.chooses; ++j) {
    if (layout.kinds[j] != ColumnKind::kIndex &&
        layout.kinds[j] != ColumnKind::kBlank)
      choices[0].columns.push_back(j);
  }
  for (const size_t end : ends) {
    std::erase(choices[0].columns, end);
    choices.push_back(
        {.place = "ids", .columns = {end}, .labels = true, .verbatim = true});
  }
  if (choices[0].columns.empty() || ends[1] >= layout.kinds.size())
    return Invalid(
        "needs two columns of node ids, and then columns of numbers");
  ASSIGN_OR_RETURN(std::vector<v1::Array> arrays,
                   table.Read(choices, Missing::kRefuse));
  Names ids;
  std::vector<int32_t> codes(2 * static_cast<size_t>(arrays[0].shape(0)));
  for (const size_t side : {0, 1}) {
    const v1::Array& own = arrays[1 + side];
    ASSIGN_OR_RETURN(const std::vector<double> levels, ToDoubles(own));
    for (size_t row = 0; row < levels.size(); ++row)
      codes[2 * row + side] =
          ids.Code(own.levels(static_cast<int>(levels[row])));
  }
  *pairs.mutable_pairs() = ids.ArrayOf(codes, 2);
  *pairs.mutable_values() = std::move(arrays[0]);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> LoadPairs(const NamedSource& input,
                                      const ReadOptions& options,
                                      v1::PairValues& pairs) {
  const FileArgument argument = SplitFileArgument(input.source);
  if (argument.path.empty())
    return Invalid(input.field, ": there is no file \"", input.source, "\"");
  RETURN_IF_ERROR(At(input.field + ": " + argument.path,
                     ReadPairs(argument, options, pairs)));
  return absl::StrCat(ShapeText(pairs.values().shape()), " values of ",
                      argument.path);
}

}  // namespace graphinfo
