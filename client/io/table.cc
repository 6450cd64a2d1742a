#include "client/io/table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/io/plain_rows.h"
#include "client/io/records.h"
#include "core/base/buffer.h"
#include "core/base/context.h"
#include "proto/names.h"

namespace graphinfo {
namespace {

// The layout is found from at least this many lines.
constexpr size_t kLayoutLines = 100;
constexpr size_t kPiecesAtOnce = 16;

// What one piece of text gives one choice.
struct Cells {
  std::vector<double> numbers;
  std::vector<std::string> labels;
};

// Nothing if a column is wanted both as numbers and as labels.
std::optional<PlainRows> ShortcutFor(const TableLayout& layout,
                                     std::span<const ColumnChoice> choices) {
  using enum PlainRows::Use;
  std::vector<PlainRows::Use> uses;
  uses.reserve(layout.kinds.size());
  for (const ColumnKind kind : layout.kinds)
    uses.push_back(kind == ColumnKind::kBlank ? kBlank : kSkip);
  for (const ColumnChoice& choice : choices) {
    for (const size_t j : choice.columns) {
      if (uses[j] == kBlank || uses[j] == (choice.labels ? kNumber : kWord))
        return std::nullopt;
      uses[j] = choice.labels ? kWord : kNumber;
    }
  }
  return PlainRows(layout, std::move(uses));
}

class PieceParser {
 public:
  PieceParser(const TableLayout& layout, std::span<const ColumnChoice> choices,
              Missing missing)
      : layout_(layout),
        choices_(choices),
        missing_(missing),
        cells_(choices.size()),
        plain_(ShortcutFor(layout, choices)) {
    for (size_t j = 0; j < layout.kinds.size(); ++j) {
      if (layout.kinds[j] == ColumnKind::kBlank) blank_.push_back(j);
    }
  }

  const Cells& cells(size_t choice) const { return cells_[choice]; }

  const std::vector<size_t>& gaps() const { return gaps_; }
  size_t rows() const {
    return cells_[0].labels.size() +
           cells_[0].numbers.size() / choices_[0].columns.size();
  }

  absl::Status Parse(TextReader::Piece& piece) {
    const size_t size = piece.text.size();
    piece.text.append(PlainRows::kPadding, '\n');
    for (Cells& cells : cells_) {
      cells.numbers.clear();
      cells.labels.clear();
    }
    gaps_.clear();
    absl::Status status;
    const absl::Status split = ForEachRecord(
        {piece.text.data(), size}, layout_.delimiter,
        {piece.first_line, layout_.first_line},
        [&](const Record& row) { return (status = AddRow(row)).ok(); },
        [&](std::string_view line) {
          return AddPlainRow(line) || AddEmptyRow(line);
        });
    return split.ok() ? status
                      : Invalid(choices_[0].place, ": ", split.message());
  }

 private:
  bool AddEmptyRow(std::string_view line) {
    const size_t width = layout_.kinds.size();
    if (line.size() + 1 != width || layout_.delimiter == kWhitespace ||
        line.find_first_not_of(layout_.delimiter) != std::string_view::npos)
      return false;
    if (missing_ == Missing::kKeepRows)
      return AddRow({0, false, std::vector<std::string_view>(width)}).ok();
    gaps_.push_back(rows());
    return true;
  }

  bool AddPlainRow(std::string_view line) {
    if (!plain_ || !plain_->Read(line)) return false;
    for (size_t c = 0; c < choices_.size(); ++c) {
      const std::vector<size_t>& columns = choices_[c].columns;
      if (choices_[c].labels) {
        cells_[c].labels.emplace_back(plain_->word(columns[0]));
        continue;
      }
      std::vector<double>& numbers = cells_[c].numbers;
      numbers.resize(numbers.size() + columns.size());
      std::ranges::transform(
          columns, numbers.end() - std::ssize(columns),
          [row = plain_->numbers()](size_t j) { return row[j]; });
    }
    return true;
  }

  absl::Status AddRow(const Record& row) {
    const size_t width = layout_.kinds.size();
    const bool fits = row.fields.size() == width;
    // A row of data may start with a label such as "#1".
    if (IsComment(row.fields[0]) && (!fits || row.fields[0].starts_with("# ")))
      return absl::OkStatus();
    if (!fits) {
      return Invalid(
          choices_[0].place, ": line ", row.line, " has ", row.fields.size(),
          row.fields.size() == 1 ? " field" : " fields", ", but the table has ",
          width, width == 1 ? " column" : " columns");
    }
    for (size_t c = 0; c < choices_.size(); ++c) {
      RETURN_IF_ERROR(choices_[c].labels
                          ? AddLabel(row, choices_[c], cells_[c])
                          : AddNumbers(row, choices_[c], cells_[c]));
    }
    return absl::OkStatus();
  }

