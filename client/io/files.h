#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/status.h"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace graphinfo {

// The bytes of a file, unpacked if it is gzip.
class FileReader {
 public:
  // "-" is standard input.
  static absl::StatusOr<FileReader> Open(const std::string& path);

  // The first few bytes, to tell the format by.
  std::string_view head() const { return head_; }
  // 0 where it is not known.
  size_t size() const { return size_; }
  bool done() const { return done_; }

  // Appends about `count` more bytes, or the rest.
  absl::Status Append(size_t count, std::string& bytes);
  absl::StatusOr<std::string> ReadAll();

 private:
  absl::Status Read(size_t count, std::string& bytes);

  std::shared_ptr<gzFile_s> file_;
  std::string head_;
  size_t size_ = 0;
  bool started_ = false;
  bool done_ = false;
};

absl::Status WriteFile(const std::filesystem::path& path,
                       std::initializer_list<std::string_view> parts);

// An argument of the form FILE or FILE:choice.
struct FileArgument {
  std::string path;  // Empty if no start of the argument is a file.
  std::string choice;
  bool chooses = false;
};
FileArgument SplitFileArgument(const std::string& argument);

}  // namespace graphinfo
