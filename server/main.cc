#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <thread>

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

int Serve(const ServerOptions& options, double grace_seconds,
          bool private_run) {
  // Blocked before any thread starts, so that only sigwait receives them.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  if (private_run) sigaddset(&stop, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  std::signal(SIGPIPE, SIG_IGN);  // A closed log must not end the server.

  spdlog::set_default_logger(spdlog::stderr_color_mt("server"));
  if (private_run) spdlog::set_level(spdlog::level::warn);
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %^%l%$ %v");
  const auto server = Server::Start(options);
  if (!server.ok()) {
    std::cerr << "graphinfo-server: " << server.status().message() << '\n';
    return absl::IsInvalidArgument(server.status()) ? 2 : 1;
  }
  spdlog::info("graphinfo {} started: threads={} state={}", Version(),
               options.threads, options.state_folder.string());
  std::cout << "listening on " << (*server)->address() << std::endl;

  if (private_run) {
    std::thread([] {
      for (char byte = 0; read(STDIN_FILENO, &byte, 1) > 0;) {
      }
      kill(getpid(), SIGTERM);
    }).detach();
  }
  int signal = 0;
  sigwait(&stop, &signal);
  spdlog::info("stopping; running calls have {} s to finish", grace_seconds);
  (*server)->Shutdown(std::chrono::duration<double>(grace_seconds));
  spdlog::info("stopped");
  return 0;
}

// The parent cannot clean up if it is killed, but its end of the pipe closes.
int ServePrivately(ServerOptions options) {
  constexpr size_t kRoomInSocketPath = 70;
  const char* wanted = std::getenv("TMPDIR");
  std::string folder = wanted != nullptr && wanted[0] == '/' &&
                               std::strlen(wanted) < kRoomInSocketPath
                           ? wanted
                           : "/tmp";
  folder += "/graphinfo-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    std::cerr << "graphinfo-server: cannot make " << folder << ": "
              << std::strerror(errno) << '\n';
    return 1;
  }
  options.state_folder = folder;
  options.durable = false;
  options.listen = "unix:" + folder + "/socket";
  const int status = Serve(options, 0, true);
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  return status;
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
  bool private_run = false;
  app.add_flag("--private", private_run,
               "Serve the parent process from a temporary folder, until "
               "standard input closes");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  options.state_folder = state_folder;
  options.memory_limit = memory_gb * 1e9;
  return private_run ? ServePrivately(options)
                     : Serve(options, grace_seconds, false);
}

}  // namespace
}  // namespace graphinfo

int main(int argc, char** argv) { return graphinfo::Main(argc, argv); }
