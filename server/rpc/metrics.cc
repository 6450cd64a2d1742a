#include "server/rpc/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <map>
#include <mutex>
#include <tuple>

namespace graphinfo {

struct Metrics::Families {
  template <typename Metric>
  prometheus::Family<Metric>& Add(prometheus::detail::Builder<Metric> builder,
                                  const std::string& name, const char* help) {
    return builder.Name("graphinfo_" + name).Help(help).Register(registry);
  }

  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& calls =
      Add(prometheus::BuildCounter(), "calls_total",
          "Calls that have ended, by status code.");
  prometheus::Family<prometheus::Histogram>& queue =
      Add(prometheus::BuildHistogram(), "queue_seconds",
          "The time that a call waited.");
  prometheus::Family<prometheus::Histogram>& compute =
      Add(prometheus::BuildHistogram(), "compute_seconds",
          "The time that it then took.");
  prometheus::Family<prometheus::Gauge>& active =
      Add(prometheus::BuildGauge(), "calls",
          "Calls of the methods that are running or waiting.");
  prometheus::Family<prometheus::Gauge>& memory =
      Add(prometheus::BuildGauge(), "memory_admitted_bytes",
          "The estimates of what is running.");
  prometheus::Family<prometheus::Gauge>& limit =
      Add(prometheus::BuildGauge(), "memory_limit_bytes",
          "The most that is admitted.");
  prometheus::Family<prometheus::Gauge>& jobs =
      Add(prometheus::BuildGauge(), "jobs", "Jobs that are queued or running.");

  // A family takes microseconds to find a series.
  using Series = std::tuple<prometheus::Counter&, prometheus::Histogram&,
                            prometheus::Histogram&>;
  std::mutex mutex;
  std::map<std::pair<std::string, absl::StatusCode>, Series> found;
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {}

Metrics::~Metrics() = default;

void Metrics::Count(const std::string& method, absl::StatusCode code,
                    double queue_seconds, double compute_seconds) {
  static const prometheus::Histogram::BucketBoundaries kBuckets = {
      0.001, 0.005, 0.02, 0.1, 0.5, 2, 10, 60, 600};
  Families& all = *families_;
  const std::lock_guard lock(all.mutex);
  auto series = all.found.find({method, code});
  if (series == all.found.end()) {
    series = all.found
                 .try_emplace(
                     {method, code},
                     all.calls.Add({{"method", method},
                                    {"code", absl::StatusCodeToString(code)}}),
                     all.queue.Add({{"method", method}}, kBuckets),
                     all.compute.Add({{"method", method}}, kBuckets))
                 .first;
  }
  const auto& [calls, queue, compute] = series->second;
  calls.Increment();
  queue.Observe(queue_seconds);
  compute.Observe(compute_seconds);
}

std::string Metrics::Text(const Load& load) {
  families_->active.Add({{"state", "running"}}).Set(load.running_calls);
  families_->active.Add({{"state", "waiting"}}).Set(load.waiting_calls);
  families_->memory.Add({{"for", "calls"}}).Set(load.call_memory);
  families_->memory.Add({{"for", "jobs"}}).Set(load.job_memory);
  families_->limit.Add({}).Set(load.memory_limit);
  families_->jobs.Add({}).Set(load.unended_jobs);
  return prometheus::TextSerializer().Serialize(families_->registry.Collect());
}

}  // namespace graphinfo
