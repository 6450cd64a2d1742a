#include "client/cpp/connection.h"

#include <utility>

#include "proto/grpc_library.h"
#include "proto/names.h"
#include "server/system/state_folder.h"

namespace graphinfo {
namespace {

// Arrays go inline up to this total, and as uploads beyond.
constexpr size_t kInlineBytes = size_t{16} << 20;

// Text cannot be uploaded, but its codes can.
void CodeStrings(v1::Array& array) {
  if (array.strings().empty()) return;
  Names names;
  for (const std::string& label : array.strings())
    array.add_integers(names.Code(label));
  array.mutable_levels()->Add(names.all().begin(), names.all().end());
  array.clear_strings();
}

}  // namespace

Rpc::Rpc(const Connection& connection, const Limits& limits)
    : on_stop_(limits.stop, [this] { context_.TryCancel(); }) {
  if (limits.deadline != absl::InfiniteFuture())
    context_.set_deadline(absl::ToChronoTime(limits.deadline));
  context_.AddMetadata(kArrayFormKey, "raw");
  if (!connection.access().problem().ok()) {
    context_.TryCancel();
  } else if (const std::string token = connection.access().Token();
             !token.empty()) {
    context_.AddMetadata("authorization", "Bearer " + token);
  }
}

Connection::Connection(const std::string& server,
                       const Credentials& credentials)
    : access_(server, credentials) {
  StartGrpc();
  grpc::ChannelArguments arguments;
  // A proxy would take loopback too.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // So that a server is found again soon after its restart.
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  const Address address =
      access_.problem().ok() ? access_.address() : Address("unix:/dev/null");
  channel_ = grpc::CreateCustomChannel(
      address.target(),
      address.secure() ? grpc::SslCredentials({access_.certificate(), "", ""})
                       : grpc::InsecureChannelCredentials(),
      arguments);
  datasets_ = v1::Datasets::NewStub(channel_);
}

absl::Status Connection::UploadArrays(pb::Message& message,
                                      const Limits& limits) const {
  size_t inline_bytes = 0;
  for (const auto& [path, array] : ArraysIn(message)) {
    const size_t bytes = array->ByteSizeLong();
    if (inline_bytes + bytes <= kInlineBytes || array->has_dataset_id()) {
      inline_bytes += bytes;
      continue;
    }
    CodeStrings(*array);
    ASSIGN_OR_RETURN(const ArrayView view, At(path, ViewOf(*array)));
    ASSIGN_OR_RETURN(const std::string id, Upload(view, Rpc(*this, limits)));
    v1::Array stored;
    stored.set_dataset_id(id);
    stored.mutable_column_names()->Swap(array->mutable_column_names());
    stored.mutable_row_names()->Swap(array->mutable_row_names());
    stored.mutable_category_columns()->Swap(array->mutable_category_columns());
    stored.mutable_levels()->Swap(array->mutable_levels());
    array->Swap(&stored);
  }
  return absl::OkStatus();
}

absl::Status Connection::DownloadArrays(pb::Message& message,
                                        const Limits& limits) const {
  for (const auto& [path, array] : ArraysIn(message)) {
    if (!array->has_dataset_id()) continue;
    ASSIGN_OR_RETURN(*array, Download(array->dataset_id(), Rpc(*this, limits)));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Connection::Upload(const ArrayView& view,
                                               Rpc&& rpc) const {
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

absl::StatusOr<v1::Array> Connection::Download(const std::string& id,
                                               Rpc&& rpc) const {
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

absl::Status Connection::FromGrpc(const grpc::Status& status) const {
  RETURN_IF_ERROR(access_.problem());
  // The user's own server may have started since the call did.
  if (status.error_code() == grpc::StatusCode::UNAVAILABLE ||
      (status.error_message() == kNoToken && !access_.Token().empty())) {
    return absl::UnavailableError(
        absl::StrCat("cannot reach a server at ", access_.address().target(),
                     access_.address().secure() ? " by TLS: " : ": ",
                     status.error_message()));
  }
  return {static_cast<absl::StatusCode>(status.error_code()),
          status.error_message()};
}

}  // namespace graphinfo
