#include "core/base/random.h"

#include <Random123/philox.h>

#include <algorithm>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <limits>

namespace graphinfo {
namespace {

// A stream as Boost.Random wants to see it.
struct Engine {
  using result_type = uint64_t;
  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() {
    return std::numeric_limits<uint64_t>::max();
  }
  uint64_t operator()() { return stream.Bits(); }
  RandomStream& stream;
};

}  // namespace

RandomStream::RandomStream(uint64_t seed, std::string_view purpose,
                           uint64_t index)
    : key_{seed, 0}, index_(index) {
  for (const unsigned char letter : purpose) key_[1] = Digest(key_[1], letter);
}

double RandomStream::Normal() {
  Engine engine{*this};
  return boost::random::normal_distribution<double>()(engine);
}

double RandomStream::LogGamma(double shape) {
  Engine engine{*this};
  const double larger =
      boost::random::gamma_distribution<double>(shape + 1)(engine);
  return std::log(larger) + std::log(Uniform()) / shape;
}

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

void RandomStream::Refill() {
  const r123::Philox4x64::ctr_type block =
      r123::Philox4x64()({{counter_++, index_, 0, 0}}, {{key_[0], key_[1]}});
  std::copy(block.begin(), block.end(), block_.begin());
  used_ = 0;
}

}  // namespace graphinfo
