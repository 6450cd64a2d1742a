#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/strings/ascii.h"
#include "client/io/graph_file.h"
#include "client/io/records.h"

namespace graphinfo {
namespace {

class Reader {
 public:
  explicit Reader(bool square) : square_(square) {}

  absl::StatusOr<GraphFile> Read(std::string_view text) {
    absl::Status status;
    RETURN_IF_ERROR(ForEachRecord(
        text, kWhitespace, {},
        [&](const Record& record) { return (status = Add(record)).ok(); }));
    RETURN_IF_ERROR(status);
    return Finish();
  }
  size_t rows() const { return size_.value_or(0); }
  size_t columns() const { return columns_; }
  bool symmetric() const { return symmetric_; }

 private:
  absl::Status Add(const Record& record) {
    if (record.line == 1) return ReadBanner(record);
    if (record.fields[0].starts_with('%')) return absl::OkStatus();
    std::vector<double>& numbers = numbers_;
    numbers.clear();
    for (const std::string_view field : record.fields) {
      const std::optional<double> number = ParseNumber(field);
      if (!number)
        return Invalid("line ", record.line, " has \"", std::string(field),
                       "\", which is not a finite number");
      numbers.push_back(*number);
    }
    const size_t wanted = !size_     ? (dense_ ? 2 : 3)
                          : dense_   ? 1
                          : pattern_ ? 2
                                     : 3;
    if (numbers.size() != wanted)
      return Invalid("line ", record.line, " has ", numbers.size(),
                     " numbers, but the banner calls for ", wanted);
    if (!size_) return ReadSize(record.line);
    ++entries_;
    if (dense_) return AddInOrder();
    for (size_t j = 0; j < 2; ++j) {
      const int32_t last = j == 0 ? *size_ : columns_;
      if (!IsWhole(numbers[j], 1, last))
        return Invalid("line ", record.line, " has the index ", numbers[j],
                       "; they run from 1 to ", last);
    }
    file_.Add(static_cast<int32_t>(numbers[0]),
              static_cast<int32_t>(numbers[1]));
    if (!pattern_) file_.weights.push_back(numbers[2]);
    return absl::OkStatus();
  }

  absl::StatusOr<GraphFile> Finish() {
    if (!size_) return Invalid("has no size line");
    if (entries_ != stated_)
      return Invalid("has ", entries_, " entries, but its size line calls for ",
                     stated_);
    file_.CountNodes(1, *size_);
    return std::move(file_);
  }

  static bool IsWhole(double value, double lowest, double highest) {
    return value >= lowest && value <= highest && value == std::trunc(value);
  }

  absl::Status ReadBanner(const Record& record) {
    std::vector<std::string> words;
    words.reserve(record.fields.size());
    for (const std::string_view field : record.fields)
      words.push_back(absl::AsciiStrToLower(std::string(field)));
    words.resize(5);
    dense_ = words[2] == "array";
    pattern_ = words[3] == "pattern";
    symmetric_ = words[4] == "symmetric";
    if (words[1] != "matrix" || (!dense_ && words[2] != "coordinate") ||
        (!symmetric_ && words[4] != "general") ||
        (words[3] != "real" && words[3] != "double" && words[3] != "integer" &&
         (dense_ || !pattern_))) {
      return Invalid(
          "line 1: the matrix must be coordinate or array; real, "
          "integer or pattern; and general or symmetric");
    }
    file_.matrix = true;
    if (symmetric_) file_.directed = false;
    return absl::OkStatus();
  }

