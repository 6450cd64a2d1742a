#include <grpcpp/generic/generic_stub.h>

#include "client/cpp/connection.h"

namespace graphinfo {
namespace {

class RemoteClient : public Client {
 public:
  RemoteClient(const std::string& address, const Credentials& credentials)
      : connection_(address, credentials) {}

 private:
  absl::Status Invoke(const pb::MethodDescriptor& method, pb::Message& request,
                      pb::Message& response,
                      const CallOptions& options) const override {
    const Limits limits(options);
    RETURN_IF_ERROR(connection_.UploadArrays(request, limits));
    RETURN_IF_ERROR(Unary(method, request, response, Rpc(connection_, limits)));
    return connection_.DownloadArrays(response, limits);
  }

  absl::Status Unary(const pb::MethodDescriptor& method,
                     const pb::Message& request, pb::Message& response,
                     Rpc&& rpc) const {
    grpc::CompletionQueue queue;
    const std::string path = PathOf(method);
    const auto call =
        grpc::TemplatedGenericStub<pb::Message, pb::Message>(
            connection_.channel())
            .PrepareUnaryCall(rpc.context(), path, request, &queue);
    grpc::Status status;
    call->StartCall();
    call->Finish(&response, &status, &status);
    void* tag = nullptr;
    bool ok = false;
    queue.Next(&tag, &ok);
    return connection_.FromGrpc(status);
  }

  Connection connection_;
};

}  // namespace

std::unique_ptr<Client> Client::Connect(const std::string& address,
                                        const Credentials& credentials) {
  return std::make_unique<RemoteClient>(address, credentials);
}

}  // namespace graphinfo
