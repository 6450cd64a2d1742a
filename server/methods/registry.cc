#include "server/methods/registry.h"

#include <google/protobuf/unknown_field_set.h>

#include <exception>
#include <new>

#include "absl/strings/str_format.h"

namespace graphinfo {

absl::Status CheckUnderstood(const pb::Message& message,
                             const std::string& prefix) {
  const pb::Reflection* reflection = message.GetReflection();
  if (const auto& unknown = reflection->GetUnknownFields(message);
      !unknown.empty()) {
    return Invalid(prefix, "field ", unknown.field(0).number(),
                   ": is not known to graphinfo ", std::string(Version()));
  }
  std::vector<const pb::FieldDescriptor*> fields;
  reflection->ListFields(message, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    const std::string name = prefix + field->name();
    if (field->is_repeated()) {
      for (int i = 0; field->message_type() != nullptr &&
                      i < reflection->FieldSize(message, field);
           ++i)
        RETURN_IF_ERROR(
            CheckUnderstood(reflection->GetRepeatedMessage(message, field, i),
                            absl::StrCat(name, ".", i, ".")));
    } else if (field->message_type() != nullptr) {
      RETURN_IF_ERROR(
          CheckUnderstood(reflection->GetMessage(message, field), name + "."));
    } else if (field->enum_type() != nullptr) {
      const int number = reflection->GetEnumValue(message, field);
      if (field->enum_type()->FindValueByNumber(number) == nullptr) {
        return Invalid(name, ": ", number, " is not a value of ",
                       field->enum_type()->name());
      }
    }
  }
  return absl::OkStatus();
}

std::span<const Method> Registry() {
  static const std::vector<Method>* const methods = [] {
    auto* all = new std::vector<Method>;
    for (const auto family :
         {SpatialMethods, InformationMethods, DependenceMethods, PathMethods,
          ModelMethods, FilterMethods, DepthMethods, LimitMethods,
          GraphonMethods, GoodnessMethods, GraphInformationMethods,
          ComparisonMethods, TrainingMethods, TopologyMethods}) {
      for (Method& method : family()) all->push_back(std::move(method));
    }
    return all;
  }();
  return *methods;
}

const Method* MethodTaking(const pb::Message& request) {
  for (const Method& method : Registry()) {
    if (method.descriptor->input_type() == request.GetDescriptor())
      return &method;
  }
  return nullptr;
}

absl::StatusOr<double> MemoryOf(const Method& method,
                                const pb::Message& request,
                                const Caller& caller) {
  RETURN_IF_ERROR(CheckUnderstood(request));
  Context context;
  Call call(caller, context);
  // An estimate from nonsense may be NaN. The method then says what is wrong.
  const double own = std::max(0.0, method.memory(request, call));
  // The request as it arrives and once parsed, and each thread's small buffers,
  // which the kernel may back with huge pages.
  const double bytes =
      own + 3.0 * static_cast<double>(request.ByteSizeLong()) + 8e6;
  if (bytes <= caller.memory_limit) return bytes;
  return TooLarge(absl::StrFormat(
      "this call needs about %.3g GB of memory, and the limit is %.3g GB",
      bytes / 1e9, caller.memory_limit / 1e9));
}

absl::StatusOr<std::unique_ptr<pb::Message>> Run(const Method& method,
                                                 const pb::Message& request,
                                                 const Caller& caller,
                                                 Context& context) {
  Call call(caller, context);
  RETURN_IF_ERROR(MemoryOf(method, request, caller).status());
  try {
    return method.run(request, call);
  } catch (const std::bad_alloc&) {
    return TooLarge("the machine ran out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace graphinfo
