#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace graphinfo {

// Faulting in small pages costs as much as a neighbour search.
void PreferHugePages(void* data, size_t bytes);

// Memory aligned for any vector, in huge pages if it is large.
class AlignedBlock {
 public:
  AlignedBlock() = default;
  explicit AlignedBlock(size_t bytes);

  void* data() const { return data_; }

 private:
  std::unique_ptr<std::byte[]> owner_;
  void* data_ = nullptr;
};

// A fixed-size array whose elements start uninitialised, so that the threads
// which fill it are the first to touch it.
template <typename T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(size_t size) : block_(size * sizeof(T)), size_(size) {}
  Buffer(Buffer&& other) noexcept
      : block_(std::move(other.block_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    block_ = std::move(other.block_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  size_t size() const { return size_; }
  T* data() { return static_cast<T*>(block_.data()); }
  const T* data() const { return static_cast<const T*>(block_.data()); }
  T& operator[](size_t i) { return data()[i]; }
  const T& operator[](size_t i) const { return data()[i]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }

  // Forgets the elements from `size` on.
  void Truncate(size_t size) { size_ = size; }

 private:
  AlignedBlock block_;
  size_t size_ = 0;
};

}  // namespace graphinfo
