#include "client/io/word_table.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "client/io/records.h"

namespace graphinfo {
namespace {

constexpr size_t kSampleRecords = 200;

bool IsAmong(const std::string& word, std::span<const std::string_view> names) {
  return std::ranges::count(names, absl::AsciiStrToLower(word)) > 0;
}

bool IsNumeric(std::string_view word) {
  return ParseNumber(word, '.') || ParseNumber(word, ',');
}

// NetworkX ends each line with a dictionary. Its weight becomes the third
// field.
std::span<const std::string_view> FieldsOf(
    const Record& record, std::vector<std::string_view>& scratch) {
  const std::vector<std::string_view>& fields = record.fields;
  if (fields.size() < 3 || !fields[2].starts_with('{') ||
      !fields.back().ends_with('}'))
    return fields;
  scratch = {fields[0], fields[1], "1"};
  for (size_t j = 2; j + 1 < fields.size(); ++j) {
    if (fields[j] != "{'weight':" && fields[j] != "'weight':") continue;
    std::string_view weight = fields[j + 1];
    weight = weight.substr(0, weight.find_first_of(",})"));
    scratch[2] = weight.substr(weight.find('(') + 1);  // As in np.float64(2.0).
  }
  return scratch;
}

// The first delimiter that splits most lines alike, and into how many fields.
std::pair<char, size_t> ChooseDelimiter(std::string_view text, size_t ids) {
  std::vector<std::string_view> scratch;
  for (const char delimiter : {'\t', ';', '|', ',', kWhitespace}) {
    // In one column of ids, a space is part of a name.
    if (ids == 1 && delimiter == kWhitespace) break;
    std::map<size_t, size_t> votes;
    size_t records = 0;
    ForEachRecord(text, delimiter, {}, [&](const Record& record) {
      if (IsComment(record.fields[0])) return true;
      // A comma within a dictionary is no delimiter.
      ++votes[record.fields[0].find(" {") != std::string_view::npos
                  ? 1
                  : FieldsOf(record, scratch).size()];
      return ++records < kSampleRecords;
    }).IgnoreError();  // Reading the table reports it.
    const auto most = std::ranges::max_element(
        votes, std::less_equal(), [](const auto& vote) { return vote.second; });
    if (most != votes.end() && most->first > 1) return {delimiter, most->first};
  }
  return {',', 1};
}

}  // namespace

absl::StatusOr<WordTable> WordTable::Parse(std::string_view text, size_t ids,
                                           std::optional<bool> header) {
  WordTable table;
  table.ids_ = ids;
  std::tie(table.delimiter_, table.width_) = ChooseDelimiter(text, ids);
  RETURN_IF_ERROR(table.Split(text));
  if (table.rows() == 0) return Invalid("holds no rows of data");
  if (table.width_ < ids)
    return Invalid("has one column, but an edge needs two nodes");
  if (!table.names_.empty()) return table;
  if (!header) {
    ASSIGN_OR_RETURN(header, table.HasHeader());
  }
  if (!*header) return table;
  for (size_t j = 0; j < table.width_; ++j)
    table.names_.push_back(table.cell(0, j));
  table.first_row_ = 1;
  return table;
}

absl::Status WordTable::Split(std::string_view text) {
  absl::Status status;
  std::vector<std::string_view> scratch;
  std::vector<std::string> above;
  RETURN_IF_ERROR(
      ForEachRecord(text, delimiter_, {}, [&](const Record& record) {
        const std::span<const std::string_view> fields =
            FieldsOf(record, scratch);
        const std::string_view first = fields[0];
        const bool fits = fields.size() == width_;
        // An id may start with #, but "#source" heads a column.
        if (IsComment(first) &&
            (!fits || first.size() == 1 || first[1] == ' ' ||
             first[1] == first[0] ||
             (lines_.empty() &&
              IsAmong(std::string(first.substr(1)), kSourceNames)))) {
          for (size_t j = 0; j < fields.size() && lines_.empty(); ++j)
            (comments_ += fields[j]) += ' ';
          return true;
        }
        const auto filled = std::ranges::count_if(
            fields, [](std::string_view field) { return !field.empty(); });
        const bool title = fits ? filled == 1 && width_ > 1 && !first.empty() &&
                                      !IsNumeric(first) && ids_ > 1
                                : !std::ranges::all_of(fields, IsNumeric);
        // What stands above a sure header is a title.
        if (fits && lines_.size() < 4 && width_ > 1 && first.size() > 1 &&
            IsAmong(std::string(first), kSourceNames) &&
            IsAmong(std::string(fields[1]), kTargetNames)) {
          cells_.clear();
          lines_.clear();
          above.clear();
        }
        if (lines_.empty() && title) {
          above.assign(fields.begin(), fields.end());
          return true;
        }
        if (!fits) {
          status = Invalid(
              "line ", record.line, " has ", fields.size(),
              fields.size() == 1 ? " field" : " fields",
              ", but most lines have ", width_,
              fields.size() == 1 ? "; give lone nodes in a node list" : "");
          return false;
        }
        for (const std::string_view field : fields)
          cells_.push_back(words_.Code(field));
        lines_.push_back(record.line);
        return true;
      }));
  if (above.size() + 1 == width_ && std::ranges::count(above, "") == 0 &&
      above.size() >= std::max<size_t>(ids_, 2)) {  // From R's write.table.
    names_ = std::move(above);
    names_.insert(names_.begin(), "");
  }
  return status;
}

absl::StatusOr<bool> WordTable::HasHeader() const {
  if (cell(0, 0).empty() && width_ > ids_) return true;
  std::vector<uint32_t> uses(words_.all().size());
  for (const int32_t word : cells_) ++uses[word];
  bool unique = true;
  for (size_t j = 0; j < ids_; ++j)
    unique = unique && uses[code(0, j)] == 1 && !IsNumeric(cell(0, j));
  for (size_t j = 0; j < width_ && rows() > 1; ++j) {
    bool numbers = !IsNumeric(cell(0, j)) && !IsMissing(cell(0, j)) &&
                   (j >= ids_ || unique);
    for (size_t i = 1; numbers && i < std::min(rows(), kSampleRecords); ++i)
      numbers = IsNumeric(cell(i, j));
    if (numbers) return true;
  }
  if (!unique) return false;
  if (ids_ == 1) return IsAmong(cell(0, 0), kNodeNames);
  if (IsAmong(cell(0, 0), kSourceNames) && IsAmong(cell(0, 1), kTargetNames))
    return true;
  // An edge apart from all the rest is rare in a graph whose other nodes recur.
  if (rows() < 8 || 2 * std::ranges::count(uses, 1) > std::ssize(uses) + 2)
    return false;
  return Invalid("line ", line(0), " may be a header or an edge, since \"",
                 cell(0, 0), "\" and \"", cell(0, 1),
                 "\" appear nowhere else; pass --header or --no-header");
}

std::optional<size_t> WordTable::Named(
    std::span<const std::string_view> wanted) const {
  for (const std::string_view name : wanted) {
    for (size_t j = 0; j < names_.size(); ++j) {
      if (absl::AsciiStrToLower(names_[j]) == name) return j;
    }
  }
  return std::nullopt;
}

std::vector<int32_t> WordTable::Ids(std::span<const size_t> rows,
                                    std::span<const size_t> columns,
                                    Names& ids) const {
  std::vector<int32_t> codes;
  // Words such as 1.0, or R's 1e+05, as integers.
  std::map<int32_t, std::string> whole;
  std::vector<int32_t> of_word(words_.all().size(), -1);
  bool all_whole = true;
  for (const size_t row : rows) {
    for (const size_t column : columns) {
      const int32_t word = codes.emplace_back(code(row, column));
      if (std::exchange(of_word[word], 0) == 0 || !all_whole) continue;
      const std::optional<double> value = ParseNumber(cell(row, column));
      all_whole = value && *value == std::trunc(*value);
      if (all_whole && std::abs(*value) < 0x1p53 &&
          cell(row, column).find_first_of(".+", 1) != std::string::npos)
        whole[word] = std::to_string(static_cast<int64_t>(*value));
    }
  }
  for (int32_t word = 0; word < std::ssize(of_word); ++word) {
    if (of_word[word] == 0)
      of_word[word] = ids.Code(
          all_whole && whole.contains(word) ? whole[word] : words_.all()[word]);
  }
  for (int32_t& word : codes) word = of_word[word];
  return codes;
}

}  // namespace graphinfo
