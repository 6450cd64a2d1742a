#include "server/rpc/request_log.h"

#include <spdlog/spdlog.h>

namespace graphinfo {

grpc::Status RequestLog::Finish(const absl::Status& status) {
  finished_ = Clock::now();
  status_ = status;
  // The message travels as metadata, escaped, which clients cap at 8 KiB.
  std::string message(status.message());
  if (size_t cut = 2000; message.size() > cut) {
    while ((message[cut] & 0xC0) == 0x80) --cut;  // Not inside a character.
    message.replace(cut, std::string::npos, "...");
  }
  // Both libraries use the same numbers.
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

void RequestLog::Write() const {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  spdlog::info("method={} peer={} status={} queue_ms={:.1f} run_ms={:.1f}",
               method_, peer_, absl::StatusCodeToString(status_.code()),
               Milliseconds(started_ - arrived_).count(),
               Milliseconds(finished_ - started_).count());
  if (absl::IsInternal(status_) || absl::IsDataLoss(status_))
    spdlog::error("{}", status_.ToString());
}

}  // namespace graphinfo
