#include "server/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <oneapi/tbb/info.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "graphinfo/v1/datasets.pb.h"
#include "proto/grpc_library.h"
#include "server/rpc/services.h"
#include "server/rpc/site.h"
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

absl::StatusOr<Address> ListenAddress(const char* field,
                                      const std::string& text,
                                      const ServerOptions& options) {
  Address address(text);
  if (address.unix_socket()) {
    const std::string path = text.substr(kUnix.size());
    RETURN_IF_ERROR(CheckSocketFree(path));
    // Clients that read it in the state folder start elsewhere.
    return Address(std::string(kUnix) +
                   std::filesystem::absolute(path).string());
  }
  if (address.port < 0 || address.host.empty() || address.tls)
    return Invalid(
        field, ": \"", text,
        "\" is not HOST:PORT or unix:PATH; the host 0.0.0.0 is every address");
  // gRPC would accept half of "localhost" if another server held the other.
  if (address.host == "localhost") address.host = "127.0.0.1";
  address.tls = options.tls.certificate.empty() ? options.use_tls : true;
  return address;
}

// The URL's host, or the one to give to others.
Address Reachable(Address address, const std::string& host) {
  address.tls = address.secure();
  if (address.wildcard()) address.host = host;
  return address;
}

class RunningServer : public Server {
 public:
  RunningServer(const ServerOptions& options, StateFolder state,
                DatasetStore datasets)
      : options_(options),
        state_(std::move(state)),
        datasets_(std::move(datasets)),
        gate_{Tokens(options.state_folder)} {}

  ~RunningServer() override {
    if (server_) server_->Shutdown(std::chrono::system_clock::now());
  }

  absl::Status OpenServices() {
    datasets_.DropUnfinished();
    datasets_.SetQuota(options_.quota, nullptr);
    options_.jobs.ledger = std::make_shared<MemoryLedger>();
    options_.jobs.ledger->limit = options_.memory_limit;
    ASSIGN_OR_RETURN(
        jobs_, JobManager::Open(options_.jobs, options_.state_folder, datasets_,
                                options_.durable));
    calls_ =
        std::make_unique<Calls>(options_, datasets_, *options_.jobs.ledger);
    services_.push_back(NewEstimatorsService(gate_, *calls_));
    services_.push_back(NewDatasetsService(gate_, datasets_, *jobs_));
    services_.push_back(NewJobsService(gate_, *jobs_));
    return absl::OkStatus();
  }

  absl::Status Open(Address address) {
    gate_.trusting = address.unix_socket();
    if (!gate_.trusting) RETURN_IF_ERROR(gate_.tokens.MakeOwn());
    RETURN_IF_ERROR(Listen(address));
    address_ = address.target();
    RETURN_IF_ERROR(OpenSite(address));
    if (!gate_.trusting)  // Only invitations need it, so a full disk need not
                          // stop the server.
      UpdateFile(
          options_.state_folder / kPublicAddressFile,
          Reachable(address, options_.tls.names.empty() ? HostName()
                                                        : options_.tls.names[0])
              .text())
          .IgnoreError();
    RETURN_IF_ERROR(state_.Announce(Reachable(address, "127.0.0.1").text()));
    gate_.announced = true;
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }
  const std::string& site() const override { return url_; }

  bool Abandoned() override {
    return state_.Claimed() ||
           state_.ShutOutVisitorsIf([this] { return jobs_->idle(); });
  }

  void Shutdown(std::chrono::duration<double> grace) override {
    using Clock = std::chrono::system_clock;
    // Time for a client to ask for the arrays of its answer, and to read it.
    constexpr std::chrono::milliseconds kLinger(200);
    gate_.draining = true;
    server_->GetHealthCheckService()->Shutdown();
    const auto end = Clock::now() + std::chrono::round<Clock::duration>(grace);
    for (auto quiet = Clock::now(); Clock::now() < end; usleep(5000)) {
      if (gate_.presence.use_count() > 1) quiet = Clock::now() + kLinger;
      if (quiet <= Clock::now()) break;
    }
    // The port is free from here on, so no client may trust it with a token.
    if (!gate_.trusting) state_.Withdraw();
    server_->Shutdown(Clock::now());
  }

 private:
  absl::StatusOr<std::optional<Certificate>> CertificateFor(
      const Address& address) const {
    if (!address.secure()) return std::nullopt;
    return Certificate::Of(options_.tls, options_.state_folder);
  }

