#include "client/io/inputs.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/io/files.h"
#include "client/io/npy.h"
#include "client/io/table.h"

namespace graphinfo {
namespace {

// A file in either format, as columns to choose from.
class Source {
 public:
  static absl::StatusOr<Source> Read(const std::string& path,
                                     const ReadOptions& options) {
    ASSIGN_OR_RETURN(std::string bytes, ReadFile(path));
    Source source;
    if (IsNpy(bytes)) {
      ASSIGN_OR_RETURN(source.array_, ParseNpy(std::move(bytes)));
      source.kinds_.resize(
          source.array_.shape_size() == 2 ? source.array_.shape(1) : 1,
          ColumnKind::kNumbers);
      return source;
    }
    if (bytes.starts_with("PK\3\4") || bytes.starts_with("\x1F\x8B")) {
      return Invalid("is a workbook or an archive; give a CSV or .npy file");
    }
    ASSIGN_OR_RETURN(bytes, ToUtf8(bytes, options.encoding));
    ASSIGN_OR_RETURN(source.table_,
                     Table::Parse(std::move(bytes), options.header));
    source.names_ = source.table_->layout().names;
    source.kinds_ = source.table_->layout().kinds;
    return source;
  }

  absl::StatusOr<std::vector<size_t>> FindColumns(
      const std::string& list) const {
    // A name may hold commas.
    std::vector<std::string> words = {list};
    if (std::ranges::count(names_, list) == 0)
      words = absl::StrSplit(list, ',');
    std::vector<size_t> columns;
    for (const std::string& word : words) {
      const auto matches = std::ranges::count(names_, word);
      if (matches > 1)
        return Invalid("has ", matches, " columns named \"", word,
                       "\"; give a position, counting from 0");
      size_t column = std::ranges::find(names_, word) - names_.begin();
      if (matches == 0 &&
          (!absl::SimpleAtoi(word, &column) || column >= kinds_.size())) {
        return Invalid("has no column \"", word, "\"; its columns are ",
                       names_.empty() ? absl::StrCat("0 to ", kinds_.size() - 1)
                                      : absl::StrJoin(names_, ", "));
      }
      columns.push_back(column);
    }
    return columns;
  }

  void Reserve(std::span<const size_t> columns, const Input& input) {
    for (const size_t column : columns)
      reserved_[column] = input.labels ? "the labels" : input.field;
  }

  // The columns of a whole file. Adds the reason for each other to `left_out`.
  std::vector<size_t> DataColumns(bool labels,
                                  std::vector<std::string>& left_out) const {
    std::vector<size_t> columns;
    for (size_t j = 0; j < kinds_.size(); ++j) {
      const char* reason =
          reserved_.contains(j) && !labels            ? reserved_.at(j).c_str()
          : kinds_[j] == ColumnKind::kIndex           ? "an index"
          : kinds_[j] == ColumnKind::kText && !labels ? "text"
                                                      : nullptr;
      if (reason != nullptr) {
        left_out.push_back(
            absl::StrCat(ColumnLabel(names_, j), " (", reason, ")"));
      } else if (kinds_[j] != ColumnKind::kBlank) {
        columns.push_back(j);
      }
    }
    return columns;
  }

  absl::StatusOr<v1::Array> Select(std::span<const size_t> columns, bool labels,
                                   bool whole_file) const {
    if (labels && columns.size() != 1) {
      return Invalid("labels are one column, not ", columns.size(),
                     "; choose it as in FILE:name");
    }
    if (columns.empty()) return Invalid("has no column of numbers");
    if (table_)
      return labels ? table_->Labels(columns[0])
                    : table_->Numbers(columns, whole_file);
    if (columns.size() == kinds_.size() &&
        std::ranges::is_sorted(columns, std::less_equal()))
      return array_;
    if (!array_.has_raw())
      return Invalid("holds text, so it must be one column");
    v1::Array chosen = RawArray({}, "");
    chosen.set_dtype(array_.dtype());
    chosen.add_shape(array_.shape(0));
    chosen.add_shape(static_cast<int32_t>(columns.size()));
    const size_t width = ElementBytes(array_.dtype());
    for (size_t row = 0; row < array_.raw().size();
         row += width * kinds_.size()) {
      for (const size_t j : columns)
        chosen.mutable_raw()->append(array_.raw(), row + j * width, width);
    }
    return chosen;
  }

  bool lacks_header() const { return table_ && names_.empty(); }

