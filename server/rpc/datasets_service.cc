
#include <optional>

#include "graphinfo/v1/datasets.grpc.pb.h"
#include "server/rpc/reactors.h"
#include "server/rpc/services.h"

namespace graphinfo {
namespace {

struct Storage {
  const DatasetStore& datasets;
  DiskQueue disk = {};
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

class Downloader {
 public:
  Downloader(const DatasetStore& datasets, std::string id)
      : datasets_(datasets), id_(std::move(id)) {}

  absl::StatusOr<Part<v1::Chunk>> operator()() {
    v1::Chunk chunk;
    if (!dataset_.mapping) {
      ASSIGN_OR_RETURN(dataset_, datasets_.Get(kLocalOwner, id_));
      *chunk.mutable_layout() = dataset_.view.layout;
    }
    std::string_view& rest = dataset_.view.bytes;
    chunk.mutable_data()->assign(rest.substr(0, kChunkBytes));
    rest.remove_prefix(chunk.data().size());
    return Part<v1::Chunk>{std::move(chunk), rest.empty()};
  }

 private:
  const DatasetStore& datasets_;
  std::string id_;
  Dataset dataset_;
};

class DatasetsService : public v1::Datasets::CallbackService {
 public:
  DatasetsService(const DatasetStore& datasets, JobManager& jobs)
      : jobs_(jobs), storage_{datasets} {}

  grpc::ServerReadReactor<v1::Chunk>* Upload(
      grpc::CallbackServerContext* rpc, v1::UploadResponse* response) override {
    return new UploadReactor(storage_, *rpc, *response);
  }

  grpc::ServerWriteReactor<v1::Chunk>* Download(
      grpc::CallbackServerContext* rpc,
      const v1::DownloadRequest* request) override {
    return new StreamReactor<v1::Chunk>(
        storage_.disk, "Download", *rpc,
        Downloader(storage_.datasets, request->dataset_id()));
  }

  grpc::ServerUnaryReactor* List(grpc::CallbackServerContext* rpc,
                                 const v1::ListDatasetsRequest* request,
                                 v1::ListDatasetsResponse* response) override {
    return Answer(storage_.disk, "Datasets.List", *rpc, *response, [=, this] {
      return jobs_.ListDatasets(kLocalOwner, *request);
    });
  }

  grpc::ServerUnaryReactor* Delete(grpc::CallbackServerContext* rpc,
                                   const v1::DeleteDatasetRequest* request,
                                   v1::Deleted* response) override {
    return Answer(storage_.disk, "Datasets.Delete", *rpc, *response, [=, this] {
      return jobs_.DeleteDataset(kLocalOwner, *request);
    });
  }

 private:
  JobManager& jobs_;
  Storage storage_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewDatasetsService(const DatasetStore& datasets,
                                                  JobManager& jobs) {
  return std::make_unique<DatasetsService>(datasets, jobs);
}

}  // namespace graphinfo
