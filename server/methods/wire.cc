#include "server/methods/wire.h"

#include "proto/parsing.h"
#include "server/methods/registry.h"

namespace graphinfo {

absl::StatusOr<std::unique_ptr<pb::Message>> ParseRequest(
    const Method& method, std::string_view bytes) {
  return ParseMessage(*method.descriptor->input_type(), bytes);
}

absl::StatusOr<std::string> Reply(const Method& method,
                                  const pb::Message& request,
                                  const Caller& caller, bool raw_arrays,
                                  Context& context) {
  ASSIGN_OR_RETURN(const auto response, Run(method, request, caller, context));
  if (!raw_arrays) {
    for (const ArrayField& field : ArraysIn(*response)) RawToList(*field.array);
  }
  return response->SerializeAsString();
}

}  // namespace graphinfo