  absl::Status OpenSite(const Address& rpc) {
    if (options_.http == "off" || (options_.http.empty() && rpc.unix_socket()))
      return absl::OkStatus();
    if (rpc.unix_socket() || Address(options_.http).unix_socket())
      return Invalid("http: needs a HOST:PORT, and --listen with one too");
    Address address = rpc;
    address.port =
        Address(options_.listen).port == 0 ? 0 : (rpc.port + 1) % 65536;
    if (!options_.http.empty()) {
      ASSIGN_OR_RETURN(address, ListenAddress("http", options_.http, options_));
    }
    ASSIGN_OR_RETURN(const auto certificate, CertificateFor(address));
    const SiteSources sources{
        gate_, *jobs_, datasets_, [this] { return Now(); },
        [this] { return gate_.announced && !gate_.draining; }};
    absl::StatusOr<std::unique_ptr<Site>> site =
        Site::Start(address, certificate, sources);
    if (!site.ok() && options_.http.empty()) {
      address.port = 0;
      site = Site::Start(address, certificate, sources);
    }
    ASSIGN_OR_RETURN(site_, std::move(site));
    address.port = site_->port();
    url_ = absl::StrCat(certificate ? "https://" : "http://",
                        Reachable(address, HostName()).target(), "/");
    return absl::OkStatus();
  }

  Load Now() const {
    const WorkQueue::Load calls = calls_->load();
    const MemoryLedger& memory = *options_.jobs.ledger;
    return {static_cast<double>(calls.running),
            static_cast<double>(calls.waiting),
            memory.calls,
            memory.jobs,
            memory.limit,
            static_cast<double>(jobs_->unended())};
  }

  // Sets the port that was taken.
  absl::Status Listen(Address& address) {
    StartGrpc();
    grpc::EnableDefaultHealthCheckService(true);
    [[maybe_unused]] static const bool reflects =
        (grpc::reflection::InitProtoReflectionServerBuilderPlugin(), true);

    grpc::ServerBuilder builder;
    int port = 0;
    ASSIGN_OR_RETURN(const auto certificate, CertificateFor(address));
    grpc::SslServerCredentialsOptions tls;
    if (certificate)
      tls.pem_key_cert_pairs.push_back({certificate->key, certificate->chain});
    builder.AddListeningPort(address.target(),
                             certificate ? grpc::SslServerCredentials(tls)
                                         : grpc::InsecureServerCredentials(),
                             &port);
    // Bounds what is held of the requests that are still arriving.
    // Only reflection takes a thread for each stream.
    builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(32).Resize(
        static_cast<size_t>(std::clamp(options_.memory_limit / 5,
                                       4.0 * kMaxRequestBytes, 1e12))));
    builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS,
                               2 * options_.max_queued + 1024);
    // A client that has vanished must not keep its calls and its uploads.
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 300'000);
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
    for (const auto& service : services_)
      builder.RegisterService(service.get());
    server_ = builder.BuildAndStart();
    if (!server_) {
      return absl::UnavailableError(absl::StrCat(
          "cannot listen on ", address.target(), "; it may be in use"));
    }
    if (!address.unix_socket()) address.port = port;
    if (address.unix_socket() &&
        chmod(address.host.substr(kUnix.size()).c_str(), 0600) != 0)
      return absl::ErrnoToStatus(errno, "cannot make the socket private");
    for (const std::string& service :
         {EstimatorsService().full_name(),
          v1::Chunk::descriptor()->file()->service(0)->full_name(),
          v1::Job::descriptor()->file()->service(0)->full_name()}) {
      server_->GetHealthCheckService()->SetServingStatus(service, true);
    }
    return absl::OkStatus();
  }

  ServerOptions options_;
  StateFolder state_;
  DatasetStore datasets_;
  Gate gate_;
  std::unique_ptr<JobManager> jobs_;
  std::unique_ptr<Calls> calls_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<Site> site_;
  std::string address_;
  std::string url_;
};

}  // namespace

int ServerOptions::Cores() { return tbb::info::default_concurrency(); }

absl::StatusOr<std::unique_ptr<Server>> Server::Start(
    const ServerOptions& options) {
  ASSIGN_OR_RETURN(const Address address,
                   ListenAddress("listen", options.listen, options));
  ASSIGN_OR_RETURN(StateFolder state,
                   StateFolder::Take(options.state_folder, options.on_demand));
  ASSIGN_OR_RETURN(DatasetStore datasets,
                   DatasetStore::Open(options.state_folder, options.durable));
  auto server = std::make_unique<RunningServer>(options, std::move(state),
                                                std::move(datasets));
  RETURN_IF_ERROR(server->OpenServices());
  RETURN_IF_ERROR(server->Open(address));
  return server;
}

}  // namespace graphinfo
