#include "client/cli/flags.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/io/graph_inputs.h"
#include "client/io/records.h"

namespace graphinfo {
namespace {

using Field = pb::FieldDescriptor;

bool IsArray(const Field& field) {
  return field.message_type() == v1::Array::descriptor();
}

bool IsGraph(const Field& field) {
  return field.message_type() == v1::Graph::descriptor();
}

// All but the zero value, which means "not given".
std::vector<const pb::EnumValueDescriptor*> Choices(const Field& field) {
  std::vector<const pb::EnumValueDescriptor*> choices;
  for (int i = 1; i < field.enum_type()->value_count(); ++i)
    choices.push_back(field.enum_type()->value(i));
  return choices;
}

std::string ChoiceName(const pb::EnumValueDescriptor* choice) {
  return KebabCase(ShortName(*choice));
}

Flag Describe(std::string name, std::vector<const Field*> path) {
  const Field& field = *path.back();
  Flag flag{std::move(name), std::move(path), "INTEGER", CommentOn(field)};
  if (IsArray(field)) flag.value_name = "ARRAY";
  if (IsGraph(field)) flag.value_name = "GRAPH";
  if (field.type() == Field::TYPE_DOUBLE) flag.value_name = "NUMBER";
  if (field.type() == Field::TYPE_STRING) flag.value_name = "TEXT";
  if (field.enum_type() != nullptr) {
    flag.value_name = "NAME";
    for (const auto* choice : Choices(field))
      absl::StrAppend(&flag.help, "\n", ChoiceName(choice), ": ",
                      CommentOn(*choice));
  }
  if (field.is_repeated()) flag.value_name += ",...";
  return flag;
}

// The file gives the other fields.
void AddGraphFlags(const std::string& name,
                   const std::vector<const Field*>& path,
                   std::vector<Flag>& flags) {
  flags.push_back(Describe(name, path));
  for (const char* part : {"nodes", "directed", "sum_repeats"}) {
    std::vector<const Field*> longer = path;
    longer.push_back(v1::Graph::descriptor()->FindFieldByName(part));
    flags.push_back(Describe(
        (name == "graph" ? "" : name + ".") + KebabCase(part), longer));
  }
}

void AddFlags(const pb::Descriptor& message, const std::string& prefix,
              std::vector<const Field*> path, std::vector<Flag>& flags) {
  path.push_back(nullptr);
  for (int i = 0; i < message.field_count(); ++i) {
    const Field& field = *(path.back() = message.field(i));
    const std::string name = prefix + KebabCase(field.name());
    if (IsGraph(field)) {
      AddGraphFlags(name, path, flags);
      continue;
    }
    if (field.message_type() != nullptr && !IsArray(field)) {
      AddFlags(*field.message_type(), name + ".", path, flags);
      continue;
    }
    flags.push_back(Describe(name, path));
    if (!IsArray(field)) continue;
    std::vector<const Field*> to_sample = path;
    to_sample.push_back(v1::Array::descriptor()->FindFieldByName("sample"));
    const size_t first = flags.size();
    AddFlags(*v1::Sample::descriptor(), name + ".sample.", to_sample, flags);
    for (Flag& flag : std::span(flags).subspan(first)) flag.listed = false;
  }
}

// The message that holds the flag's field.
pb::Message& Holder(const Flag& flag, pb::Message& request) {
  pb::Message* message = &request;
  for (const Field* step : std::span(flag.path).first(flag.path.size() - 1)) {
    message = message->GetReflection()->MutableMessage(message, step);
  }
  return *message;
}

// Sets a singular field, or adds to a repeated one.
absl::Status SetScalar(pb::Message& message, const Flag& flag,
                       const std::string& text) {
  using R = pb::Reflection;
  const Field& field = flag.field();
  const auto put = [&](auto set, auto add, auto value) {
    (message.GetReflection()->*(field.is_repeated() ? add : set))(
        &message, &field, value);
    return absl::OkStatus();
  };
  std::string wanted;
  switch (field.cpp_type()) {
    case Field::CPPTYPE_BOOL:
      return put(&R::SetBool, &R::AddBool, text == "true");
    case Field::CPPTYPE_STRING:
      return put(&R::SetString, &R::AddString, text);
    case Field::CPPTYPE_DOUBLE:
      if (const auto value = ParseNumber(text))
        return put(&R::SetDouble, &R::AddDouble, *value);
      wanted = "a finite number";
      break;
    case Field::CPPTYPE_INT32:
      if (int32_t value = 0; absl::SimpleAtoi(text, &value))
        return put(&R::SetInt32, &R::AddInt32, value);
      wanted = "a whole number below 2^31";
      break;
    case Field::CPPTYPE_UINT32:
      if (uint32_t value = 0; absl::SimpleAtoi(text, &value))
        return put(&R::SetUInt32, &R::AddUInt32, value);
      wanted = "a whole number from 0 to 2^32 - 1";
      break;
    case Field::CPPTYPE_ENUM:
      for (const auto* choice : Choices(field)) {
        if (ChoiceName(choice) == KebabCase(absl::AsciiStrToLower(text)))
          return put(&R::SetEnum, &R::AddEnum, choice);
        absl::StrAppend(&wanted, wanted.empty() ? "one of " : ", ",
                        ChoiceName(choice));
      }
      break;
    default:
      return absl::UnimplementedError(
          absl::StrCat("--", flag.name, ": its type has no flag form"));
  }
  return Invalid("--", flag.name, ": \"", text, "\" is not ", wanted);
}

}  // namespace

std::string KebabCase(std::string_view name) {
  std::string kebab;
  for (const char c : name) {
    if (absl::ascii_isupper(c) && !kebab.empty()) kebab += '-';
    kebab += c == '_' ? '-' : absl::ascii_tolower(c);
  }
  return kebab;
}

std::vector<Flag> FlagsOf(const pb::Descriptor& request) {
  std::vector<Flag> flags;
  AddFlags(request, "", {}, flags);
  return flags;
}

absl::StatusOr<std::vector<std::string>> FillRequest(
    std::span<const Flag> flags, const ReadOptions& options,
    pb::Message& request) {
  std::vector<Input> inputs;
  std::vector<v1::Array*> targets;
  std::vector<std::pair<GraphInput, v1::Graph*>> graphs;
  for (const Flag& flag : flags) {
    if (!flag.value) continue;
    pb::Message& message = Holder(flag, request);
    if (IsGraph(flag.field())) {
      graphs.emplace_back(
          GraphInput{flag.name, *flag.value},
          static_cast<v1::Graph*>(message.GetReflection()->MutableMessage(
              &message, &flag.field())));
      continue;
    }
    if (IsArray(flag.field()) &&
        message.GetDescriptor() == v1::Graph::descriptor()) {
      if (graphs.empty() || graphs.back().second != &message)
        return Invalid("--", flag.name, ": needs the graph that it lists");
      graphs.back().first.nodes = *flag.value;
      continue;
    }
    if (IsArray(flag.field())) {
      inputs.push_back(
          {flag.name, *flag.value, flag.field().name() == "labels"});
      targets.push_back(static_cast<v1::Array*>(
          message.GetReflection()->MutableMessage(&message, &flag.field())));
      continue;
    }
    std::vector<std::string> items = {*flag.value};
    if (flag.field().is_repeated()) items = absl::StrSplit(*flag.value, ',');
    for (const std::string& item : items)
      RETURN_IF_ERROR(SetScalar(message, flag, item));
  }
  std::vector<std::string> summaries;
  for (const auto& [input, graph] : graphs) {
    ASSIGN_OR_RETURN(const std::string summary,
                     LoadGraph(input, options, *graph));
    summaries.push_back(absl::StrCat(input.field, ": ", summary));
  }
  // A method that takes none of these compares separate samples.
  ReadOptions reading = options;
  reading.paired = std::ranges::any_of(flags, [](const Flag& flag) {
    return flag.name == "labels" || flag.name == "given" ||
           flag.name == "steps";
  });
  ASSIGN_OR_RETURN(std::vector<LoadedInput> loaded,
                   LoadInputs(inputs, reading));
  for (size_t i = 0; i < loaded.size(); ++i) {
    if (targets[i]->has_sample())
      return Invalid("--", inputs[i].field,
                     ": give it or its sample, not both");
    *targets[i] = std::move(loaded[i].array);
    summaries.push_back(absl::StrCat(inputs[i].field, ": ", loaded[i].summary));
  }
  return summaries;
}

}  // namespace graphinfo
