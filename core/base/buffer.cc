#include "core/base/buffer.h"

#include <sys/mman.h>

namespace graphinfo {

namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;

}  // namespace

void PreferHugePages(void* data, size_t bytes) {
  // Only advice: where it is refused, small pages serve.
  if (std::align(kHugePage, kHugePage, data, bytes) != nullptr)
    madvise(data, bytes, MADV_HUGEPAGE);
}

AlignedBlock::AlignedBlock(size_t bytes) {
  const size_t alignment = bytes >= kHugePage ? kHugePage : kCacheLine;
  // Aligned by hand, since aligned_alloc is slow for short-lived blocks.
  size_t space = bytes + alignment;
  owner_ = std::make_unique_for_overwrite<std::byte[]>(space);
  data_ = owner_.get();
  std::align(alignment, bytes, data_, space);
  PreferHugePages(data_, bytes);
}

}  // namespace graphinfo
