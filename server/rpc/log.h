#pragma once

#include <string>
#include <string_view>

// The log is a JSON object on each line of standard error.

namespace graphinfo {

// From then on that holds for spdlog's default logger, and for gRPC's messages.
void StartLog(bool warnings_only);
// Members of an object, already in JSON.
void LogMembers(const std::string& members);

// With its quotes. Bytes beyond ASCII become "?", as they may not be UTF-8.
std::string JsonText(std::string_view text);

}  // namespace graphinfo
