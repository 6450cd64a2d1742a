#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "proto/schema.h"

// A request's fields by name and their values as text, for flags and sweeps.

namespace graphinfo {

// From a message down to one of its fields.
using FieldPath = std::vector<const pb::FieldDescriptor*>;

bool IsArray(const pb::FieldDescriptor& field);
bool IsGraph(const pb::FieldDescriptor& field);

// A dotted name, in snake or kebab case. "x.n" is short for "x.sample.n".
absl::StatusOr<FieldPath> FindField(const pb::Descriptor& message,
                                    const std::string& name);

// The message that holds the last field of the path, made if need be.
pb::Message& Holder(const FieldPath& path, pb::Message& message);

// A finite number that is the whole text.
std::optional<double> NumberOf(const std::string& text);

// Replaces a field that is no message. Commas split the values of a list.
absl::Status SetField(const FieldPath& path, const std::string& text,
                      pb::Message& message);

// The whole numbers of "1..5", or else the text itself.
absl::StatusOr<std::vector<std::string>> ExpandRange(const std::string& text,
                                                     int64_t most);

}  // namespace graphinfo
