#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <iostream>

#include "server/rpc/server.h"

namespace graphinfo {
namespace {

std::string DefaultStateFolder() {
  if (const char* state = std::getenv("XDG_STATE_HOME");
      state != nullptr && *state != 0) {
    return std::string(state) + "/graphinfo";
  }
  const char* home = std::getenv("HOME");
  return std::string(home != nullptr ? home : ".") + "/.local/state/graphinfo";
}

int Serve(const ServerOptions& options, double grace_seconds) {
  // Blocked before any thread starts, so that only sigwait receives them.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  std::signal(SIGPIPE, SIG_IGN);  // A closed log must not end the server.

  spdlog::set_default_logger(spdlog::stderr_color_mt("server"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %^%l%$ %v");
  const auto server = Server::Start(options);
  if (!server.ok()) {
    std::cerr << "graphinfo-server: " << server.status().message() << '\n';
    return absl::IsInvalidArgument(server.status()) ? 2 : 1;
  }
  spdlog::info("graphinfo {} started: threads={} state={}", Version(),
               options.threads, options.state_folder.string());
  std::cout << "listening on " << (*server)->address() << std::endl;

  int signal = 0;
  sigwait(&stop, &signal);
  spdlog::info("stopping; running calls have {} s to finish", grace_seconds);
  (*server)->Shutdown(std::chrono::duration<double>(grace_seconds));
  spdlog::info("stopped");
  return 0;
}

int Main(int argc, char** argv) {
  ServerOptions options;
  std::string state_folder = DefaultStateFolder();
  double memory_gb = options.memory_limit / 1e9;
  double grace_seconds = 2;

  CLI::App app("Serves graphinfo over gRPC, to this machine.",
               "graphinfo-server");
  app.set_version_flag("--version",
                       "graphinfo-server " + std::string(Version()));
  app.option_defaults()->always_capture_default();
  app.add_option(
      "--listen", options.listen,
      "A loopback HOST:PORT (port 0 takes a free one), or unix:PATH");
  app.add_option("--state-dir", state_folder, "The folder for stored data")
      ->envname("GRAPHINFO_STATE_DIR");
  app.add_option("--threads", options.threads, "Threads that a call may use")
      ->check(CLI::Range(1, 4096));
  app.add_option("--max-running", options.max_running,
                 "Calls that compute at once")
      ->check(CLI::Range(1, 4096));
  app.add_option("--max-queued", options.max_queued,
                 "Calls that wait; more are refused")
      ->check(CLI::Range(0, 1'000'000));
  app.add_option("--memory-limit", memory_gb, "GB that a call may need")
      ->check(CLI::Range(0.0, 1e9));
  app.add_option("--grace", grace_seconds,
                 "Seconds that running calls get at shutdown")
      ->check(CLI::Range(0.0, 1e6));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  options.state_folder = state_folder;
  options.memory_limit = memory_gb * 1e9;
  return Serve(options, grace_seconds);
}

}  // namespace
}  // namespace graphinfo

int main(int argc, char** argv) { return graphinfo::Main(argc, argv); }
