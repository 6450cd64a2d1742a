#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace graphinfo {

// In (0, 1).
inline double UniformOf(uint64_t bits) {
  return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52;
}

// A counter-based stream (Philox), named by a seed, a purpose and an index.
// Streams are independent and cheap to make, so a parallel loop makes one for
// each item and gets the same numbers on any number of threads.
class RandomStream {
 public:
  RandomStream(uint64_t seed, std::string_view purpose, uint64_t index = 0);

  uint64_t Bits() {
    if (used_ == block_.size()) Refill();
    return block_[used_++];
  }
  double Uniform() { return UniformOf(Bits()); }
  // In [0, count), with a bias below count / 2^64.
  size_t Below(size_t count) {
    return static_cast<size_t>((static_cast<__uint128_t>(Bits()) * count) >>
                               64);
  }
  double Normal();
  // The same numbers as a call for each, sooner.
  void Normals(std::span<double> values);
  // The log of a gamma variable, since a small shape would underflow it.
  double LogGamma(double shape);
  // `count` distinct numbers below `limit`, in random order.
  std::vector<uint32_t> Choose(size_t count, size_t limit);

  template <typename T>
  void Shuffle(std::span<T> items) {
    for (size_t i = items.size(); i > 1; --i) {
      std::swap(items[i - 1], items[Below(i)]);
    }
  }

 private:
  void Refill();

  std::array<uint64_t, 2> key_;
  uint64_t index_;
  uint64_t counter_ = 0;
  std::array<uint64_t, 4> block_{};
  size_t used_ = block_.size();
};

// One to one, and each bit of the result depends on all of them.
constexpr uint64_t Scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// A quicker stream (SplitMix64), for loops that do little but draw. It starts
// from one number of a RandomStream.
class QuickStream {
 public:
  explicit QuickStream(RandomStream seeds) : state_(seeds.Bits()) {}

  uint64_t Bits() { return Scramble(state_ += 0x9e3779b97f4a7c15); }
  double Uniform() { return UniformOf(Bits()); }
  void Normals(std::span<double> values);
  double LogGamma(double shape);

 private:
  uint64_t state_;
};

// Folds a value into a digest (FNV-1a over words) that is the same in every
// process, so that it can name a stream.
constexpr uint64_t Digest(uint64_t digest, uint64_t value) {
  return (digest ^ value) * 0x100000001b3 + 1;
}

}  // namespace graphinfo
