#include "client/io/inputs.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/io/files.h"
#include "client/io/graph_file.h"
#include "client/io/missing.h"
#include "client/io/node_columns.h"
#include "client/io/npy.h"
#include "client/io/records.h"
#include "client/io/table.h"

namespace graphinfo {
namespace {

// Whether two indexes of one length differ, and share most of their names.
bool IsReordering(const v1::Array& first, const v1::Array& second) {
  const auto names = [](const v1::Array& index) {
    std::vector<std::string> all;
    for (const double value : ToDoubles(index).value_or(std::vector<double>()))
      all.push_back(index.levels().empty()
                        ? std::to_string(value)
                        : index.levels(static_cast<int>(value)));
    return all;
  };
  std::vector<std::string> a = names(first);
  std::vector<std::string> b = names(second);
  if (a.size() != b.size() || a == b) return false;
  std::ranges::sort(a);
  std::ranges::sort(b);
  std::vector<std::string> shared;
  std::ranges::set_intersection(a, b, std::back_inserter(shared));
  return 2 * shared.size() > a.size();
}

// A file in any format, as columns to choose from.
class Source {
 public:
  static absl::StatusOr<Source> Read(const std::string& path,
                                     const ReadOptions& options) {
    ASSIGN_OR_RETURN(FileReader file, FileReader::Open(path));
    Source source;
    const bool market = file.head().starts_with("%%MatrixMarket");
    if (market || IsNpy(file.head())) {
      ASSIGN_OR_RETURN(std::string bytes, file.ReadAll());
      ASSIGN_OR_RETURN(source.array_, market ? ParseMatrixMarketTable(bytes)
                                             : ParseNpy(std::move(bytes)));
      const size_t width =
          source.array_.shape_size() == 2 ? source.array_.shape(1) : 1;
      if (source.array_.shape(0) == 0 || width == 0)
        return Invalid("holds no rows of data");
      source.kinds_.resize(width, ColumnKind::kNumbers);
      return source;
    }
    ASSIGN_OR_RETURN(TextReader text,
                     TextReader::Open(std::move(file), options.encoding));
    ASSIGN_OR_RETURN(source.table_,
                     Table::Open(std::move(text), options.header));
    source.names_ = source.table_->layout().names;
    source.kinds_ = source.table_->layout().kinds;
    return source;
  }

  absl::StatusOr<std::vector<size_t>> Find(const std::string& list) const {
    return FindColumns(list, names_, kinds_.size());
  }

  void Reserve(std::span<const size_t> columns, const NamedSource& input) {
    for (const size_t column : columns)
      reserved_[column] = input.labels ? "the labels" : input.field;
  }

  // Once the inputs have reserved their columns.
  void ReadByNode(bool whole, bool graphs) {
    if (table_ && !nodes_)
      nodes_.emplace(table_->layout(), reserved_, whole, graphs);
  }

