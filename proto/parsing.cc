#include "proto/parsing.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

namespace graphinfo {
namespace {

using Wire = pb::internal::WireFormatLite;

constexpr size_t kMostBytes = 600'000'000;

// Adds roughly what the parts take beyond their bytes. False if they are
// damaged, nested too deep, or too many.
bool Weigh(const pb::Descriptor& type, pb::io::CodedInputStream& stream,
           size_t& bytes) {
  while (const uint32_t tag = stream.ReadTag()) {
    const pb::FieldDescriptor* field =
        type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    const bool nested =
        field != nullptr && field->message_type() != nullptr &&
        Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED;
    bytes += nested ? 256 : 64;
    if (bytes > kMostBytes ||
        Wire::GetTagWireType(tag) == Wire::WIRETYPE_START_GROUP)
      return false;
    if (!nested) {
      if (!Wire::SkipField(&stream, tag)) return false;
      continue;
    }
    int length = 0;
    if (!stream.ReadVarintSizeAsInt(&length)) return false;
    const auto [outer, depth_left] =
        stream.IncrementRecursionDepthAndPushLimit(length);
    if (depth_left < 0 || !Weigh(*field->message_type(), stream, bytes) ||
        !stream.DecrementRecursionDepthAndPopLimit(outer))
      return false;
  }
  return true;
}

}  // namespace

absl::StatusOr<std::unique_ptr<pb::Message>> ParseMessage(
    const pb::Descriptor& type, std::string_view bytes) {
  const auto size = static_cast<int>(bytes.size());
  pb::io::CodedInputStream stream(
      reinterpret_cast<const uint8_t*>(bytes.data()), size);
  size_t weight = 0;
  auto message = NewMessage(&type);
  if (Weigh(type, stream, weight) &&
      message->ParseFromArray(bytes.data(), size))
    return message;
  if (weight > kMostBytes)
    return TooLarge(
        "the request has too many parts: the limit is about 2 million "
        "messages, "
        "or 9 million texts; send long lists as arrays");
  return Invalid("the request is not a valid ", type.full_name());
}

}  // namespace graphinfo
