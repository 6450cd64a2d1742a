#include "server/rpc/visit.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "absl/strings/str_format.h"
#include "server/datasets/store.h"
#include "server/jobs/work_folder.h"
#include "server/rpc/log.h"

namespace graphinfo {
namespace {

std::string AuthorizationOf(const grpc::CallbackServerContext& rpc) {
  const auto found = rpc.client_metadata().find("authorization");
  if (found == rpc.client_metadata().end()) return "";
  return {found->second.data(), found->second.size()};
}

std::string NextId() {
  static const std::string run = RandomName().substr(0, 6);
  static std::atomic<uint64_t> count = 0;
  return absl::StrCat(run, "-", ++count);
}

}  // namespace

Visit::Visit(Gate& gate, std::string method, grpc::CallbackServerContext& rpc)
    : Visit(gate, std::move(method), rpc.peer(), AuthorizationOf(rpc)) {
  rpc.AddTrailingMetadata("graphinfo-request-id", id_);
}

Visit::Visit(Gate& gate, std::string method, std::string peer,
             std::string authorization)
    : gate_(&gate),
      presence_(gate.presence),
      id_(NextId()),
      method_(std::move(method)),
      peer_(std::move(peer)),
      authorization_(std::move(authorization)) {
  absl::StatusOr<std::string> user = Identify();
  admission_ = user.ok() || gate.announced
                   ? user.status()
                   : absl::UnavailableError("the server is starting");
  user_ = std::move(user).value_or("");
}

absl::StatusOr<std::string> Visit::Identify() const {
  if (gate_->draining && method_ != "Download" && method_ != "http.metrics")
    return absl::UnavailableError("the server is stopping");
  if (gate_->trusting) return kLocalOwner;
  return gate_->tokens.UserOf(authorization_);
}

absl::Status Visit::CheckAgain() const {
  return admission_.ok() ? Identify().status() : admission_;
}

void Visit::Lap(bool then_waiting) {
  const Clock::time_point now = Clock::now();
  (std::exchange(waiting_, then_waiting) ? queue_seconds_ : run_seconds_) +=
      std::chrono::duration<double>(now - std::exchange(last_, now)).count();
}

void Visit::Start() { Lap(false); }

void Visit::Wait() { Lap(true); }

grpc::Status Visit::Finish(const absl::Status& status) {
  Lap(false);
  status_ = status;
  gate_->metrics.Count(method_, status.code(), queue_seconds_, run_seconds_);
  // The message travels as metadata, escaped, which clients cap at 8 KiB.
  std::string message(status.message());
  if (size_t cut = 2000; message.size() > cut) {
    while ((message[cut] & 0xC0) == 0x80) --cut;  // Not inside a character.
    message.replace(cut, std::string::npos, "...");
  }
  // Both libraries use the same numbers.
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

void Visit::Write() const {
  LogMembers(absl::StrFormat(
      R"("request":"%s","method":"%s","user":"%s","peer":%s,"status":"%s","queue_ms":%.1f,"run_ms":%.1f)",
      id_, method_, user_, JsonText(peer_),
      absl::StatusCodeToString(status_.code()), 1000 * queue_seconds_,
      1000 * run_seconds_));
  if (absl::IsInternal(status_) || absl::IsDataLoss(status_))
    spdlog::error("request {}: {}", id_, status_.ToString());
}

}  // namespace graphinfo
