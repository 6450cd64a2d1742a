#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "client/cpp/client.h"
#include "proto/jobs.h"

namespace graphinfo {

struct SubmitOptions {
  std::optional<v1::Sweep> sweep = {};
  std::string name = {};
  // Makes it safe to submit again after an error.
  std::string request_id = {};
};

// The Jobs service, and the care of datasets. For one thread at a time.
//
//   auto job = jobs->Submit(request, {.sweep = sweep});
//   job = jobs->Wait(job->id(), [](const v1::Job& progress) {});
class JobClient {
 public:
  static std::unique_ptr<JobClient> Connect(
      const std::string& address, const Credentials& credentials = {});
  // The jobs in a state folder, by default the user's own. If no server holds
  // it, this starts one that lasts as long as it has jobs to run or clients.
  static absl::StatusOr<std::unique_ptr<JobClient>> Local(
      std::filesystem::path state_folder = {});

  virtual ~JobClient() = default;

  // Leaves uploaded arrays in the request as dataset ids.
  virtual absl::StatusOr<v1::Job> Submit(pb::Message& request,
                                         SubmitOptions options) = 0;
  virtual absl::StatusOr<v1::Job> Get(const std::string& id) = 0;
  // The newest first.
  virtual absl::StatusOr<v1::ListJobsResponse> List() = 0;
  // Until the job has ended, and through a restart of the server. The limits
  // in `options` end the wait, not the job.
  virtual absl::StatusOr<v1::Job> Wait(
      const std::string& id, absl::FunctionRef<void(const v1::Job&)> on_change,
      const CallOptions& options = {}) = 0;
  virtual absl::StatusOr<v1::Job> Cancel(const std::string& id) = 0;
  virtual absl::StatusOr<v1::Job> Resume(const std::string& id) = 0;
  virtual absl::Status Delete(const std::string& id) = 0;

  virtual absl::Status ReadResults(
      const v1::ReadResultsRequest& request,
      absl::FunctionRef<void(const v1::Table& part)> take) = 0;
  // What the plain call would return for that row, error or arrays.
  virtual absl::StatusOr<std::unique_ptr<pb::Message>> Response(
      const std::string& id, int row = 0) = 0;

  virtual absl::StatusOr<v1::ListDatasetsResponse> ListDatasets() = 0;
  virtual absl::Status DeleteDataset(const std::string& id) = 0;
};

}  // namespace graphinfo
