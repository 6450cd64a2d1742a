
#include <optional>

#include "graphinfo/v1/datasets.grpc.pb.h"
#include "server/rpc/reactors.h"
#include "server/rpc/services.h"

namespace graphinfo {
namespace {

class UploadReactor : public grpc::ServerReadReactor<v1::Chunk> {
 public:
  UploadReactor(Desk& desk, const DatasetStore& datasets,
                grpc::CallbackServerContext& rpc, v1::UploadResponse& response)
      : desk_(desk),
        datasets_(datasets),
        rpc_(rpc),
        response_(response),
        visit_(desk.gate, "Upload", rpc) {
    visit_.admission().ok() ? StartRead(&chunk_)
                            : Finish(visit_.Finish(visit_.admission()));
  }

  void OnReadDone(bool more) override {
    desk_.Submit(visit_, [this, more] {
      const absl::Status status = more ? Store() : Complete();
      if (more && status.ok()) return StartRead(&chunk_);
      writer_.reset();
      Finish(visit_.Finish(status));
    });
  }

  void OnDone() override {
    visit_.Write();
    delete this;
  }

 private:
  absl::Status Store() {
    RETURN_IF_ERROR(visit_.CheckAgain());
    // Or an upload could go on for ever.
    if (chunk_.data().empty() && ++empty_chunks_ > 100)
      return Invalid("the upload has over 100 chunks without data");
    if (!writer_) {
      ASSIGN_OR_RETURN(DatasetWriter writer,
                       datasets_.Create(visit_.user(), chunk_.layout()));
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

  Desk& desk_;
  const DatasetStore& datasets_;
  int empty_chunks_ = 0;
  const grpc::CallbackServerContext& rpc_;
  v1::UploadResponse& response_;
  Visit visit_;
  v1::Chunk chunk_;
  std::optional<DatasetWriter> writer_;
};

class Downloader {
 public:
  Downloader(const DatasetStore& datasets, std::string id)
      : datasets_(datasets), id_(std::move(id)) {}

  absl::StatusOr<Part<v1::Chunk>> operator()(const std::string& user) {
    v1::Chunk chunk;
    if (!dataset_.mapping) {
      ASSIGN_OR_RETURN(dataset_, datasets_.Get(user, id_));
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
  DatasetsService(Gate& gate, const DatasetStore& datasets, JobManager& jobs)
      : datasets_(datasets), jobs_(jobs), desk_{gate} {}

  grpc::ServerReadReactor<v1::Chunk>* Upload(
      grpc::CallbackServerContext* rpc, v1::UploadResponse* response) override {
    return new UploadReactor(desk_, datasets_, *rpc, *response);
  }

  grpc::ServerWriteReactor<v1::Chunk>* Download(
      grpc::CallbackServerContext* rpc,
      const v1::DownloadRequest* request) override {
    return new StreamReactor<v1::Chunk>(
        desk_, "Download", *rpc, Downloader(datasets_, request->dataset_id()));
  }

  grpc::ServerUnaryReactor* List(grpc::CallbackServerContext* rpc,
                                 const v1::ListDatasetsRequest* request,
                                 v1::ListDatasetsResponse* response) override {
    return Answer(desk_, "Datasets.List", *rpc, *response,
                  [=, this](const std::string& user) {
                    return jobs_.ListDatasets(user, *request);
                  });
  }

  grpc::ServerUnaryReactor* Delete(grpc::CallbackServerContext* rpc,
                                   const v1::DeleteDatasetRequest* request,
                                   v1::Deleted* response) override {
    return Answer(desk_, "Datasets.Delete", *rpc, *response,
                  [=, this](const std::string& user) {
                    return jobs_.DeleteDataset(user, *request);
                  });
  }

 private:
  const DatasetStore& datasets_;
  JobManager& jobs_;
  Desk desk_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewDatasetsService(Gate& gate,
                                                  const DatasetStore& datasets,
                                                  JobManager& jobs) {
  return std::make_unique<DatasetsService>(gate, datasets, jobs);
}

}  // namespace graphinfo
