#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/datasets/store.h"
#include "server/jobs/store.h"
#include "server/jobs/sweep.h"
#include "server/jobs/work_folder.h"

namespace graphinfo {

// Why a task ended before its time.
struct Mishap {
  absl::Status cause;
  // A kill or a lost node, which says little about the work itself.
  bool from_outside = false;
};

// A job that has rows to compute: which steps are stored, which are with a
// worker, and what has gone wrong. Executors do everything through this.
//
// No method returns an error. One that stops the job is kept in failure().
class ActiveJob {
 public:
  ActiveJob(StoredJob stored, std::filesystem::path folder, JobStore& store,
            const DatasetStore& datasets, double memory_limit);

  StoredJob& stored() { return stored_; }
  const std::string& id() const { return stored_.job.id(); }
  const WorkFolder& folder() const { return folder_; }
  const absl::Status& failure() const { return failure_; }
  // Roughly the peak bytes of its largest point.
  double memory() const { return memory_; }

  // Steps that are neither stored nor with a worker.
  int free_steps() const { return failure_.ok() ? free_count_ : 0; }
  // The first `count` of those, which stay taken until they are given back.
  std::vector<int32_t> Take(int count);
  void GiveBack(std::span<const int32_t> steps);

  // Stores the rows that workers have published.
  void Collect();
  // A step that has too many mishaps becomes a row with the error. Too many in
  // a row that are no step's end the job.
  void Blame(int32_t step, const Mishap& mishap);
  void Fail(const absl::Status& cause);

  void MarkRunning();
  const std::string& owner() const { return stored_.owner; }
  void set_note(std::string note) { note_ = std::move(note); }
  // What the store does not hold: note, seconds_left, and RUNNING before the
  // first row.
  v1::Job Outlook() const;

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status Prepare(double memory_limit);
  absl::Status CollectFiles();
  absl::Status AdoptOutputs(const v1::JobRow& row,
                            std::vector<std::string>& outputs) const;
  absl::Status Store(std::span<const v1::JobRow> rows,
                     std::span<const std::string> outputs);

  StoredJob stored_;
  const WorkFolder folder_;
  JobStore& store_;
  const DatasetStore& datasets_;
  std::optional<DatasetStore> work_datasets_;
  std::optional<Sweep> sweep_;
  double memory_ = 0;

  std::vector<bool> finished_;  // By step, as is the next.
  std::vector<bool> free_;
  int free_count_ = 0;
  int first_free_ = 0;  // None before this one is.
  std::map<int32_t, int> strikes_;

  absl::Status failure_;
  std::string note_;
  std::optional<Clock::time_point> start_;
  int rows_at_start_ = 0;
};

}  // namespace graphinfo
