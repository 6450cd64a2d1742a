#include "client/io/npy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/io/files.h"
#include "client/io/text.h"

namespace graphinfo {
namespace {

constexpr int kMaxRank = 8;
constexpr std::string_view kMagic = "\x93NUMPY";

struct Header {
  // Where the element with this row-major index starts.
  size_t Offset(size_t i) const {
    if (!fortran) return start + width * i;
    size_t place = 0;
    for (int axis = layout.shape_size(); axis-- > 0;) {
      place = place * layout.shape(axis) + i % layout.shape(axis);
      i /= layout.shape(axis);
    }
    return start + width * place;
  }

  std::string type;  // As in "<f8".
  char kind = 0;
  size_t width = 0;  // Bytes in an element.
  bool big_endian = false;
  bool fortran = false;
  v1::Layout layout;
  size_t count = 0;
  size_t start = 0;
};

// What stands between `open` and `close` straight after a key of the header's
// dictionary; empty if something else does.
std::string Entry(std::string_view dictionary, const std::string& key,
                  std::string_view open, char close) {
  const std::string lead = absl::StrCat("'", key, "':", std::string(open));
  const size_t at = dictionary.find(lead);
  if (at == std::string_view::npos) return "";
  dictionary.remove_prefix(at + lead.size());
  return std::string(dictionary.substr(0, dictionary.find(close)));
}

absl::Status ParseType(std::string_view dictionary, Header& header) {
  header.type = Entry(dictionary, "descr", "'", '\'');
  if (header.type.size() < 2)
    return Invalid("holds records; save a plain array of numbers");
  header.big_endian = header.type[0] == '>';
  header.kind = header.type[1];
  if (header.kind == 'O') {
    return Invalid(
        "holds Python objects; save it after .astype(float), or .astype(str) "
        "for labels");
  }
  uint32_t size = 0;
  const bool sized = absl::SimpleAtoi(header.type.substr(2), &size) && size > 0;
  const bool number =
      std::has_single_bit(size) && size <= 8 &&
      (header.kind == 'f' ? size > 1
                          : std::string_view("biu").find(header.kind) !=
                                std::string_view::npos);
  if (!sized || !(number || header.kind == 'U' || header.kind == 'S')) {
    return Invalid(
        "has a dtype that is not real numbers or text; save it after "
        ".astype(float)");
  }
  header.width = size_t{size} * (header.kind == 'U' ? 4 : 1);
  return absl::OkStatus();
}

absl::StatusOr<Header> ParseHeader(std::string_view bytes) {
  absl::Status cut_short = Invalid("is cut short in its .npy header");
  if (bytes.size() < 12) return cut_short;
  if (bytes[6] < 1 || bytes[6] > 3)
    return Invalid("is in version ", int{bytes[6]},
                   " of .npy; 1 to 3 are known");
  const size_t prefix = bytes[6] == 1 ? 10 : 12;
  uint32_t length = 0;
  std::memcpy(&length, &bytes[8], prefix - 8);
  if (bytes.size() < prefix + length) return cut_short;
  std::string dictionary(bytes.substr(prefix, length));
  std::erase(dictionary, ' ');
  std::ranges::replace(dictionary, '"', '\'');

  Header header;
  header.start = prefix + length;
  RETURN_IF_ERROR(ParseType(dictionary, header));
  header.fortran =
      Entry(dictionary, "fortran_order", "", ',').starts_with("True");
  const std::string shape = Entry(dictionary, "shape", "(", ')');
  for (const absl::string_view text :
       absl::StrSplit(shape, absl::ByAnyChar(",L"), absl::SkipEmpty())) {
    int32_t extent = 0;
    if (!absl::SimpleAtoi(text, &extent) || extent < 0)
      return Invalid("has a shape that cannot be read");
    header.layout.add_shape(extent);
  }
  const int rank = header.layout.shape_size();
  if (rank < 1 || rank > kMaxRank) {
    return Invalid("has shape ", ShapeText(header.layout.shape()),
                   "; it must have 1 to ", kMaxRank, " axes");
  }
  ASSIGN_OR_RETURN(const size_t doubles, LayoutBytes(header.layout));
  header.count = doubles / sizeof(double);
  const size_t data = bytes.size() - header.start;
  if (data % header.width != 0 || data / header.width != header.count) {
    return Invalid("has shape ", ShapeText(header.layout.shape()), " of ",
                   header.width, "-byte elements, but ", data,
                   " bytes of data");
  }
  return header;
}

uint64_t Bits(const char* element, const Header& header) {
  uint64_t bits = 0;
  std::memcpy(&bits, element, header.width);
  return header.big_endian ? __builtin_bswap64(bits) >> (64 - 8 * header.width)
                           : bits;
}

double HalfToDouble(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24)
                                   : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

// The bits of the element as a double if it is a float, or else as an int64.
absl::StatusOr<uint64_t> Widen(uint64_t bits, const Header& header) {
  const size_t spare = 64 - 8 * header.width;
  if (header.kind == 'i') return static_cast<int64_t>(bits << spare) >> spare;
  if (header.kind != 'f' && bits >> 63 != 0)
    return Invalid("holds ", bits, ", which is beyond int64");
  if (header.kind != 'f' || header.width == 8) return bits;
  return std::bit_cast<uint64_t>(
      header.width == 2 ? HalfToDouble(bits)
                        : std::bit_cast<float>(static_cast<uint32_t>(bits)));
}

absl::StatusOr<v1::Array> ReadText(std::string_view bytes,
                                   const Header& header) {
  v1::Array array;
  *array.mutable_shape() = header.layout.shape();
  const size_t unit = header.kind == 'U' ? 4 : 1;
  const char* wide = header.big_endian ? "UTF-32BE" : "UTF-32LE";
  ASSIGN_OR_RETURN(Decoder decoder,
                   Decoder::Open(unit == 4 ? wide : "ISO-8859-1"));
  for (size_t i = 0; i < header.count; ++i) {
    std::string_view cell = bytes.substr(header.Offset(i), header.width);
    while (cell.ends_with(std::string_view("\0\0\0", unit)))
      cell.remove_suffix(unit);
    if (!decoder.Decode(cell, *array.add_strings()) || !cell.empty())
      return Invalid("element ", i, " is not text");
  }
  return array;
}

}  // namespace

bool IsNpy(std::string_view bytes) { return bytes.starts_with(kMagic); }

absl::StatusOr<v1::Array> ParseNpy(std::string bytes) {
  ASSIGN_OR_RETURN(Header header, ParseHeader(bytes));
  if (header.kind == 'U' || header.kind == 'S') return ReadText(bytes, header);
  header.layout.set_dtype(header.kind == 'f' ? v1::DATA_TYPE_FLOAT64
                                             : v1::DATA_TYPE_INT64);
  if (!header.fortran &&
      (header.type == "<f8" || header.type == "<f4" || header.type == "<i8")) {
    if (header.width == 4) header.layout.set_dtype(v1::DATA_TYPE_FLOAT32);
    bytes.erase(0, header.start);
    return RawArray(header.layout, std::move(bytes));
  }
  std::string wide(8 * header.count, '\0');
  for (size_t i = 0; i < header.count; ++i) {
    ASSIGN_OR_RETURN(const uint64_t bits,
                     Widen(Bits(&bytes[header.Offset(i)], header), header));
    std::memcpy(&wide[8 * i], &bits, 8);
  }
  return RawArray(header.layout, std::move(wide));
}

absl::Status WriteNpy(const std::filesystem::path& path,
                      const ArrayView& array) {
  const v1::DataType dtype = array.layout.dtype();
  const bool integers =
      dtype == v1::DATA_TYPE_INT32 || dtype == v1::DATA_TYPE_INT64;
  std::string header =
      absl::StrCat("{'descr': '<", integers ? "i" : "f", ElementBytes(dtype),
                   "', 'fortran_order': False, 'shape': (",
                   absl::StrJoin(array.layout.shape(), ", "), ",), }");
  // The data starts on a multiple of 64.
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
  const std::array<char, 4> version_and_length = {
      1, 0, static_cast<char>(header.size()),
      static_cast<char>(header.size() >> 8)};
  return WriteFile(
      path, {kMagic, {version_and_length.data(), 4}, header, array.bytes});
}

}  // namespace graphinfo
