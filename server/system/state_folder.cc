#include "server/system/state_folder.h"

#include <fcntl.h>

#include <chrono>
#include <cstdlib>
#include <thread>

namespace graphinfo {
namespace {

absl::StatusOr<File> OpenIn(const std::filesystem::path& folder,
                            const char* name) {
  RETURN_IF_ERROR(MakeFolder(folder));
  return File::Open(folder / name, O_RDWR | O_CREAT);
}

// A server that has just been stopped or killed needs a moment to let go.
bool LockSoon(const File& file, int seconds = 1) {
  for (int tries = 0; tries < 100 * seconds; ++tries) {
    if (file.TryLock()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

}  // namespace

std::string OwnToken(const std::filesystem::path& state_folder) {
  const std::string text = ReadFile(state_folder / kOwnTokenFile).value_or("");
  return text.substr(0, text.find('\n'));
}

std::filesystem::path DefaultStateFolder() {
  for (const auto& [variable, rest] : {std::pair{"GRAPHINFO_STATE_DIR", ""},
                                       {"XDG_STATE_HOME", "/graphinfo"},
                                       {"HOME", "/.local/state/graphinfo"}}) {
    if (const char* value = std::getenv(variable); value && *value != 0)
      return std::string(value) + rest;
  }
  return ".local/state/graphinfo";
}

absl::StatusOr<StateFolder> StateFolder::Take(const std::filesystem::path& path,
                                              bool on_demand) {
  ASSIGN_OR_RETURN(File claim, OpenIn(path, "claim"));
  ASSIGN_OR_RETURN(File lock, OpenIn(path, "lock"));
  if (!(on_demand ? LockSoon(lock) : LockSoon(claim) && LockSoon(lock, 20))) {
    return absl::AlreadyExistsError(
        absl::StrCat("another server is using ", path.string(), " (at ",
                     AnnouncedAddress(path).value_or("no address yet"),
                     "); give this one its own --state-dir"));
  }
  ASSIGN_OR_RETURN(File visitors, OpenIn(path, "visitors"));
  ASSIGN_OR_RETURN(File address, OpenIn(path, "address"));
  return StateFolder(std::move(visitors), std::move(claim), std::move(lock),
                     std::move(address));
}

bool StateFolder::Claimed() const {
  const bool free = claim_.TryLock();
  claim_.Unlock();
  return !free;
}

absl::Status StateFolder::Announce(const std::string& address) const {
  // In place, which a full disk allows. It counts only while it is locked.
  RETURN_IF_ERROR(address_.Overwrite(address + '\n'));
  LockSoon(address_);
  return absl::OkStatus();
}

bool StateFolder::ShutOutVisitorsIf(absl::FunctionRef<bool()> idle) const {
  if (!visitors_.TryLock()) return false;
  if (idle()) return true;
  visitors_.Unlock();
  return false;
}

absl::StatusOr<File> VisitStateFolder(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(File visitors, OpenIn(path, "visitors"));
  visitors.Share(/*wait=*/true);
  return visitors;
}

std::optional<std::string> AnnouncedAddress(const std::filesystem::path& path) {
  const absl::StatusOr<File> file = File::Open(path / "address", O_RDONLY);
  if (!file.ok() || file->Share(/*wait=*/false)) return std::nullopt;
  const absl::StatusOr<std::string> text = ReadFile(path / "address");
  if (!text.ok()) return std::nullopt;
  return text->substr(0, text->find('\n'));
}

}  // namespace graphinfo
