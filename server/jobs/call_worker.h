#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "server/methods/method.h"

// Long calls run in graphinfo-worker, at a lower priority than the server.
// There they can neither slow short calls nor take the server down, and can be
// ended even inside LAPACK.

namespace graphinfo {

// The server's side. Workers are kept for later calls. Safe from many threads.
class CallWorkers {
 public:
  // `command` starts a worker that calls ServeCalls().
  explicit CallWorkers(std::vector<std::string> command);
  ~CallWorkers();

  // As Reply(). The worker opens the store itself, and is told the owner's
  // quota.
  absl::StatusOr<std::string> Ask(const Method& method,
                                  std::string_view request,
                                  const std::string& owner, bool raw_arrays,
                                  const DatasetStore& datasets,
                                  const Context& context);

 private:
  struct Worker;
  absl::StatusOr<std::unique_ptr<Worker>> Take();

  const std::vector<std::string> command_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

// The worker's side, on the socket that is its standard input, which ends the
// process when it closes.
absl::Status ServeCalls(const std::filesystem::path& state_folder, int threads,
                        double memory_limit);

}  // namespace graphinfo
