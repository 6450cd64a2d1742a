#include "proto/fields.h"

#include <cmath>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "graphinfo/v1/data.pb.h"

namespace graphinfo {
namespace {

using Field = pb::FieldDescriptor;

constexpr int64_t kMaxListed = 100'000;

std::string Snake(absl::string_view name) {
  return absl::StrReplaceAll(
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(name)), {{"-", "_"}});
}

// Sets a singular field, or adds to a repeated one.
absl::Status Put(pb::Message& message, const Field& field,
                 const std::string& text) {
  using R = pb::Reflection;
  const auto put = [&](auto set, auto add, auto value) {
    (message.GetReflection()->*(field.is_repeated() ? add : set))(
        &message, &field, std::move(value));
    return absl::OkStatus();
  };
  const std::optional<double> number = NumberOf(text);
  const auto whole = [&](double lowest, double highest) {
    return number && *number == std::floor(*number) && *number >= lowest &&
           *number <= highest;
  };
  std::string wanted;
  switch (field.cpp_type()) {
    case Field::CPPTYPE_BOOL:
      if (bool value = false; absl::SimpleAtob(text, &value))
        return put(&R::SetBool, &R::AddBool, value);
      wanted = "true or false";
      break;
    case Field::CPPTYPE_STRING:
      return put(&R::SetString, &R::AddString, text);
    case Field::CPPTYPE_DOUBLE:
      if (number) return put(&R::SetDouble, &R::AddDouble, *number);
      wanted = "a finite number";
      break;
    case Field::CPPTYPE_INT32:
      if (whole(INT32_MIN, INT32_MAX))
        return put(&R::SetInt32, &R::AddInt32, static_cast<int32_t>(*number));
      wanted = "a whole number below 2^31";
      break;
    case Field::CPPTYPE_UINT32:
      if (whole(0, UINT32_MAX))
        return put(&R::SetUInt32, &R::AddUInt32,
                   static_cast<uint32_t>(*number));
      wanted = "a whole number from 0 to 2^32 - 1";
      break;
    case Field::CPPTYPE_ENUM:
      // The zero value means "not given".
      for (int i = 1; i < field.enum_type()->value_count(); ++i) {
        const pb::EnumValueDescriptor* choice = field.enum_type()->value(i);
        if (ShortName(*choice) == Snake(text))
          return put(&R::SetEnum, &R::AddEnum, choice);
        absl::StrAppend(&wanted, i == 1 ? "one of " : ", ",
                        absl::StrReplaceAll(ShortName(*choice), {{"_", "-"}}));
      }
      break;
    default:
      return Invalid("cannot be given as text");
  }
  return Invalid("\"", text, "\" is not ", wanted);
}

std::string FieldNames(const pb::Descriptor& message) {
  std::string names;
  for (int i = 0; i < message.field_count(); ++i)
    absl::StrAppend(&names, i == 0 ? "" : ", ", message.field(i)->name());
  return names;
}

}  // namespace

bool IsArray(const Field& field) {
  return field.message_type() == v1::Array::descriptor();
}

bool IsGraph(const Field& field) {
  return field.message_type() == v1::Graph::descriptor();
}

absl::StatusOr<FieldPath> FindField(const pb::Descriptor& message,
                                    const std::string& name) {
  FieldPath path;
  const pb::Descriptor* type = &message;
  for (const absl::string_view part : absl::StrSplit(name, '.')) {
    if (type == nullptr || (!path.empty() && path.back()->is_repeated()))
      return Invalid(name, ": ", path.back()->name(), " has no fields");
    const std::string wanted = Snake(part);
    const Field* sample = type->FindFieldByName("sample");
    if (sample != nullptr && wanted != "sample" &&
        (type == v1::Array::descriptor() ||
         type->FindFieldByName(wanted) == nullptr)) {
      path.push_back(sample);
      type = sample->message_type();
    }
    const Field* field = type->FindFieldByName(wanted);
    if (field == nullptr) {
      return Invalid(name, ": is not a field; ", type->name(), " has ",
                     FieldNames(*type));
    }
    path.push_back(field);
    type = field->message_type();
  }
  return path;
}

pb::Message& Holder(const FieldPath& path, pb::Message& message) {
  pb::Message* holder = &message;
  for (const Field* step : std::span(path).first(path.size() - 1))
    holder = holder->GetReflection()->MutableMessage(holder, step);
  return *holder;
}

std::optional<double> NumberOf(const std::string& text) {
  double value = 0;
  const bool read =
      absl::SimpleAtod(absl::StrReplaceAll(text, {{"\u2212", "-"}}), &value);
  return read && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

absl::StatusOr<std::vector<std::string>> ExpandRange(const std::string& text,
                                                     int64_t most) {
  const std::pair<std::string, std::string> ends =
      absl::StrSplit(text, absl::MaxSplits("..", 1));
  int32_t first = 0;
  int32_t last = 0;
  if (!absl::SimpleAtoi(ends.first, &first) ||
      !absl::SimpleAtoi(ends.second, &last))
    return std::vector{text};
  if (last < first) return Invalid("the range ", text, " runs backwards");
  if (int64_t{last} - first >= most)
    return TooLarge("has more values than the limit of ", most);
  std::vector<std::string> values;
  for (int64_t value = first; value <= last; ++value)
    values.push_back(absl::StrCat(value));
  return values;
}

absl::Status SetField(const FieldPath& path, const std::string& text,
                      pb::Message& message) {
  pb::Message& holder = Holder(path, message);
  const Field& field = *path.back();
  if (!field.is_repeated()) return Put(holder, field, text);
  holder.GetReflection()->ClearField(&holder, &field);
  for (const absl::string_view item : absl::StrSplit(text, ',')) {
    ASSIGN_OR_RETURN(const std::vector<std::string> values,
                     ExpandRange(std::string(item), kMaxListed));
    for (const std::string& value : values)
      RETURN_IF_ERROR(Put(holder, field, value));
  }
  return absl::OkStatus();
}

}  // namespace graphinfo
