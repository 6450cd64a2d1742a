#include "proto/jobs.h"

#include "proto/parsing.h"

namespace graphinfo {

v1::Failure FailureOf(const absl::Status& status) {
  v1::Failure failure;
  failure.set_code(status.raw_code());
  failure.set_message(absl::StrCat(status.message()));
  return failure;
}

absl::Status StatusOf(const v1::Failure& failure) {
  return {static_cast<absl::StatusCode>(failure.code()), failure.message()};
}

absl::StatusOr<std::unique_ptr<pb::Message>> Unpack(const pb::Any& any) {
  const std::string name = any.type_url().substr(any.type_url().rfind('/') + 1);
  const pb::Descriptor* type =
      EstimatorsService().file()->pool()->FindMessageTypeByName(name);
  if (type == nullptr) {
    return Invalid("the type \"", name, "\" is not known to graphinfo ",
                   std::string(Version()));
  }
  return ParseMessage(*type, any.value());
}

}  // namespace graphinfo
