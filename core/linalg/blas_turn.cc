#include "core/linalg/blas_turn.h"

#include <cblas.h>

namespace graphinfo {

BlasTurn::BlasTurn() {
  static std::mutex mutex;
  // Under OpenMP the number of threads is each caller's own.
  thread_local bool limited = false;
  if (!limited) {
    const std::lock_guard lock(mutex);
    openblas_set_num_threads(1);
    limited = true;
  }
  if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL)
    lock_ = std::unique_lock(mutex);
}

}  // namespace graphinfo
