#include "client/cpp/job_client.h"

#include <utility>

#include "client/cpp/connection.h"
#include "graphinfo/v1/jobs.grpc.pb.h"
#include "server/system/process.h"
#include "server/system/state_folder.h"

namespace graphinfo {
namespace {

// How long a wait outlasts its server.
constexpr absl::Duration kPatience = absl::Minutes(2);

// The address of the server that holds the folder, started if need be.
absl::StatusOr<std::string> ServerOf(const std::filesystem::path& folder) {
  if (const auto address = AnnouncedAddress(folder)) return *address;
  ASSIGN_OR_RETURN(
      Process server,
      Process::Start({SiblingProgram("graphinfo-server"), "--on-demand",
                      "--state-dir", folder},
                     {.log = folder / "server.log", .own_session = true}));
  while (true) {
    // It ends if another client's server took the folder first.
    const bool ended = server.Poll().has_value();
    if (const auto address = AnnouncedAddress(folder)) {
      server.Release();
      return *address;
    }
    if (ended) return absl::UnavailableError(server.output());
    absl::SleepFor(absl::Milliseconds(3));
  }
}

v1::JobName NameOf(const std::string& id) {
  v1::JobName name;
  name.set_id(id);
  return name;
}

class RemoteJobs : public JobClient {
 public:
  RemoteJobs(const std::string& address, Credentials credentials)
      : credentials_(std::move(credentials)) {
    Open(address);
  }
  RemoteJobs(const std::string& address, std::filesystem::path folder,
             File visit)
      : credentials_{.state_folder = std::move(folder)},
        visit_(std::move(visit)) {
    Open(address);
  }

  absl::StatusOr<v1::Job> Submit(pb::Message& request,
                                 SubmitOptions options) override {
    v1::SubmitRequest submission;
    RETURN_IF_ERROR(connection_->UploadArrays(request, Limits({})));
    submission.mutable_request()->PackFrom(request);
    if (options.sweep) {
      RETURN_IF_ERROR(connection_->UploadArrays(*options.sweep, Limits({})));
      *submission.mutable_sweep() = *std::move(options.sweep);
    }
    submission.set_name(options.name);
    submission.set_request_id(options.request_id);
    if (submission.ByteSizeLong() > kMaxRequestBytes) {
      return TooLarge("the values of the sweep take over ",
                      kMaxRequestBytes >> 20,
                      " MiB; for many seeds, use repeats");
    }
    return Ask(*jobs_, &Stub::Submit, submission);
  }

  absl::StatusOr<v1::Job> Get(const std::string& id) override {
    return Ask(*jobs_, &Stub::Get, NameOf(id));
  }
  absl::StatusOr<v1::ListJobsResponse> List() override {
    return AllPages(*jobs_, &Stub::List);
  }
  absl::StatusOr<v1::Job> Cancel(const std::string& id) override {
    return Ask(*jobs_, &Stub::Cancel, NameOf(id));
  }
  absl::StatusOr<v1::Job> Resume(const std::string& id) override {
    return Ask(*jobs_, &Stub::Resume, NameOf(id));
  }
  absl::Status Delete(const std::string& id) override {
    return Ask(*jobs_, &Stub::Delete, NameOf(id)).status();
  }

  absl::StatusOr<v1::Job> Wait(
      const std::string& id, absl::FunctionRef<void(const v1::Job&)> on_change,
      const CallOptions& options) override {
    const Limits limits(options);
    absl::Time give_up = absl::InfinitePast();
    while (true) {
      Rpc rpc(*connection_, limits);
      const auto reader = jobs_->Watch(rpc.context(), NameOf(id));
      v1::Job job;
      while (reader->Read(&job)) on_change(job);
      absl::Status status = connection_->FromGrpc(reader->Finish());
      if (HasEnded(job)) return job;
      if (!job.id().empty()) give_up = absl::Now() + kPatience;
      const bool lost =
          absl::IsUnavailable(status) ||
          (absl::IsCancelled(status) && !options.stop.stop_requested());
      if (!lost || absl::Now() > give_up) return status;
      absl::SleepFor(absl::Milliseconds(500));
      if (!visit_) continue;
      ASSIGN_OR_RETURN(const std::string address,
                       ServerOf(credentials_.state_folder));
      Open(address);
    }
  }

