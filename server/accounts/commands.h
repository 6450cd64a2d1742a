#pragma once

#include <filesystem>
#include <string>

#include "core/base/status.h"

// The administrator's subcommands. Each returns what to print.

namespace graphinfo {

struct AccountCommand {
  std::filesystem::path state_folder;
  std::string subject = {};  // A user, or a token's id.
  // For Invite, where the running server's will not do.
  std::string address = {};
  std::filesystem::path certificate = {};
};

absl::StatusOr<std::string> AddToken(const AccountCommand& command);
absl::StatusOr<std::string> ListTokens(const AccountCommand& command);
absl::StatusOr<std::string> RevokeToken(const AccountCommand& command);
// A connection file, with a new token.
absl::StatusOr<std::string> Invite(const AccountCommand& command);

}  // namespace graphinfo
