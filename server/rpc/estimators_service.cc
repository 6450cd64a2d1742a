// Serves every method of the registry as its own typed rpc.
//
// Adding methods in a loop needs grpc::internal, as generated services do; the
// public generic service would hide them from reflection. No other file uses
// it.

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <deque>

#include "server/methods/registry.h"
#include "server/rpc/request_log.h"
#include "server/rpc/services.h"
#include "server/rpc/work_queue.h"

namespace graphinfo {
namespace {

using grpc::ByteBuffer;
using Serialization = grpc::SerializationTraits<pb::Message>;

// Each running call has a thread of the queue, and all share the arena's
// helpers. So a short call need not wait for a long one's loops to end.
struct Compute {
  explicit Compute(const ServerOptions& options)
      : limit(tbb::global_control::max_allowed_parallelism, options.threads),
        arena(options.max_running + options.threads - 1, options.max_running),
        queue(options.max_running, options.max_queued),
        max_queued(options.max_queued) {}

  tbb::global_control limit;
  tbb::task_arena arena;
  WorkQueue queue;
  int max_queued;
};

class MethodReactor : public grpc::ServerUnaryReactor {
 public:
  MethodReactor(const Method& method, const Caller& caller, Compute& compute,
                const grpc::CallbackServerContext& rpc,
                const ByteBuffer& request, ByteBuffer& reply)
      : method_(method),
        caller_(caller),
        compute_(compute),
        request_(request),
        reply_(reply),
        log_(method.descriptor->name(), rpc.peer()),
        raw_arrays_(WantsRawArrays(rpc)) {
    ticket_ = compute.queue.Submit([this] {
      log_.Start();
      // Isolated, or a thread that waits here could take up another call's
      // loop.
      Finish(log_.Finish(compute_.arena.execute([this] {
        return tbb::this_task_arena::isolate([this] { return Answer(); });
      })));
    });
    if (!ticket_) {
      Finish(log_.Finish(TooLarge("the server is busy, with its limit of ",
                                  compute.max_queued,
                                  " calls waiting; try again later")));
    }
  }

  // Also when the deadline passes, the client goes, or the server shuts down.
  void OnCancel() override {
    context_.Stop();
    if (ticket_ && compute_.queue.Withdraw(*ticket_)) {
      log_.Start();
      Finish(log_.Finish(context_.status()));
    }
  }

  void OnDone() override {
    log_.Write();
    delete this;
  }

 private:
  absl::Status Answer() {
    const auto request = NewMessage(method_.descriptor->input_type());
    if (!Serialization::Deserialize(&request_, request.get()).ok()) {
      return Invalid("the request is not a valid ", request->GetTypeName());
    }
    ASSIGN_OR_RETURN(const auto response,
                     Run(method_, *request, caller_, context_));
    if (!raw_arrays_) {
      for (const ArrayField& field : ArraysIn(*response))
        RawToList(*field.array);
    }
    bool owned = false;
    const grpc::Status status =
        Serialization::Serialize(*response, &reply_, &owned);
    return status.ok() ? absl::OkStatus()
                       : absl::InternalError(status.error_message());
  }

  const Method& method_;
  const Caller& caller_;
  Compute& compute_;
  ByteBuffer request_;
  ByteBuffer& reply_;
  RequestLog log_;
  bool raw_arrays_;
  Context context_;
  std::optional<WorkQueue::Ticket> ticket_;
};

class RegistryService : public grpc::Service {
 public:
  RegistryService(const ServerOptions& options, const DatasetStore& datasets)
      : caller_{kLocalOwner, &datasets, options.memory_limit},
        compute_(options) {
    for (const Method& method : Registry()) {
      const int index = static_cast<int>(paths_.size());
      AddMethod(new grpc::internal::RpcServiceMethod(
          paths_.emplace_back(PathOf(*method.descriptor)).c_str(),
          grpc::internal::RpcMethod::NORMAL_RPC, nullptr));
      MarkMethodRawCallback(
          index,
          new grpc::internal::CallbackUnaryHandler<ByteBuffer, ByteBuffer>(
              [this, &method](grpc::CallbackServerContext* rpc,
                              const ByteBuffer* request, ByteBuffer* reply) {
                return new MethodReactor(method, caller_, compute_, *rpc,
                                         *request, *reply);
              }));
    }
  }

 private:
  Caller caller_;
  Compute compute_;
  std::deque<std::string> paths_;  // gRPC keeps pointers to them.
};

}  // namespace

std::unique_ptr<grpc::Service> NewEstimatorsService(
    const ServerOptions& options, const DatasetStore& datasets) {
  return std::make_unique<RegistryService>(options, datasets);
}

}  // namespace graphinfo
