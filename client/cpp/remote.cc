#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <functional>

#include "absl/time/clock.h"
#include "client/cpp/client.h"
#include "graphinfo/v1/datasets.grpc.pb.h"
#include "proto/names.h"

namespace graphinfo {
namespace {

// Arrays go inline up to this total, and as uploads beyond.
constexpr size_t kInlineBytes = size_t{16} << 20;

// One rpc of a call, under the call's deadline and stop token.
class Rpc {
 public:
  Rpc(absl::Time deadline, const std::stop_token& stop)
      : on_stop_(stop, [this] { context_.TryCancel(); }) {
    if (deadline != absl::InfiniteFuture())
      context_.set_deadline(absl::ToChronoTime(deadline));
  }
  grpc::ClientContext* context() { return &context_; }

 private:
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> on_stop_;
};

// Text cannot be uploaded, but its codes can.
void CodeStrings(v1::Array& array) {
  if (array.strings().empty()) return;
  Names names;
  for (const std::string& label : array.strings())
    array.add_integers(names.Code(label));
  array.mutable_levels()->Add(names.all().begin(), names.all().end());
  array.clear_strings();
}

class RemoteClient : public Client {
 public:
  explicit RemoteClient(const std::string& address) : address_(address) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY,
                     0);  // A proxy would take loopback too.
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    channel_ = grpc::CreateCustomChannel(
        address, grpc::InsecureChannelCredentials(), arguments);
    datasets_ = v1::Datasets::NewStub(channel_);
  }

 private:
  absl::Status Invoke(const pb::MethodDescriptor& method, pb::Message& request,
                      pb::Message& response,
                      const CallOptions& options) const override {
    const absl::Time deadline = absl::Now() + options.timeout;
    size_t inline_bytes = 0;
    for (const auto& [path, array] : ArraysIn(request)) {
      const size_t bytes = array->ByteSizeLong();
      if (inline_bytes + bytes <= kInlineBytes || array->has_dataset_id()) {
        inline_bytes += bytes;
        continue;
      }
      CodeStrings(*array);
      ASSIGN_OR_RETURN(const ArrayView view, At(path, ViewOf(*array)));
      ASSIGN_OR_RETURN(const std::string id,
                       Upload(view, Rpc(deadline, options.stop)));
      v1::Array stored;
      stored.set_dataset_id(id);
      stored.mutable_column_names()->Swap(array->mutable_column_names());
      stored.mutable_levels()->Swap(array->mutable_levels());
      array->Swap(&stored);
    }
    RETURN_IF_ERROR(
        Unary(method, request, response, Rpc(deadline, options.stop)));
    for (const auto& [path, array] : ArraysIn(response)) {
      if (!array->has_dataset_id()) continue;
      ASSIGN_OR_RETURN(
          *array, Download(array->dataset_id(), Rpc(deadline, options.stop)));
    }
    return absl::OkStatus();
  }

  absl::Status Unary(const pb::MethodDescriptor& method,
                     const pb::Message& request, pb::Message& response,
                     Rpc&& rpc) const {
    rpc.context()->AddMetadata(kArrayFormKey, "raw");
    grpc::CompletionQueue queue;
    const std::string path = PathOf(method);
    const auto call =
        grpc::TemplatedGenericStub<pb::Message, pb::Message>(channel_)
            .PrepareUnaryCall(rpc.context(), path, request, &queue);
    grpc::Status status;
    call->StartCall();
    call->Finish(&response, &status, &status);
    void* tag = nullptr;
    bool ok = false;
    queue.Next(&tag, &ok);
    return FromGrpc(status);
  }

  absl::StatusOr<std::string> Upload(const ArrayView& view, Rpc&& rpc) const {
    v1::UploadResponse response;
    const auto writer = datasets_->Upload(rpc.context(), &response);
    v1::Chunk chunk;
    *chunk.mutable_layout() = view.layout;
    size_t sent = 0;
    do {
      chunk.mutable_data()->assign(view.bytes.substr(sent, kChunkBytes));
      sent += chunk.data().size();
      if (!writer->Write(chunk)) break;  // Finish() says why.
      chunk.clear_layout();
    } while (sent < view.bytes.size());
    writer->WritesDone();
    RETURN_IF_ERROR(FromGrpc(writer->Finish()));
    return response.dataset_id();
  }

  absl::StatusOr<v1::Array> Download(const std::string& id, Rpc&& rpc) const {
    v1::DownloadRequest request;
    request.set_dataset_id(id);
    const auto reader = datasets_->Download(rpc.context(), request);
    v1::Layout layout;
    std::string bytes;
    for (v1::Chunk chunk; reader->Read(&chunk);) {
      if (chunk.has_layout()) {
        layout = chunk.layout();
        bytes.reserve(LayoutBytes(layout).value_or(0));
      }
      bytes += chunk.data();
    }
    RETURN_IF_ERROR(FromGrpc(reader->Finish()));
    return RawArray(layout, std::move(bytes));
  }

  absl::Status FromGrpc(const grpc::Status& status) const {
    if (status.error_code() == grpc::StatusCode::UNAVAILABLE) {
      return absl::UnavailableError(absl::StrCat(
          "cannot reach a server at ", address_, ": ", status.error_message()));
    }
    return {static_cast<absl::StatusCode>(status.error_code()),
            status.error_message()};
  }

  std::string address_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<v1::Datasets::Stub> datasets_;
};

}  // namespace

std::unique_ptr<Client> Client::Connect(const std::string& address) {
  return std::make_unique<RemoteClient>(address);
}

}  // namespace graphinfo
