#pragma once

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define RETURN_IF_ERROR(expression)                                      \
  do {                                                                   \
    if (absl::Status failure = (expression); !failure.ok()) [[unlikely]] \
      return failure;                                                    \
  } while (false)

// ASSIGN_OR_RETURN(const Tree tree, BuildTree(...));
#define ASSIGN_OR_RETURN(target, expression) \
  GRAPHINFO_ASSIGN(GRAPHINFO_JOIN(result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define GRAPHINFO_ASSIGN(result, target, expression) \
  auto result = (expression);                        \
  if (!result.ok()) [[unlikely]]                     \
    return std::move(result).status();               \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define GRAPHINFO_JOIN(a, b) GRAPHINFO_JOIN_EXPANDED(a, b)
#define GRAPHINFO_JOIN_EXPANDED(a, b) a##b

namespace graphinfo {

// Bad input. The message starts with the field, and says what to do.
template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Work beyond a limit, which the message names.
template <typename... Parts>
absl::Status TooLarge(const Parts&... parts) {
  return absl::ResourceExhaustedError(absl::StrCat(parts...));
}

// The same result, with "place: " before the message of an error.
inline absl::Status At(const std::string& place, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(place, ": ", status.message())};
}
template <typename T>
absl::StatusOr<T> At(const std::string& place, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return At(place, result.status());
}

}  // namespace graphinfo
