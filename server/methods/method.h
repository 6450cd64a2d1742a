#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "proto/schema.h"
#include "server/methods/call.h"

namespace graphinfo {

// One entry of the registry.
struct Method {
  const pb::MethodDescriptor* descriptor;
  std::function<absl::StatusOr<std::unique_ptr<pb::Message>>(const pb::Message&,
                                                             Call&)>
      run;
  // Roughly the peak bytes of a run, before it starts.
  std::function<double(const pb::Message&, Call&)> memory;
  // A tiny valid request, in protobuf text format.
  std::string example;
};

// Wraps an adapter. The entry fills in the response's warnings and provenance.
template <typename Request, typename Response>
Method MakeMethod(absl::StatusOr<Response> (*run)(const Request&, Call&),
                  double (*memory)(const Request&, Call&),
                  std::string example) {
  return {RpcTaking(Request::descriptor()),
          [run](const pb::Message& message,
                Call& call) -> absl::StatusOr<std::unique_ptr<pb::Message>> {
            const auto& request = static_cast<const Request&>(message);
            call.set_seed(request.seed());
            ASSIGN_OR_RETURN(Response response, run(request, call));
            call.Finish(*response.mutable_warnings(),
                        *response.mutable_provenance());
            return std::make_unique<Response>(std::move(response));
          },
          [memory](const pb::Message& message, Call& call) {
            return memory(static_cast<const Request&>(message), call);
          },
          std::move(example)};
}

// One for each family's adapter file.
std::vector<Method> SpatialMethods();
std::vector<Method> InformationMethods();
std::vector<Method> DependenceMethods();
std::vector<Method> PathMethods();
std::vector<Method> ModelMethods();
std::vector<Method> FilterMethods();
std::vector<Method> DepthMethods();
std::vector<Method> LimitMethods();
std::vector<Method> GraphonMethods();
std::vector<Method> GoodnessMethods();
std::vector<Method> GraphInformationMethods();
std::vector<Method> ComparisonMethods();
std::vector<Method> TrainingMethods();
std::vector<Method> TopologyMethods();

}  // namespace graphinfo