  // The columns of a whole file. Adds the reason for each other to `left_out`.
  std::vector<size_t> DataColumns(const NamedSource& input,
                                  std::vector<std::string>& left_out) const {
    std::vector<size_t> columns;
    const bool text = input.labels || input.categories;
    for (size_t j = 0; j < kinds_.size(); ++j) {
      const char* reason =
          reserved_.contains(j) && !input.labels ? reserved_.at(j).c_str()
          : kinds_[j] == ColumnKind::kIndex || (nodes_ && nodes_->NamesNodes(j))
              ? "an index"
          : kinds_[j] == ColumnKind::kText && !text ? "text"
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

  // `paired` is whether the rows go with those of another file.
  absl::StatusOr<std::vector<v1::Array>> Select(
      std::vector<ColumnChoice> choices, bool keep_missing, bool paired) {
    place_ = choices[0].place;
    if (table_ && nodes_) return nodes_->Read(*table_, choices);
    if (table_) {
      const bool indexed = paired && kinds_[0] == ColumnKind::kIndex;
      if (indexed) choices.push_back({place_, {0}, true});
      ASSIGN_OR_RETURN(std::vector<v1::Array> arrays,
                       table_->Read(choices, !keep_missing ? Missing::kRefuse
                                             : paired      ? Missing::kKeepRows
                                                           : Missing::kKeep));
      if (indexed) {
        array_ = std::move(arrays.back());
        arrays.pop_back();
      }
      return arrays;
    }
    std::vector<v1::Array> arrays;
    for (const ColumnChoice& choice : choices) {
      ASSIGN_OR_RETURN(arrays.emplace_back(),
                       At(choice.place,
                          OfArray(choice.columns, &choice == &choices.back())));
    }
    return arrays;
  }

  // Rows are paired by position, which an index or a blank row may belie.
  absl::Status CheckPairsWith(const Source& other) const {
    if (!table_ || !other.table_) return absl::OkStatus();
    const std::vector<size_t>& gaps = table_->gaps();
    if (!gaps.empty() && gaps.size() == other.table_->gaps().size() &&
        gaps != other.table_->gaps()) {
      return Invalid(place_, ": has empty rows in other places than ",
                     other.place_,
                     "; if they are observations, pass --drop-missing, or else "
                     "remove them");
    }
    if (IsReordering(array_, other.array_)) {
      return Invalid(place_, ": its first column names the rows of ",
                     other.place_, " in another order; sort both files alike");
    }
    return absl::OkStatus();
  }

  const char* header_note() const {
    if (!table_ || !names_.empty()) return "";
    return table_->layout().may_have_header
               ? " (no header; pass --header if the line 0, 1, ... is one)"
               : " (no header)";
  }

 private:
  absl::StatusOr<v1::Array> OfArray(std::span<const size_t> columns,
                                    bool last) {
    if (columns.size() == kinds_.size() &&
        std::ranges::adjacent_find(columns, std::greater_equal()) ==
            columns.end())
      return last ? std::move(array_) : v1::Array(array_);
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

  std::optional<Table> table_;
  v1::Array array_;  // A .npy file, or the index of a table.
  std::optional<NodeColumns> nodes_;
  std::string place_;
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

// One row alone is read as a column: a sample of one point is of no use.
absl::StatusOr<v1::Array> ParseLiteral(const NamedSource& input) {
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
  if (widths.empty()) return Invalid("has no values");
  v1::Array& array =
      numbers.values_size() == texts.strings_size() ? numbers : texts;
  array.add_shape(widths.size() == 1 ? texts.strings_size()
                                     : static_cast<int32_t>(widths.size()));
  if (widths.size() > 1) array.add_shape(static_cast<int32_t>(widths[0]));
  return std::move(array);
}

std::string SizeOf(const v1::Array& array) {
  if (array.shape_size() > 2)
    return absl::StrCat(absl::StrJoin(array.shape(), " by "), " values");
  const int columns = array.shape_size() == 2 ? array.shape(1) : 1;
  return absl::StrCat(array.shape(0),
                      array.shape(0) == 1 ? " row, " : " rows, ", columns,
                      columns == 1 ? " column" : " columns");
}

absl::StatusOr<v1::Array> LoadLiteral(const NamedSource& input) {
  const std::string path = input.source.substr(0, input.source.find(':'));
  const bool list = path.size() == input.source.size() &&
                    path.find_first_of(",;") != std::string::npos;
  if (!list && !ParseNumber(input.source))
    return Invalid("there is no file \"", path, "\"");
  return ParseLiteral(input);
}

// What is still to be read of one file, and for which inputs.
struct Order {
  std::vector<ColumnChoice> choices;
  std::vector<LoadedInput*> targets;
};

// Also writes the end of the input's summary.
absl::StatusOr<ColumnChoice> Choose(const NamedSource& input,
                                    const Selection& selection,
                                    std::string& summary) {
  std::vector<std::string> left_out;
  const bool whole_file = selection.columns.empty();
  ColumnChoice choice{absl::StrCat(input.field, ": ", selection.path),
                      whole_file
                          ? selection.source->DataColumns(input, left_out)
                          : selection.columns,
                      input.labels,
                      whole_file,
                      false,
                      input.categories};
  // A graph may have many labels, each a column of 0 and 1.
  if (input.per_graph && input.field == "labels" && choice.columns.size() > 1) {
    choice.labels = false;
  } else if (input.labels && choice.columns.size() != 1) {
    return Invalid(choice.place, ": labels are one column, not ",
                   choice.columns.size(), "; choose it as in FILE:name");
  }
  if (choice.columns.empty())
    return Invalid(choice.place, ": has no column of numbers");
  summary = absl::StrCat(
      " of ", selection.path, selection.source->header_note(),
      left_out.empty() ? "" : "; left out ", absl::StrJoin(left_out, ", "));
  return choice;
}

void DropMissing(std::span<LoadedInput> loaded, bool paired) {
  std::map<size_t, std::vector<size_t>> groups;
  for (size_t i = 0; i < loaded.size(); ++i)
    groups[paired ? loaded[i].array.shape(0) : i].push_back(i);
  for (const auto& [key, members] : groups) {
    std::vector<v1::Array*> arrays;
    for (const size_t i : members) arrays.push_back(&loaded[i].array);
    const size_t dropped = DropMissingRows(arrays);
    for (const size_t i : members)
      absl::StrAppend(&loaded[i].summary, "; dropped ", dropped,
                      " with missing values");
  }
}

// Without a node, the graph would be another.
absl::Status CheckEveryNodeIsWhole(const NamedSource& input,
                                   const v1::Array& array) {
  if (input.labels || input.field == "labels") return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<double> values, ToDoubles(array));
  const auto gap = std::ranges::find_if(
      values, [](double value) { return std::isnan(value); });
  if (gap == values.end()) return absl::OkStatus();
  const int width = static_cast<int>(values.size() / array.shape(0));
  const auto [row, column] = std::div(gap - values.begin(), ptrdiff_t{width});
  const std::vector<std::string> names(array.column_names().begin(),
                                       array.column_names().end());
  return Invalid(
      input.field, ": ",
      array.row_names().empty()
          ? absl::StrCat("row ", row, " (counting from 0)")
          : absl::StrCat("node \"", array.row_names(static_cast<int>(row)),
                         "\""),
      " has no value in column ", ColumnLabel(names, column),
      "; --drop-missing takes no node out of a graph, so fill it in or choose "
      "other columns");
}

}  // namespace

absl::StatusOr<std::vector<LoadedInput>> LoadInputs(
    std::span<const NamedSource> inputs, const ReadOptions& options) {
  std::map<std::filesystem::path, Source> sources;
  std::vector<Selection> selections(inputs.size());
  std::vector<LoadedInput> loaded(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const FileArgument file = SplitFileArgument(inputs[i].source);
    if (file.path.empty()) {
      ASSIGN_OR_RETURN(loaded[i].array,
                       At(inputs[i].field, LoadLiteral(inputs[i])));
      continue;
    }
    const std::string place = absl::StrCat(inputs[i].field, ": ", file.path);
    std::error_code unnamed;  // A pipe has no real path.
    std::filesystem::path key = std::filesystem::canonical(file.path, unnamed);
    if (unnamed) key = file.path;
    if (!sources.contains(key)) {
      ASSIGN_OR_RETURN(sources[key],
                       At(place, Source::Read(file.path, options)));
    }
    Selection& selection = selections[i] = {file.path, &sources[key]};
    if (!file.chooses) continue;
    ASSIGN_OR_RETURN(selection.columns,
                     At(place, selection.source->Find(file.choice)));
    selection.source->Reserve(selection.columns, inputs[i]);
  }

  bool per_node = false;
  for (size_t i = 0; i < inputs.size(); ++i) {
    per_node = per_node || inputs[i].per_node;
    if (!inputs[i].per_node || selections[i].source == nullptr) continue;
    selections[i].source->ReadByNode(
        std::ranges::any_of(selections,
                            [&](const Selection& other) {
                              return other.source == selections[i].source &&
                                     other.columns.empty();
                            }),
        inputs[i].per_graph);
  }
  const bool paired = options.paired && sources.size() > 1 && !per_node;
  for (auto& [key, source] : sources) {
    Order order;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (selections[i].source != &source) continue;
      ASSIGN_OR_RETURN(order.choices.emplace_back(),
                       Choose(inputs[i], selections[i], loaded[i].summary));
      order.targets.push_back(&loaded[i]);
    }
    ASSIGN_OR_RETURN(
        std::vector<v1::Array> arrays,
        source.Select(order.choices, options.drop_missing, paired));
    if (paired) RETURN_IF_ERROR(source.CheckPairsWith(sources.begin()->second));
    for (size_t c = 0; c < arrays.size(); ++c)
      order.targets[c]->array = std::move(arrays[c]);
  }
  if (options.drop_missing && !per_node) DropMissing(loaded, options.paired);
  for (size_t i = 0; options.drop_missing && i < inputs.size(); ++i) {
    if (inputs[i].per_node)
      RETURN_IF_ERROR(CheckEveryNodeIsWhole(inputs[i], loaded[i].array));
  }
  for (LoadedInput& input : loaded)
    input.summary.insert(0, SizeOf(input.array));
  return loaded;
}

}  // namespace graphinfo