  absl::Status ReadResults(
      const v1::ReadResultsRequest& request,
      absl::FunctionRef<void(const v1::Table&)> take) override {
    Rpc rpc(*connection_);
    const auto reader = jobs_->ReadResults(rpc.context(), request);
    for (v1::Table part; reader->Read(&part);) take(part);
    return connection_->FromGrpc(reader->Finish());
  }

  absl::StatusOr<std::unique_ptr<pb::Message>> Response(const std::string& id,
                                                        int row) override {
    v1::GetRowRequest request;
    request.set_id(id);
    request.set_row(row);
    ASSIGN_OR_RETURN(const v1::JobRow found,
                     Ask(*jobs_, &Stub::GetRow, request));
    RETURN_IF_ERROR(StatusOf(found.failure()));
    ASSIGN_OR_RETURN(auto response, Unpack(found.response()));
    RETURN_IF_ERROR(connection_->DownloadArrays(*response, Limits({})));
    return response;
  }

  absl::StatusOr<v1::ListDatasetsResponse> ListDatasets() override {
    return AllPages(connection_->datasets(), &v1::Datasets::Stub::List);
  }

  absl::Status DeleteDataset(const std::string& id) override {
    v1::DeleteDatasetRequest request;
    request.set_dataset_id(id);
    return Ask(connection_->datasets(), &v1::Datasets::Stub::Delete, request)
        .status();
  }

 private:
  using Stub = v1::Jobs::Stub;
  template <typename Service, typename Request, typename Reply>
  using Unary = grpc::Status (Service::*)(grpc::ClientContext*, const Request&,
                                          Reply*);

  void Open(const std::string& address) {
    connection_ = std::make_unique<Connection>(address, credentials_);
    jobs_ = v1::Jobs::NewStub(connection_->channel());
  }

  template <typename Service, typename Request, typename Reply>
  absl::StatusOr<Reply> Ask(Service& service,
                            Unary<Service, Request, Reply> method,
                            const Request& request) {
    Reply reply;
    RETURN_IF_ERROR(connection_->FromGrpc(
        (service.*method)(Rpc(*connection_).context(), request, &reply)));
    return reply;
  }

  template <typename Service, typename Request, typename Reply>
  absl::StatusOr<Reply> AllPages(Service& service,
                                 Unary<Service, Request, Reply> method) {
    Request request;
    Reply all;
    do {
      ASSIGN_OR_RETURN(Reply page, Ask(service, method, request));
      request.mutable_page_token()->swap(*page.mutable_next_page_token());
      page.clear_next_page_token();
      all.MergeFrom(page);
    } while (!request.page_token().empty());
    return all;
  }

  Credentials credentials_;
  std::optional<File> visit_;
  std::unique_ptr<Connection> connection_;
  std::unique_ptr<Stub> jobs_;
};

}  // namespace

std::unique_ptr<JobClient> JobClient::Connect(const std::string& address,
                                              const Credentials& credentials) {
  return std::make_unique<RemoteJobs>(address, credentials);
}

absl::StatusOr<std::unique_ptr<JobClient>> JobClient::Local(
    std::filesystem::path state_folder) {
  if (state_folder.empty()) state_folder = DefaultStateFolder();
  ASSIGN_OR_RETURN(File visit, VisitStateFolder(state_folder));
  ASSIGN_OR_RETURN(const std::string address, ServerOf(state_folder));
  return std::make_unique<RemoteJobs>(address, std::move(state_folder),
                                      std::move(visit));
}

}  // namespace graphinfo