  absl::Status AddLabel(const Record& row, const ColumnChoice& choice,
                        Cells& cells) const {
    const std::string_view cell = row.fields[choice.columns[0]];
    // "-" and "?" may be classes.
    const bool missing =
        !choice.verbatim && cell.size() != 1 && IsMissing(cell);
    if (missing && missing_ == Missing::kRefuse)
      return BadCell(row, choice, choice.columns[0], "");
    cells.labels.emplace_back(missing ? "" : cell);
    return absl::OkStatus();
  }

  absl::Status AddNumbers(const Record& row, const ColumnChoice& choice,
                          Cells& cells) const {
    for (const size_t j : blank_) {
      if (choice.whole_file && !IsMissing(row.fields[j]))
        return BadCell(row, choice, j,
                       ", in a column that was empty until then");
    }
    for (const size_t j : choice.columns) {
      const bool truths = layout_.kinds[j] == ColumnKind::kTruths;
      const std::optional<double> value =
          truths ? ParseTruth(row.fields[j])
                 : ParseNumber(row.fields[j], layout_.decimal);
      if (!value &&
          (missing_ == Missing::kRefuse || !IsMissing(row.fields[j]))) {
        if (truths)
          return BadCell(row, choice, j, ", in a column of True and False");
        return BadCell(
            row, choice, j,
            absl::StrCat(
                ", which is not a finite number with a decimal ",
                layout_.decimal == ',' ? "comma" : "point",
                row.line == layout_.first_line && layout_.names.empty()
                    ? "; if this line names the columns, pass --header"
                    : "; correct it, or choose columns as in FILE:a,b"));
      }
      cells.numbers.push_back(value.value_or(NAN));
    }
    return absl::OkStatus();
  }

  absl::Status BadCell(const Record& row, const ColumnChoice& choice,
                       size_t column, const std::string& advice) const {
    const std::string cell(row.fields[column]);
    return Invalid(
        choice.place, ": line ", row.line, ", column ",
        ColumnLabel(layout_.names, column), " is ",
        cell.empty() ? "empty" : absl::StrCat("\"", cell, "\""),
        IsMissing(cell)
            ? "; fill it in, or pass --drop-missing to leave such rows out"
            : advice);
  }

  const TableLayout& layout_;
  std::span<const ColumnChoice> choices_;
  Missing missing_;
  std::vector<size_t> gaps_;
  std::vector<size_t> blank_;
  std::vector<Cells> cells_;
  std::optional<PlainRows> plain_;
};

// Gathers one choice's cells from all the pieces.
class ArrayBuilder {
 public:
  // `share` is the part of the file read so far, if that is known.
  void Add(const Cells& cells, std::optional<double> share) {
    for (const std::string& label : cells.labels)
      codes_.push_back(names_.Code(label));
    const size_t size = bytes_.size() + cells.numbers.size() * sizeof(double);
    // Growing would hold two copies; room that is never touched is free.
    if (share && size > bytes_.capacity()) {
      bytes_.reserve(
          static_cast<size_t>(1.5 * static_cast<double>(size) / *share));
      PreferHugePages(bytes_.data(), bytes_.capacity());
    }
    bytes_.append(reinterpret_cast<const char*>(cells.numbers.data()),
                  size - bytes_.size());
  }

  v1::Array Numbers(const ColumnChoice& choice, const TableLayout& layout) {
    v1::Layout shape;
    shape.set_dtype(v1::DATA_TYPE_FLOAT64);
    shape.add_shape(static_cast<int32_t>(bytes_.size() / sizeof(double) /
                                         choice.columns.size()));
    shape.add_shape(static_cast<int32_t>(choice.columns.size()));
    v1::Array array = RawArray(shape, std::move(bytes_));
    for (const size_t j : choice.columns) {
      if (!layout.names.empty()) array.add_column_names(layout.names[j]);
    }
    return array;
  }

  v1::Array Labels(const ColumnChoice& choice, char decimal) const {
    if (choice.verbatim) return names_.ArrayOf(codes_);
    std::vector<double> values;
    for (const std::string& name : names_.all()) {
      const std::optional<double> value =
          name.empty() ? NAN : ParseNumber(name, decimal);
      if (!value || std::abs(*value) >= 0x1p53) return names_.ArrayOf(codes_);
      values.push_back(*value);
    }
    std::vector<double> labels;
    labels.reserve(codes_.size());
    for (const int32_t code : codes_) labels.push_back(values[code]);
    return MakeArray<double>(labels);
  }

