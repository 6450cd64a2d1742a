#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <thread>

#include "server/accounts/commands.h"
#include "server/rpc/log.h"
#include "server/rpc/server.h"
#include "server/system/memory.h"
#include "server/system/state_folder.h"

namespace graphinfo {
namespace {

enum class Life {
  kUntilSignal,
  kWithParent,  // Until standard input closes.
  kOnDemand,    // While it has jobs or visitors.
};

int Fail(const absl::Status& status) {
  std::cerr << "graphinfo-server: " << status.message() << '\n';
  return absl::IsInvalidArgument(status) ? 2 : 1;
}

int Serve(const ServerOptions& options, double grace_seconds, Life life) {
  const bool private_run = life == Life::kWithParent;
  // Blocked before any thread starts, so that only sigtimedwait receives them.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  if (private_run) sigaddset(&stop, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  std::signal(SIGPIPE, SIG_IGN);  // A closed log must not end the server.
  std::signal(SIGXFSZ, SIG_IGN);  // Nor must a limit on the size of files.

  // A socket trusts whoever can open it. Slurm's nodes use the same account.
  umask(077);

  StartLog(private_run);
  const auto server = Server::Start(options);
  if (!server.ok()) return Fail(server.status());
  spdlog::info("graphinfo {} started: threads={} state={}", Version(),
               options.threads, options.state_folder.string());
  if (!(*server)->site().empty())
    spdlog::info("the status page is at {}", (*server)->site());
  std::cout << "listening on " << (*server)->address() << std::endl;

  if (private_run) {
    std::thread([] {
      for (char byte = 0; read(STDIN_FILENO, &byte, 1) > 0;) {
      }
      kill(getpid(), SIGTERM);
    }).detach();
  }
  const timespec pause =
      life == Life::kOnDemand ? timespec{0, 50'000'000} : timespec{3600, 0};
  while (sigtimedwait(&stop, nullptr, &pause) < 0) {
    if (life == Life::kOnDemand && (*server)->Abandoned()) break;
  }
  spdlog::info("stopping; running calls have {} s to finish", grace_seconds);
  (*server)->Shutdown(std::chrono::duration<double>(grace_seconds));
  spdlog::info("stopped");
  return 0;
}

// On a socket in a temporary folder, which it removes itself: its parent
// cannot if it is killed.
int ServePrivately(ServerOptions options, Life life) {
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
  if (life == Life::kWithParent) {
    options.state_folder = folder;
    options.durable = false;
  }
  ReuseFreedPages();
  // It has one user.
  options.isolate = false;
  options.quota = std::numeric_limits<double>::infinity();
  options.jobs.max_unended = std::numeric_limits<int>::max();
  options.listen = "unix:" + folder + "/socket";
  const int status = Serve(options, 0, life);
  Remove(folder);
  return status;
}

void AddJobFlags(CLI::App& app, JobOptions& jobs) {
  app.option_defaults()->group("Jobs");
  app.add_option("--executor", jobs.executor, "Where workers run")
      ->check(CLI::IsMember({"local", "slurm"}));
  app.add_option("--workers", jobs.workers,
                 "Cores that local workers share; by default --threads")
      ->default_str("")
      ->check(CLI::Range(1, 4096));
  app.add_option_function<double>(
         "--job-memory-limit",
         [&jobs](double gb) { jobs.memory_limit = gb * 1e9; },
         "GB for a point, and for all local workers; by default --memory-limit")
      ->check(CLI::Range(0.0, 1e9));
  app.add_option("--max-jobs", jobs.max_unended,
                 "Jobs that each user may have queued or running")
      ->check(CLI::Range(0, 1'000'000));
  app.add_option("--worker", jobs.worker, "The path of graphinfo-worker")
      ->default_str("");
  app.add_option("--dataset-days", jobs.dataset_days,
                 "Days that an unused dataset is kept")
      ->check(CLI::Range(0.0, 1e9));

  app.option_defaults()->group("Slurm");
  SlurmOptions& slurm = jobs.slurm;
  app.add_option("--slurm-dir", slurm.folder,
                 "A folder that every node sees at this path")
      ->default_str("");
  for (const auto& [flag, sbatch] :
       {std::pair<std::string, std::string>{"partition", "--partition"},
        {"account", "--account"},
        {"time", "--time"},
        {"memory", "--mem"}}) {
    app.add_option_function<std::string>(
        "--slurm-" + flag,
        [&slurm, prefix = sbatch + "="](const std::string& value) {
          slurm.arguments.push_back(prefix + value);
        },
        "For sbatch " + sbatch);
  }
  app.add_option_function<std::vector<std::string>>(
      "--slurm-option",
      [&slurm](const std::vector<std::string>& words) {
        slurm.arguments.insert(slurm.arguments.end(), words.begin(),
                               words.end());
      },
      "Any other, as in --slurm-option=--qos=low");
  app.add_option("--slurm-cpus", slurm.cpus, "Cores for each task")
      ->check(CLI::Range(1, 4096));
  app.add_option("--slurm-tasks", slurm.tasks, "The most tasks in a job array")
      ->check(CLI::Range(1, 100'000));
  app.add_option("--slurm-poll", slurm.poll_seconds,
                 "Seconds between looks at the queue")
      ->check(CLI::Range(0.1, 3600.0));
}

void AddNetworkFlags(CLI::App& app, ServerOptions& options) {
  app.option_defaults()->group("Network");
  app.add_option("--listen", options.listen,
                 "HOST:PORT (port 0 takes a free one), or unix:PATH");
  app.add_option("--http", options.http,
                 "HOST:PORT of the status page and metrics, or off; by default "
                 "the next port");
  auto* certificate = app.add_option("--tls-cert", options.tls.certificate,
                                     "A PEM chain; by default one is made")
                          ->default_str("");
  auto* key =
      app.add_option("--tls-key", options.tls.key, "Its key")->default_str("");
  certificate->needs(key);
  key->needs(certificate);
  app.add_option("--tls-name", options.tls.names,
                 "A name by which users reach this machine, for the "
                 "certificate that is made")
      ->default_str("")
      ->allow_extra_args(false);
  auto* tls = app.add_flag_callback(
      "--tls", [&] { options.use_tls = true; }, "Use TLS on loopback too");
  app.add_flag_callback(
         "--plaintext", [&] { options.use_tls = false; },
         "No TLS beyond loopback: only behind a proxy that has it")
      ->excludes(tls, certificate);
}

using AccountAction = absl::StatusOr<std::string> (*)(const AccountCommand&);

void AddAccountCommands(CLI::App& app, AccountCommand& command,
                        AccountAction& chosen) {
  app.option_defaults()->group("Options");
  app.fallthrough();
  const auto add = [&](CLI::App& parent, const char* name, const char* help,
                       AccountAction action, const char* subject) {
    CLI::App* own = parent.add_subcommand(name, help);
    if (subject != nullptr)
      own->add_option(subject, command.subject)->required();
    return own->callback([&chosen, action] { chosen = action; });
  };
  CLI::App* token =
      app.add_subcommand("token",
                         "Manage tokens, whether or not the server runs")
          ->require_subcommand(1);
  add(*token, "add", "Print a new token for a user", AddToken, "user");
  add(*token, "list", "List the ids and users of the tokens", ListTokens,
      nullptr);
  add(*token, "revoke", "Revoke a token, or all of a user's", RevokeToken,
      "id-or-user");
  CLI::App* invite = add(
      app, "invite",
      "Print a connection file: the address, the certificate and a new token",
      Invite, "user");
  invite->add_option("--address", command.address,
                     "HOST:PORT, if not the server's own");
  invite
      ->add_option(
          "--certificate", command.certificate,
          "The PEM file that clients must trust, if their systems do not")
      ->default_str("");
}

int Main(int argc, char** argv) {
  ServerOptions options{.isolate = true, .http = ""};
  double quota_gb = 100;
  std::string state_folder = DefaultStateFolder();
  double memory_gb = options.memory_limit / 1e9;
  double grace_seconds = 2;

  CLI::App app("Serves graphinfo over gRPC.", "graphinfo-server");
  app.set_version_flag("--version",
                       "graphinfo-server " + std::string(Version()));
  app.option_defaults()->always_capture_default();
  app.add_option("--state-dir", state_folder, "The folder for stored data")
      ->envname("GRAPHINFO_STATE_DIR");
  app.add_option("--threads", options.threads, "Threads that a call may use")
      ->check(CLI::Range(1, 4096));
  app.add_option("--max-running", options.max_running,
                 "Long calls that compute at once")
      ->check(CLI::Range(1, 4096));
  app.add_option("--max-queued", options.max_queued,
                 "Calls of one user that wait; more are refused")
      ->check(CLI::Range(0, 1'000'000));
  app.add_option("--memory-limit", memory_gb,
                 "GB for all the calls and jobs that run")
      ->check(CLI::Range(0.0, 1e9));
  app.add_option("--quota", quota_gb, "GB that each user may store")
      ->check(CLI::Range(0.0, 1e9));
  app.add_option("--grace", grace_seconds,
                 "Seconds that running calls get at shutdown")
      ->check(CLI::Range(0.0, 1e6));
  bool private_run = false;
  app.add_flag("--private", private_run,
               "Serve the parent process from a temporary folder, until "
               "standard input closes");
  app.add_flag("--on-demand", options.on_demand,
               "Serve the state folder on a private socket, while it has jobs "
               "to run or clients")
      ->excludes("--private");
  AddNetworkFlags(app, options);
  AddJobFlags(app, options.jobs);
  AccountCommand command;
  AccountAction action = nullptr;
  AddAccountCommands(app, command, action);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (action != nullptr) {
    command.state_folder = state_folder;
    const absl::StatusOr<std::string> text = action(command);
    if (!text.ok()) return Fail(text.status());
    return std::cout << *text << std::flush ? 0 : 1;
  }
  options.state_folder = state_folder;
  options.quota = quota_gb * 1e9;
  options.memory_limit = memory_gb * 1e9;
  if (app.count("--workers") == 0) options.jobs.workers = options.threads;
  if (app.count("--job-memory-limit") == 0)
    options.jobs.memory_limit = options.memory_limit;
  if (private_run) return ServePrivately(options, Life::kWithParent);
  if (options.on_demand) return ServePrivately(options, Life::kOnDemand);
  return Serve(options, grace_seconds, Life::kUntilSignal);
}

}  // namespace
}  // namespace graphinfo

int main(int argc, char** argv) { return graphinfo::Main(argc, argv); }
