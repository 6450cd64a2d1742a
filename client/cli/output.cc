#include "client/cli/output.h"

#include <array>
#include <charconv>
#include <vector>

#include "client/io/files.h"
#include "client/io/npy.h"
#include "proto/arrays.h"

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
  for (const auto& [path, array] : ArraysIn(response)) {
    ASSIGN_OR_RETURN(const ArrayView view, ViewOf(*array));
    RETURN_IF_ERROR(format == ArrayFormat::kNpy
                        ? WriteNpy(folder / (path + ".npy"), view)
                        : WriteFile(folder / (path + ".csv"), {CsvText(view)}));
  }
  return absl::OkStatus();
}

}  // namespace graphinfo
