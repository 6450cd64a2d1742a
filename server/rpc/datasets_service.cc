#include <limits>
#include <optional>

#include "graphinfo/v1/datasets.grpc.pb.h"
#include "server/rpc/request_log.h"
#include "server/rpc/services.h"
#include "server/rpc/work_queue.h"

namespace graphinfo {
namespace {

// gRPC's threads must not block, so reactors do their disk work on `disk`. A
// stream has one task there at a time, which bounds the queue.
struct Storage {
  const DatasetStore& datasets;
  WorkQueue disk{4, std::numeric_limits<size_t>::max()};
};

class UploadReactor : public grpc::ServerReadReactor<v1::Chunk> {
 public:
  UploadReactor(Storage& storage, const grpc::CallbackServerContext& rpc,
                v1::UploadResponse& response)
      : storage_(storage),
        rpc_(rpc),
        response_(response),
        log_("Upload", rpc.peer()) {
    StartRead(&chunk_);
  }

  void OnReadDone(bool more) override {
    storage_.disk.Submit([this, more] {
      const absl::Status status = more ? Store() : Complete();
      if (more && status.ok()) return StartRead(&chunk_);
      writer_.reset();
      Finish(log_.Finish(status));
    });
  }

  void OnDone() override {
    log_.Write();
    delete this;
  }

 private:
  absl::Status Store() {
    if (!writer_) {
      ASSIGN_OR_RETURN(DatasetWriter writer,
                       storage_.datasets.Create(kLocalOwner, chunk_.layout()));
      writer_.emplace(std::move(writer));
    }
    return writer_->Append(chunk_.data());
  }

  absl::Status Complete() {
    if (rpc_.IsCancelled()) return absl::CancelledError();
    if (!writer_) return Invalid("the upload had no chunks");
    ASSIGN_OR_RETURN(*response_.mutable_dataset_id(), writer_->Finish());
    return absl::OkStatus();
  }

  Storage& storage_;
  const grpc::CallbackServerContext& rpc_;
  v1::UploadResponse& response_;
  RequestLog log_;
  v1::Chunk chunk_;
  std::optional<DatasetWriter> writer_;
};

class DownloadReactor : public grpc::ServerWriteReactor<v1::Chunk> {
 public:
  DownloadReactor(Storage& storage, const grpc::CallbackServerContext& rpc,
                  const std::string& id)
      : storage_(storage), log_("Download", rpc.peer()) {
    storage_.disk.Submit([this, id] {
      absl::StatusOr<Dataset> dataset = storage_.datasets.Get(kLocalOwner, id);
      if (!dataset.ok()) return Finish(log_.Finish(dataset.status()));
      dataset_ = *std::move(dataset);
      *chunk_.mutable_layout() = dataset_.view.layout;
      SendChunk();
    });
  }

  void OnWriteDone(bool ok) override {
    if (!ok) return Finish(log_.Finish(absl::CancelledError()));
    if (dataset_.view.bytes.empty())
      return Finish(log_.Finish(absl::OkStatus()));
    chunk_.clear_layout();
    storage_.disk.Submit([this] { SendChunk(); });
  }

  void OnDone() override {
    log_.Write();
    delete this;
  }

 private:
  void SendChunk() {
    std::string_view& rest = dataset_.view.bytes;
    chunk_.mutable_data()->assign(rest.substr(0, kChunkBytes));
    rest.remove_prefix(chunk_.data().size());
    StartWrite(&chunk_);
  }

  Storage& storage_;
  RequestLog log_;
  Dataset dataset_;
  v1::Chunk chunk_;
};

class DatasetsService : public v1::Datasets::CallbackService {
 public:
  explicit DatasetsService(const DatasetStore& datasets) : storage_{datasets} {}

  grpc::ServerReadReactor<v1::Chunk>* Upload(
      grpc::CallbackServerContext* rpc, v1::UploadResponse* response) override {
    return new UploadReactor(storage_, *rpc, *response);
  }

  grpc::ServerWriteReactor<v1::Chunk>* Download(
      grpc::CallbackServerContext* rpc,
      const v1::DownloadRequest* request) override {
    return new DownloadReactor(storage_, *rpc, request->dataset_id());
  }

 private:
  Storage storage_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewDatasetsService(
    const DatasetStore& datasets) {
  return std::make_unique<DatasetsService>(datasets);
}

}  // namespace graphinfo
