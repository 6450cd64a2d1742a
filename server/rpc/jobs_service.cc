#include <algorithm>

#include "graphinfo/v1/jobs.grpc.pb.h"
#include "proto/parsing.h"
#include "server/rpc/reactors.h"
#include "server/rpc/services.h"

namespace graphinfo {
namespace {

using Rpc = grpc::CallbackServerContext;
using Unary = grpc::ServerUnaryReactor;
using std::chrono::milliseconds;

// Looks often at first and towards the end, so that the end is seen at once.
class Watcher {
 public:
  Watcher(JobManager& jobs, v1::JobName name)
      : jobs_(jobs), name_(std::move(name)) {}

  absl::StatusOr<Part<v1::Job>> operator()(const std::string& user) {
    ASSIGN_OR_RETURN(v1::Job job, jobs_.Get(user, name_));
    int pause = ++looks_ / 2;
    if (job.has_seconds_left())
      pause =
          static_cast<int>(std::min<double>(pause, job.seconds_left() * 100));
    Part<v1::Job> part{
        {}, HasEnded(job), milliseconds(std::clamp(pause, 4, 100))};
    v1::Job facts = job;
    facts.clear_seconds_left();
    const std::string now = facts.SerializeAsString();
    if (std::exchange(sent_, now) != now) part.message = std::move(job);
    return part;
  }

 private:
  JobManager& jobs_;
  v1::JobName name_;
  std::string sent_;
  int looks_ = 0;
};

// A stored response has raw arrays, which a client must ask for.
absl::Status ListArrays(v1::JobRow& row) {
  if (!row.has_response()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto response, Unpack(row.response()));
  for (const ArrayField& field : ArraysIn(*response)) RawToList(*field.array);
  row.mutable_response()->PackFrom(*response);
  return absl::OkStatus();
}

class JobsService
    : public v1::Jobs::WithRawCallbackMethod_Submit<v1::Jobs::CallbackService> {
 public:
  JobsService(Gate& gate, JobManager& jobs) : jobs_(jobs), desk_{gate} {}

  // As bytes, so that it is weighed before it is parsed.
  using v1::Jobs::CallbackService::Submit;
  Unary* Submit(Rpc* rpc, const grpc::ByteBuffer* request,
                grpc::ByteBuffer* response) override {
    return Answer(
        desk_, "Jobs.Submit", *rpc, *response,
        [=, this](const std::string& user) -> absl::StatusOr<grpc::ByteBuffer> {
          ASSIGN_OR_RETURN(const auto parsed,
                           ParseMessage(*v1::SubmitRequest::descriptor(),
                                        BytesOf(Whole(*request))));
          ASSIGN_OR_RETURN(
              const v1::Job job,
              jobs_.Submit(user,
                           static_cast<const v1::SubmitRequest&>(*parsed)));
          return Adopt(job.SerializeAsString());
        });
  }
  Unary* Get(Rpc* rpc, const v1::JobName* request, v1::Job* response) override {
    return Pass("Jobs.Get", &JobManager::Get, rpc, request, response);
  }
  Unary* List(Rpc* rpc, const v1::ListJobsRequest* request,
              v1::ListJobsResponse* response) override {
    return Pass("Jobs.List", &JobManager::List, rpc, request, response);
  }
  Unary* Cancel(Rpc* rpc, const v1::JobName* request,
                v1::Job* response) override {
    return Pass("Jobs.Cancel", &JobManager::Cancel, rpc, request, response);
  }
  Unary* Resume(Rpc* rpc, const v1::JobName* request,
                v1::Job* response) override {
    return Pass("Jobs.Resume", &JobManager::Resume, rpc, request, response);
  }
  Unary* Delete(Rpc* rpc, const v1::JobName* request,
                v1::Deleted* response) override {
    return Pass("Jobs.Delete", &JobManager::Delete, rpc, request, response);
  }

  Unary* GetRow(Rpc* rpc, const v1::GetRowRequest* request,
                v1::JobRow* response) override {
    return Answer(
        desk_, "Jobs.GetRow", *rpc, *response,
        [=, this](const std::string& user) -> absl::StatusOr<v1::JobRow> {
          ASSIGN_OR_RETURN(v1::JobRow row, jobs_.GetRow(user, *request));
          if (!WantsRawArrays(*rpc)) RETURN_IF_ERROR(ListArrays(row));
          return row;
        });
  }

  grpc::ServerWriteReactor<v1::Job>* Watch(
      Rpc* rpc, const v1::JobName* request) override {
    return new StreamReactor<v1::Job>(desk_, "Jobs.Watch", *rpc,
                                      Watcher(jobs_, *request));
  }

  grpc::ServerWriteReactor<v1::Table>* ReadResults(
      Rpc* rpc, const v1::ReadResultsRequest* request) override {
    return new StreamReactor<v1::Table>(
        desk_, "Jobs.ReadResults", *rpc,
        [this, request, reader = std::shared_ptr<TableReader>()](
            const std::string& user) mutable
            -> absl::StatusOr<Part<v1::Table>> {
          if (!reader) {
            ASSIGN_OR_RETURN(reader, jobs_.ReadResults(user, *request));
          }
          ASSIGN_OR_RETURN(v1::Table table, reader->Next());
          return Part<v1::Table>{std::move(table), reader->done()};
        });
  }

 private:
  template <typename Member, typename Request, typename Response>
  Unary* Pass(const char* name, Member member, Rpc* rpc, const Request* request,
              Response* response) {
    return Answer(desk_, name, *rpc, *response,
                  [=, this](const std::string& user) {
                    return (jobs_.*member)(user, *request);
                  });
  }

  JobManager& jobs_;
  Desk desk_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewJobsService(Gate& gate, JobManager& jobs) {
  return std::make_unique<JobsService>(gate, jobs);
}

}  // namespace graphinfo
