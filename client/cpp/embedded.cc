#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "client/cpp/client.h"
#include "server/methods/registry.h"

namespace graphinfo {
namespace {

// Stops the context after the timeout, unless it is destroyed first.
std::jthread Alarm(absl::Duration timeout, Context& context) {
  if (timeout > absl::Hours(24 * 365)) return {};
  return std::jthread([timeout, &context](const std::stop_token& done) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(
        lock, done, absl::ToChronoNanoseconds(timeout), [] { return false; });
    if (!done.stop_requested()) context.Stop();
  });
}

class EmbeddedClient : public Client {
  absl::Status Invoke(const pb::MethodDescriptor& descriptor,
                      pb::Message& request, pb::Message& response,
                      const CallOptions& options) const override {
    const Method& method =
        *std::ranges::find(Registry(), &descriptor, &Method::descriptor);
    Context context;
    context.set_listener(options.on_progress);
    const std::stop_callback on_stop(options.stop, [&] { context.Stop(); });
    const std::jthread alarm = Alarm(options.timeout, context);
    const auto result = Run(method, request, Caller(), context);
    if (absl::IsCancelled(result.status()) && !options.stop.stop_requested()) {
      return absl::DeadlineExceededError("Deadline Exceeded");
    }
    RETURN_IF_ERROR(result.status());
    response.GetReflection()->Swap(&response, result->get());
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<Client> Client::Embedded() {
  return std::make_unique<EmbeddedClient>();
}

}  // namespace graphinfo
