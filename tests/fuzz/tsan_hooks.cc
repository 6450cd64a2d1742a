// Linked into the server under ThreadSanitizer alone. Debian's gRPC and Abseil
// are not instrumented, so these stand in front of them to tell it of the order
// that they keep.

#include <dlfcn.h>
#include <grpc/grpc.h>
#include <grpc/support/sync.h>
#include <grpcpp/support/server_callback.h>

#include "absl/synchronization/mutex.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void __tsan_acquire(void* address);
extern "C" void __tsan_release(void* address);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

// The library's function of the name that `own` has.
template <typename Function>
Function* Real(void* own) {
  Dl_info info;
  dladdr(own, &info);
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, info.dli_sname));
}

[[gnu::noinline]] void* Here() { return __builtin_return_address(0); }

}  // namespace

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops,
                                      size_t nops, void* tag, void* reserved) {
  static auto* const real = Real<decltype(grpc_call_start_batch)>(Here());
  __tsan_release(tag);
  return real(call, ops, nops, tag, reserved);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq,
                                      gpr_timespec deadline, void* reserved) {
  static auto* const real = Real<decltype(grpc_completion_queue_next)>(Here());
  const grpc_event event = real(cq, deadline, reserved);
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(event.tag);
  return event;
}

void absl::Mutex::Lock() {
  static auto* const real = Real<void(Mutex*)>(Here());
  real(this);
  __tsan_acquire(this);
}

void absl::Mutex::Unlock() {
  static auto* const real = Real<void(Mutex*)>(Here());
  __tsan_release(this);
  real(this);
}

void absl::CondVar::Wait(Mutex* mu) {
  static auto* const real = Real<void(CondVar*, Mutex*)>(Here());
  __tsan_release(mu);
  real(this, mu);
  __tsan_acquire(mu);
}

bool absl::CondVar::WaitWithDeadline(Mutex* mu, Time deadline) {
  static auto* const real = Real<bool(CondVar*, Mutex*, Time)>(Here());
  __tsan_release(mu);
  const bool late = real(this, mu, deadline);
  __tsan_acquire(mu);
  return late;
}

void gpr_mu_lock(gpr_mu* mu) {
  static auto* const real = Real<decltype(gpr_mu_lock)>(Here());
  real(mu);
  __tsan_acquire(mu);
}

void gpr_mu_unlock(gpr_mu* mu) {
  static auto* const real = Real<decltype(gpr_mu_unlock)>(Here());
  __tsan_release(mu);
  real(mu);
}

int gpr_cv_wait(gpr_cv* cv, gpr_mu* mu, gpr_timespec abs_deadline) {
  static auto* const real = Real<decltype(gpr_cv_wait)>(Here());
  __tsan_release(mu);
  const int late = real(cv, mu, abs_deadline);
  __tsan_acquire(mu);
  return late;
}

// After a cancellation, it is the library that drops a call's last reference.
void grpc::internal::ServerCallbackCall::ScheduleOnDone(bool inline_ondone) {
  static auto* const real = Real<void(ServerCallbackCall*, bool)>(Here());
  __tsan_acquire(&callbacks_outstanding_);
  real(this, inline_ondone);
}
