#include "client/cli/report.h"

#include <google/protobuf/text_format.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/text_tables.h"
#include "graphinfo/v1/dependence.pb.h"
#include "graphinfo/v1/training.pb.h"
#include "proto/arrays.h"
#include "proto/fields.h"

namespace graphinfo {
namespace {

using Field = pb::FieldDescriptor;

constexpr int kNameWidth = 18;
constexpr size_t kShownRows = 5;
constexpr size_t kShownColumns = 8;
constexpr size_t kMaxJsonElements = 1000;

// `index` is -1 for a singular field.
std::string ScalarText(const pb::Message& message, const Field& field,
                       int index) {
  const pb::Reflection& reflection = *message.GetReflection();
  if (field.type() == Field::TYPE_DOUBLE) {
    return absl::StrFormat(
        "%.6g", index < 0
                    ? reflection.GetDouble(message, &field)
                    : reflection.GetRepeatedDouble(message, &field, index));
  }
  if (field.type() == Field::TYPE_STRING) {
    return index < 0 ? reflection.GetString(message, &field)
                     : reflection.GetRepeatedString(message, &field, index);
  }
  if (field.enum_type() != nullptr && index < 0)
    return ShortName(*reflection.GetEnum(message, &field));
  std::string text;
  pb::TextFormat::PrintFieldValueToString(message, &field, index, &text);
  return text;
}

std::string ArrayText(const v1::Array& array) {
  const absl::StatusOr<ArrayView> view = ViewOf(array);
  std::string text = absl::StrJoin(array.shape(), " by ");
  if (const int count = array.strings_size(); count > 0) {
    if (array.shape_size() == 2 && array.shape(1) == 2) {
      for (int i = 0; i < std::min<int>(count, 2 * kShownRows); i += 2)
        absl::StrAppend(&text, "\n  ", array.strings(i), ", ",
                        array.strings(i + 1));
      return text;
    }
    const auto end =
        array.strings().begin() + std::min<int>(count, kShownColumns);
    return absl::StrCat(count, " values\n  ",
                        absl::StrJoin(array.strings().begin(), end, ", "),
                        end == array.strings().end() ? "" : " ...");
  }
  if (!view.ok() || view->size() == 0) return text;
  const bool is_vector = array.shape_size() == 1;
  const size_t rows = is_vector ? 1 : array.shape(0);
  const size_t columns = view->size() / rows;
  const bool whole = array.dtype() == v1::DATA_TYPE_INT32;
  if (is_vector) text += " values";
  for (size_t i = 0; i < std::min(rows, kShownRows); ++i) {
    std::vector<double> row(std::min(columns, kShownColumns));
    view->CopyTo(row, i * columns);
    text += "\n ";
    for (const double value : row)
      absl::StrAppendFormat(&text, " %10.*g", whole ? 10 : 5, value);
    if (columns > row.size()) text += " ...";
  }
  if (rows > kShownRows) absl::StrAppendFormat(&text, "\n  %10s", "...");
  return text;
}

// Sentences are broken to stay beside the names.
std::string Wrapped(const std::string& text, size_t margin) {
  std::string out;
  size_t column = margin;
  for (const absl::string_view word : absl::StrSplit(text, ' ')) {
    if (column > margin && column + word.size() > 80) {
      out.back() = '\n';
      out.append(column = margin, ' ');
    }
    absl::StrAppend(&out, word, " ");
    column += word.size() + 1;
  }
  out.pop_back();
  return out;
}

// Arrays whose elements name the rows of those that follow.
bool StartsTable(const Field& field) {
  constexpr std::array kNames = {"depths",       "sizes",  "deformations",
                                 "block_counts", "motifs", "covariates"};
  return IsArray(field) && std::ranges::count(kNames, field.name()) > 0;
}

bool EndsTable(const Field& field) {
  constexpr std::array kNames = {"degree_profiles", "pooled_limit",
                                 "weights",         "shares",
                                 "graphon",         "residual_graphon"};
  return !IsArray(field) || StartsTable(field) ||
         std::ranges::count(kNames, field.name()) > 0;
}

// The table that starts at field `next`. Moves `next` past it.
std::string TableText(const pb::Message& message, int& next) {
  const pb::Reflection& reflection = *message.GetReflection();
  Lines lines(2);
  const int first = next;
  for (size_t rows = 0; next < message.GetDescriptor()->field_count(); ++next) {
    const Field& field = *message.GetDescriptor()->field(next);
    if (next > first && EndsTable(field)) break;
    const auto& array =
        static_cast<const v1::Array&>(reflection.GetMessage(message, &field));
    const std::vector<double> values =
        ToDoubles(array).value_or(std::vector<double>());
    if (values.empty() && array.strings().empty()) continue;
    if (rows == 0)
      lines.resize((rows = values.size() + array.strings_size()) + 2);
    const size_t cut = field.name().rfind('_');
    lines[0].push_back(
        cut == std::string::npos ? "" : field.name().substr(0, cut + 1));
    lines[1].push_back(field.name().substr(cut + 1));
    const size_t width = values.size() / rows;
    const int digits = field.name() == "log_evidence"      ? 9
                       : field.name() == "expected_counts" ? 6
                       : field.name() == "coefficients"    ? 4
                                                           : 3;
    const auto add = [&](std::string* out, double value) {
      absl::StrAppendFormat(out, "%.*g",
                            value == std::trunc(value) ? 10 : digits, value);
    };
    for (size_t i = 0; i < rows; ++i) {
      lines[i + 2].push_back(
          width == 0
              ? array.strings(static_cast<int>(i))
              : absl::StrJoin(std::span(values).subspan(i * width, width), " ",
                              add));
    }
  }
  return lines[1].empty() ? "" : absl::StrCat(Aligned(lines), "\n");
}

std::string ProvenanceText(const v1::Provenance& provenance) {
  const std::map<std::string, std::string> options(provenance.options().begin(),
                                                   provenance.options().end());
  return absl::StrFormat("%s (%.3g s)\n",
                         absl::StrJoin(options, " ", absl::PairFormatter("=")),
                         provenance.compute_seconds());
}

void AddFields(const pb::Message& message, const std::string& indent,
               std::string& out);

// The first few of a list of messages.
void AddItems(const pb::Message& message, const Field& field,
              const std::string& indent, std::string& out) {
  constexpr int kShownItems = 3;
  const int count = message.GetReflection()->FieldSize(message, &field);
  for (int i = 0; i < std::min(count, kShownItems); ++i) {
    absl::StrAppend(&out, indent, field.name(), ".", i, "\n");
    AddFields(message.GetReflection()->GetRepeatedMessage(message, &field, i),
              indent + "  ", out);
  }
  if (count > kShownItems)
    absl::StrAppend(&out, indent, "... of ", count, " ", field.name(), "\n");
}

void AddFields(const pb::Message& message, const std::string& indent,
               std::string& out) {
  const pb::Reflection& reflection = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    while (StartsTable(*message.GetDescriptor()->field(i))) {
      const std::string table = TableText(message, i);
      absl::StrAppend(
          &out,
          table.empty() || out.empty() || out.ends_with("\n\n") ? "" : "\n",
          table);
    }
    const Field& field = *message.GetDescriptor()->field(i);
    const auto add = [&](const std::string& text) {
      absl::StrAppendFormat(&out, "%-*s %s\n", kNameWidth,
                            indent + field.name(), text);
    };
    const pb::Descriptor* type = field.message_type();
    if (field.is_repeated()) {
      std::vector<std::string> items(
          type == nullptr ? reflection.FieldSize(message, &field) : 0);
      for (size_t j = 0; j < items.size(); ++j)
        items[j] = ScalarText(message, field, static_cast<int>(j));
      if (!items.empty()) add(absl::StrJoin(items, ", "));
      if (type != nullptr && type != v1::Warning::descriptor())
        AddItems(message, field, indent, out);
    } else if ((field.has_presence() &&
                !reflection.HasField(message, &field)) ||
               type == v1::GraphModel::descriptor()) {
      continue;
    } else if (type == v1::TrainedModel::descriptor()) {
      add("--output DIR saves it as DIR/model.pb");
    } else if (type == nullptr) {
      if (message.GetDescriptor() != v1::Graph::descriptor())
        add(Wrapped(ScalarText(message, field, -1), kNameWidth + 1));
    } else if (const pb::Message& part = reflection.GetMessage(message, &field);
               type == v1::Array::descriptor()) {
      add(ArrayText(static_cast<const v1::Array&>(part)));
    } else if (type == v1::Provenance::descriptor()) {
      if (!out.ends_with("\n\n")) out += '\n';
      out += ProvenanceText(static_cast<const v1::Provenance&>(part));
    } else {
      absl::StrAppend(&out, indent, field.name(), "\n");
      AddFields(part, indent + "  ", out);
    }
  }
}

// The most telling first, since the arrays are in the order of the columns.
std::string RankingReport(const v1::RankFeaturesResponse& response) {
  constexpr size_t kShownFeatures = 40;
  const auto numbers = [](const v1::Array& array) {
    return ToDoubles(array).value_or(std::vector<double>());
  };
  const std::vector<double> ranking = numbers(response.ranking());
  const std::vector<double> values = numbers(response.values());
  const std::vector<double> intervals = numbers(response.intervals());
  const std::vector<double> p_values = numbers(response.p_values());
  Lines lines = {{"feature", "value", "lower", "upper", "p_value"}};
  lines[0].resize(p_values.empty() ? 4 : 5);
  for (size_t rank = 0; rank < std::min(ranking.size(), kShownFeatures);
       ++rank) {
    const auto j = static_cast<size_t>(ranking[rank]);
    auto& line = lines.emplace_back();
    line.push_back(response.ranked_names().empty()
                       ? absl::StrCat("column ", j)
                       : response.ranked_names(static_cast<int>(rank)));
    const auto add = [&](const std::vector<double>& all, size_t at) {
      line.push_back(at < all.size() && !std::isnan(all[at])
                         ? absl::StrFormat("%.3g", all[at])
                         : "");
    };
    add(values, j);
    add(intervals, 2 * j);
    add(intervals, 2 * j + 1);
    add(p_values, j);
  }
  if (ranking.size() > kShownFeatures)
    lines.push_back({absl::StrCat("... of ", ranking.size())});
  return absl::StrCat(Aligned(lines), "\n",
                      ProvenanceText(response.provenance()));
}

}  // namespace

