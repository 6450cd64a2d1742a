#include "core/base/random.h"

#include <algorithm>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <limits>

namespace graphinfo {
namespace {

// A stream as Boost.Random wants to see it.
template <typename Stream>
struct Engine {
  using result_type = uint64_t;
  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() {
    return std::numeric_limits<uint64_t>::max();
  }
  uint64_t operator()() { return stream.Bits(); }
  Stream& stream;
};

template <typename Stream>
double NormalOf(Stream& stream) {
  Engine engine{stream};
  return boost::random::normal_distribution<double>()(engine);
}

template <typename Stream>
double LogGammaOf(Stream& stream, double shape) {
  Engine engine{stream};
  const double larger =
      boost::random::gamma_distribution<double>(shape + 1)(engine);
  return std::log(larger) + std::log(stream.Uniform()) / shape;
}

}  // namespace

RandomStream::RandomStream(uint64_t seed, std::string_view purpose,
                           uint64_t index)
    : key_{seed, 0}, index_(index) {
  for (const unsigned char letter : purpose) key_[1] = Digest(key_[1], letter);
}

double RandomStream::Normal() { return NormalOf(*this); }

[[gnu::flatten]] void RandomStream::Normals(std::span<double> values) {
  for (double& value : values) value = Normal();
}

double RandomStream::LogGamma(double shape) { return LogGammaOf(*this, shape); }

[[gnu::flatten]] void QuickStream::Normals(std::span<double> values) {
  QuickStream own = *this;  // So that it stays in a register.
  for (double& value : values) value = NormalOf(own);
  *this = own;
}

double QuickStream::LogGamma(double shape) { return LogGammaOf(*this, shape); }

std::vector<uint32_t> RandomStream::Choose(size_t count, size_t limit) {
  std::vector<bool> taken(limit);
  std::vector<uint32_t> chosen;
  for (size_t last = limit - count; last < limit; ++last) {
    const size_t drawn = Below(last + 1);  // Floyd's sampling.
    chosen.push_back(taken[drawn] ? last : drawn);
    taken[chosen.back()] = true;
  }
  Shuffle<uint32_t>(chosen);
  return chosen;
}

// Philox4x64-10 (Salmon, Moraes, Dror and Shaw 2011). Inlined, it would have
// each draw work out the round keys.
[[gnu::noinline]] void RandomStream::Refill() {
  using Wide = unsigned __int128;
  block_ = {counter_++, index_, 0, 0};
#pragma GCC unroll 10
  for (uint64_t round = 0; round < 10; ++round) {
    const Wide first = Wide{0xD2E7470EE14C6C93} * block_[0];
    const Wide second = Wide{0xCA5A826395121157} * block_[2];
    block_ = {static_cast<uint64_t>(second >> 64) ^ block_[1] ^
                  (key_[0] + round * 0x9E3779B97F4A7C15),
              static_cast<uint64_t>(second),
              static_cast<uint64_t>(first >> 64) ^ block_[3] ^
                  (key_[1] + round * 0xBB67AE8584CAA73B),
              static_cast<uint64_t>(first)};
  }
  used_ = 0;
}

}  // namespace graphinfo
