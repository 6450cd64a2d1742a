#include "server/rpc/site.h"

#include <google/protobuf/util/json_util.h>

#include <thread>

#include "absl/strings/str_format.h"
#include "proto/csv.h"
#include "server/rpc/listener.h"

namespace graphinfo {
namespace {

using httplib::Request;
using httplib::Response;

constexpr unsigned char kPage[] = {
#include "page.html.inc"
};
constexpr unsigned char kScript[] = {
#include "page.js.inc"
};
constexpr unsigned char kStyle[] = {
#include "page.css.inc"
};

std::string JsonOf(const pb::Message& message) {
  pb::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  return pb::util::MessageToJsonString(message, &json, options).ok() ? json
                                                                     : "null";
}

class RunningSite : public Site {
 public:
  RunningSite(const std::optional<Certificate>& certificate,
              SiteSources sources)
      : sources_(std::move(sources)), listener_(certificate) {
    listener_.set_default_headers(
        {{"Content-Security-Policy",
          "default-src 'self'; frame-ancestors 'none'"},
         {"X-Content-Type-Options", "nosniff"},
         {"Cache-Control", "no-store"}});
    listener_.Get("/livez", [](const Request&, Response& out) {
      out.set_content("live\n", "text/plain");
    });
    listener_.Get("/readyz", [this](const Request&, Response& out) {
      out.status = sources_.ready() ? 200 : 503;
      out.set_content(out.status == 200 ? "ready\n" : "not ready\n",
                      "text/plain");
    });
    AddFile("/", kPage, "text/html; charset=utf-8");
    AddFile("/page.js", kScript, "text/javascript");
    AddFile("/page.css", kStyle, "text/css");
    Add("/chart.js", "http.file",
        [](const Request&, const std::string&, Response& out) {
          ASSIGN_OR_RETURN(const std::string script, ReadFile(CHART_JS));
          out.set_content(script, "text/javascript");
          return absl::OkStatus();
        });
    Add("/metrics", "http.metrics",
        [this](const Request&, const std::string&, Response& out) {
          out.set_content(sources_.gate.metrics.Text(sources_.load()),
                          "text/plain; version=0.0.4");
          return absl::OkStatus();
        });
    Add("/status.json", "http.status",
        std::bind_front(&RunningSite::SendStatus, this));
    Add(R"(/jobs/(\w+)/summary.json)", "http.summary",
        std::bind_front(&RunningSite::SendSummary, this));
    Add(R"(/jobs/(\w+)/results.csv)", "http.results",
        std::bind_front(&RunningSite::SendResults, this));
  }

  ~RunningSite() override {
    // Stopping does nothing until it has begun.
    while (thread_.joinable() && !listener_.is_running() && !ended_)
      std::this_thread::yield();
    listener_.stop();
  }

  bool Listen(const Address& address) {
    const std::string host =
        address.host.starts_with('[')
            ? address.host.substr(1, address.host.size() - 2)
            : address.host;
    port_ = address.port == 0 ? listener_.bind_to_any_port(host)
            : listener_.bind_to_port(host, address.port) ? address.port
                                                         : -1;
    if (port_ < 0) return false;
    thread_ = std::jthread([this] {
      listener_.listen_after_bind();
      ended_ = true;
    });
    return true;
  }

  int port() const override { return port_; }

 private:
  using Page = std::function<absl::Status(const Request&,
                                          const std::string& user, Response&)>;

  void Add(const char* pattern, const char* name, Page page) {
    listener_.Get(pattern, [this, name, page = std::move(page)](
                               const Request& in, Response& out) {
      Visit visit(sources_.gate, name, in.remote_addr,
                  in.get_header_value("Authorization"));
      const absl::Status status = visit.admission().ok()
                                      ? page(in, visit.user(), out)
                                      : visit.admission();
      if (!status.ok()) {
        out.status = absl::IsUnauthenticated(status) ? 401
                     : absl::IsNotFound(status)      ? 404
                                                     : 503;
        if (out.status == 401)
          out.set_header(
              "WWW-Authenticate",
              R"(Basic realm="graphinfo: the password is your token")");
        out.set_content(absl::StrCat(status.message(), "\n"),
                        "text/plain; charset=utf-8");
      }
      visit.Finish(status);
      visit.Write();
    });
  }

  void AddFile(const char* path, std::span<const unsigned char> bytes,
               const char* type) {
    Add(path, "http.file",
        [=](const Request&, const std::string&, Response& out) {
          out.set_content(reinterpret_cast<const char*>(bytes.data()),
                          bytes.size(), type);
          return absl::OkStatus();
        });
  }

  absl::Status SendStatus(const Request& /*in*/, const std::string& user,
                          Response& out) const {
    ASSIGN_OR_RETURN(const v1::ListJobsResponse jobs,
                     sources_.jobs.List(user, {}));
    const Load load = sources_.load();
    out.set_content(
        absl::StrFormat(
            R"({"user":"%s","version":"%s","running_calls":%g,"waiting_calls":%g,)"
            R"("memory_admitted":%g,"memory_limit":%g,"unended_jobs":%g,"stored":%g,"own":%s})",
            user, std::string(Version()), load.running_calls,
            load.waiting_calls, load.call_memory + load.job_memory,
            load.memory_limit, load.unended_jobs,
            sources_.datasets.UsedBy(user), JsonOf(jobs)),
        "application/json");
    return absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<TableReader>> Results(const Request& in,
                                                       const std::string& user,
                                                       bool summary) const {
    v1::ReadResultsRequest request;
    request.set_id(in.matches[1]);
    request.set_summary(summary);
    ASSIGN_OR_RETURN(std::shared_ptr<TableReader> reader,
                     sources_.jobs.ReadResults(user, request));
    return reader;
  }

  // Its first parts, which hold more points than a chart can show.
  absl::Status SendSummary(const Request& in, const std::string& user,
                           Response& out) const {
    ASSIGN_OR_RETURN(const auto reader, Results(in, user, true));
    std::string json = "[";
    do {
      ASSIGN_OR_RETURN(const v1::Table part, reader->Next());
      absl::StrAppend(&json, json.size() > 1 ? "," : "", JsonOf(part));
    } while (!reader->done() && json.size() < 2'000'000);
    out.set_content(json + "]", "application/json");
    return absl::OkStatus();
  }

  absl::Status SendResults(const Request& in, const std::string& user,
                           Response& out) const {
    ASSIGN_OR_RETURN(const auto reader, Results(in, user, false));
    out.set_header("Content-Disposition", "attachment");
    out.set_chunked_content_provider(
        "text/csv; charset=utf-8",
        [reader](size_t sent, httplib::DataSink& sink) {
          const absl::StatusOr<v1::Table> part = reader->Next();
          if (!part.ok()) return false;
          const std::string text = CsvOf(*part, sent == 0);
          if (!text.empty() && !sink.write(text.data(), text.size()))
            return false;
          if (reader->done()) sink.done();
          return true;
        });
    return absl::OkStatus();
  }

  SiteSources sources_;
  Listener listener_;
  int port_ = -1;
  std::atomic<bool> ended_ = false;
  std::jthread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Site>> Site::Start(
    const Address& address, const std::optional<Certificate>& certificate,
    SiteSources sources) {
  auto site = std::make_unique<RunningSite>(certificate, std::move(sources));
  if (site->Listen(address)) return site;
  return absl::UnavailableError(absl::StrCat(
      "cannot listen on ", address.target(),
      " for HTTP; it may be in use, so choose another with --http"));
}

}  // namespace graphinfo
