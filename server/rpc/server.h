#pragma once

#include <chrono>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "core/base/status.h"
#include "server/accounts/certificate.h"
#include "server/jobs/options.h"

namespace graphinfo {

struct ServerOptions {
  // The cores that this process may use.
  static int Cores();

  // HOST:PORT, where port 0 takes a free one, or unix:PATH.
  std::string listen = "127.0.0.1:50051";
  std::filesystem::path state_folder = {};
  // The most that one call uses.
  int threads = Cores();
  // In each lane: calls that compute at once, and each user's calls that wait.
  int max_running = 4;
  int max_queued = 256;
  // Bytes, for all that runs.
  double memory_limit = Caller::DefaultMemoryLimit();
  // Whether what is stored must survive a crash.
  bool durable = true;
  // Whether it runs only until Abandoned().
  bool on_demand = false;
  JobOptions jobs = {.workers = Cores()};
  // Whether long calls run in workers.
  bool isolate = false;
  // Bytes that each user may store.
  double quota = std::numeric_limits<double>::infinity();
  // HOST:PORT for HTTP; "off"; or if empty, beside `listen` where that is a
  // port.
  std::string http = "off";
  // If not set, on any address beyond loopback.
  std::optional<bool> use_tls = {};
  TlsOptions tls = {};
};

// A running graphinfo service.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(
      const ServerOptions& options);
  // Shuts down without grace.
  virtual ~Server() = default;

  // For clients; with the port that was taken.
  virtual const std::string& address() const = 0;
  // The URL of the status page; empty if there is none.
  virtual const std::string& site() const = 0;
  // Whether another server wants the state folder, or no job runs and no client
  // visits it. New visitors then wait for this server to go.
  virtual bool Abandoned() = 0;
  // Refuses new calls, and cancels those still running after `grace`.
  virtual void Shutdown(std::chrono::duration<double> grace) = 0;
};

}  // namespace graphinfo
