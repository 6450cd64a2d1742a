#include "server/rpc/server.h"

#include <arpa/inet.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <oneapi/tbb/info.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "absl/strings/numbers.h"
#include "graphinfo/v1/datasets.pb.h"
#include "grpc/health/v1/health.pb.h"
#include "server/rpc/services.h"
#include "server/system/state_folder.h"

namespace graphinfo {
namespace {

constexpr std::string_view kUnix = "unix:";

// gRPC would replace a socket file, and take over from the server behind it.
absl::Status CheckSocketFree(const std::string& path) {
  sockaddr_un address{AF_UNIX, {}};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool taken = connect(probe, reinterpret_cast<const sockaddr*>(&address),
                             sizeof(address)) == 0;
  close(probe);
  return taken ? absl::UnavailableError(
                     absl::StrCat("cannot listen on ", path, ": it is in use"))
               : absl::OkStatus();
}

// Without accounts, anyone who can connect can compute and store.
absl::StatusOr<std::string> LocalAddress(const std::string& address) {
  if (address.starts_with(kUnix)) {
    RETURN_IF_ERROR(CheckSocketFree(address.substr(kUnix.size())));
    // Clients that read it in the state folder start elsewhere.
    return std::string(kUnix) +
           std::filesystem::absolute(address.substr(kUnix.size())).string();
  }
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port > 65535) {
    return Invalid("listen: \"", address, "\" is not HOST:PORT or unix:PATH");
  }
  // gRPC would accept half of "localhost" if another server held the other.
  std::string host = address.substr(0, colon);
  if (host == "localhost") host = "127.0.0.1";
  in_addr number{};
  if (host == "[::1]" || (inet_pton(AF_INET, host.c_str(), &number) == 1 &&
                          host.starts_with("127."))) {
    return absl::StrCat(host, ":", port);
  }
  return Invalid("listen: ", address,
                 " is not a loopback address. The server has no accounts, so "
                 "it serves this "
                 "machine only; reach it from others through an SSH tunnel");
}

class RunningServer : public Server {
 public:
  RunningServer(StateFolder state, DatasetStore datasets)
      : state_(std::move(state)), datasets_(std::move(datasets)) {}

  ~RunningServer() override {
    if (server_) server_->Shutdown(std::chrono::system_clock::now());
  }

  absl::Status OpenServices(const ServerOptions& options) {
    datasets_.DropUnfinished();
    ASSIGN_OR_RETURN(jobs_, JobManager::Open(options.jobs, options.state_folder,
                                             datasets_, options.durable));
    services_.push_back(NewEstimatorsService(options, datasets_));
    services_.push_back(NewDatasetsService(datasets_, *jobs_));
    services_.push_back(NewJobsService(*jobs_));
    return absl::OkStatus();
  }

  absl::Status Listen(const std::string& address) {
    grpc::EnableDefaultHealthCheckService(true);
    // Reflection can describe the health service only if its messages are
    // linked.
    grpc::health::v1::HealthCheckRequest::descriptor();
    [[maybe_unused]] static const bool reflects =
        (grpc::reflection::InitProtoReflectionServerBuilderPlugin(), true);

    grpc::ServerBuilder builder;
    int port = 0;
    builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
    for (const auto& service : services_)
      builder.RegisterService(service.get());
    server_ = builder.BuildAndStart();
    if (!server_) {
      return absl::UnavailableError(
          absl::StrCat("cannot listen on ", address, "; it may be in use"));
    }
    address_ =
        address.starts_with(kUnix)
            ? address
            : absl::StrCat(address.substr(0, address.rfind(':') + 1), port);
    for (const std::string& service :
         {EstimatorsService().full_name(),
          v1::Chunk::descriptor()->file()->service(0)->full_name(),
          v1::Job::descriptor()->file()->service(0)->full_name()}) {
      server_->GetHealthCheckService()->SetServingStatus(service, true);
    }
    return state_.Announce(address_);
  }

  const std::string& address() const override { return address_; }

  bool Abandoned() override {
    return state_.Claimed() ||
           state_.ShutOutVisitorsIf([this] { return jobs_->idle(); });
  }

  void Shutdown(std::chrono::duration<double> grace) override {
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() +
                      std::chrono::round<std::chrono::microseconds>(grace));
  }

 private:
  StateFolder state_;
  DatasetStore datasets_;
  std::unique_ptr<JobManager> jobs_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
};

}  // namespace

int ServerOptions::Cores() { return tbb::info::default_concurrency(); }

absl::StatusOr<std::unique_ptr<Server>> Server::Start(
    const ServerOptions& options) {
  ASSIGN_OR_RETURN(const std::string address, LocalAddress(options.listen));
  ASSIGN_OR_RETURN(StateFolder state,
                   StateFolder::Take(options.state_folder, options.on_demand));
  ASSIGN_OR_RETURN(DatasetStore datasets,
                   DatasetStore::Open(options.state_folder, options.durable));
  auto server =
      std::make_unique<RunningServer>(std::move(state), std::move(datasets));
  RETURN_IF_ERROR(server->OpenServices(options));
  RETURN_IF_ERROR(server->Listen(address));
  return server;
}

}  // namespace graphinfo
