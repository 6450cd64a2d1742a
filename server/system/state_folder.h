#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"
#include "server/system/file.h"

// Who holds a state folder, and how clients on this machine find the holder.
// All of it rests on file locks, which end with their process.

namespace graphinfo {

// What a server leaves there for its own user's clients, and for invitations.
inline constexpr char kOwnTokenFile[] = "token";
inline constexpr char kTrustFile[] = "tls/trust.pem";
inline constexpr char kPublicAddressFile[] = "public-address";
// The first line of an invitation. The address, a token and any certificate
// follow.
inline constexpr char kConnectionFormat[] = "graphinfo connection 1";
inline constexpr char kNoToken[] =
    "this server needs a token: use the connection file that its administrator "
    "gives you, or set GRAPHINFO_TOKEN";

// Empty if there is none.
std::string OwnToken(const std::filesystem::path& state_folder);

// GRAPHINFO_STATE_DIR, or else graphinfo under XDG_STATE_HOME.
std::filesystem::path DefaultStateFolder();

// A server's hold on the folder.
class StateFolder {
 public:
  // One that is `on_demand` must give way to one that is not.
  static absl::StatusOr<StateFolder> Take(const std::filesystem::path& path,
                                          bool on_demand);

  // For one that is on demand: whether another is waiting for the folder.
  bool Claimed() const;

  absl::Status Announce(const std::string& address) const;
  void Withdraw() const { address_.Unlock(); }
  // True if there is no visitor and `idle` holds. New ones then wait until this
  // goes.
  bool ShutOutVisitorsIf(absl::FunctionRef<bool()> idle) const;

 private:
  StateFolder(File visitors, File claim, File lock, File address)
      : visitors_(std::move(visitors)),
        claim_(std::move(claim)),
        lock_(std::move(lock)),
        address_(std::move(address)) {}

  File visitors_;  // First, so that it is let go last.
  File claim_;
  File lock_;
  File address_;
};

// Keeps a server that was started on demand running, until the file goes.
absl::StatusOr<File> VisitStateFolder(const std::filesystem::path& path);
// Where the server that holds the folder listens, if there is one.
std::optional<std::string> AnnouncedAddress(const std::filesystem::path& path);

}  // namespace graphinfo
