#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/status.h"

namespace graphinfo {

struct TokenInfo {
  std::string id;  // The start of its hash, which is no secret.
  std::string user;
  std::string made;
};

// A file for each token, named by its SHA-256. Nothing is cached, so a change
// by any process holds at once.
class Tokens {
 public:
  explicit Tokens(std::filesystem::path state_folder)
      : state_(std::move(state_folder)) {}

  // Returns the token, which cannot be had again.
  absl::StatusOr<std::string> Add(const std::string& user) const;
  std::vector<TokenInfo> List() const;
  // By its id, or all of a user's. Returns how many.
  absl::StatusOr<int> Revoke(const std::string& id_or_user) const;

  // The user that the value of an Authorization header stands for.
  absl::StatusOr<std::string> UserOf(std::string_view authorization) const;

  // Sees that the folder's owner has one, where their clients look for it.
  absl::Status MakeOwn() const;

 private:
  absl::StatusOr<TokenInfo> Read(const std::string& hash) const;

  std::filesystem::path state_;
};

}  // namespace graphinfo
