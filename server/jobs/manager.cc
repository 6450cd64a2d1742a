#include "server/jobs/manager.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "server/jobs/scheduler.h"

namespace graphinfo {
namespace {

double Now() { return absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch()); }

absl::Status CheckLabel(const char* field, const std::string& text) {
  if (text.size() > 200)
    return Invalid(field, ": has ", text.size(), " bytes; the limit is 200");
  if (std::ranges::any_of(text, absl::ascii_iscntrl))
    return Invalid(field, ": holds a control character, such as a line break");
  return absl::OkStatus();
}

absl::StatusOr<int> PageSize(int asked) {
  if (asked < 0) return Invalid("page_size: is ", asked, ", below 0");
  return asked == 0 ? 100 : std::min(asked, 500);
}

bool HasNumbers(const pb::Descriptor& response) {
  for (int i = 0; i < response.field_count(); ++i) {
    if (response.field(i)->message_type() == nullptr &&
        !response.field(i)->is_repeated())
      return true;
  }
  return false;
}

v1::Job NewJob(const v1::SubmitRequest& request, const Sweep& sweep) {
  v1::Job job;
  job.set_id(RandomName());
  job.set_name(request.name());
  job.set_method(sweep.method().descriptor->name());
  job.set_state(v1::JOB_STATE_QUEUED);
  job.set_rows(sweep.rows());
  job.set_repeats(sweep.repeats());
  for (const Sweep::Axis& axis : sweep.axes()) job.add_axes(axis.names[0]);
  job.set_zip(request.sweep().zip());
  job.set_submit_time(Now());
  job.set_version(std::string(Version()));
  if (!sweep.keeps_arrays() &&
      !HasNumbers(*sweep.method().descriptor->output_type())) {
    v1::Warning& warning = *job.add_warnings();
    warning.set_code("arrays_dropped");
    warning.set_message(
        "this method's results are arrays, which a sweep drops unless you ask "
        "it to keep_arrays");
  }
  return job;
}

}  // namespace

JobManager::JobManager(JobOptions options, const DatasetStore& datasets,
                       std::unique_ptr<JobStore> store)
    : options_(std::move(options)),
      datasets_(datasets),
      store_(std::move(store)) {}

JobManager::~JobManager() = default;

absl::StatusOr<std::unique_ptr<JobManager>> JobManager::Open(
    const JobOptions& options, const std::filesystem::path& state_folder,
    DatasetStore& datasets, bool durable) {
  const bool slurm = options.executor == "slurm";
  ASSIGN_OR_RETURN(
      std::unique_ptr<Executor> executor,
      slurm ? NewSlurmExecutor(options) : NewLocalExecutor(options));
  ASSIGN_OR_RETURN(auto store, JobStore::Open(state_folder, durable));
  const std::filesystem::path work_root = std::filesystem::absolute(
      slurm ? options.slurm.folder / store->id() : state_folder / "work");
  RETURN_IF_ERROR(MakeFolder(work_root));
  datasets.SetQuota(datasets.quota(),
                    std::bind_front(&JobStore::BytesOf, store.get()));
  std::unique_ptr<JobManager> manager(
      new JobManager(options, datasets, std::move(store)));
  manager->scheduler_ = std::make_unique<Scheduler>(
      options, work_root, std::move(executor), *manager->store_, datasets,
      [self = manager.get()] { self->ExpireDatasets(); });
  return manager;
}

bool JobManager::idle() const { return scheduler_->idle(); }

v1::Job JobManager::Annotated(StoredJob stored) const {
  scheduler_->Annotate(stored.job);
  return std::move(stored.job);
}

absl::Status JobManager::CheckJobCount(const std::string& owner) {
  ASSIGN_OR_RETURN(const int count, store_->CountUnended(owner));
  if (count < options_.max_unended) return absl::OkStatus();
  return TooLarge(
      "you have the limit of ", options_.max_unended,
      " jobs queued or running; wait, cancel some, or make them one sweep");
}

absl::StatusOr<v1::Job> JobManager::Submit(const std::string& owner,
                                           const v1::SubmitRequest& request) {
  RETURN_IF_ERROR(CheckLabel("name", request.name()));
  RETURN_IF_ERROR(CheckLabel("request_id", request.request_id()));
  ASSIGN_OR_RETURN(const Sweep sweep, Sweep::Make(request));

  const std::lock_guard lock(admitting_);
  ASSIGN_OR_RETURN(const auto earlier, store_->FindRepeat(owner, request));
  if (earlier) return Annotated(*earlier);
  for (const std::string& id : sweep.datasets())
    RETURN_IF_ERROR(datasets_.Get(owner, id).status());
  RETURN_IF_ERROR(CheckJobCount(owner));
  RETURN_IF_ERROR(
      datasets_.CheckRoom(owner, static_cast<double>(request.ByteSizeLong())));
  v1::Job job = NewJob(request, sweep);
  job.set_executor(options_.executor);
  RETURN_IF_ERROR(store_->Add(owner, job, request, sweep.datasets()));
  scheduler_->Wake();
  return job;
}

absl::StatusOr<v1::Job> JobManager::Get(const std::string& owner,
                                        const v1::JobName& request) {
  ASSIGN_OR_RETURN(StoredJob stored, store_->Find(owner, request.id()));
  return Annotated(std::move(stored));
}

