#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <utility>

#include "absl/time/time.h"
#include "core/base/status.h"
#include "graphinfo/v1/estimators.pb.h"
#include "proto/arrays.h"

namespace graphinfo {

// What is left empty comes from a connection file, the environment, or the
// user's own state folder, as docs/server.md says.
struct Credentials {
  std::string token = {};
  std::string certificate =
      {};  // In PEM: what the server's must be, or be signed by.
  // In place of the environment and the user's own.
  std::filesystem::path state_folder = {};
};

struct CallOptions {
  // For the whole call, transfers included.
  absl::Duration timeout = absl::InfiniteDuration();
  // Cancels the call, from any thread.
  std::stop_token stop = {};
  // Of an embedded call: hears what share of its epochs training has run.
  std::function<void(double)> on_progress = {};
};

// Calls any method, on a server or in this process, with the same answers.
// Arrays of any size go in the request and come back in the response; read
// them with ToDoubles() or ViewOf(). Safe from many threads.
//
//   v1::EntropyRequest request;
//   *request.mutable_x() = MakeArray<double>(values, columns);
//   auto response = client->Call<v1::EntropyResponse>(std::move(request));
class Client {
 public:
  // HOST:PORT, unix:PATH, or a connection file. Connects on the first call.
  static std::unique_ptr<Client> Connect(const std::string& address,
                                         const Credentials& credentials = {});
  static std::unique_ptr<Client> Embedded();

  virtual ~Client() = default;

  template <typename Response, typename Request>
  absl::StatusOr<Response> Call(Request request,
                                const CallOptions& options = {}) const {
    Response response;
    RETURN_IF_ERROR(Call(request, response, options));
    return response;
  }

  // The request's type names the method. Arrays that were uploaded are left in
  // it as dataset ids, so a second call does not send them again.
  absl::Status Call(pb::Message& request, pb::Message& response,
                    const CallOptions& options = {}) const {
    const pb::MethodDescriptor* method = RpcTaking(request.GetDescriptor());
    if (method == nullptr ||
        method->output_type() != response.GetDescriptor()) {
      return Invalid("no method takes a ", request.GetTypeName(),
                     " and returns a ", response.GetTypeName());
    }
    return Invoke(*method, request, response, options);
  }

 private:
  virtual absl::Status Invoke(const pb::MethodDescriptor& method,
                              pb::Message& request, pb::Message& response,
                              const CallOptions& options) const = 0;
};

}  // namespace graphinfo
