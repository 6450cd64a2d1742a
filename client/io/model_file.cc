#include "client/io/model_file.h"

#include "client/io/files.h"

namespace graphinfo {

constexpr char kName[] = "model.pb";

absl::Status SaveModel(const v1::TrainedModel& model,
                       const std::filesystem::path& folder) {
  return WriteFile(folder / kName, {model.SerializeAsString()});
}

absl::StatusOr<v1::TrainedModel> LoadModel(std::filesystem::path path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    path /= kName;
  ASSIGN_OR_RETURN(FileReader file, At(path, FileReader::Open(path)));
  ASSIGN_OR_RETURN(const std::string bytes, At(path, file.ReadAll()));
  v1::TrainedModel model;
  if (!model.ParseFromString(bytes) || model.format() == 0 ||
      !model.has_weights())
    return Invalid(path.string(), ": is no graphinfo model, or is cut short");
  return model;
}

}  // namespace graphinfo
