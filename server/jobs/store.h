#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"
#include "proto/jobs.h"

namespace SQLite {
class Database;
}

namespace graphinfo {

struct StoredJob {
  int64_t number = 0;  // In order of submission; never used twice.
  std::string owner;
  int attempt = 0;  // Rises when the job is resumed.
  v1::Job job;
};

// Jobs and their rows, in SQLite. A change that has returned survives a crash.
// docs/operations.md has the format. Safe from many threads.
class JobStore {
 public:
  static absl::StatusOr<std::unique_ptr<JobStore>> Open(
      const std::filesystem::path& state_folder, bool durable);
  ~JobStore();

  // Tells this store from others that use the same cluster.
  const std::string& id() const { return id_; }

  // The job that an earlier sending of this submission made, if any.
  absl::StatusOr<std::optional<StoredJob>> FindRepeat(
      const std::string& owner, const v1::SubmitRequest& submission);
  absl::Status Add(const std::string& owner, const v1::Job& job,
                   const v1::SubmitRequest& submission,
                   std::span<const std::string> inputs);

  absl::StatusOr<StoredJob> Find(const std::string& owner,
                                 const std::string& id);
  // Of any owner.
  absl::StatusOr<std::optional<StoredJob>> FindAny(const std::string& id);
  // The newest first.
  absl::StatusOr<std::vector<StoredJob>> List(const std::string& owner,
                                              int64_t before, int limit);
  // The oldest of each owner first, and then the second oldest, and so on.
  absl::StatusOr<std::vector<StoredJob>> Unended(const std::string& executor,
                                                 int limit);
  // Of one owner, or if that is empty of all.
  absl::StatusOr<int> CountUnended(const std::string& owner);
  // Of the owner's submissions and rows. 0 if the store cannot be read.
  double BytesOf(const std::string& owner);
  absl::StatusOr<v1::SubmitRequest> Submission(const StoredJob& job);
  // The id of a job that needs the dataset; empty if none does.
  absl::StatusOr<std::string> JobNeeding(const std::string& owner,
                                         const std::string& dataset);

  // Visits rows in order, from `first` on, while `visit` returns true.
  absl::Status ReadRows(const StoredJob& job, int first,
                        absl::FunctionRef<bool(v1::JobRow&)> visit);
  absl::Status ReadRowNumbers(const StoredJob& job,
                              absl::FunctionRef<void(int)> visit);

  // Rows that are there already are passed over. The last row ends the job. It
  // brings `job`'s counts up to date, and takes late rows of one that has
  // ended.
  absl::Status AddRows(StoredJob& job, std::span<const v1::JobRow> rows,
                       std::span<const std::string> outputs);
  // These bring `job` up to date. They change nothing if it has ended, or has
  // been resumed since it was read.
  absl::Status Warn(StoredJob& job, const std::string& code,
                    const std::string& message);
  absl::Status End(StoredJob& job, v1::JobState state,
                   const absl::Status& cause = {});

  absl::Status Resume(StoredJob& job, const std::string& executor);
  // The job is gone at once; Purge() frees its space.
  absl::Status Delete(const StoredJob& job);
  // Does a moment's work. Returns whether there may be more.
  absl::StatusOr<bool> Purge();

 private:
  explicit JobStore(const std::filesystem::path& state_folder);
  void SetUp(bool durable);
  void KeepReserve() const;
  // Runs `work` alone, and turns what SQLite throws into a status.
  absl::Status Guard(absl::FunctionRef<void()> work);
  absl::Status Write(absl::FunctionRef<void()> work);
  // A small write that a full disk must not prevent.
  absl::Status WriteUrgently(absl::FunctionRef<void()> work);
  void CountBytes(const std::string& owner, size_t bytes);
  // Rereads the job, and saves it after `change`, under the rule above.
  void Change(StoredJob& job, absl::FunctionRef<void()> change);

  const std::filesystem::path file_;
  const std::filesystem::path reserve_;
  std::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;
  std::string id_;
  // BytesOf() for the owners who were asked about, as that takes a scan.
  std::map<std::string, double> bytes_;
};

}  // namespace graphinfo
