#pragma once

#include <memory>
#include <span>

#include "core/base/context.h"
#include "server/methods/method.h"

namespace graphinfo {

// Every method. The rpcs, the embedded service and the CLI all come from here.
std::span<const Method> Registry();
// Null if the message is no method's request.
const Method* MethodTaking(const pb::Message& request);

// A newer client's option or choice must not be passed over in silence.
absl::Status CheckUnderstood(const pb::Message& message,
                             const std::string& prefix = "");

// Checks the request and its memory estimate, then runs it. Arrays in the
// response are raw or datasets.
absl::StatusOr<std::unique_ptr<pb::Message>> Run(const Method& method,
                                                 const pb::Message& request,
                                                 const Caller& caller,
                                                 Context& context);

// The checks that Run() begins with. Returns the estimate of its peak bytes.
absl::StatusOr<double> MemoryOf(const Method& method,
                                const pb::Message& request,
                                const Caller& caller);

}  // namespace graphinfo
