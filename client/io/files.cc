#include "client/io/files.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace graphinfo {

absl::StatusOr<FileReader> FileReader::Open(const std::string& path) {
  gzFile file = gzopen(path == "-" ? "/dev/stdin" : path.c_str(), "rb");
  if (file == nullptr)
    return Invalid("cannot be opened: ", std::strerror(errno));
  FileReader reader;
  reader.file_ = {file, gzclose};

  RETURN_IF_ERROR(reader.Read(256, reader.head_));
  std::error_code unknown;  // A pipe has no size.
  const size_t size = std::filesystem::file_size(path, unknown);
  if (!unknown && gzdirect(file) != 0) reader.size_ = size;
  return reader;
}

absl::Status FileReader::Read(size_t count, std::string& bytes) {
  const size_t before = bytes.size();
  bytes.resize(before + count);
  const size_t filled = gzfread(bytes.data() + before, 1, count, file_.get());
  bytes.resize(before + filled);
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO)
    return Invalid("cannot be read: ", std::strerror(errno));
  if (error != Z_OK)
    return Invalid("is a gzip file that is damaged or cut short");
  return absl::OkStatus();
}

absl::Status FileReader::Append(size_t count, std::string& bytes) {
  if (!std::exchange(started_, true)) bytes += head_;
  RETURN_IF_ERROR(Read(size_ > 0 ? std::min(count, size_) : count, bytes));
  done_ = gzeof(file_.get()) != 0;
  return absl::OkStatus();
}

absl::StatusOr<std::string> FileReader::ReadAll() {
  constexpr size_t kStep = 1 << 20;
  std::string bytes;
  bytes.reserve(size_ + std::min(size_, kStep));
  while (!done_) RETURN_IF_ERROR(Append(kStep, bytes));
  return bytes;
}

absl::Status WriteFile(const std::filesystem::path& path,
                       std::initializer_list<std::string_view> parts) {
  std::ofstream file(path, std::ios::binary);
  for (const std::string_view part : parts) file << part;
  file.close();
  if (file) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("cannot write ", path.string(), ": ", std::strerror(errno)));
}

// The file's name is the longest start of the argument that exists.
FileArgument SplitFileArgument(const std::string& argument) {
  for (size_t end = argument.size(); end != std::string::npos && end > 0;
       end = argument.rfind(':', end - 1)) {
    std::string path = argument.substr(0, end);
    std::error_code ignored;
    if (path == "-" || std::filesystem::exists(path, ignored))
      return {std::move(path),
              argument.substr(std::min(end + 1, argument.size())),
              end < argument.size()};
  }
  return {};
}

}  // namespace graphinfo
