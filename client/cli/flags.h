#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/io/inputs.h"
#include "core/base/status.h"
#include "proto/fields.h"

// A request's fields as command-line flags.

namespace graphinfo {

struct Flag {
  const pb::FieldDescriptor& field() const { return *path.back(); }
  bool is_switch() const {
    return field().type() == pb::FieldDescriptor::TYPE_BOOL;
  }
  std::string Help() const;

  // Without dashes: "drop-copies", "model.block-model.shares".
  std::string name;
  FieldPath path;
  std::string value_name;
  std::optional<std::string> value = {};  // As typed.
  bool listed = true;                     // In the help.
};

// TwoSampleTest is "two-sample-test", and so is two_sample_test.
std::string KebabCase(std::string_view name);

std::vector<Flag> FlagsOf(const pb::Descriptor& request);

// Sets the field of each flag that has a value. Returns a line on each array.
absl::StatusOr<std::vector<std::string>> FillRequest(
    std::span<const Flag> flags, const ReadOptions& options,
    pb::Message& request);

}  // namespace graphinfo
