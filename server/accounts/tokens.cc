#include "server/accounts/tokens.h"

#include <openssl/rand.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "server/datasets/store.h"
#include "server/system/state_folder.h"

namespace graphinfo {
namespace {

constexpr char kFolder[] = "tokens";
constexpr char kFormat[] = "graphinfo token 1";
constexpr size_t kIdLength = 12;

template <size_t kSize>
std::string Hex(const std::array<unsigned char, kSize>& bytes) {
  return absl::BytesToHexString(
      {reinterpret_cast<const char*>(bytes.data()), kSize});
}

// A token is too random to guess, so it needs no salt and no slow hash.
std::string HashOf(absl::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(),
         digest.data());
  return Hex(digest);
}

}  // namespace

absl::StatusOr<std::string> Tokens::Add(const std::string& user) const {
  RETURN_IF_ERROR(CheckOwner(user));
  std::array<unsigned char, 24> secret{};
  if (RAND_bytes(secret.data(), secret.size()) != 1)
    return absl::InternalError("the system gave no random bytes");
  std::string token = absl::StrCat("gi_", Hex(secret));
  const std::string now =
      absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(), absl::UTCTimeZone());
  RETURN_IF_ERROR(MakeFolder(state_ / kFolder));
  RETURN_IF_ERROR(
      PublishFile(state_ / kFolder / HashOf(token),
                  absl::StrCat(kFormat, "\n", user, "\n", now, "\n"), true));
  return token;
}

absl::StatusOr<TokenInfo> Tokens::Read(const std::string& hash) const {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(state_ / kFolder / hash));
  const std::vector<std::string> lines = absl::StrSplit(text, '\n');
  if (lines.size() < 3 || lines[0] != kFormat)
    return absl::DataLossError("is no token");
  return TokenInfo{hash.substr(0, kIdLength), lines[1], lines[2]};
}

std::vector<TokenInfo> Tokens::List() const {
  std::vector<TokenInfo> all;
  for (const std::string& hash : NamesIn(state_ / kFolder)) {
    if (absl::StatusOr<TokenInfo> token = Read(hash); token.ok())
      all.push_back(*std::move(token));
  }
  std::ranges::stable_sort(all, {}, &TokenInfo::user);
  return all;
}

absl::StatusOr<int> Tokens::Revoke(const std::string& id_or_user) const {
  int count = 0;
  for (const std::string& hash : NamesIn(state_ / kFolder)) {
    const absl::StatusOr<TokenInfo> token = Read(hash);
    if (!token.ok() || (token->id != id_or_user && token->user != id_or_user))
      continue;
    RETURN_IF_ERROR(Unpublish(state_ / kFolder / hash));
    ++count;
  }
  if (count == 0)
    return Invalid("no token in ", state_.string(),
                   " has that id or user; see graphinfo-server token list");
  return count;
}

absl::StatusOr<std::string> Tokens::UserOf(
    std::string_view authorization) const {
  absl::string_view text(authorization.data(), authorization.size());
  // A browser sends it as a password, after any name.
  std::string basic;
  if (absl::StartsWithIgnoreCase(text, "basic ") &&
      absl::Base64Unescape(text.substr(6), &basic)) {
    text = basic.erase(0, basic.rfind(':') + 1);
  } else if (absl::StartsWithIgnoreCase(text, "bearer ")) {
    text.remove_prefix(7);
  } else {
    return absl::UnauthenticatedError(kNoToken);
  }
  absl::StatusOr<TokenInfo> token =
      Read(HashOf(absl::StripAsciiWhitespace(text)));
  if (token.ok()) return std::move(token->user);
  return absl::UnauthenticatedError(
      "the token is not this server's, or has been revoked");
}

absl::Status Tokens::MakeOwn() const {
  if (UserOf("Bearer " + OwnToken(state_)).ok()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string token, Add(kLocalOwner));
  return PublishFile(state_ / kOwnTokenFile, token + "\n", true);
}

}  // namespace graphinfo
