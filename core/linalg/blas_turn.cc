#include "core/linalg/blas_turn.h"

#include <cblas.h>
#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>
#include <stdexcept>
#include <thread>

namespace graphinfo {
namespace {

// Returns the threads that OpenBLAS will make a buffer for.
unsigned SetEnvironment() noexcept {
  setenv("OMP_NUM_THREADS", "1", 0);
#ifdef __x86_64__
  // OpenBLAS 0.3.21 goes by model, so it would pass over AVX-512 on newer CPUs.
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4"))
    setenv("OPENBLAS_CORETYPE", "SkylakeX", 0);
#endif
  const char* text = std::getenv("OMP_NUM_THREADS");
  const unsigned asked = text == nullptr ? 0 : std::strtoul(text, nullptr, 10);
  return std::min(asked - 1, std::thread::hardware_concurrency() - 1) + 1;
}

// Before any thread starts.
const unsigned kThreads = SetEnvironment();

std::atomic<size_t> in_progress = 0;
std::atomic<size_t> buffers = 0;

void CheckRoom(size_t count) {
  const size_t bytes = count * (size_t{130} << 20);
  void* room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) throw std::bad_alloc();
  munmap(room, bytes);
}

void* Load() {
  CheckRoom(kThreads + 2);
  void* library = dlopen(OPENBLAS_FOLDER "/libopenblas.so.0", RTLD_LAZY);
  if (library == nullptr) library = dlopen("libopenblas.so.0", RTLD_LAZY);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return library;
}

}  // namespace

void* BlasTurn::Find(const char* routine) {
  static void* const library = Load();
  void* address = dlsym(library, routine);
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

BlasTurn::BlasTurn() {
  LOAD_BLAS(openblas_set_num_threads);
  LOAD_BLAS(openblas_get_parallel);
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
  if (const size_t needed = in_progress + 1; needed > buffers) {
    CheckRoom(needed);
    buffers = needed;
  }
  ++in_progress;
}

BlasTurn::~BlasTurn() { --in_progress; }

}  // namespace graphinfo
