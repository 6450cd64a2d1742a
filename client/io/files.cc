#include "client/io/files.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>

namespace graphinfo {

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rb"), std::fclose);
  if (!file) return Invalid("cannot be opened: ", std::strerror(errno));
  std::error_code unknown;  // A pipe has no size.
  const size_t size = std::filesystem::file_size(path, unknown);
  std::string bytes(unknown ? 1 << 16 : size + 1, '\0');
  size_t filled = 0;
  while ((filled += std::fread(&bytes[filled], 1, bytes.size() - filled,
                               file.get())) == bytes.size()) {
    bytes.resize(2 * filled);
  }
  if (std::ferror(file.get()) != 0)
    return Invalid("cannot be read: ", std::strerror(errno));
  bytes.resize(filled);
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

absl::StatusOr<std::string> ToUtf8(std::string_view bytes,
                                   const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1)
    return Invalid("the encoding \"", encoding, "\" is not known");
  // No encoding grows more than threefold.
  const size_t capacity = 3 * bytes.size();
  const auto buffer = std::make_unique_for_overwrite<char[]>(capacity);
  char* in = const_cast<char*>(bytes.data());
  char* out = buffer.get();
  size_t unread = bytes.size();
  size_t room = capacity;
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);

  std::string_view text(buffer.get(), out);
  if (unread > 0 || text.find('\0') != std::string_view::npos) {
    return Invalid(
        "line ", std::ranges::count(text.substr(0, text.find('\0')), '\n') + 1,
        " is not ", encoding,
        " text; save it as UTF-8, or name its encoding, as in --encoding "
        "UTF-16 or --encoding CP1252");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return std::string(text);
}

}  // namespace graphinfo
