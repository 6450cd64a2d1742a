#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <memory>
#include <string>
#include <string_view>

// The API as data, for the code that is written once for all methods.

namespace graphinfo {

namespace pb = google::protobuf;

// A message may be this large; clients upload arrays apart long before.
inline constexpr int kMaxRequestBytes = 64 << 20;
inline constexpr size_t kChunkBytes = 1 << 20;
// The metadata key whose value "raw" asks for arrays as bytes.
inline constexpr char kArrayFormKey[] = "graphinfo-arrays";

std::string_view Version();

const pb::ServiceDescriptor& EstimatorsService();
// The rpc that takes this type of request, or null.
const pb::MethodDescriptor* RpcTaking(const pb::Descriptor* request);
// As gRPC names it: /graphinfo.v1.Estimators/Entropy.
std::string PathOf(const pb::MethodDescriptor& method);
std::unique_ptr<pb::Message> NewMessage(const pb::Descriptor* type);

// The comment in the .proto file, on one line.
std::string CommentOn(const pb::MethodDescriptor& method);
std::string CommentOn(const pb::FieldDescriptor& field);
std::string CommentOn(const pb::EnumValueDescriptor& value);

// ENTROPY_ESTIMATOR_KNN_GRAPH is "knn_graph".
std::string ShortName(const pb::EnumValueDescriptor& value);

}  // namespace graphinfo
