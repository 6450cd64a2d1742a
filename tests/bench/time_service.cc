// Times a running server from the C++ client: ADDRESS PID TASK.

#include <time.h>

#include <algorithm>
#include <thread>

#include "client/cpp/client.h"
#include "tests/bench/timer.h"
#include "tests/support/clouds.h"

namespace graphinfo {
namespace {

// Prints the median and the 99th percentile, in seconds.
void TimeEmptyCall(const Client& client) {
  v1::SpanningTreeRequest request;
  request.mutable_x()->add_values(0);
  std::vector<double> times(5000);
  for (double& time : times) {
    time = Seconds(
        [&] { client.Call<v1::SpanningTreeResponse>(request).value(); });
  }
  std::ranges::sort(times);
  std::printf("%g %g\n", times[times.size() / 2],
              times[times.size() * 99 / 100]);
}

// Seconds until the process first rests for 10 ms, not counting those.
double SecondsUntilIdle(pid_t process) {
  clockid_t clock = 0;
  clock_getcpuclockid(process, &clock);
  const auto used = [clock] {
    timespec now{};
    clock_gettime(clock, &now);
    return absl::DurationFromTimespec(now);
  };
  return Seconds([&] {
           for (absl::Duration before;
                used() - before > absl::Milliseconds(1);) {
             before = used();
             std::this_thread::sleep_for(std::chrono::milliseconds(10));
           }
         }) -
         0.01;
}

// Cancels a call at moments spread over its first seconds, and prints the
// longest that the server then went on working.
template <typename Response, typename Request>
void TimeCancelling(const Client& client, pid_t server, Request request) {
  Response response;
  client.Call(request, response, {absl::Seconds(3)}).IgnoreError();  // Uploads.
  double longest = 0;
  for (double delay = 0.01; delay < 3; delay *= 1.35) {
    SecondsUntilIdle(server);
    std::stop_source source;
    std::jthread call([&] {
      client.Call(request, response, {.stop = source.get_token()})
          .IgnoreError();
    });
    std::this_thread::sleep_for(std::chrono::duration<double>(delay));
    source.request_stop();
    longest = std::max(longest, SecondsUntilIdle(server));
  }
  std::printf("%g\n", longest);
}

template <typename Request>
Request On(size_t n, size_t d) {
  Request request;
  *request.mutable_x() = MakeArray(Gaussian(n, d));
  if constexpr (requires { request.y(); })
    *request.mutable_y() = MakeArray(Gaussian(n, d, 1));
  return request;
}

}  // namespace
}  // namespace graphinfo

int main(int argc, char** argv) {
  using namespace graphinfo;  // NOLINT(google-build-using-namespace)
  if (argc != 4) return 2;
  const auto client = Client::Connect(argv[1]);
  const pid_t server = std::stoi(argv[2]);
  const std::string task = argv[3];
  if (task == "empty") {
    TimeEmptyCall(*client);
  } else if (task == "knn") {
    TimeCancelling<v1::NeighborGraphResponse>(
        *client, server, On<v1::NeighborGraphRequest>(200'000, 100));
  } else if (task == "mst") {
    TimeCancelling<v1::SpanningTreeResponse>(
        *client, server, On<v1::SpanningTreeRequest>(5'000'000, 3));
  } else if (task == "entropy") {
    TimeCancelling<v1::EntropyResponse>(*client, server,
                                        On<v1::EntropyRequest>(3'000'000, 4));
  } else if (task == "mutual-information") {
    TimeCancelling<v1::MutualInformationResponse>(
        *client, server, On<v1::MutualInformationRequest>(500'000, 2));
  } else if (task == "kl") {
    auto request = On<v1::DivergenceRequest>(1'000'000, 3);
    request.set_kind(v1::DIVERGENCE_KIND_KL);
    TimeCancelling<v1::DivergenceResponse>(*client, server, request);
  } else {
    TimeCancelling<v1::TwoSampleTestResponse>(
        *client, server, On<v1::TwoSampleTestRequest>(800'000, 3));
  }
}
