#include "proto/schema.h"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/descriptor_database.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "graphinfo/v1/estimators.pb.h"

namespace graphinfo {
namespace {

constexpr unsigned char kSchema[] = {
#include "schema.inc"
};

const pb::DescriptorPool& CommentedPool() {
  static const pb::DescriptorPool* const pool = [] {
    pb::FileDescriptorSet files;
    files.ParseFromArray(kSchema, sizeof(kSchema));
    auto* database = new pb::SimpleDescriptorDatabase;
    for (const pb::FileDescriptorProto& file : files.file())
      database->Add(file);
    return new pb::DescriptorPool(database);
  }();
  return *pool;
}

template <typename Descriptor>
std::string Comment(const Descriptor* descriptor) {
  pb::SourceLocation location;
  descriptor->GetSourceLocation(&location);
  return absl::StrJoin(
      absl::StrSplit(location.leading_comments, absl::ByAnyChar(" \n"),
                     absl::SkipEmpty()),
      " ");
}

}  // namespace

std::string_view Version() { return GRAPHINFO_VERSION; }

const pb::ServiceDescriptor& EstimatorsService() {
  // The file has no messages, so nothing else would make the linker keep it.
  [[maybe_unused]] const void* volatile keep =
      &descriptor_table_graphinfo_2fv1_2festimators_2eproto;
  static const pb::ServiceDescriptor* const service =
      pb::DescriptorPool::generated_pool()->FindServiceByName(
          "graphinfo.v1.Estimators");
  return *service;
}

const pb::MethodDescriptor* RpcTaking(const pb::Descriptor* request) {
  const pb::ServiceDescriptor& service = EstimatorsService();
  for (int i = 0; i < service.method_count(); ++i) {
    if (service.method(i)->input_type() == request) return service.method(i);
  }
  return nullptr;
}

std::string PathOf(const pb::MethodDescriptor& method) {
  return absl::StrCat("/", method.service()->full_name(), "/", method.name());
}

std::unique_ptr<pb::Message> NewMessage(const pb::Descriptor* type) {
  return std::unique_ptr<pb::Message>(
      pb::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

std::string CommentOn(const pb::MethodDescriptor& method) {
  return Comment(CommentedPool().FindMethodByName(method.full_name()));
}

std::string CommentOn(const pb::FieldDescriptor& field) {
  return Comment(CommentedPool().FindFieldByName(field.full_name()));
}

std::string CommentOn(const pb::EnumValueDescriptor& value) {
  return Comment(CommentedPool().FindEnumValueByName(value.full_name()));
}

std::string ShortName(const pb::EnumValueDescriptor& value) {
  // Every enum starts with PREFIX_UNSPECIFIED.
  const size_t prefix = value.type()->value(0)->name().rfind('_') + 1;
  return absl::AsciiStrToLower(value.name().substr(prefix));
}

}  // namespace graphinfo
