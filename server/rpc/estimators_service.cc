// Serves every method of the registry as its own typed rpc.
//
// Adding methods in a loop needs grpc::internal, as generated services do; the
// public generic service would hide them from reflection. No other file uses
// it.

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>

#include <deque>

#include "server/methods/registry.h"
#include "server/rpc/services.h"

namespace graphinfo {
namespace {

using grpc::ByteBuffer;

class MethodReactor : public grpc::ServerUnaryReactor {
 public:
  MethodReactor(const Method& method, Gate& gate, Calls& calls,
                grpc::CallbackServerContext& rpc, const ByteBuffer& request,
                ByteBuffer& reply)
      : calls_(calls),
        visit_(gate, method.descriptor->name(), rpc),
        request_(visit_.admission().ok() ? Whole(request) : grpc::Slice()),
        call_{method,
              visit_,
              BytesOf(request_),
              WantsRawArrays(rpc),
              TakesFiles(rpc),
              [this, &reply](absl::StatusOr<std::string> bytes) {
                if (bytes.ok()) reply = Adopt(std::move(*bytes));
                Finish(visit_.Finish(bytes.status()));
              }} {
    calls.Start(call_);
  }

  // Also when the deadline passes, the client goes, or the server shuts down.
  void OnCancel() override { calls_.Cancel(call_); }

  void OnDone() override {
    visit_.Write();
    delete this;
  }

 private:
  Calls& calls_;
  Visit visit_;
  grpc::Slice request_;
  PendingCall call_;
};

class RegistryService : public grpc::Service {
 public:
  RegistryService(Gate& gate, Calls& calls) {
    for (const Method& method : Registry()) {
      const int index = static_cast<int>(paths_.size());
      AddMethod(new grpc::internal::RpcServiceMethod(
          paths_.emplace_back(PathOf(*method.descriptor)).c_str(),
          grpc::internal::RpcMethod::NORMAL_RPC, nullptr));
      MarkMethodRawCallback(
          index,
          new grpc::internal::CallbackUnaryHandler<ByteBuffer, ByteBuffer>(
              [&](grpc::CallbackServerContext* rpc, const ByteBuffer* request,
                  ByteBuffer* reply) {
                return new MethodReactor(method, gate, calls, *rpc, *request,
                                         *reply);
              }));
    }
  }

 private:
  std::deque<std::string> paths_;  // gRPC keeps pointers to them.
};

}  // namespace

std::unique_ptr<grpc::Service> NewEstimatorsService(Gate& gate, Calls& calls) {
  return std::make_unique<RegistryService>(gate, calls);
}

}  // namespace graphinfo
