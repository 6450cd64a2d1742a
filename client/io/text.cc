#include "client/io/text.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace graphinfo {
namespace {

constexpr size_t kPieceBytes = 1 << 17;

// std::count, in runs short enough to add up in bytes.
size_t Count(std::string_view text, char wanted) {
  if (text.find(wanted) == std::string_view::npos) return 0;
  size_t count = 0;
  for (size_t first = 0; first < text.size(); first += 240) {
    unsigned char part = 0;
    for (const char c : text.substr(first, 240)) part += c == wanted ? 1 : 0;
    count += part;
  }
  return count;
}

bool IsPlainAscii(std::string_view bytes) {
  unsigned char all = 0;
  for (const unsigned char byte : bytes)
    all |= byte | static_cast<unsigned char>(byte - 1);
  return all < 0x80;
}

}  // namespace

size_t CountLineEnds(std::string_view text) {
  size_t count = Count(text, '\n');
  for (size_t at = text.find('\r'); at != std::string_view::npos;
       at = text.find('\r', at + 1))
    count += text.substr(at).starts_with("\r\n") ? 0 : 1;
  return count;
}

absl::StatusOr<Decoder> Decoder::Open(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1)
    return Invalid("the encoding \"", encoding, "\" is not known");
  Decoder decoder;
  decoder.converter_ = {converter, iconv_close};
  decoder.encoding_ = encoding;
  return decoder;
}

bool Decoder::Decode(std::string_view& bytes, std::string& text) {
  size_t unread = bytes.size();
  size_t room = 4 * unread;
  text.resize(text.size() + room);
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data() + text.size() - room;
  iconv(converter_.get(), &in, &unread, &out, &room);
  const bool valid = unread == 0 || errno == EINVAL;
  text.resize(text.size() - room);
  bytes.remove_prefix(bytes.size() - unread);
  return valid;
}

absl::StatusOr<TextReader> TextReader::Open(FileReader file,
                                            const std::string& encoding) {
  for (const std::string_view mark :
       {"PK\3\4", "\xD0\xCF\x11\xE0", "PAR1", "\x89HDF", "MATLAB 5", "BZh9",
        "\3757zXZ"}) {
    if (file.head().starts_with(mark))
      return Invalid(
          "is a workbook, an archive or another binary format; save it as CSV "
          "or .npy, or pack it with gzip");
  }
  TextReader reader;
  reader.file_ = std::move(file);
  ASSIGN_OR_RETURN(reader.decoder_, Decoder::Open(encoding));
  return reader;
}

TextReader TextReader::Of(std::string text) {
  TextReader reader;
  reader.text_ = std::move(text);
  return reader;
}

absl::Status TextReader::Refill() {
  const size_t before = text_.size();
  const bool first = !std::exchange(started_, true);
  RETURN_IF_ERROR(file_->Append(kPieceBytes, text_));
  if (bytes_.empty() && decoder_.encoding() == "UTF-8" &&
      IsPlainAscii(std::string_view{text_}.substr(before)))
    return absl::OkStatus();
  bytes_.append(text_, before);
  text_.resize(before);
  std::string_view rest = bytes_;
  const bool valid =
      decoder_.Decode(rest, text_) && (rest.empty() || !file_->done());
  bytes_.erase(0, bytes_.size() - rest.size());
  const size_t null = text_.find('\0', before);
  if (!valid || null != std::string::npos) {
    return Invalid(
        "line ", line_ + CountLineEnds(std::string_view{text_}.substr(0, null)),
        " is not ", decoder_.encoding(),
        " text; save it as UTF-8, or name its encoding, as in --encoding "
        "UTF-16 or --encoding CP1252");
  }
  if (first && text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);
  return absl::OkStatus();
}

absl::StatusOr<TextReader::Piece> TextReader::Next(std::string spare) {
  size_t cut = text_.size();
  size_t counted = 0;
  size_t quotes = 0;
  while (file_ && !file_->done()) {
    RETURN_IF_ERROR(Refill());
    cut = text_.size();
    if (file_->done()) break;
    // The last byte may be the first half of CRLF.
    const std::string_view fresh =
        std::string_view{text_}.substr(counted, cut - counted - 1);
    size_t end = fresh.rfind('\n');
    if (end == std::string_view::npos) end = fresh.rfind('\r');
    if (end == std::string_view::npos ||
        text_.compare(counted + end, 2, "\r\n") == 0)
      continue;
    quotes += Count(fresh.substr(0, end), '"');
    cut = counted += end + 1;
    if (quotes % 2 == 0) break;
  }
  spare.assign(text_, cut);
  Piece piece{std::exchange(text_, std::move(spare)), line_};
  piece.text.resize(cut);
  line_ += CountLineEnds(piece.text);
  return piece;
}

absl::StatusOr<std::string> TextReader::ReadAll() {
  while (file_ && !file_->done()) RETURN_IF_ERROR(Refill());
  return std::exchange(text_, "");
}

}  // namespace graphinfo