std::string Report(const pb::Message& response) {
  if (const auto* ranked =
          dynamic_cast<const v1::RankFeaturesResponse*>(&response);
      ranked != nullptr && ranked->ranking().has_raw())
    return RankingReport(*ranked);
  std::string out;
  AddFields(response, "", out);
  return out;
}

absl::StatusOr<std::string> Json(pb::Message& response) {
  for (const auto& [path, array] : ArraysIn(response)) {
    if (array->raw().size() > kMaxJsonElements * ElementBytes(array->dtype()))
      array->clear_raw();
    if (std::cmp_greater(array->strings_size(), kMaxJsonElements))
      array->clear_strings();
    RawToList(*array);
  }
  pb::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  const auto status = pb::util::MessageToJsonString(response, &json, options);
  if (!status.ok()) return absl::InternalError(status.ToString());
  return json;
}

std::vector<std::string> WarningsOf(const pb::Message& response) {
  const Field* field = response.GetDescriptor()->FindFieldByName("warnings");
  std::vector<std::string> messages(
      response.GetReflection()->FieldSize(response, field));
  for (int i = 0; i < std::ssize(messages); ++i) {
    messages[i] =
        static_cast<const v1::Warning&>(
            response.GetReflection()->GetRepeatedMessage(response, field, i))
            .message();
  }
  return messages;
}

}  // namespace graphinfo
