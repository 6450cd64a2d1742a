#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <iostream>
#include <map>
#include <thread>

#include "absl/time/clock.h"
#include "client/cli/commands.h"
#include "client/cli/job_report.h"
#include "client/cli/report.h"
#include "client/cli/vary.h"
#include "client/cpp/job_client.h"
#include "client/io/files.h"

namespace graphinfo {
namespace {

absl::StatusOr<std::unique_ptr<JobClient>> Open(const Settings& settings) {
  if (settings.server.empty()) return JobClient::Local();
  return JobClient::Connect(settings.server);
}

template <typename Message>
absl::Status Show(absl::StatusOr<Message> message, const Settings& settings,
                  std::string (*report)(const Message&)) {
  RETURN_IF_ERROR(message.status());
  ASSIGN_OR_RETURN(const std::string text,
                   settings.json ? Json(*message) : report(*message));
  return Print(text);
}

// A terminal gets a moving bar, and a log a line now and then.
absl::StatusOr<v1::Job> Follow(JobClient& jobs, const std::string& id,
                               const CallOptions& options) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  const char* wipe = terminal ? "\r\033[K" : "";
  absl::Time last_line = absl::Now();
  std::string note;
  const auto show = [&](const v1::Job& job) {
    if (std::exchange(note, job.note()) != job.note() && !note.empty())
      std::cerr << wipe << note << '\n';
    if (!terminal && absl::Now() - last_line < absl::Seconds(10)) return;
    last_line = absl::Now();
    std::cerr << wipe + ProgressLine(job) + (terminal ? "" : "\n");
  };
  absl::StatusOr<v1::Job> job = jobs.Wait(id, show, options);
  std::cerr << wipe;
  return job;
}

// The same, but Ctrl-C and the timeout cancel the job.
absl::StatusOr<v1::Job> FollowOwn(JobClient& jobs, const std::string& id,
                                  CallOptions options) {
  static std::atomic<bool> interrupted = false;
  std::signal(SIGINT, [](int) { interrupted = true; });
  std::stop_source stop;
  options.stop = stop.get_token();
  const std::jthread relay([&stop](const std::stop_token& done) {
    while (!done.stop_requested() && !interrupted)
      absl::SleepFor(absl::Milliseconds(5));
    stop.request_stop();
  });
  absl::StatusOr<v1::Job> job = Follow(jobs, id, options);
  std::signal(SIGINT, SIG_DFL);
  return interrupted || absl::IsDeadlineExceeded(job.status()) ? jobs.Cancel(id)
                                                               : job;
}

// One that the user can paste.
std::string CommandFor(const char* action, const v1::Job& job,
                       const Settings& settings) {
  return absl::StrCat("graphinfo jobs ", action, " ", job.id(),
                      settings.server.empty() ? "" : " --server ",
                      settings.server);
}

absl::Status OutcomeOf(const v1::Job& job, const Settings& settings) {
  if (job.state() == v1::JOB_STATE_CANCELLED) {
    return absl::CancelledError(absl::StrCat(
        "the job was cancelled after ", job.finished_rows(), " of ", job.rows(),
        " rows; `", CommandFor("resume", job, settings), "` goes on with it"));
  }
  return StatusOf(job.failure());
}

v1::ReadResultsRequest TableOf(const std::string& id, bool summary) {
  v1::ReadResultsRequest request;
  request.set_id(id);
  request.set_summary(summary);
  return request;
}

// Parts after the first `enough` rows are dropped.
absl::StatusOr<v1::Table> ReadTable(JobClient& jobs,
                                    const v1::ReadResultsRequest& request,
                                    int enough = INT32_MAX) {
  v1::Table table;
  RETURN_IF_ERROR(jobs.ReadResults(request, [&](const v1::Table& part) {
    if (table.columns().empty()) return table.CopyFrom(part);
    if (RowsOf(table) >= enough) return;
    for (int i = 0; i < part.columns_size(); ++i)
      table.mutable_columns(i)->MergeFrom(part.columns(i));
  }));
  return table;
}

absl::Status WriteCsv(JobClient& jobs, const v1::ReadResultsRequest& request,
                      std::ostream& out, const std::string& name) {
  bool first = true;
  RETURN_IF_ERROR(jobs.ReadResults(request, [&](const v1::Table& part) {
    out << CsvOf(part, std::exchange(first, false));
  }));
  return out.flush() ? absl::OkStatus()
                     : absl::UnavailableError("cannot write to " + name);
}

absl::Status SaveTables(JobClient& jobs, v1::Job job,
                        const std::filesystem::path& folder) {
  for (const bool summary : {false, true}) {
    const auto path = folder / (summary ? "summary.csv" : "results.csv");
    std::ofstream file(path, std::ios::binary);
    RETURN_IF_ERROR(WriteCsv(jobs, TableOf(job.id(), summary), file, path));
  }
  // For plots, which have room for far fewer rows.
  ASSIGN_OR_RETURN(v1::Table summary,
                   ReadTable(jobs, TableOf(job.id(), true), 100'000));
  ASSIGN_OR_RETURN(const std::string job_json, Json(job));
  ASSIGN_OR_RETURN(const std::string summary_json, Json(summary));
  return WriteFile(folder / "run.json",
                   {R"({"format": 1, "job": )", job_json, R"(, "summary": )",
                    summary_json, "}\n"});
}

// The summary has no room for rows' warnings and errors, so one of each kind
// goes to standard error.
absl::Status MentionTrouble(JobClient& jobs, const v1::Job& job) {
  std::map<std::string, int> warned;
  std::string error;
  RETURN_IF_ERROR(
      jobs.ReadResults(TableOf(job.id(), false), [&](const v1::Table& part) {
        const auto last = part.columns().rbegin();
        for (const std::string& text : last[0].texts()) {
          if (error.empty()) error = text;
        }
        for (const std::string& codes : last[1].texts()) ++warned[codes];
      }));
  warned.erase("");
  for (const auto& [codes, count] : warned) {
    std::cerr << "warning: " << count << " rows have the warning " << codes
              << "; `graphinfo jobs results ID --row N` gives its text\n";
  }
  for (const v1::Warning& warning : job.warnings())
    std::cerr << "warning: " << warning.message() << '\n';
  if (!error.empty()) {
    std::cerr << "warning: " << job.failed_rows() << " of " << job.rows()
              << " rows failed, the first with: " << error << '\n';
  }
  return absl::OkStatus();
}

absl::Status PresentSweep(JobClient& jobs, v1::Job& job,
                          const Settings& settings) {
  RETURN_IF_ERROR(MentionTrouble(jobs, job));
  if (!settings.output.empty())
    RETURN_IF_ERROR(SaveTables(jobs, job, settings.output));
  if (settings.json) return Show<v1::Job>(job, settings, JobReport);
  ASSIGN_OR_RETURN(const v1::Table summary,
                   ReadTable(jobs, TableOf(job.id(), true), 10'000));
  return Print(
      absl::StrCat("\n", SummaryReport(job, summary), "\nAll ", job.rows(),
                   " rows: ", CommandFor("results", job, settings), "\n"));
}

absl::Status PresentRow(JobClient& jobs, const Settings& settings,
                        const JobSettings& job) {
  ASSIGN_OR_RETURN(const v1::Job state, jobs.Get(job.id));
  ASSIGN_OR_RETURN(const auto response,
                   jobs.Response(job.id, job.row.value_or(0)));
  for (const auto& [path, array] : ArraysIn(*response)) {
    if (!settings.output.empty() && !array->has_raw() &&
        array->strings().empty())
      return Invalid("--output: the sweep was run without --keep-arrays");
  }
  return Present(*EstimatorsService().FindMethodByName(state.method()), "{}",
                 *response, settings);
}

absl::Status Results(JobClient& jobs, const Settings& settings,
                     const JobSettings& job) {
  RETURN_IF_ERROR(settings.MakeOutputFolder());
  if (job.row) return PresentRow(jobs, settings, job);
  ASSIGN_OR_RETURN(const v1::Job state, jobs.Get(job.id));
  if (state.finished_rows() < state.rows()) {
    std::cerr << "warning: only " << state.finished_rows() << " of "
              << state.rows() << " rows are finished\n";
  }
  if (!settings.output.empty()) return SaveTables(jobs, state, settings.output);
  v1::ReadResultsRequest request = TableOf(job.id, job.summary);
  request.set_timings(job.timings);
  if (!settings.json)
    return WriteCsv(jobs, request, std::cout, "standard output");
  ASSIGN_OR_RETURN(v1::Table table, ReadTable(jobs, request));
  ASSIGN_OR_RETURN(const std::string json, Json(table));
  return Print(json);
}

absl::Status Wait(JobClient& jobs, const Settings& settings,
                  const JobSettings& job) {
  ASSIGN_OR_RETURN(const CallOptions options, settings.Limits());
  const absl::StatusOr<v1::Job> ended = Follow(jobs, job.id, options);
  if (absl::IsDeadlineExceeded(ended.status()))
    return absl::DeadlineExceededError("the job goes on, past the --timeout");
  RETURN_IF_ERROR(Show(ended, settings, JobReport));
  return OutcomeOf(*ended, settings);
}

template <auto Member>
absl::Status ShowJob(JobClient& jobs, const Settings& settings,
                     const JobSettings& job) {
  return Show((jobs.*Member)(job.id), settings, JobReport);
}

template <auto Member>
absl::Status ShowList(JobClient& jobs, const Settings& settings,
                      const JobSettings&) {
  return Show((jobs.*Member)(), settings, ListReport);
}

template <auto Member>
absl::Status Delete(JobClient& jobs, const Settings&, const JobSettings& job) {
  return (jobs.*Member)(job.id);
}

}  // namespace

absl::Status SubmitMethod(const pb::MethodDescriptor& method,
                          const std::vector<Flag>& flags,
                          const Settings& settings, const JobSettings& job) {
  if (job.detach && (!settings.output.empty() || settings.timeout)) {
    return Invalid(
        "--detach: give --output to `jobs results`, and --timeout to `jobs "
        "wait`");
  }
  ASSIGN_OR_RETURN(const CallOptions limits, settings.Limits());
  v1::Sweep sweep;
  sweep.set_zip(job.zip);
  sweep.set_keep_arrays(job.keep_arrays);
  if (job.repeats) sweep.set_repeats(*job.repeats);
  const auto request = NewMessage(method.input_type());
  ASSIGN_OR_RETURN(
      const std::vector<std::string> inputs,
      FillSweep(flags, job.vary, settings.reading, *request, sweep));
  for (const std::string& input : inputs)
    (settings.json || job.detach ? std::cerr : std::cout) << input << std::endl;
  RETURN_IF_ERROR(settings.MakeOutputFolder());

  SubmitOptions options{.name = job.name, .request_id = job.request_id};
  if (job.sweep) options.sweep = std::move(sweep);
  ASSIGN_OR_RETURN(const auto jobs, Open(settings));
  ASSIGN_OR_RETURN(const v1::Job submitted,
                   jobs->Submit(*request, std::move(options)));
  if (job.detach) {
    return Show<v1::Job>(submitted, settings,
                         [](const v1::Job& own) { return own.id() + "\n"; });
  }
  ASSIGN_OR_RETURN(v1::Job ended, FollowOwn(*jobs, submitted.id(), limits));
  RETURN_IF_ERROR(OutcomeOf(ended, settings));
  return PresentSweep(*jobs, ended, settings);
}

std::vector<JobCommand> JobCommands() {
  return {
      {"jobs", "list", "All jobs, the newest first.",
       ShowList<&JobClient::List>},
      {"jobs", "show", "A job's state.", ShowJob<&JobClient::Get>},
      {"jobs", "wait", "Follow a job until it ends.", Wait},
      {"jobs", "results", "The finished rows, as CSV.", Results},
      {"jobs", "cancel", "Stop a job, and keep its finished rows.",
       ShowJob<&JobClient::Cancel>},
      {"jobs", "resume", "Compute the rows that a job lacks.",
       ShowJob<&JobClient::Resume>},
      {"jobs", "delete", "Remove a job and its results.",
       Delete<&JobClient::Delete>},
      {"datasets", "list", "All stored arrays.",
       ShowList<&JobClient::ListDatasets>},
      {"datasets", "delete", "Remove one that no job needs.",
       Delete<&JobClient::DeleteDataset>},
  };
}

absl::Status Execute(const JobCommand& command, const Settings& settings,
                     const JobSettings& job) {
  ASSIGN_OR_RETURN(const auto jobs, Open(settings));
  return command.run(*jobs, settings, job);
}

}  // namespace graphinfo
