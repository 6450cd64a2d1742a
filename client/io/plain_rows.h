#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "client/io/table_layout.h"

namespace graphinfo {

// The quick way through a table's usual line: one pass that reads each number
// where it stands. It gives what the general way would, to the bit, and leaves
// to that way any line with something else in it.
class PlainRows {
 public:
  // This many bytes after a line must be readable, and start with a line end.
  static constexpr size_t kPadding = 32;

  enum class Use : char { kSkip, kNumber, kWord, kBlank };

  PlainRows(const TableLayout& layout, std::vector<Use> uses);

  // False if the line is not plain.
  bool Read(std::string_view line);

  // Of the line just read, by column.
  const double* numbers() const { return numbers_.data(); }
  std::string_view word(size_t column) const { return words_[column]; }

 private:
  const char* ReadWord(const char* at, const char* end, size_t column);

  char delimiter_;
  char decimal_;
  std::vector<Use> uses_;
  std::vector<double> numbers_;
  std::vector<std::string_view> words_;
};

}  // namespace graphinfo
