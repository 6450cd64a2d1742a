#include "client/io/records.h"

#include <csv.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"

namespace graphinfo {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kMinusSign = "\xE2\x88\x92";

std::string_view Trim(std::string_view field) {
  for (size_t before = 0; before != field.size();) {
    before = field.size();
    if (field.starts_with(' ')) field.remove_prefix(1);
    if (field.ends_with(' ')) field.remove_suffix(1);
    if (field.starts_with(kNoBreakSpace))
      field.remove_prefix(kNoBreakSpace.size());
    if (field.ends_with(kNoBreakSpace))
      field.remove_suffix(kNoBreakSpace.size());
  }
  return field;
}

// libcsv, fed a line at a time so that records know their line.
class Splitter {
 public:
  explicit Splitter(char delimiter) : delimiter_(delimiter) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, delimiter);
    // By default libcsv takes its delimiter, if that is blank, for padding.
    if (delimiter == kWhitespace)
      csv_set_space_func(&parser_, [](unsigned char) { return 0; });
  }
  Splitter(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  // Whether the last line ended inside quotes.
  bool unfinished() const { return unfinished_; }

  // Returns the record that this line ends, if it holds any text.
  const Record* Feed(std::string_view line, size_t number) {
    if (!unfinished_) {
      if (line.empty()) return nullptr;
      record_.line = number;
      record_.starts_quoted = line.starts_with('"');
      record_.fields.clear();
    }
    if (delimiter_ == kWhitespace) {
      spaced_ = line;
      std::ranges::replace(spaced_, '\t', ' ');
      line = spaced_;
    }
    unfinished_ = line.find_first_not_of(delimiter_ == '\t' ? " " : " \t") !=
                      std::string_view::npos ||
                  unfinished_;
    csv_parse(&parser_, line.data(), line.size(), AddField, EndRecord, this);
    csv_parse(&parser_, "\n", 1, AddField, EndRecord, this);
    // A line of just "" is how a table of one column holds a missing value.
    const bool blank =
        std::ranges::all_of(record_.fields, &std::string::empty) &&
        !(record_.starts_quoted && record_.fields.size() == 1);
    return unfinished_ || blank ? nullptr : &record_;
  }

  size_t record_line() const { return record_.line; }

 private:
  static void AddField(void* data, size_t size, void* self) {
    auto& splitter = *static_cast<Splitter*>(self);
    if (size == 0 && splitter.delimiter_ == kWhitespace) return;
    splitter.record_.fields.emplace_back(
        Trim({static_cast<const char*>(data), size}));
  }
  static void EndRecord(int /*terminator*/, void* self) {
    static_cast<Splitter*>(self)->unfinished_ = false;
  }

  char delimiter_;
  csv_parser parser_{};
  Record record_;
  std::string spaced_;
  bool unfinished_ = false;
};

// Takes the next line off `text`, whichever of LF, CRLF and CR ends it.
std::string_view TakeLine(std::string_view& text) {
  const auto* end = std::find_if(text.begin(), text.end(),
                                 [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  text.remove_prefix(
      text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  return line;
}

std::optional<double> ParsePlain(std::string_view field) {
  double value = 0;
  const auto [end, error] = std::from_chars(field.begin(), field.end(), value);
  if (end != field.end() || error != std::errc() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

}  // namespace

absl::Status ForEachRecord(std::string_view text, char delimiter,
                           size_t first_line,
                           absl::FunctionRef<bool(const Record&)> visit) {
  Splitter splitter(delimiter);
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = TakeLine(text);
    if (number < first_line) continue;
    const Record* record = splitter.Feed(line, number);
    if (record != nullptr && !visit(*record)) return absl::OkStatus();
  }
  if (!splitter.unfinished()) return absl::OkStatus();
  return Invalid("line ", splitter.record_line(),
                 " opens a quote that is never closed");
}

std::optional<double> ParseNumber(std::string_view field, char decimal) {
  if (decimal == '.') {
    if (const std::optional<double> value = ParsePlain(field)) return value;
  }
  std::string plain;
  if (field.starts_with(kMinusSign)) {
    plain = "-";
    field.remove_prefix(kMinusSign.size());
  } else if (field.starts_with('+') && !field.starts_with("+-")) {
    field.remove_prefix(1);
  }
  for (size_t i = 0; i < field.size(); ++i) {
    const char c = field[i];
    if (c == '.' && decimal != '.') return std::nullopt;
    // Fortran's 1.0D+00, but not a name such as 1D2.
    const bool exponent =
        (c == 'D' || c == 'd') && field.substr(i + 1).find_first_of("+-") == 0;
    plain += c == decimal ? '.' : exponent ? 'e' : c;
  }
  return ParsePlain(plain);
}

bool IsMissing(std::string_view field) {
  constexpr std::string_view kMarks[] = {
      "", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "?", "-", "."};
  const std::string lower = absl::AsciiStrToLower(std::string(field));
  return std::ranges::find(kMarks, lower) != std::end(kMarks);
}

}  // namespace graphinfo
