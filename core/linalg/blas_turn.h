#pragma once

#include <mutex>

namespace graphinfo {

// For this folder only. Hold one around each call to BLAS or LAPACK: it keeps
// the call on this thread. A build of OpenBLAS without threads has no locks
// either, and gives wrong numbers when called from two, so there calls take
// turns.
class BlasTurn {
 public:
  BlasTurn();

 private:
  std::unique_lock<std::mutex> lock_;
};

}  // namespace graphinfo
