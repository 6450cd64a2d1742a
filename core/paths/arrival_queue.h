#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace graphinfo {

// The priority queue of Dijkstra's method and of fast marching: exact order, in
// a few moves for each entry, on any scale of times. Times are not negative,
// and should not be below the last one taken.
//
// It is a radix heap on the bits of the time. An entry waits in the bucket for
// the highest 6-bit digit in which it differs from `base_`. The first bucket
// is spread over the lower digits until it is small, and then sorted.
class ArrivalQueue {
 public:
  struct Entry {
    uint64_t bits;
    uint32_t item;
    uint32_t tag;

    double time() const { return std::bit_cast<double>(bits); }
  };

  [[gnu::always_inline]] void Push(double time, uint32_t item,
                                   uint32_t tag = 0) {
    const Entry entry{std::bit_cast<uint64_t>(time), item, tag};
    entry.bits >= near_limit_ ? Place(entry) : PushNear(entry);
  }

  // The earliest entry for which `current` holds, or null. It drops the others
  // that it meets.
  template <typename Current>
  const Entry* Peek(Current current) {
    while (true) {
      for (; !near_.empty(); near_.pop_back()) {
        if (current(near_.back())) [[likely]]
          return &near_.back();
      }
      if (levels_ == 0) return nullptr;
      OpenFirstBucket(current);
    }
  }
  void Pop() { near_.pop_back(); }
  // Entries that come next, the last first; for prefetching.
  const std::vector<Entry>& upcoming() const { return near_; }

  // For an empty queue, so that it may start from any time again.
  void Rewind() { base_ = near_limit_ = 0; }

 private:
  static constexpr int kDigitBits = 6;
  static constexpr int kLevels = 11;
  static constexpr size_t kNear = 24;
  static constexpr uint32_t kBlockSize = 63;

  // Buckets share a pool of these, so memory follows the number of entries.
  struct Block {
    std::array<Entry, kBlockSize> entries;
    Block* next;
  };
  struct Bucket {
    Entry* next = nullptr;  // The room in the first block; the others are full.
    Entry* end = nullptr;
    Block* first = nullptr;
  };
  static constexpr auto kLevelOfBit = [] {
    std::array<uint8_t, 64> levels{};
    for (uint8_t bit = 0; bit < 64; ++bit) levels[bit] = bit / kDigitBits;
    return levels;
  }();

  [[gnu::always_inline]] void Place(const Entry& entry) {
    const uint32_t level =
        kLevelOfBit[63 - std::countl_zero((entry.bits ^ base_) | 1)];
    const uint32_t digit = (entry.bits >> (level * kDigitBits)) & 63;
    Bucket& bucket = buckets_[level][digit];
    if (bucket.next == bucket.end) [[unlikely]]
      Grow(level, digit);
    *bucket.next++ = entry;
  }

  [[gnu::noinline]] void Grow(uint32_t level, uint32_t digit) {
    Bucket& bucket = buckets_[level][digit];
    Block* block = spare_ != nullptr ? std::exchange(spare_, spare_->next)
                                     : &blocks_.emplace_back();
    block->next = bucket.first;
    bucket = {block->entries.begin(), block->entries.end(), block};
    digits_[level] |= uint64_t{1} << digit;
    levels_ |= 1 << level;
  }

  [[gnu::noinline]] void PushNear(const Entry& entry) {
    near_.push_back(entry);
    SortLast();
    if (near_.size() > 2 * kNear && near_limit_ > base_ + 1) Spill();
  }

  void SortLast() {
    const Entry entry = near_.back();
    size_t at = near_.size() - 1;
    for (; at > 0 && near_[at - 1].bits < entry.bits; --at)
      near_[at] = near_[at - 1];
    near_[at] = entry;
  }

  void Spill() {
    near_limit_ = base_;
    std::erase_if(near_, [&](const Entry& entry) {
      if (entry.bits >= base_) Place(entry);
      return entry.bits >= base_;
    });
  }

  template <typename Current>
  void OpenFirstBucket(Current current) {
    const int level = std::countr_zero(levels_);
    const int digit = std::countr_zero(digits_[level]);
    digits_[level] &= digits_[level] - 1;
    if (digits_[level] == 0) levels_ &= levels_ - 1;
    const int shift = level * kDigitBits;
    base_ = ((base_ >> shift & ~uint64_t{63}) | digit) << shift;

    const Bucket bucket = std::exchange(buckets_[level][digit], {});
    Block* block = bucket.first;
    size_t used = bucket.next - block->entries.begin();
    const bool single = block->next == nullptr;
    near_limit_ = base_;
    for (; block != nullptr; used = kBlockSize) {
      Entry* entries = block->entries.data();
      // First the look-ups alone, so that their cache misses overlap.
      uint64_t keep = 0;
      for (size_t i = 0; i < used; ++i)
        keep |= uint64_t{current(entries[i])} << i;
      size_t kept = 0;
      for (; keep != 0; keep &= keep - 1)
        entries[kept++] = entries[std::countr_zero(keep)];
      if (level == 0 || (single && kept <= kNear)) {
        near_limit_ = base_ + (uint64_t{1} << shift);
        TakeSorted(entries, kept, level == 0);
      } else {
        for (size_t i = 0; i < kept; ++i) Place(entries[i]);
      }
      Block* next = std::exchange(block->next, spare_);
      spare_ = std::exchange(block, next);
    }
  }

  void TakeSorted(const Entry* entries, size_t count, bool equal) {
    if (equal) {
      near_.insert(near_.end(), entries, entries + count);
      return;
    }
    for (size_t i = 0; i < count; ++i) {
      near_.push_back(entries[i]);
      SortLast();
    }
  }

  std::vector<Entry> near_;  // All that are below near_limit_, latest first.
  uint64_t near_limit_ = 0;
  uint64_t base_ = 0;
  uint32_t levels_ = 0;  // Bit masks of those that are not empty.
  std::array<uint64_t, kLevels> digits_{};
  std::array<std::array<Bucket, 64>, kLevels> buckets_;
  std::deque<Block> blocks_;
  Block* spare_ = nullptr;
};

}  // namespace graphinfo
