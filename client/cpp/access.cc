#include "client/cpp/access.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "server/system/state_folder.h"

namespace graphinfo {
namespace {

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Access::Access(const std::string& server, Credentials credentials)
    : address_(server), credentials_(std::move(credentials)) {
  // Naming a state folder asks for its own token and certificate.
  const bool open = credentials_.state_folder.empty();
  if (open) credentials_.state_folder = DefaultStateFolder();
  if (address_.port < 0 && !address_.unix_socket()) {
    problem_ = ReadConnectionFile(server);
  } else if (const std::optional<Address> own = OwnServer()) {
    address_ = *own;
    if (credentials_.certificate.empty() && own->secure())
      credentials_.certificate =
          ReadFile(credentials_.state_folder / kTrustFile).value_or("");
  }
  if (open && credentials_.token.empty())
    credentials_.token = Variable("GRAPHINFO_TOKEN");
  if (const std::string path = Variable("GRAPHINFO_CERTIFICATE");
      open && credentials_.certificate.empty() && !path.empty() &&
      address_.secure()) {
    const absl::StatusOr<std::string> text = ReadFile(path);
    problem_.Update(At("GRAPHINFO_CERTIFICATE", text.status()));
    credentials_.certificate = text.value_or("");
  }
  absl::StripAsciiWhitespace(&credentials_.token);
  if (!std::ranges::all_of(credentials_.token, absl::ascii_isgraph))
    problem_.Update(
        Invalid("the token has a space, or a letter that no token has"));
}

absl::Status Access::ReadConnectionFile(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadFile(path);
  std::vector<std::string> lines =
      absl::StrSplit(text.value_or(""), absl::MaxSplits('\n', 3));
  lines.resize(4);
  for (std::string& line : lines) absl::StripAsciiWhitespace(&line);
  if (!lines[0].ends_with(kConnectionFormat))
    return Invalid(
        "server: \"", path,
        "\" is not HOST:PORT, unix:PATH, or a connection file in format 1");
  address_ = Address(lines[1]);
  if (credentials_.token.empty()) credentials_.token = lines[2];
  if (credentials_.certificate.empty() && !lines[3].empty())
    credentials_.certificate = lines[3] + "\n";
  return absl::OkStatus();
}

std::optional<Address> Access::OwnServer() const {
  const std::optional<std::string> announced =
      AnnouncedAddress(credentials_.state_folder);
  if (!announced) return std::nullopt;
  Address own(*announced);
  // Until the address is replaced by this one, "localhost" could also be
  // another's [::1].
  const bool same = own.host == address_.host ||
                    (address_.host == "localhost" && own.host == "127.0.0.1");
  if (!same || own.port != address_.port) return std::nullopt;
  return own;
}

std::string Access::Token() const {
  if (address_.unix_socket()) return "";
  if (!credentials_.token.empty()) return credentials_.token;
  const std::optional<Address> own = OwnServer();
  return own && own->host == address_.host ? OwnToken(credentials_.state_folder)
                                           : "";
}

}  // namespace graphinfo
