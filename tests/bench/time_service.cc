// Times a running server from the C++ client: ADDRESS PID TASK.

#include <google/protobuf/text_format.h>
#include <time.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <fstream>
#include <thread>

#include "client/cpp/client.h"
#include "tests/bench/timer.h"
#include "tests/support/clouds.h"

namespace graphinfo {
namespace {

// Prints the median and the 99th percentile, in seconds.
template <typename Response, typename Request>
void TimeCalls(const Client& client, const Request& request) {
  std::vector<double> times(5000);
  for (double& time : times) {
    time = Seconds([&] { client.template Call<Response>(request).value(); });
  }
  std::ranges::sort(times);
  std::printf("%g %g\n", times[times.size() / 2],
              times[times.size() * 99 / 100]);
}

v1::EntropyRequest SmallEntropy() {
  v1::EntropyRequest request;
  *request.mutable_x() = MakeArray(Gaussian(200, 3));
  request.set_estimator(v1::ENTROPY_ESTIMATOR_KNN);
  request.set_interval(false);
  return request;
}

// Prints the calls a second of 16 callers, and their answer.
void TimeThroughput(const Client& client) {
  const v1::EntropyRequest request = SmallEntropy();
  std::atomic<int> left = 20'000;
  const double count = left;
  const double value =
      client.Call<v1::EntropyResponse>(request).value().value();
  const double seconds = Seconds([&] {
    std::array<std::jthread, 16> callers;
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        while (--left >= 0) client.Call<v1::EntropyResponse>(request).value();
      });
    }
  });
  std::printf("%g %.9g\n", count / seconds, value);
}

void TimeBesideLongCalls(const Client& client) {
  v1::SpanningTreeRequest slow;
  slow.mutable_x()->mutable_sample()->set_n(500'000);
  slow.mutable_x()->mutable_sample()->mutable_distribution()->set_dimensions(
      30);
  const auto call = [&](const std::stop_token& stop) {
    client.Call<v1::SpanningTreeResponse>(slow, {.stop = stop}).IgnoreError();
  };
  const std::array others = {std::jthread(call), std::jthread(call)};
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  TimeCalls<v1::EntropyResponse>(client, SmallEntropy());
}

// Of a process and its children.
absl::Duration ProcessorTime(pid_t process) {
  clockid_t clock = 0;
  timespec now{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &now);
  absl::Duration used = absl::DurationFromTimespec(now);
  std::error_code gone;
  for (const auto& thread : std::filesystem::directory_iterator(
           absl::StrCat("/proc/", process, "/task"), gone)) {
    std::ifstream children(thread.path() / "children");
    for (pid_t child = 0; children >> child;) used += ProcessorTime(child);
  }
  return used;
}

// Seconds until the server first rests for 10 ms, not counting those.
double SecondsUntilIdle(pid_t process) {
  const auto used = [process] { return ProcessorTime(process); };
  return Seconds([&] {
           for (absl::Duration before;
                absl::AbsDuration(used() - before) > absl::Milliseconds(1);) {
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
  // This also uploads.
  if (absl::IsInvalidArgument(
          client.Call(request, response, {absl::Seconds(3)})))
    std::abort();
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
    v1::SpanningTreeRequest request;
    request.mutable_x()->add_values(0);
    TimeCalls<v1::SpanningTreeResponse>(*client, request);
  } else if (task == "throughput") {
    TimeThroughput(*client);
  } else if (task == "beside") {
    TimeBesideLongCalls(*client);
  } else if (task == "lapack") {
    v1::GraphEntropyRequest request;
    pb::TextFormat::ParseFromString(
        "kind: GRAPH_ENTROPY_KIND_VON_NEUMANN exact: true graph { sample { n: "
        "6000 "
        "model { graphon { name: GRAPHON_NAME_CONSTANT } scale: 0.01 } } }",
        &request);
    TimeCancelling<v1::GraphEntropyResponse>(*client, server, request);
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
