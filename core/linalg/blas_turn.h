#pragma once

#include <mutex>

namespace graphinfo {

// For this folder only. Hold one around each call to BLAS or LAPACK: it keeps
// the call on this thread. A build of OpenBLAS without threads has no locks
// either, and gives wrong numbers when called from two, so there calls take
// turns.
//
// OpenBLAS maps 128 MiB as it loads and for each call in progress, and if it
// cannot, tries again for ever. So it is loaded on first use, and a turn throws
// std::bad_alloc where that would happen.
class BlasTurn {
 public:
  BlasTurn();
  ~BlasTurn();
  BlasTurn(const BlasTurn&) = delete;
  BlasTurn& operator=(const BlasTurn&) = delete;

  static void* Find(const char* routine);

 private:
  std::unique_lock<std::mutex> lock_;
};

}  // namespace graphinfo

// Hides the declaration of a routine behind a pointer to it, in this scope.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared.
#define LOAD_BLAS(name)    \
  static const auto name = \
      reinterpret_cast<decltype(&::name)>(BlasTurn::Find(#name))
// NOLINTEND(bugprone-macro-parentheses)
