#include "client/io/plain_rows.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "client/io/records.h"

namespace graphinfo {
namespace {

template <typename T, size_t kCount>
constexpr std::array<T, kCount> PowersOfTen() {
  std::array<T, kCount> powers{1};
  for (size_t i = 1; i < kCount; ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}
// Each is exact in its type.
constexpr auto kWholePowers = PowersOfTen<uint64_t, 20>();
constexpr auto kPowers = PowersOfTen<double, 23>();
constexpr auto kLongPowers = PowersOfTen<long double, 28>();

struct Digits {
  uint64_t value;
  int count;
};

// The run of up to eight digits here, all at once and without a branch.
[[gnu::always_inline]] inline Digits ReadDigits(const char* at) {
  constexpr uint64_t kEach = 0x0101010101010101;
  uint64_t word = 0;
  std::memcpy(&word, at, sizeof(word));
  word ^= '0' * kEach;
  const uint64_t others =
      (word | ((word & 0x7F * kEach) + 0x76 * kEach)) & 0x80 * kEach;
  const int count = std::countr_zero(others) / 8;
  const int half_shift = 32 - 4 * count;
  word = word << half_shift << half_shift;
  word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
  return {word * (uint64_t{10'000} << 32 | 1) >> 32, count};
}

// mantissa / 10^places, correctly rounded. One division of exact operands is
// (Clinger). With a 64-bit mantissa it is rounded twice, which matters only if
// the first lands halfway.
[[gnu::always_inline]] inline bool Scale(uint64_t mantissa, int digits,
                                         int places, double& value) {
  if (digits <= 15 && static_cast<size_t>(places) < kPowers.size()) {
    value =
        static_cast<double>(static_cast<int64_t>(mantissa)) / kPowers[places];
    return true;
  }
  if (std::numeric_limits<long double>::digits != 64 ||
      static_cast<size_t>(places) >= kLongPowers.size())
    return false;
  const long double quotient =
      static_cast<long double>(mantissa) / kLongPowers[places];
  uint64_t bits = 0;
  std::memcpy(&bits, &quotient, sizeof(bits));
  value = static_cast<double>(quotient);
  return (bits & 0x7FF) != 0x400;
}

const char* ReadAnyNumber(const char* at, const char* end, char decimal,
                          double& value) {
  if (decimal != '.') return nullptr;
  const auto [next, error] = std::from_chars(at, end, value);
  return error == std::errc() && std::isfinite(value) ? next : nullptr;
}

// Returns the end of the number, or null.
[[gnu::always_inline]] inline const char* ReadNumber(const char* start,
                                                     const char* end,
                                                     char decimal,
                                                     double& value) {
  const bool negative = *start == '-';
  const char* at = start + static_cast<int>(negative);
  // One digit before the point is common enough to save the search for.
  const Digits whole = at[1] == decimal
                           ? Digits{static_cast<uint64_t>(*at - '0'),
                                    *at >= '0' && *at <= '9' ? 1 : 0}
                           : ReadDigits(at);
  if (whole.count == 0 || whole.count == 8)
    return ReadAnyNumber(start, end, decimal, value);
  at += whole.count;
  uint64_t mantissa = whole.value;
  int places = 0;
  bool fits = true;
  if (*at == decimal) {
    const Digits first = ReadDigits(++at);
    mantissa = mantissa * kWholePowers[first.count] + first.value;
    places = first.count;
    if (first.count == 8) {
      const Digits second = ReadDigits(at + 8);
      Digits third = ReadDigits(at + 16);
      const int reaches_third = second.count / 8;
      third = {third.value * reaches_third, third.count * reaches_third};
      const int more = second.count + third.count;
      fits = third.count < 8 && mantissa < kWholePowers[19 - more];
      mantissa = mantissa * kWholePowers[more] +
                 second.value * kWholePowers[third.count] + third.value;
      places += more;
    }
    at += places;
  }
  const int digits = whole.count + places;
  if ((*at | 0x20) == 'e') {
    const bool down = at[1] == '-';
    at += down || at[1] == '+' ? 2 : 1;
    const Digits exponent = ReadDigits(at);
    at += exponent.count;
    fits = fits && exponent.count > 0 && exponent.count < 4;
    places += static_cast<int>(exponent.value) * (down ? 1 : -1);
  }
  if (!fits || !Scale(mantissa, digits, places, value))
    return ReadAnyNumber(start, end, decimal, value);
  value = std::bit_cast<double>(std::bit_cast<uint64_t>(value) |
                                static_cast<uint64_t>(negative) << 63);
  return at;
}

}  // namespace

PlainRows::PlainRows(const TableLayout& layout, std::vector<Use> uses)
    : delimiter_(layout.delimiter),
      decimal_(layout.decimal),
      uses_(std::move(uses)),
      numbers_(uses_.size()),
      words_(uses_.size()) {}

const char* PlainRows::ReadWord(const char* at, const char* end,
                                size_t column) {
  const bool quoted = *at == '"';
  const char* start = at += quoted ? 1 : 0;
  while (at < end && *at != '"' && *at != '\t' && (quoted || *at != delimiter_))
    ++at;
  const std::string_view word = words_[column] = {start, at};
  if (quoted && *at++ != '"') return nullptr;
  if (word.empty())
    return uses_[column] != Use::kWord && delimiter_ != kWhitespace ? at
                                                                    : nullptr;
  if (uses_[column] == Use::kSkip)
    return column == 0 && IsComment(word) ? nullptr : at;
  const auto bare = [](char c) { return c > ' ' && c < 0x7F; };
  return uses_[column] == Use::kWord && bare(word.front()) &&
                 bare(word.back()) && !IsMissing(word) && !IsComment(word)
             ? at
             : nullptr;
}

bool PlainRows::Read(std::string_view line) {
  const char* at = line.data();
  const char* const end = at + line.size();
  const char delimiter = delimiter_;
  const char decimal = decimal_;
  const size_t width = uses_.size();
  if (decimal == delimiter) return false;
  for (size_t j = 0; j < width; ++j) {
    while (*at == ' ') ++at;
    at = uses_[j] == Use::kNumber ? ReadNumber(at, end, decimal, numbers_[j])
                                  : ReadWord(at, end, j);
    if (at == nullptr) return false;
    if (j + 1 < width && *at++ != delimiter) return false;
  }
  return at == end;
}

}  // namespace graphinfo
