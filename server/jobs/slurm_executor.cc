// A job has one Slurm job array at a time, named after it. When the array has
// ended, the steps that are still missing go into another. Nothing is kept
// here: result files say what is finished and Slurm what is alive, so a
// restart at any moment changes nothing.

#include <unistd.h>

#include <algorithm>
#include <map>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "server/jobs/executor.h"

namespace graphinfo {
namespace {

constexpr char kScript[] = R"(#!/bin/sh
exec "$@" --task "$SLURM_ARRAY_TASK_ID"
)";

std::string NameOf(const std::string& job_id) { return "graphinfo-" + job_id; }

// Slurm copies the environment into each task, and options in it would change
// what its commands print. So they get only what they and workers need.
std::vector<std::string> Environment() {
  std::vector<std::string> kept;
  for (const char* name : {"PATH", "HOME", "USER", "LD_LIBRARY_PATH",
                           "SLURM_CONF", "SLURM_CONF_SERVER"}) {
    if (const char* value = std::getenv(name))
      kept.push_back(absl::StrCat(name, "=", value));
  }
  return kept;
}

absl::StatusOr<std::string> Command(std::vector<std::string> arguments) {
  return Process::Run(std::move(arguments), {.environment = Environment()},
                      std::chrono::seconds(60));
}

// What Slurm remembers of a job's arrays.
struct Listing {
  bool alive = false;
  bool running = false;
  std::string reason;
  std::map<int, std::pair<int64_t, std::string>> ends;  // Array id and state.

  void Add(int64_t array, int task, const std::string& state,
           const std::string& why) {
    constexpr std::array kEnded = {"BOOT_FAIL",     "CANCELLED", "COMPLETED",
                                   "DEADLINE",      "FAILED",    "NODE_FAIL",
                                   "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
    if (std::ranges::count(kEnded, state) > 0) {
      ends[task] = std::max(ends[task], {array, state});
      return;
    }
    alive = true;
    running |= state == "RUNNING";
    if (state == "PENDING" && why != "None") reason = why;
  }
};

absl::StatusOr<std::map<std::string, Listing>> ListArrays(
    std::span<ActiveJob* const> jobs) {
  std::string names = "--name=";
  for (const ActiveJob* job : jobs) names += NameOf(job->id()) + ",";
  names.pop_back();
  ASSIGN_OR_RETURN(const std::string output,
                   Command({"squeue", "--noheader", "--all", "--array",
                            "--states=all", "--format=%j|%F|%K|%T|%r", names}));
  std::map<std::string, Listing> listings;
  for (const absl::string_view line : absl::StrSplit(output, '\n')) {
    const std::vector<std::string> words = absl::StrSplit(line, '|');
    int64_t array = 0;
    int task = 0;
    if (words.size() != 5 || !absl::SimpleAtoi(words[1], &array)) continue;
    // Tasks that were cancelled before they began are listed as one.
    if (!absl::SimpleAtoi(words[2], &task)) task = -1;
    listings[words[0]].Add(array, task, words[3], words[4]);
  }
  return listings;
}

std::string LogOf(const WorkFolder& folder, int task) {
  std::string log =
      ReadFile(folder.TaskFile(task, ".log"))
          .value_or("it left no log, so its node may not see --slurm-dir")
          .substr(0, 500);
  std::erase_if(log, std::not_fn(absl::ascii_isascii));
  absl::RemoveExtraAsciiWhitespace(&log);
  return log.empty() ? log : ": " + log;
}

// Finds out why the tasks of an array that has ended left steps undone.
void Settle(ActiveJob& job, const Listing& listing) {
  const WorkFolder& folder = job.folder();
  std::optional<Mishap> of_no_step;
  for (const int task : folder.Tasks()) {
    const Bookmark bookmark = folder.ReadBookmark(task).value_or(Bookmark());
    const bool whole =
        std::ssize(folder.ReadTask(task).value_or(std::vector<int32_t>())) ==
        bookmark.published;
    const auto end = listing.ends.find(task);
    const std::string state =
        end == listing.ends.end() ? "unknown" : end->second.second;
    const Mishap mishap{
        {state == "OUT_OF_MEMORY" ? absl::StatusCode::kResourceExhausted
         : state == "TIMEOUT"     ? absl::StatusCode::kDeadlineExceeded
                                  : absl::StatusCode::kAborted,
         absl::StrCat("Slurm's task ended in the state ", state,
                      LogOf(folder, task))},
        state != "OUT_OF_MEMORY" && state != "TIMEOUT" && state != "FAILED"};
    // Time runs out in whichever step happens to be under way.
    const bool chance = state == "TIMEOUT" && bookmark.published > 0;
    if (bookmark.step != Bookmark::kNoStep) {
      if (!chance) job.Blame(bookmark.step, mishap);
    } else if (!whole && (!of_no_step || !mishap.from_outside)) {
      of_no_step = mishap;
    }
    folder.RemoveTask(task);
  }
  if (of_no_step) job.Blame(Bookmark::kNoStep, *of_no_step);
}

class SlurmExecutor : public Executor {
 public:
  explicit SlurmExecutor(JobOptions options) : options_(std::move(options)) {}

