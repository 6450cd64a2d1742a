#include "client/io/records.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace graphinfo {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kMinusSign = "\xE2\x88\x92";

std::string_view Trim(std::string_view field) {
  const auto plain = [](char c) { return c > ' '; };
  if (!field.empty() && plain(field.front()) && plain(field.back()))
    return field;
  for (size_t before = 0; before != field.size();) {
    before = field.size();
    if (field.starts_with(' ') || field.starts_with('\t'))
      field.remove_prefix(1);
    if (field.ends_with(' ') || field.ends_with('\t')) field.remove_suffix(1);
    if (field.starts_with(kNoBreakSpace))
      field.remove_prefix(kNoBreakSpace.size());
    if (field.ends_with(kNoBreakSpace))
      field.remove_suffix(kNoBreakSpace.size());
  }
  return field;
}

// Splits plain lines in place, and copies the fields of the rest. It takes a
// line at a time, so that records know their line.
class Splitter {
 public:
  explicit Splitter(char delimiter) : delimiter_(delimiter) {}

  // Whether the last line ended inside quotes.
  bool unfinished() const { return unfinished_; }

  // Returns the record that this line ends, if it holds any text.
  const Record* Feed(std::string_view line, size_t number) {
    if (delimiter_ == kWhitespace &&
        line.find('\t') != std::string_view::npos) {
      spaced_ = line;
      std::ranges::replace(spaced_, '\t', ' ');
      line = spaced_;
    }
    if (!unfinished_) {
      record_.line = number;
      record_.starts_quoted = line.starts_with('"');
      record_.fields.clear();
      unquoted_.clear();
    }
    if (unfinished_ || !SplitInPlace(line)) {
      SplitQuoted(line);
      if (unfinished_) return nullptr;
      record_.fields.assign(unquoted_.begin(), unquoted_.end());
    }
    // A line of just "" is how a table of one column holds a missing value.
    const bool blank =
        std::ranges::all_of(record_.fields, &std::string_view::empty) &&
        !(record_.starts_quoted && record_.fields.size() == 1);
    return blank ? nullptr : &record_;
  }

  size_t record_line() const { return record_.line; }

 private:
  // False if a quote does more than wrap a whole field.
  bool SplitInPlace(std::string_view line) {
    const bool quotes = line.find('"') != std::string_view::npos;
    for (size_t at = 0; at <= line.size();) {
      const size_t end = std::min(line.find(delimiter_, at), line.size());
      std::string_view field = Trim(line.substr(at, end - at));
      at = end + 1;
      if (const size_t quote =
              quotes ? field.find('"') : std::string_view::npos;
          quote != std::string_view::npos) {
        if (quote != 0 || field.size() < 2 ||
            field.find('"', 1) != field.size() - 1) {
          // A comment's quote opens nothing.
          if (!IsComment(line) || line.size() < 2 || line[1] != ' ')
            return false;
        } else {
          field = Trim(field.substr(1, field.size() - 2));
        }
      }
      if (!field.empty() || delimiter_ != kWhitespace)
        record_.fields.push_back(field);
    }
    return true;
  }

  // RFC 4180, but padding may surround a field, and a quote that neither opens
  // nor closes one is text.
  void SplitQuoted(std::string_view line) {
    const auto skip_padding = [&](size_t at) {
      while (at < line.size() && line[at] != delimiter_ &&
             (line[at] == ' ' || line[at] == '\t'))
        ++at;
      return at;
    };
    for (size_t at = 0; at <= line.size(); ++at) {
      if (!unfinished_) {
        field_.clear();
        at = skip_padding(at);
        unfinished_ = line.substr(at).starts_with('"');
        at += unfinished_ ? 1 : 0;
      }
      while (at < line.size() && (unfinished_ || line[at] != delimiter_)) {
        if (unfinished_ && line[at] == '"') {
          const size_t next = skip_padding(at + 1);
          unfinished_ = next < line.size() && line[next] != delimiter_;
          if (!unfinished_) {
            at = next;
            break;
          }
          if (line[at + 1] == '"') ++at;
        }
        field_ += line[at++];
      }
      if (unfinished_) {
        field_ += '\n';
      } else if (!field_.empty() || delimiter_ != kWhitespace) {
        unquoted_.emplace_back(Trim(field_));
      }
    }
  }

  char delimiter_;
  std::string field_;
  Record record_;
  std::vector<std::string> unquoted_;
  std::string spaced_;
  bool unfinished_ = false;
};

// Lines that end in any of LF, CRLF and CR.
class Lines {
 public:
  explicit Lines(std::string_view text)
      : text_(text), feed_(text.find('\n')), carriage_(text.find('\r')) {}

  bool done() const { return at_ >= text_.size(); }

  std::string_view Next() {
    if (feed_ < at_) feed_ = text_.find('\n', at_);
    if (carriage_ < at_) carriage_ = text_.find('\r', at_);
    const size_t end = std::min({feed_, carriage_, text_.size()});
    const size_t begin = std::exchange(
        at_, end + (end == carriage_ && end + 1 == feed_ ? 2 : 1));
    return text_.substr(begin, end - begin);
  }

 private:
  std::string_view text_;
  size_t at_ = 0;
  size_t feed_;
  size_t carriage_;
};

std::optional<double> ParsePlain(std::string_view field) {
  double value = 0;
  const auto [end, error] = std::from_chars(field.begin(), field.end(), value);
  if (end != field.end() || error != std::errc() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

}  // namespace

absl::Status ForEachRecord(
    std::string_view text, char delimiter, LineRange lines,
    absl::FunctionRef<bool(const Record&)> visit,
    const std::function<bool(std::string_view)>& shortcut) {
  Splitter splitter(delimiter);
  Lines source(text);
  for (size_t number = lines.first; !source.done(); ++number) {
    const std::string_view line = source.Next();
    if (number < lines.wanted ||
        (shortcut && !splitter.unfinished() && shortcut(line)))
      continue;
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

std::optional<double> ParseTruth(std::string_view field) {
  const absl::string_view word(field.data(), field.size());
  if (absl::EqualsIgnoreCase(word, "true")) return 1;
  if (absl::EqualsIgnoreCase(word, "false")) return 0;
  return std::nullopt;
}

bool IsCellError(std::string_view field) {
  return field.size() > 1 && field[0] == '#' && absl::ascii_isupper(field[1]) &&
         field.find(' ') == std::string_view::npos &&
         (field == "#N/A" || field.back() == '!' || field.back() == '?');
}

bool IsComment(std::string_view first_field) {
  return (first_field.starts_with('#') || first_field.starts_with('%')) &&
         !IsCellError(first_field);
}

bool IsMissing(std::string_view field) {
  if (field.size() > 4) return false;
  constexpr std::string_view kMarks[] = {
      "", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "?", "-", "."};
  const std::string lower = absl::AsciiStrToLower(std::string(field));
  return std::ranges::find(kMarks, lower) != std::end(kMarks);
}

}  // namespace graphinfo