 private:
  std::string bytes_;
  Names names_;
  std::vector<int32_t> codes_;
};

}  // namespace

std::string ColumnLabel(std::span<const std::string> names, size_t column) {
  return names.empty() || names[column].empty()
             ? absl::StrCat(column)
             : absl::StrCat("\"", names[column], "\"");
}

absl::StatusOr<std::vector<size_t>> FindColumns(
    const std::string& list, std::span<const std::string> names, size_t width) {
  const std::vector<std::string> parts = absl::StrSplit(list, ',');
  std::vector<size_t> columns;
  for (auto first = parts.begin(); first != parts.end();) {
    // A name may hold commas, so the longest wins.
    auto end = parts.end();
    while (end - first > 1 &&
           !std::ranges::contains(names, absl::StrJoin(first, end, ",")))
      --end;
    const std::string word = absl::StrJoin(first, end, ",");
    first = end;
    const auto matches = std::ranges::count(names, word);
    if (matches > 1)
      return Invalid("has ", matches, " columns named \"", word,
                     "\"; give a position, counting from 0");
    size_t column = std::ranges::find(names, word) - names.begin();
    if (matches == 0 && (!absl::SimpleAtoi(word, &column) || column >= width)) {
      return Invalid("has no column \"", word, "\"; its columns are ",
                     names.empty() ? absl::StrCat("0 to ", width - 1)
                                   : absl::StrJoin(names, ", "));
    }
    columns.push_back(column);
  }
  return columns;
}

absl::StatusOr<Table> Table::Open(TextReader text, std::optional<bool> header) {
  Table table(std::move(text));
  while (!table.text_.done() && table.text_.line() < kLayoutLines) {
    ASSIGN_OR_RETURN(const TextReader::Piece piece, table.text_.Next());
    table.head_ += piece.text;
  }
  ASSIGN_OR_RETURN(table.layout_, FindLayout(table.head_, header));
  return table;
}

absl::StatusOr<std::vector<v1::Array>> Table::Read(
    std::span<const ColumnChoice> choices, Missing missing) {
  struct Batch {
    std::vector<TextReader::Piece> pieces;
    std::vector<PieceParser> parsers;
  };
  const Batch empty{
      {}, std::vector(kPiecesAtOnce, PieceParser(layout_, choices, missing))};
  // While one batch is parsed, the one before is stored, and then refilled.
  std::array<Batch, 2> batches = {empty, empty};
  batches[0].pieces.push_back({std::move(head_), 1});
  std::vector<ArrayBuilder> builders(choices.size());
  size_t stored = 0;
  size_t rows = 0;
  const auto refill = [&](Batch& batch) {
    for (size_t p = 0; p < batch.pieces.size(); ++p) {
      for (const size_t gap : batch.parsers[p].gaps())
        gaps_.push_back(rows + gap);
      rows += batch.parsers[p].rows();
      stored += batch.pieces[p].text.size();
      std::optional<double> share;
      if (stored < text_.size())
        share = static_cast<double>(stored) / static_cast<double>(text_.size());
      for (size_t c = 0; c < choices.size(); ++c)
        builders[c].Add(batch.parsers[p].cells(c), share);
    }
    size_t count = 0;
    batch.pieces.resize(kPiecesAtOnce);
    for (; count < kPiecesAtOnce && !text_.done(); ++count) {
      ASSIGN_OR_RETURN(batch.pieces[count],
                       At(choices[0].place,
                          text_.Next(std::move(batch.pieces[count].text))));
    }
    batch.pieces.resize(count);
    return absl::OkStatus();
  };
  for (size_t turn = 0;
       !batches[0].pieces.empty() || !batches[1].pieces.empty();
       turn = 1 - turn) {
    Batch& batch = batches[turn];
    absl::Status refilled;
    absl::Status parsed;
    Context::Fork([&] { refilled = refill(batches[1 - turn]); },
                  [&] {
                    parsed = Context().ParallelTry(
                        batch.pieces.size(), [&](size_t p) {
                          return batch.parsers[p].Parse(batch.pieces[p]);
                        });
                  });
    RETURN_IF_ERROR(parsed);
    RETURN_IF_ERROR(refilled);
  }
  std::erase_if(gaps_, [&](size_t gap) { return gap == 0 || gap == rows; });
  std::vector<v1::Array> arrays;
  arrays.reserve(choices.size());
  for (size_t c = 0; c < choices.size(); ++c)
    arrays.push_back(choices[c].labels
                         ? builders[c].Labels(choices[c], layout_.decimal)
                         : builders[c].Numbers(choices[c], layout_));
  return arrays;
}

}  // namespace graphinfo
