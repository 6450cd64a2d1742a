#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>

#include "graphinfo/v1/datasets.pb.h"
#include "server/datasets/store.h"
#include "server/jobs/options.h"
#include "server/jobs/store.h"
#include "server/jobs/table.h"

namespace graphinfo {

class Scheduler;

// The Jobs service without its transport, and what jobs mean for the life of
// datasets. Any method may wait for the disk. Safe from many threads.
class JobManager {
 public:
  // Goes on with the jobs that it finds. They count against the quota of
  // `datasets`.
  static absl::StatusOr<std::unique_ptr<JobManager>> Open(
      const JobOptions& options, const std::filesystem::path& state_folder,
      DatasetStore& datasets, bool durable);
  ~JobManager();

  bool idle() const;
  int unended() const { return store_->CountUnended("").value_or(0); }

  absl::StatusOr<v1::Job> Submit(const std::string& owner,
                                 const v1::SubmitRequest& request);
  absl::StatusOr<v1::Job> Get(const std::string& owner,
                              const v1::JobName& request);
  absl::StatusOr<v1::ListJobsResponse> List(const std::string& owner,
                                            const v1::ListJobsRequest& request);
  absl::StatusOr<v1::Job> Cancel(const std::string& owner,
                                 const v1::JobName& request);
  absl::StatusOr<v1::Job> Resume(const std::string& owner,
                                 const v1::JobName& request);
  absl::StatusOr<v1::Deleted> Delete(const std::string& owner,
                                     const v1::JobName& request);
  absl::StatusOr<std::unique_ptr<TableReader>> ReadResults(
      const std::string& owner, const v1::ReadResultsRequest& request);
  absl::StatusOr<v1::JobRow> GetRow(const std::string& owner,
                                    const v1::GetRowRequest& request);

  absl::StatusOr<v1::ListDatasetsResponse> ListDatasets(
      const std::string& owner, const v1::ListDatasetsRequest& request);
  absl::StatusOr<v1::Deleted> DeleteDataset(
      const std::string& owner, const v1::DeleteDatasetRequest& request);

 private:
  JobManager(JobOptions options, const DatasetStore& datasets,
             std::unique_ptr<JobStore> store);
  v1::Job Annotated(StoredJob stored) const;
  absl::Status CheckJobCount(const std::string& owner);
  void ExpireDatasets();

  const JobOptions options_;
  const DatasetStore& datasets_;
  const std::unique_ptr<JobStore> store_;
  // Keeps a dataset from going between its check and its job's commit.
  std::mutex admitting_;
  std::unique_ptr<Scheduler> scheduler_;
};

}  // namespace graphinfo