absl::StatusOr<v1::ListJobsResponse> JobManager::List(
    const std::string& owner, const v1::ListJobsRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  int64_t before = INT64_MAX;
  if (!request.page_token().empty() &&
      !absl::SimpleAtoi(request.page_token(), &before))
    return Invalid("page_token: is not one that the server gave");
  ASSIGN_OR_RETURN(std::vector<StoredJob> jobs,
                   store_->List(owner, before, size + 1));
  v1::ListJobsResponse response;
  if (std::ssize(jobs) > size) {
    jobs.pop_back();
    response.set_next_page_token(absl::StrCat(jobs.back().number));
  }
  for (StoredJob& job : jobs) *response.add_jobs() = Annotated(std::move(job));
  return response;
}

absl::StatusOr<v1::Job> JobManager::Cancel(const std::string& owner,
                                           const v1::JobName& request) {
  ASSIGN_OR_RETURN(StoredJob stored, store_->Find(owner, request.id()));
  RETURN_IF_ERROR(store_->End(stored, v1::JOB_STATE_CANCELLED));
  scheduler_->Wake();
  if (stored.job.executor() == "slurm" && options_.executor != "slurm") {
    stored.job.set_note(
        absl::StrCat("its tasks run on until a server with --executor slurm "
                     "starts, or you run scancel --name=graphinfo-",
                     request.id()));
  }
  return Annotated(std::move(stored));
}

absl::StatusOr<v1::Job> JobManager::Resume(const std::string& owner,
                                           const v1::JobName& request) {
  ASSIGN_OR_RETURN(StoredJob stored, store_->Find(owner, request.id()));
  const std::lock_guard lock(admitting_);
  if (HasEnded(stored.job)) RETURN_IF_ERROR(CheckJobCount(owner));
  RETURN_IF_ERROR(store_->Resume(stored, options_.executor));
  scheduler_->Wake();
  return Annotated(std::move(stored));
}

absl::StatusOr<v1::Deleted> JobManager::Delete(const std::string& owner,
                                               const v1::JobName& request) {
  ASSIGN_OR_RETURN(const StoredJob stored, store_->Find(owner, request.id()));
  RETURN_IF_ERROR(store_->Delete(stored));
  scheduler_->Wake();
  return v1::Deleted();
}

absl::StatusOr<std::unique_ptr<TableReader>> JobManager::ReadResults(
    const std::string& owner, const v1::ReadResultsRequest& request) {
  ASSIGN_OR_RETURN(StoredJob stored, store_->Find(owner, request.id()));
  ASSIGN_OR_RETURN(v1::SubmitRequest submission, store_->Submission(stored));
  ASSIGN_OR_RETURN(Sweep sweep, Sweep::Make(std::move(submission)));
  return std::make_unique<TableReader>(*store_, std::move(stored),
                                       std::move(sweep), request);
}

absl::StatusOr<v1::JobRow> JobManager::GetRow(
    const std::string& owner, const v1::GetRowRequest& request) {
  ASSIGN_OR_RETURN(const StoredJob stored, store_->Find(owner, request.id()));
  if (request.row() < 0 || request.row() >= stored.job.rows()) {
    return Invalid("row: is ", request.row(), "; the job has rows 0 to ",
                   stored.job.rows() - 1);
  }
  absl::StatusOr<v1::JobRow> found = absl::FailedPreconditionError(
      absl::StrCat("row ", request.row(), " has not been computed"));
  RETURN_IF_ERROR(store_->ReadRows(stored, request.row(), [&](v1::JobRow& row) {
    if (row.row() == request.row()) found = std::move(row);
    return false;
  }));
  return found;
}

absl::StatusOr<v1::ListDatasetsResponse> JobManager::ListDatasets(
    const std::string& owner, const v1::ListDatasetsRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  v1::ListDatasetsResponse response;
  for (const std::string& id : datasets_.Ids(owner)) {
    if (id <= request.page_token()) continue;
    if (response.datasets_size() == size) {
      response.set_next_page_token(response.datasets(size - 1).dataset_id());
      break;
    }
    absl::StatusOr<v1::DatasetInfo> info = datasets_.Describe(owner, id);
    if (!info.ok()) continue;  // Just deleted, or no dataset.
    ASSIGN_OR_RETURN(*info->mutable_job_id(), store_->JobNeeding(owner, id));
    *response.add_datasets() = *std::move(info);
  }
  return response;
}

absl::StatusOr<v1::Deleted> JobManager::DeleteDataset(
    const std::string& owner, const v1::DeleteDatasetRequest& request) {
  const std::lock_guard lock(admitting_);
  ASSIGN_OR_RETURN(const std::string job,
                   store_->JobNeeding(owner, request.dataset_id()));
  if (!job.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("job ", job, " needs this dataset; delete the job first"));
  }
  RETURN_IF_ERROR(datasets_.Delete(owner, request.dataset_id()));
  return v1::Deleted();
}

void JobManager::ExpireDatasets() {
  const double oldest = Now() - options_.dataset_days * 24 * 3600;
  for (const std::string& owner : datasets_.Owners()) {
    for (const std::string& id : datasets_.Ids(owner)) {
      const auto info = datasets_.Describe(owner, id);
      if (!info.ok() || info->use_time() >= oldest) continue;
      v1::DeleteDatasetRequest request;
      request.set_dataset_id(id);
      DeleteDataset(owner, request).IgnoreError();
    }
  }
}

}  // namespace graphinfo
