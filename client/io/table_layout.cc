#include "client/io/table_layout.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "absl/strings/ascii.h"
#include "client/io/records.h"

namespace graphinfo {
namespace {

// A Record that owns its text.
struct Line {
  size_t line;
  bool starts_quoted;
  std::vector<std::string> fields;
};

using Records = std::span<const Line>;
using std::ranges::all_of;
using std::ranges::any_of;

constexpr size_t kSampleRecords = 1000;

bool IsNumber(const std::string& field) {
  return ParseNumber(field, '.') || ParseNumber(field, ',');
}

bool IsInteger(std::string_view field) {
  if (field.starts_with('-')) field.remove_prefix(1);
  return !field.empty() && all_of(field, absl::ascii_isdigit);
}

bool IsInfinity(const std::string& field) {
  const std::string lower = absl::AsciiStrToLower(field);
  return lower.size() <= 9 &&
         (lower.ends_with("inf") || lower.ends_with("infinity"));
}

// Neither a number nor what stands in for one.
bool IsText(const std::string& field) {
  return !IsNumber(field) && !IsMissing(field) && !IsInfinity(field);
}

// Text, but not "$5", "12 kg" or "#DIV/0!", which were meant as numbers.
bool IsWord(const std::string& field) {
  const auto first = static_cast<unsigned char>(field[0]);
  const bool letter = absl::ascii_isalpha(first) ||
                      (first >= 0xC3 && first != 0xE2 && first != 0xEF);
  return IsText(field) && !IsCellError(field) &&
         (letter || std::ranges::none_of(field, absl::ascii_isdigit));
}

// The first records under one delimiter, and their commonest width.
struct Sample {
  Sample(std::string_view text, char delimiter) : delimiter(delimiter) {
    ForEachRecord(text, delimiter, {}, [&](const Record& record) {
      records.push_back({record.line,
                         record.starts_quoted,
                         {record.fields.begin(), record.fields.end()}});
      return records.size() < kSampleRecords;
    }).IgnoreError();  // Reading the table reports it.
    std::map<size_t, size_t> votes;
    for (const Line& record : records) {
      if (IsComment(record.fields[0])) continue;
      // Rows of data outvote titles and notes.
      const size_t weight = any_of(record.fields, IsNumber) ? 8 : 1;
      votes[record.fields.size()] += weight;
      if (votes[record.fields.size()] > votes[width])
        width = record.fields.size();
    }
    // The later half is past any titles.
    const Records body = Records(records).subspan(records.size() / 2);
    for (const Line& record : body) {
      if (record.fields.size() != width) continue;
      agreement += 1.0 / static_cast<double>(body.size());
      numbers += std::ranges::count_if(record.fields, IsNumber);
    }
  }