 private:
  std::optional<Table> table_;
  v1::Array array_;
  std::vector<std::string> names_;
  std::vector<ColumnKind> kinds_;
  std::map<size_t, std::string> reserved_;  // Columns that an input names.
};

// An input that is in a file.
struct Selection {
  std::string path;
  Source* source = nullptr;
  std::vector<size_t> columns = {};  // Empty for the whole file.
};

bool Exists(const std::string& path) {
  std::error_code ignored;
  return path == "-" || std::filesystem::exists(path, ignored);
}

// The file's name is the longest start of `source` that exists.
std::optional<std::string> FileOf(const std::string& source) {
  for (size_t end = source.size(); end != std::string::npos && end > 0;
       end = source.rfind(':', end - 1)) {
    if (Exists(source.substr(0, end))) return source.substr(0, end);
  }
  return std::nullopt;
}

// One row alone is read as a column: a sample of one point is of no use.
absl::StatusOr<v1::Array> ParseLiteral(const Input& input) {
  v1::Array numbers;
  v1::Array texts;
  std::vector<size_t> widths;
  for (const absl::string_view row :
       absl::StrSplit(input.source, ';', absl::SkipWhitespace())) {
    widths.push_back(0);
    for (const absl::string_view part : absl::StrSplit(row, ',')) {
      const std::string cell(absl::StripAsciiWhitespace(part));
      texts.add_strings(cell);
      if (const std::optional<double> value = ParseNumber(cell)) {
        numbers.add_values(*value);
      } else if (!input.labels) {
        return Invalid("row ", widths.size() - 1, ", column ", widths.back(),
                       " is \"", cell,
                       "\" (counting from 0), which is not a finite number");
      }
      ++widths.back();
    }
    if (widths.back() != widths[0]) {
      return Invalid("row ", widths.size() - 1, " has ", widths.back(),
                     " values, but row 0 has ", widths[0]);
    }
  }
  v1::Array& array =
      numbers.values_size() == texts.strings_size() ? numbers : texts;
  array.add_shape(widths.size() == 1 ? texts.strings_size()
                                     : static_cast<int32_t>(widths.size()));
  if (widths.size() > 1) array.add_shape(static_cast<int32_t>(widths[0]));
  return std::move(array);
}

std::string SizeOf(const v1::Array& array) {
  const int columns = array.shape_size() == 2 ? array.shape(1) : 1;
  return absl::StrCat(array.shape(0),
                      array.shape(0) == 1 ? " row, " : " rows, ", columns,
                      columns == 1 ? " column" : " columns");
}

absl::StatusOr<LoadedInput> LoadLiteral(const Input& input) {
  const std::string path = input.source.substr(0, input.source.find(':'));
  const bool list = path.size() == input.source.size() &&
                    path.find_first_of(",;") != std::string::npos;
  if (!list && !ParseNumber(input.source))
    return Invalid("there is no file \"", path, "\"");
  ASSIGN_OR_RETURN(v1::Array array, ParseLiteral(input));
  std::string summary = SizeOf(array);
  return LoadedInput{std::move(array), std::move(summary)};
}

absl::StatusOr<LoadedInput> LoadColumns(const Selection& selection,
                                        bool labels) {
  std::vector<std::string> left_out;
  const std::vector<size_t> columns =
      selection.columns.empty()
          ? selection.source->DataColumns(labels, left_out)
          : selection.columns;
  ASSIGN_OR_RETURN(
      v1::Array array,
      selection.source->Select(columns, labels, selection.columns.empty()));
  std::string summary = absl::StrCat(
      SizeOf(array), " of ", selection.path,
      selection.source->lacks_header() ? " (no header)" : "",
      left_out.empty() ? "" : "; left out ", absl::StrJoin(left_out, ", "));
  return LoadedInput{std::move(array), std::move(summary)};
}

}  // namespace

absl::StatusOr<std::vector<LoadedInput>> LoadInputs(
    std::span<const Input> inputs, const ReadOptions& options) {
  std::map<std::filesystem::path, Source> sources;
  std::vector<Selection> selections(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::optional<std::string> path = FileOf(inputs[i].source);
    if (!path) continue;
    const std::string place = absl::StrCat(inputs[i].field, ": ", *path);
    std::error_code unnamed;  // A pipe has no real path.
    std::filesystem::path key = std::filesystem::canonical(*path, unnamed);
    if (unnamed) key = *path;
    if (!sources.contains(key)) {
      ASSIGN_OR_RETURN(sources[key], At(place, Source::Read(*path, options)));
    }
    Selection& selection = selections[i] = {*path, &sources[key]};
    if (path->size() == inputs[i].source.size()) continue;
    ASSIGN_OR_RETURN(selection.columns,
                     At(place, selection.source->FindColumns(
                                   inputs[i].source.substr(path->size() + 1))));
    selection.source->Reserve(selection.columns, inputs[i]);
  }

  std::vector<LoadedInput> loaded;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Input& input = inputs[i];
    ASSIGN_OR_RETURN(
        loaded.emplace_back(),
        selections[i].source == nullptr
            ? At(input.field, LoadLiteral(input))
            : At(absl::StrCat(input.field, ": ", selections[i].path),
                 LoadColumns(selections[i], input.labels)));
  }
  return loaded;
}

}  // namespace graphinfo
