#include "client/cli/output.h"

#include <google/protobuf/util/json_util.h>

#include <array>
#include <charconv>
#include <vector>

#include "client/cli/report.h"
#include "client/io/files.h"
#include "client/io/model_file.h"
#include "client/io/npy.h"
#include "proto/arrays.h"
#include "proto/csv.h"

namespace graphinfo {
namespace {

// Each number has the fewest digits that read back the same.
std::string CsvText(const ArrayView& array) {
  const size_t rows = array.layout.shape(0);
  const bool whole = array.layout.dtype() == v1::DATA_TYPE_INT32;
  std::vector<double> row(rows == 0 ? 0 : array.size() / rows);
  std::string text;
  for (size_t i = 0; i < rows; ++i) {
    array.CopyTo(row, i * row.size());
    for (const double value : row) {
      std::array<char, 32> digits{};
      text.append(digits.data(),
                  whole
                      ? std::to_chars(digits.begin(), digits.end(),
                                      static_cast<int32_t>(value))
                            .ptr
                      : std::to_chars(digits.begin(), digits.end(), value).ptr);
      text += ',';
    }
    if (!row.empty()) text.back() = '\n';
  }
  return text;
}

}  // namespace

absl::Status SaveArrays(pb::Message& response,
                        const std::filesystem::path& folder,
                        ArrayFormat format) {
  if (const auto* field = response.GetDescriptor()->FindFieldByName("model");
      field != nullptr &&
      field->message_type() == v1::TrainedModel::descriptor())
    RETURN_IF_ERROR(
        SaveModel(static_cast<const v1::TrainedModel&>(
                      response.GetReflection()->GetMessage(response, field)),
                  folder));
  for (const auto& [path, array] : ArraysIn(response)) {
    if (!array->strings().empty()) {
      const int columns = array->shape_size() == 2 ? array->shape(1) : 1;
      std::string text;
      for (int count = 0; const std::string& cell : array->strings())
        absl::StrAppend(&text, CsvCell(cell),
                        ++count % columns == 0 ? "\n" : ",");
      RETURN_IF_ERROR(WriteFile(folder / (path + ".csv"), {text}));
      continue;
    }
    ASSIGN_OR_RETURN(const ArrayView view, ViewOf(*array));
    RETURN_IF_ERROR(format == ArrayFormat::kNpy
                        ? WriteNpy(folder / (path + ".npy"), view)
                        : WriteFile(folder / (path + ".csv"), {CsvText(view)}));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> RequestJson(pb::Message& request) {
  constexpr size_t kMaxBytes = 4 << 20;
  std::vector<std::pair<v1::Array*, std::string>> set_aside;
  for (const auto& [path, array] : ArraysIn(request)) {
    if (array->raw().size() > kMaxBytes)
      set_aside.emplace_back(array, std::exchange(*array->mutable_raw(), ""));
  }
  std::string json;
  const auto status = pb::util::MessageToJsonString(request, &json);
  for (auto& [array, bytes] : set_aside) array->set_raw(std::move(bytes));
  if (!status.ok()) return absl::InternalError(status.ToString());
  return json;
}

absl::Status SaveRun(const pb::MethodDescriptor& method,
                     const std::string& request, pb::Message& response,
                     const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(const std::string json, Json(response));
  return WriteFile(
      folder / "run.json",
      {R"({"format": 1, "method": ")", method.name(),
       "\",\n\"response\": ", json, ",\"request\": ", request, "}\n"});
}

}  // namespace graphinfo
