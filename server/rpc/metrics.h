#pragma once

#include <memory>
#include <string>

#include "absl/status/status.h"

namespace graphinfo {

// What is true of the server now.
struct Load {
  double running_calls = 0;
  double waiting_calls = 0;
  double call_memory = 0;
  double job_memory = 0;
  double memory_limit = 0;
  double unended_jobs = 0;
};

// For Prometheus. No label names a user. Safe from many threads.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void Count(const std::string& method, absl::StatusCode code,
             double queue_seconds, double compute_seconds);
  std::string Text(const Load& load);

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace graphinfo
