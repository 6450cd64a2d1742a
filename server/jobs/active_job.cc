#include "server/jobs/active_job.h"

#include <algorithm>

#include "server/methods/registry.h"

namespace graphinfo {
namespace {

// Three mishaps of the work's own, or twenty from outside.
constexpr int kMaxStrikes = 20;
constexpr int kOwnStrikes = 7;

// With more, the count of finished rows is progress enough.
constexpr int kFewRows = 64;

// Rows for one transaction.
constexpr size_t kBatchBytes = 1 << 20;

// Points past the limit do not count: a worker refuses them.
double PeakMemory(Sweep& sweep, const Caller& caller) {
  const int count = std::min(sweep.points(), 10'000);
  double peak = 0;
  for (int i = 0; i < count; ++i) {
    const auto point = static_cast<int>(int64_t{sweep.points() - 1} * i /
                                        std::max(1, count - 1));
    Context context;
    Call call(caller, context);
    const double bytes =
        sweep.method().memory(sweep.RequestAt(point * sweep.repeats()), call);
    if (bytes <= caller.memory_limit) peak = std::max(peak, bytes);
  }
  return peak;
}

}  // namespace

ActiveJob::ActiveJob(StoredJob stored, std::filesystem::path folder,
                     JobStore& store, const DatasetStore& datasets,
                     double memory_limit)
    : stored_(std::move(stored)),
      folder_(std::move(folder)),
      store_(store),
      datasets_(datasets) {
  Fail(Prepare(memory_limit));
  Collect();  // What workers finished while no server ran.
}

absl::Status ActiveJob::Prepare(double memory_limit) {
  ASSIGN_OR_RETURN(const v1::SubmitRequest submission,
                   store_.Submission(stored_));
  ASSIGN_OR_RETURN(sweep_, Sweep::Make(submission));
  RETURN_IF_ERROR(folder_.Prepare(submission));
  ASSIGN_OR_RETURN(work_datasets_, DatasetStore::Open(folder_.path()));
  for (const std::string& id : sweep_->datasets())
    RETURN_IF_ERROR(datasets_.Lend(stored_.owner, id, *work_datasets_));
  memory_ = PeakMemory(*sweep_, {stored_.owner, &datasets_, memory_limit});

  finished_.assign(sweep_->rows(), false);
  RETURN_IF_ERROR(store_.ReadRowNumbers(
      stored_, [&](int row) { finished_[sweep_->StepOf(row)] = true; }));
  free_ = finished_;
  free_.flip();
  free_count_ = sweep_->rows() - stored_.job.finished_rows();
  if (stored_.job.version() == Version() || stored_.job.finished_rows() == 0)
    return absl::OkStatus();
  return store_.Warn(
      stored_, "mixed_versions",
      absl::StrCat("graphinfo ", stored_.job.version(), " began this job and ",
                   std::string(Version()),
                   " went on with it; each row's provenance tells which"));
}

std::vector<int32_t> ActiveJob::Take(int count) {
  std::vector<int32_t> steps;
  for (; std::ssize(steps) < count && free_count_ > 0; ++first_free_) {
    if (!free_[first_free_]) continue;
    free_[first_free_] = false;
    --free_count_;
    steps.push_back(first_free_);
  }
  return steps;
}

void ActiveJob::GiveBack(std::span<const int32_t> steps) {
  for (const int32_t step : steps) {
    if (finished_[step] || free_[step]) continue;
    free_[step] = true;
    ++free_count_;
    first_free_ = std::min(first_free_, step);
  }
}

void ActiveJob::Collect() {
  if (failure_.ok()) Fail(CollectFiles());
}

absl::Status ActiveJob::CollectFiles() {
  const std::vector<std::string> names = folder_.ResultFiles();
  for (size_t next = 0; next < names.size();) {
    const size_t first = next;
    std::vector<v1::JobRow> rows;
    std::vector<std::string> outputs;
    size_t bytes = 0;
    const auto read = [&](const std::string& name) -> absl::Status {
      ASSIGN_OR_RETURN(std::vector<v1::JobRow> file, folder_.ReadResults(name));
      for (v1::JobRow& row : file) {
        if (row.row() < 0 || row.row() >= sweep_->rows())
          return absl::DataLossError(name + " belongs to another job");
        RETURN_IF_ERROR(AdoptOutputs(row, outputs));
        bytes += row.ByteSizeLong();
        rows.push_back(std::move(row));
      }
      return absl::OkStatus();
    };
    for (; next < names.size() && bytes < kBatchBytes; ++next) {
      const absl::Status status = read(names[next]);
      if (!absl::IsDataLoss(status)) {
        RETURN_IF_ERROR(status);
        continue;
      }
      // Its steps come back when its task ends.
      RETURN_IF_ERROR(store_.Warn(
          stored_, "damaged_result",
          "a result file was damaged, and its rows were computed again"));
      Blame(Bookmark::kNoStep, {status, /*from_outside=*/true});
    }
    RETURN_IF_ERROR(
        datasets_.CheckRoom(stored_.owner, static_cast<double>(bytes)));
    RETURN_IF_ERROR(Store(rows, outputs));
    for (size_t i = first; i < next; ++i) folder_.RemoveResults(names[i]);
  }
  return absl::OkStatus();
}

absl::Status ActiveJob::AdoptOutputs(const v1::JobRow& row,
                                     std::vector<std::string>& outputs) const {
  if (!sweep_->keeps_arrays() || !row.has_response() ||
      finished_[sweep_->StepOf(row.row())])
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto response, Unpack(row.response()));
  for (const auto& [path, array] : ArraysIn(*response)) {
    if (!array->has_dataset_id()) continue;
    const std::string& id = outputs.emplace_back(array->dataset_id());
    const absl::StatusOr<Dataset> made = work_datasets_->Get(kLocalOwner, id);
    if (made.ok()) {
      // Storing it hashes it again, which shows any damage.
      ASSIGN_OR_RETURN(const std::string stored,
                       datasets_.Put(stored_.owner, made->view, {}));
      if (std::ranges::count(sweep_->datasets(), id) == 0)
        work_datasets_->Delete(kLocalOwner, id).IgnoreError();
      if (stored == id) continue;
    }
    // Another row may have brought the same array.
    if (!datasets_.Get(stored_.owner, id).ok())
      return absl::DataLossError(absl::StrCat("the array ", id, " is damaged"));
  }
  return absl::OkStatus();
}

absl::Status ActiveJob::Store(std::span<const v1::JobRow> rows,
                              std::span<const std::string> outputs) {
  if (rows.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(store_.AddRows(stored_, rows, outputs));
  for (const v1::JobRow& row : rows) {
    const int step = sweep_->StepOf(row.row());
    finished_[step] = true;
    if (free_[step]) --free_count_;
    free_[step] = false;
  }
  strikes_.erase(Bookmark::kNoStep);
  return absl::OkStatus();
}

void ActiveJob::Blame(int32_t step, const Mishap& mishap) {
  if (!failure_.ok()) return;
  if (step < 0 || step >= sweep_->rows()) step = Bookmark::kNoStep;
  strikes_[step] += mishap.from_outside ? 1 : kOwnStrikes;
  if (strikes_[step] < kMaxStrikes) return;
  if (step == Bookmark::kNoStep) return Fail(mishap.cause);
  v1::JobRow row;
  row.set_row(sweep_->RowOf(step));
  *row.mutable_failure() = FailureOf(mishap.cause);
  Fail(Store({&row, 1}, {}));
}

void ActiveJob::Fail(const absl::Status& cause) {
  if (cause.ok() || !failure_.ok()) return;
  failure_ = absl::Status(
      cause.code(),
      absl::StrCat(cause.message(),
                   ". Finished rows are kept; once that is mended, resume the "
                   "job"));
}

void ActiveJob::MarkRunning() {
  if (start_) return;
  start_ = Clock::now();
  rows_at_start_ = stored_.job.finished_rows();
}

v1::Job ActiveJob::Outlook() const {
  v1::Job outlook;
  outlook.set_note(failure_.ok() ? note_ : absl::StrCat(failure_.message()));
  if (!start_) return outlook;
  outlook.set_state(v1::JOB_STATE_RUNNING);
  const v1::Job& job = stored_.job;
  double begun = 0;
  for (const int task :
       job.rows() <= kFewRows ? folder_.Tasks() : std::vector<int>()) {
    const Bookmark at = folder_.ReadBookmark(task).value_or(Bookmark());
    if (at.step >= 0 && at.step < std::ssize(finished_) && !finished_[at.step])
      begun += at.progress;
  }
  const double reached =
      std::min<double>(job.finished_rows() + begun, job.rows());
  if (begun > 0) outlook.set_progress(reached / job.rows());
  if (const double done = reached - rows_at_start_; done > 0) {
    outlook.set_seconds_left(
        std::chrono::duration<double>(Clock::now() - *start_).count() *
        (job.rows() - reached) / done);
  }
  return outlook;
}

}  // namespace graphinfo