  absl::Status ReadSize(size_t line) {
    const double n = numbers_[0];
    if (n != numbers_[1] && (square_ || symmetric_))
      return Invalid("line ", line, ": the matrix is ", n, " by ", numbers_[1],
                     square_ ? ", but a graph's is square"
                             : ", but a symmetric one is square");
    if (!IsWhole(n, 1, kMaxCountedNodes) ||
        !IsWhole(numbers_[1], 1, kMaxCountedNodes))
      return Invalid("line ", line, ": has ", n, " rows and ", numbers_[1],
                     " columns; the limits are 1 and ", kMaxCountedNodes);
    size_ = static_cast<int32_t>(n);
    stated_ = !dense_      ? numbers_[2]
              : symmetric_ ? n * (n + 1) / 2
                           : n * numbers_[1];
    columns_ = static_cast<int32_t>(numbers_[1]);
    return absl::OkStatus();
  }

  // Column by column; of a symmetric matrix, from the diagonal down.
  absl::Status AddInOrder() {
    if (numbers_[0] != 0 && entries_ <= stated_) {
      file_.Add(row_, column_);
      file_.weights.push_back(numbers_[0]);
    }
    if (++row_ > *size_) {
      ++column_;
      row_ = symmetric_ ? column_ : 1;
    }
    return absl::OkStatus();
  }

  bool square_;
  int32_t columns_ = 0;
  GraphFile file_{"Matrix Market"};
  std::vector<double> numbers_;
  bool dense_ = false;
  bool pattern_ = false;
  bool symmetric_ = false;
  std::optional<int32_t> size_;
  double stated_ = 0;
  double entries_ = 0;
  int32_t row_ = 1;
  int32_t column_ = 1;
};

using Entry = std::tuple<int32_t, int32_t, double>;

// In order, once each, and counting from 0.
absl::StatusOr<std::vector<Entry>> ReadEntries(std::string_view text,
                                               Reader& reader) {
  ASSIGN_OR_RETURN(const GraphFile file, reader.Read(text));
  std::vector<Entry> entries;
  for (size_t e = 0; 2 * e < file.ends.size(); ++e) {
    const int32_t i = file.ends[2 * e] - 1;
    const int32_t j = file.ends[2 * e + 1] - 1;
    const double value = file.weights.empty() ? 1 : file.weights[e];
    entries.emplace_back(i, j, value);
    if (reader.symmetric()) entries.emplace_back(j, i, value);
  }
  std::ranges::sort(entries);
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  for (size_t e = 1; e < entries.size(); ++e) {
    const auto& [i, j, value] = entries[e];
    if (i == std::get<0>(entries[e - 1]) && j == std::get<1>(entries[e - 1]))
      return Invalid("has two values for row ", i + 1, ", column ", j + 1);
  }
  return entries;
}

}  // namespace

absl::StatusOr<GraphFile> ParseMatrixMarket(std::string_view text) {
  return Reader(true).Read(text);
}

absl::StatusOr<v1::Array> ParseMatrixMarketTable(std::string_view text) {
  constexpr size_t kMaxCells = 1'000'000'000;
  Reader reader(false);
  ASSIGN_OR_RETURN(const std::vector<Entry> entries, ReadEntries(text, reader));
  if (reader.rows() * reader.columns() > kMaxCells)
    return TooLarge("has over ", kMaxCells, " cells once it is dense");
  auto table = Matrix<double>::Zeros(reader.rows(), reader.columns());
  for (const auto& [i, j, value] : entries) table(i, j) = value;
  return MakeArray(table);
}

absl::StatusOr<v1::SparseTable> ParseMatrixMarketRows(std::string_view text) {
  Reader reader(false);
  ASSIGN_OR_RETURN(const std::vector<Entry> entries, ReadEntries(text, reader));
  std::vector<int32_t> counts(reader.rows());
  std::vector<int32_t> columns;
  std::vector<double> values;
  for (const auto& [i, j, value] : entries) {
    ++counts[i];
    columns.push_back(j);
    values.push_back(value);
  }
  v1::SparseTable table;
  *table.mutable_counts() = MakeArray<int32_t>(counts);
  *table.mutable_columns() = MakeArray<int32_t>(columns);
  *table.mutable_values() = MakeArray<double>(values);
  table.set_width(static_cast<int32_t>(reader.columns()));
  return table;
}

}  // namespace graphinfo
