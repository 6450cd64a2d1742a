#pragma once

#include <grpc/grpc.h>

#include "absl/synchronization/mutex.h"

namespace graphinfo {

// For servers and clients, before they use gRPC.
inline void StartGrpc() {
  // Debian's Abseil would check for cycles at every lock, as a debug build
  // does.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  // Never undone: the last shutdown can wait ten seconds for a poller.
  grpc_init();
}

}  // namespace graphinfo
