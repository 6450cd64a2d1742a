#include "client/cli/flags.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "client/io/graph_sets.h"
#include "client/io/model_file.h"
#include "client/io/pair_inputs.h"

namespace graphinfo {
namespace {

using Field = pb::FieldDescriptor;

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

bool IsPairs(const Field& field) {
  return field.message_type() == v1::PairValues::descriptor();
}

bool IsModel(const Field& field) {
  return field.message_type() == v1::TrainedModel::descriptor();
}

// For the flags whose file is read on its own. Returns whether this was one.
absl::StatusOr<bool> FillFromFile(const Flag& flag, const std::string& source,
                                  const ReadOptions& options,
                                  pb::Message& message,
                                  std::vector<std::string>& summaries) {
  const auto part = [&](const Field* field) {
    return message.GetReflection()->MutableMessage(&message, field);
  };
  if (IsPairs(flag.field())) {
    ASSIGN_OR_RETURN(
        const std::string summary,
        LoadPairs({flag.name, source}, options,
                  *static_cast<v1::PairValues*>(part(&flag.field()))));
    summaries.push_back(absl::StrCat(flag.name, ": ", summary));
    return true;
  }
  if (IsModel(flag.field())) {
    ASSIGN_OR_RETURN(*static_cast<v1::TrainedModel*>(part(&flag.field())),
                     At(flag.name, LoadModel(source)));
    return true;
  }
  if (flag.name == "pairs") {
    ASSIGN_OR_RETURN(*static_cast<v1::Array*>(part(&flag.field())),
                     At(flag.name, LoadIdPairs(source, options)));
    return true;
  }
  const Field* sparse =
      message.GetDescriptor()->FindFieldByName("sparse_features");
  if (flag.name != "features" || sparse == nullptr) return false;
  ASSIGN_OR_RETURN(std::optional<v1::SparseTable> table,
                   At("features: " + source, LoadSparse(source, options)));
  if (!table) return false;
  summaries.push_back(absl::StrCat("features: ", table->counts().shape(0),
                                   " rows, ", table->width(), " columns of ",
                                   source));
  static_cast<v1::SparseTable*>(part(sparse))->Swap(&*table);
  return true;
}

Flag Describe(std::string name, FieldPath path) {
  const Field& field = *path.back();
  Flag flag{std::move(name), std::move(path), "INTEGER"};
  if (IsArray(field)) flag.value_name = "ARRAY";
  if (IsGraph(field)) flag.value_name = "GRAPH";
  if (IsPairs(field) || IsModel(field)) flag.value_name = "FILE";
  if (field.type() == Field::TYPE_DOUBLE) flag.value_name = "NUMBER";
  if (field.type() == Field::TYPE_STRING) flag.value_name = "TEXT";
  if (field.enum_type() != nullptr) flag.value_name = "NAME";
  if (field.is_repeated()) flag.value_name += IsGraph(field) ? "S" : ",...";
  return flag;
}

void AddFlags(const pb::Descriptor& message, const std::string& prefix,
              FieldPath path, std::vector<Flag>& flags);

// The help's footer describes these once for all inputs.
void AddSampleFlags(const std::string& name, FieldPath path,
                    std::vector<Flag>& flags) {
  path.push_back(path.back()->message_type()->FindFieldByName("sample"));
  const size_t first = flags.size();
  AddFlags(*path.back()->message_type(), name + ".sample.", path, flags);
  for (Flag& flag : std::span(flags).subspan(first)) flag.listed = false;
}

// The file gives the other fields.
void AddGraphFlags(const std::string& name, const FieldPath& path,
                   std::vector<Flag>& flags) {
  flags.push_back(Describe(name, path));
  if (path.back()->is_repeated()) return;
  AddSampleFlags(name, path, flags);
  for (const char* part : {"nodes", "directed", "sum_repeats"}) {
    FieldPath longer = path;
    longer.push_back(v1::Graph::descriptor()->FindFieldByName(part));
    flags.push_back(Describe(
        (name == "graph" ? "" : name + ".") + KebabCase(part), longer));
  }
}

void AddFlags(const pb::Descriptor& message, const std::string& prefix,
              FieldPath path, std::vector<Flag>& flags) {
  path.push_back(nullptr);
  for (int i = 0; i < message.field_count(); ++i) {
    const Field& field = *(path.back() = message.field(i));
    const std::string name = prefix + KebabCase(field.name());
    if (IsGraph(field)) {
      AddGraphFlags(name, path, flags);
      continue;
    }
    // The file of --features says which form it has.
    if (field.message_type() == v1::SparseTable::descriptor()) continue;
    if (field.message_type() != nullptr && !IsArray(field) && !IsPairs(field) &&
        !IsModel(field)) {
      AddFlags(*field.message_type(), name + ".", path, flags);
      continue;
    }
    flags.push_back(Describe(name, path));
    flags.back().listed = !name.starts_with("model1.");
    if (IsArray(field) && path.size() == 1) AddSampleFlags(name, path, flags);
  }
}

}  // namespace

std::string Flag::Help() const {
  std::string help = CommentOn(field());
  if (IsPairs(field()))
    help +=
        " Two columns of ids and then numbers, or a .npy file of [n, n, "
        "columns].";
  if (IsModel(field()))
    help += " The model.pb that --output wrote, or its folder.";
  if (field().enum_type() == nullptr) return help;
  for (const auto* choice : Choices(field()))
    absl::StrAppend(&help, "\n", ChoiceName(choice), ": ", CommentOn(*choice));
  return help;
}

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
  std::vector<std::string> summaries;
  std::vector<NamedSource> inputs;
  std::vector<v1::Array*> targets;
  std::vector<std::pair<GraphInput, v1::Graph*>> graphs;
  const auto given = [&](const char* name) {
    return std::ranges::any_of(flags, [&](const Flag& flag) {
      return flag.value && flag.path[0]->name() == name;
    });
  };
  for (const Flag& flag : flags) {
    if (!flag.value) continue;
    if (options.drop_missing &&
        (flag.name == "speed" || flag.name == "density" || flag.name == "mask"))
      return Invalid("--drop-missing: would take rows out of the grid ",
                     flag.name);
    pb::Message& message = Holder(flag.path, request);
    ASSIGN_OR_RETURN(const bool filled, FillFromFile(flag, *flag.value, options,
                                                     message, summaries));
    if (filled) continue;
    if (IsGraph(flag.field()) && flag.field().is_repeated()) {
      ASSIGN_OR_RETURN(GraphSet set,
                       LoadGraphs({flag.name, *flag.value}, options));
      const Field* labels = request.GetDescriptor()->FindFieldByName("labels");
      if (labels != nullptr && set.labels && !given("labels")) {
        request.GetReflection()
            ->MutableMessage(&request, labels)
            ->CopyFrom(*set.labels);
        set.summary += ", with their labels";
      }
      for (v1::Graph& graph : set.graphs)
        static_cast<v1::Graph*>(
            message.GetReflection()->AddMessage(&message, &flag.field()))
            ->Swap(&graph);
      summaries.push_back(absl::StrCat(flag.name, ": ", set.summary));
      continue;
    }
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
          {flag.name, *flag.value,
           flag.name == "labels" || flag.name == "split",
           flag.path.size() == 1 &&
               (given("graphs") ||
                request.GetDescriptor()->FindFieldByName("graph") != nullptr),
           flag.name == "node-covariates", given("graphs")});
      targets.push_back(static_cast<v1::Array*>(
          message.GetReflection()->MutableMessage(&message, &flag.field())));
      continue;
    }
    RETURN_IF_ERROR(
        At("--" + flag.name, SetField(flag.path, *flag.value, request)));
  }
  for (const auto& [input, graph] : graphs) {
    ASSIGN_OR_RETURN(const std::string summary,
                     LoadGraph(input, options, *graph));
    summaries.push_back(absl::StrCat(input.field, ": ", summary));
  }
  // Otherwise the inputs are separate samples, such as x and y without labels.
  const auto takes = [&](const char* name) {
    return std::ranges::contains(flags, name, &Flag::name);
  };
  ReadOptions reading = options;
  reading.paired = takes("given") || takes("steps") ||
                   (takes("labels") && (given("labels") || !takes("y")));
  ASSIGN_OR_RETURN(std::vector<LoadedInput> loaded,
                   LoadInputs(inputs, reading));
  for (size_t i = 0; i < loaded.size(); ++i) {
    if (targets[i]->has_sample())
      return Invalid("--", inputs[i].field,
                     ": give it or its sample, not both");
    *targets[i] = std::move(loaded[i].array);
    // A few numbers of a model need no echo.
    if (inputs[i].field.find('.') == std::string::npos ||
        loaded[i].summary.find(" of ") != std::string::npos)
      summaries.push_back(
          absl::StrCat(inputs[i].field, ": ", loaded[i].summary));
  }
  return summaries;
}

}  // namespace graphinfo