  std::chrono::duration<double> pause() const override {
    return std::chrono::duration<double>(options_.slurm.poll_seconds);
  }

  void Round(std::span<ActiveJob* const> jobs) override {
    auto listings = ListArrays(jobs);
    for (ActiveJob* job : jobs) {
      if (!listings.ok()) {
        job->set_note(absl::StrCat(listings.status().message()));
        continue;
      }
      const Listing& listing = (*listings)[NameOf(job->id())];
      if (listing.running) job->MarkRunning();
      job->set_note(listing.running || listing.reason.empty()
                        ? ""
                        : "waiting in Slurm: " + listing.reason);
      if (listing.alive) continue;
      job->Collect();
      Settle(*job, listing);
      if (job->free_steps() > 0) job->Fail(Submit(*job));
    }
  }

  absl::Status Stop(const std::string& job_id) override {
    return Command({"scancel", "--name=" + NameOf(job_id)}).status();
  }

 private:
  absl::Status Submit(ActiveJob& job) const {
    // Slurm, not the job, knows whether they are with a worker.
    std::vector<int32_t> steps = job.Take(job.free_steps());
    job.GiveBack(steps);
    // Neighbouring points cost alike, so tasks are dealt at random.
    std::ranges::shuffle(steps, std::mt19937());
    const size_t tasks = std::min<size_t>(options_.slurm.tasks, steps.size());
    const WorkFolder& folder = job.folder();
    for (size_t task = 0; task < tasks; ++task) {
      const std::span own(steps.data() + steps.size() * task / tasks,
                          steps.data() + steps.size() * (task + 1) / tasks);
      std::ranges::sort(own);
      RETURN_IF_ERROR(folder.WriteTask(static_cast<int>(task), own));
    }
    RETURN_IF_ERROR(PublishFile(folder.path() / "task.sh", kScript, false));

    const absl::Status status = Command(Sbatch(job, tasks)).status();
    // After a timeout the array may be there all the same.
    if (status.ok() || absl::IsDeadlineExceeded(status))
      return absl::OkStatus();
    job.set_note(absl::StrCat(status.message()));
    for (const int task : folder.Tasks()) folder.RemoveTask(task);
    // A limit on queued jobs passes by itself.
    if (!absl::StrContains(status.message(), "SubmitJob"))
      job.Blame(Bookmark::kNoStep, {status});
    return absl::OkStatus();
  }

  std::vector<std::string> Sbatch(const ActiveJob& job, size_t tasks) const {
    const std::string folder = job.folder().path();
    const std::string cpus = absl::StrCat(options_.slurm.cpus);
    std::vector<std::string> words = {"sbatch", "--requeue"};
    words.insert(words.end(), options_.slurm.arguments.begin(),
                 options_.slurm.arguments.end());
    words.insert(
        words.end(),
        {"--job-name=" + NameOf(job.id()),
         absl::StrCat("--array=0-", tasks - 1), "--ntasks=1",
         "--cpus-per-task=" + cpus, "--export=ALL", "--chdir=" + folder,
         "--output=" + absl::StrReplaceAll(folder, {{"%", "%%"}}) +
             "/tasks/%a.log",
         folder + "/task.sh", options_.worker, "--job", folder, "--threads",
         cpus, "--memory-bytes", absl::StrCat(options_.memory_limit),
         "--publish-seconds", absl::StrCat(options_.slurm.poll_seconds / 2)});
    return words;
  }

  const JobOptions options_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Executor>> NewSlurmExecutor(
    const JobOptions& options) {
  if (options.slurm.folder.empty())
    return Invalid("--slurm-dir: name a folder that every node can see");
  RETURN_IF_ERROR(Command({"sbatch", "--version"}).status());
  return std::make_unique<SlurmExecutor>(options);
}

}  // namespace graphinfo
