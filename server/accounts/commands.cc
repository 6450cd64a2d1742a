#include "server/accounts/commands.h"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "server/accounts/tokens.h"
#include "server/system/address.h"
#include "server/system/state_folder.h"

namespace graphinfo {
namespace {

// Under sudo, what is written must be the server's to read.
absl::StatusOr<Tokens> Open(const std::filesystem::path& folder) {
  struct stat facts{};
  if (stat(folder.c_str(), &facts) == 0 && geteuid() == 0 &&
      facts.st_uid != 0 &&
      (setgroups(0, nullptr) != 0 || setgid(facts.st_gid) != 0 ||
       setuid(facts.st_uid) != 0))
    return absl::ErrnoToStatus(errno,
                               "cannot act as the owner of " + folder.string());
  if (access(folder.c_str(), R_OK | W_OK) == 0) return Tokens(folder);
  if (errno != ENOENT)
    return absl::ErrnoToStatus(errno, "cannot use " + folder.string());
  return Invalid("no server has used ", folder.string(),
                 "; start it first, or give its --state-dir");
}

}  // namespace

absl::StatusOr<std::string> AddToken(const AccountCommand& command) {
  ASSIGN_OR_RETURN(const Tokens tokens, Open(command.state_folder));
  ASSIGN_OR_RETURN(const std::string token, tokens.Add(command.subject));
  return token + "\n";
}

absl::StatusOr<std::string> ListTokens(const AccountCommand& command) {
  ASSIGN_OR_RETURN(const Tokens tokens, Open(command.state_folder));
  std::string text = absl::StrFormat("%-14s%-22s%s\n", "id", "made", "user");
  for (const TokenInfo& token : tokens.List())
    absl::StrAppendFormat(&text, "%-14s%-22s%s\n", token.id, token.made,
                          token.user);
  return text;
}

absl::StatusOr<std::string> RevokeToken(const AccountCommand& command) {
  ASSIGN_OR_RETURN(const Tokens tokens, Open(command.state_folder));
  ASSIGN_OR_RETURN(const int count, tokens.Revoke(command.subject));
  return absl::StrCat("revoked ", count, count == 1 ? " token\n" : " tokens\n");
}

absl::StatusOr<std::string> Invite(const AccountCommand& command) {
  std::string trust;
  if (!command.certificate.empty()) {
    ASSIGN_OR_RETURN(trust, ReadFile(command.certificate));
    if (absl::StrContains(trust, "PRIVATE KEY") ||
        !absl::StrContains(trust, "BEGIN CERTIFICATE"))
      return Invalid("--certificate: must hold PEM certificates, and no key");
  }
  ASSIGN_OR_RETURN(const Tokens tokens, Open(command.state_folder));
  const absl::StatusOr<std::string> served =
      ReadFile(command.state_folder / kPublicAddressFile);
  if (!served.ok() && command.address.empty())
    return Invalid("no server has listened on a port for ",
                   command.state_folder.string(),
                   "; start it first, or give --state-dir");
  Address address(command.address.empty() ? *served : command.address);
  if (address.port < 0) return Invalid("--address: is not HOST:PORT");
  if (served.ok() && Address(*served).secure()) {
    if (!address.tls) address.tls = true;
    if (trust.empty())
      trust = ReadFile(command.state_folder / kTrustFile).value_or("");
  }
  ASSIGN_OR_RETURN(const std::string token, tokens.Add(command.subject));
  return absl::StrCat(kConnectionFormat, "\n", address.text(), "\n", token,
                      "\n", trust);
}

}  // namespace graphinfo
