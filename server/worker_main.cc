// graphinfo-worker: computes one task of a job, or long calls. The server
// starts it.

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <thread>

#include "server/jobs/call_worker.h"
#include "server/jobs/worker.h"
#include "server/system/memory.h"

namespace graphinfo {
namespace {

// On the server's machine a worker must never be what slows or ends the server.
void DeferTo(pid_t server, double memory_limit, int niceness) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != server && kill(server, 0) != 0) std::_Exit(0);
  setpriority(PRIO_PROCESS, 0, niceness);
  std::ofstream("/proc/self/oom_score_adj") << 1000;

  // Estimates are rough, and the limit also counts libraries, stacks and
  // OpenBLAS's buffers.
  const double most =
      1.25 * memory_limit + 400e6 + 150e6 * std::thread::hardware_concurrency();
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, static_cast<rlim_t>(most));
  setrlimit(RLIMIT_DATA, &limit);
}

int Main(int argc, char** argv) {
  WorkerOptions options;
  pid_t server = 0;
  CLI::App app("Computes one task of a job. graphinfo-server starts it.",
               "graphinfo-worker");
  app.set_version_flag("--version",
                       "graphinfo-worker " + std::string(Version()));
  std::filesystem::path state_folder;
  auto* work = app.add_option_group("Work");
  auto* job =
      work->add_option("--job", options.folder, "The job's work folder");
  work->add_option("--calls", state_folder,
                   "Answer calls, with the datasets of this state folder");
  work->require_option(1);
  job->needs(app.add_option("--task", options.task, "Which task"));
  app.add_option("--threads", options.threads, "Threads to use")
      ->check(CLI::PositiveNumber);
  app.add_option("--memory-bytes", options.memory_limit, "For one point");
  app.add_option("--publish-seconds", options.publish_seconds,
                 "Between result files");
  app.add_option("--server-pid", server, "End with this process");
  CLI11_PARSE(app, argc, argv);

  ReuseFreedPages();
  // Someone waits for a call, so it comes before jobs.
  const bool calls = !state_folder.empty();
  if (server != 0) DeferTo(server, options.memory_limit, calls ? 10 : 19);
  const absl::Status status =
      calls ? ServeCalls(state_folder, options.threads, options.memory_limit)
            : RunWorker(options);
  if (absl::IsAborted(status)) {  // End as the signal would have ended it.
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    raise(SIGTERM);
  }
  if (!status.ok()) std::cerr << status.message() << std::endl;
  return status.raw_code();
}

}  // namespace
}  // namespace graphinfo

int main(int argc, char** argv) { std::_Exit(graphinfo::Main(argc, argv)); }