  char delimiter;
  std::vector<Line> records;
  size_t width = 0;
  double agreement = 0;  // The share of records that have that width.
  size_t numbers = 0;
};

// The first delimiter that gives an even table. Commas and spaces come last,
// since they also stand inside fields.
Sample ChooseDelimiter(std::string_view text) {
  std::vector<Sample> samples;
  for (const char delimiter : {'\t', ';', '|', ',', kWhitespace})
    samples.emplace_back(text, delimiter);
  Sample& commas = samples[3];
  for (const double agreement : {0.9, 0.0}) {
    for (Sample& sample : samples) {
      const bool splits_words =
          sample.delimiter == kWhitespace && sample.numbers == 0;
      if (sample.width > 1 && sample.agreement > agreement && !splits_words &&
          2 * sample.numbers >= commas.numbers) {
        return std::move(sample);
      }
    }
  }
  return std::move(commas);
}

template <typename Test>
bool AllInColumn(Records rows, size_t column, Test test) {
  return all_of(rows,
                [&](const Line& row) { return test(row.fields[column]); });
}

template <typename Test>
bool AnyCell(Records rows, Test test) {
  return any_of(rows,
                [&](const Line& row) { return any_of(row.fields, test); });
}

// Whether a column counts its rows, from any start.
bool Counts(Records rows, size_t column) {
  std::optional<double> last;
  return rows.size() > 1 &&
         AllInColumn(rows, column, [&](const std::string& field) {
           const std::optional<double> before =
               std::exchange(last, ParseNumber(field));
           return IsInteger(field) && (!before || last == *before + 1);
         });
}

bool LooksLikeHeader(const std::vector<std::string>& first, Records rest) {
  if (first[0].empty() && first.size() > 1 &&
      (Counts(rest, 0) ||
       (IsText(first.back()) && AllInColumn(rest, 0, IsInteger))))
    return true;
  // pandas names unnamed columns 0, 1, ..., and writes floats with a point.
  bool numbered =
      !rest.empty() && !AnyCell(rest, IsInteger) && AnyCell(rest, IsNumber);
  for (size_t j = 0; j < first.size(); ++j)
    numbered = numbered && first[j] == std::to_string(j);
  if (numbered && first.size() > 1) return true;

  size_t named = 0;
  size_t numeric = 0;
  bool recurs = false;
  for (size_t j = 0; j < first.size(); ++j) {
    const bool numbers_below = !AllInColumn(
        rest, j, [](const std::string& field) { return !IsNumber(field); });
    named += numbers_below && IsText(first[j]) ? 1 : 0;
    numeric += IsNumber(first[j]) ? 1 : 0;
    recurs = recurs || !AllInColumn(rest, j, [&](const std::string& field) {
               return field != first[j];
             });
  }
  // Text among measurements is more likely a slip in a row of data.
  const bool measurements = any_of(first, [](const std::string& field) {
    return IsNumber(field) && !IsInteger(field);
  });
  if (named > 0)
    return numeric == 0 ||
           (!measurements &&
            std::ranges::none_of(first,
                                 [](const std::string& field) {
                                   return IsText(field) && !IsWord(field);
                                 }) &&
            (named >= numeric || IsWord(first[0])));
  return numeric == 0 && !recurs && any_of(first, IsText) &&
         !AnyCell(rest, IsNumber);
}

// A spreadsheet pads a title with empty cells.
bool IsTitle(const Line& record, size_t width) {
  const auto& fields = record.fields;
  if (fields.size() != width)
    return IsComment(fields[0]) || any_of(fields, IsText);
  const auto filled = std::ranges::count_if(
      fields, [](const std::string& field) { return !field.empty(); });
  return width > 1 && IsText(fields[0]) && filled == 1;
}

char ChooseDecimal(Records rows, char delimiter) {
  const auto needs = [](char decimal, char other) {
    return [=](const std::string& field) {
      return ParseNumber(field, decimal) && !ParseNumber(field, other);
    };
  };
  if (AnyCell(rows, needs('.', ','))) return '.';
  const auto comma = needs(',', '.');
  // 1,234 might be a thousand; 1,5 and 0,123 and 1234,567 cannot.
  const auto plainly = [&](const std::string& field) {
    const size_t at = field.find(',');
    return comma(field) && (field.size() - at != 4 || at > 4 ||
                            field[field[0] == '-' ? 1 : 0] == '0');
  };
  return delimiter == ';' || AnyCell(rows, plainly) ? ',' : '.';
}

// By the names that pandas, R and people give to one.
bool IsIndex(Records rows, size_t column,
             const std::vector<std::string>& names) {
  if (names.empty()) {  // From to_csv(header=False).
    return column == 0 && rows.size() >= 10 && rows[0].fields[0] == "0" &&
           Counts(rows, 0) && AnyCell(rows, [](const std::string& field) {
             return !IsInteger(field);
           });
  }
  const std::string name = absl::AsciiStrToLower(names[column]);
  if (all_of(std::span(names).first(column + 1), &std::string::empty) ||
      name == "id" || name.starts_with("unnamed: ") ||
      name.starts_with("level_0") || name == "...1")
    return true;
  if (names[column] == "X")
    return column == 0 && rows[0].fields[0] == "1" && Counts(rows, 0) &&
           std::ranges::count(names, "Y") == 0;
  std::set<std::string_view> seen;
  const bool named = name == "index" || name == "row" || name == "#" ||
                     name.ends_with("_id") || name.ends_with(" id") ||
                     name.ends_with(".id") || names[column].ends_with("Id") ||
                     names[column].ends_with("ID");
  return named && rows.size() > 1 &&
         AllInColumn(rows, column, [&](const std::string& field) {
           return IsInteger(field) && seen.insert(field).second;
         });
}

// Whole numbers in even steps, such as years, may name columns of fractions.
absl::Status CheckIsData(Records rows) {
  std::vector<double> heads;
  for (size_t j = 0; j < rows[0].fields.size() && rows.size() > 5; ++j) {
    const std::string& head = rows[0].fields[j];
    if (!IsNumber(head)) continue;
    const auto whole = std::ranges::count_if(
        rows, [&](const Line& row) { return IsInteger(row.fields[j]); });
    if (!IsInteger(head) || 5 * (whole - 1) > std::ssize(rows))
      return absl::OkStatus();
    heads.push_back(ParseNumber(head).value_or(0));
  }
  for (size_t j = 1; j < heads.size(); ++j) {
    if (heads[j] <= heads[j - 1] ||
        heads[j] - heads[j - 1] != heads[1] - heads[0])
      return absl::OkStatus();
  }
  if (heads.size() < 2) return absl::OkStatus();
  return Invalid(
      "line ", rows[0].line,
      " may name the columns or be data; pass --header or --no-header");
}

ColumnKind KindOf(Records rows, size_t column,
                  const std::vector<std::string>& names) {
  if (AllInColumn(rows, column,
                  [](const std::string& field) { return field.empty(); })) {
    return ColumnKind::kBlank;
  }
  if (IsIndex(rows, column, names)) return ColumnKind::kIndex;
  // As postcodes and article numbers are.
  const bool codes = AllInColumn(rows, column, IsInteger) &&
                     !AllInColumn(rows, column, [](const std::string& field) {
                       return field.size() < 4 || field[0] != '0';
                     });
  const bool text = AllInColumn(rows, column,
                                [&](const std::string& field) {
                                  return IsWord(field) || IsMissing(field);
                                }) &&
                    !AllInColumn(rows, column, IsMissing);
  if (text && AllInColumn(rows, column, [](const std::string& field) {
        return ParseTruth(field) || IsMissing(field);
      }))
    return ColumnKind::kTruths;
  return text || codes ? ColumnKind::kText : ColumnKind::kNumbers;
}

// Whether the line names all columns but the first, as R's write.table does.
bool NamesAllButRowNames(const Line& line, Records rows, char delimiter) {
  return line.fields.size() + 1 == rows[0].fields.size() &&
         !IsComment(line.fields[0]) && all_of(line.fields, IsText) &&
         ((line.starts_quoted && rows[0].starts_quoted) ||
          AllInColumn(rows, 0, IsText) ||
          (delimiter != ',' && Counts(rows, 0)));
}

// The line above a table without a header may be its header, gone wrong.
absl::Status CheckIsTitle(const Line& title, Records rows,
                          const TableLayout& layout) {
  const size_t width = rows[0].fields.size();
  if (IsComment(title.fields[0]) || !all_of(title.fields, IsText))
    return absl::OkStatus();
  // Each decimal comma would have made two fields of one.
  const bool split_numbers =
      layout.delimiter == ',' && !AnyCell(rows, [](const std::string& field) {
        return !IsInteger(field);
      });
  if (title.fields.size() == 1
          ? !split_numbers || width > 2
          : layout.delimiter == kWhitespace && title.fields.size() + 1 != width)
    return absl::OkStatus();
  return Invalid(
      "line ", title.line, " has ", title.fields.size(),
      " column names, but line ", rows[0].line, " has ", width, " fields",
      split_numbers ? "; if commas mark decimals, save the file with points"
                    : "");
}

}  // namespace

absl::StatusOr<TableLayout> FindLayout(std::string_view text,
                                       std::optional<bool> header) {
  Sample sample = ChooseDelimiter(text);
  std::vector<Line>& records = sample.records;
  // Of the comments at the top, only the last can be a header.
  size_t top = 0;
  while (top < records.size() &&
         (IsTitle(records[top], sample.width) ||
          (IsComment(records[top].fields[0]) && top + 1 < records.size() &&
           std::ranges::none_of(records[top + 1].fields, IsNumber)))) {
    ++top;
  }
  if (top == records.size()) return Invalid("holds no rows of data");
  TableLayout layout{.delimiter = sample.delimiter,
                     .first_line = records[top].line,
                     .names = {},
                     .kinds = {}};
  if (records[top].fields.size() != sample.width) {
    return Invalid("line ", records[top].line, " has ",
                   records[top].fields.size(), " fields, but most lines have ",
                   sample.width);
  }
  const std::optional<Line> title =
      top > 0 ? std::optional(records[top - 1]) : std::nullopt;
  records.erase(records.begin(), records.begin() + static_cast<ptrdiff_t>(top));
  std::erase_if(records, [&](const Line& record) {
    return record.fields.size() != sample.width;
  });

  Records rows = records;
  const bool names_first = LooksLikeHeader(rows[0].fields, rows.subspan(1));
  if (title && header != false && !names_first &&
      NamesAllButRowNames(*title, rows, layout.delimiter)) {
    layout.names = title->fields;
    layout.names.insert(layout.names.begin(), "");
  } else if (header.value_or(names_first)) {
    layout.names = rows[0].fields;
    if (layout.names[0].starts_with("# "))
      layout.names[0].erase(0, 2);  // From numpy.savetxt.
    rows = rows.subspan(1);
    if (rows.empty()) return Invalid("holds no rows of data");
    layout.first_line += 1;
    for (const std::string& name : layout.names)
      layout.first_line += std::ranges::count(name, '\n');
  } else if (title && header != false) {
    RETURN_IF_ERROR(CheckIsTitle(*title, rows, layout));
  }
  if (!header && layout.names.empty()) {
    RETURN_IF_ERROR(CheckIsData(rows));
    size_t j = 0;
    layout.may_have_header =
        sample.width > 1 &&
        all_of(rows[0].fields, [&](const std::string& field) {
          return field == std::to_string(j++);
        });
  }
  layout.decimal = ChooseDecimal(rows, layout.delimiter);
  for (size_t j = 0; j < sample.width; ++j)
    layout.kinds.push_back(KindOf(rows, j, layout.names));
  return layout;
}

}  // namespace graphinfo
