#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "client/io/files.h"
#include "core/base/status.h"

namespace graphinfo {

// Turns bytes into UTF-8.
class Decoder {
 public:
  // `encoding` is one that iconv knows.
  static absl::StatusOr<Decoder> Open(const std::string& encoding);

  const std::string& encoding() const { return encoding_; }
  // Moves as much of `bytes` to `text` as is whole characters. False if what is
  // left is no start of one.
  bool Decode(std::string_view& bytes, std::string& text);

 private:
  std::shared_ptr<void> converter_;
  std::string encoding_;
};

// A file as UTF-8, a piece at a time, so that it need not fit in memory.
class TextReader {
 public:
  // Whole lines, cut outside quotes.
  struct Piece {
    std::string text;
    size_t first_line;
  };

  // A byte-order mark is dropped.
  static absl::StatusOr<TextReader> Open(FileReader file,
                                         const std::string& encoding);
  static TextReader Of(std::string text);

  bool done() const { return text_.empty() && (!file_ || file_->done()); }
  // Of the file in bytes, or 0 where it is not known.
  size_t size() const { return file_ ? file_->size() : 0; }
  // The number of the line that comes next.
  size_t line() const { return line_; }

  // `spare` is memory to reuse.
  absl::StatusOr<Piece> Next(std::string spare = "");
  absl::StatusOr<std::string> ReadAll();

 private:
  absl::Status Refill();

  std::optional<FileReader> file_;
  Decoder decoder_;
  std::string bytes_;  // Read, and not yet decoded.
  std::string text_;   // Decoded, and not yet handed out.
  size_t line_ = 1;
  bool started_ = false;
};

// LF, CRLF and CR each end a line.
size_t CountLineEnds(std::string_view text);

}  // namespace graphinfo
