#include "server/system/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace graphinfo {
namespace {

absl::Status Failure(const char* action, const std::filesystem::path& path) {
  const int error = errno;
  return absl::ErrnoToStatus(
      error, absl::StrCat("cannot ", action, " ", path.string()));
}

}  // namespace

absl::StatusOr<File> File::Open(const std::filesystem::path& path, int flags) {
  const int descriptor =
      open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return Failure("open", path);
  return File(descriptor, path, false);
}

absl::StatusOr<File> File::Temporary(const std::filesystem::path& folder,
                                     bool durable) {
  std::string name = folder / ".XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) return Failure("create a file in", folder);
  File file(descriptor, name, true);
  file.durable_ = durable;
  return file;
}

absl::StatusOr<std::pair<File, File>> File::SocketPair() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return Failure("create", "a socket");
  return std::pair<File, File>{File(ends[0], "a socket", false),
                               File(ends[1], "a socket", false)};
}

absl::StatusOr<File> File::InMemory() {
  const int descriptor = memfd_create("graphinfo", MFD_CLOEXEC);
  if (descriptor < 0) return Failure("create", "a file in memory");
  return File(descriptor, "a file in memory", false);
}

File::~File() {
  if (temporary_) unlink(path_.c_str());
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status File::Append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return Failure("write", path_);
    if (written > 0) bytes.remove_prefix(written);
  }
  // The disk works while more arrives; Publish() reports any failure.
  if (durable_) sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
  return absl::OkStatus();
}

absl::Status File::Overwrite(std::string_view bytes) const {
  errno = ENOSPC;  // If only some are written.
  return pwrite(descriptor_, bytes.data(), bytes.size(), 0) == std::ssize(bytes)
             ? absl::OkStatus()
             : Failure("write", path_);
}

absl::Status File::Publish(const std::filesystem::path& path) {
  if (durable_ && fdatasync(descriptor_) != 0) return Failure("write", path_);
  if (rename(path_.c_str(), path.c_str()) != 0) return Failure("create", path);
  path_ = path;
  temporary_ = false;
  if (!durable_) return absl::OkStatus();
  ASSIGN_OR_RETURN(const File folder, Open(path.parent_path(), O_RDONLY));
  return fsync(folder.descriptor_) == 0 ? absl::OkStatus()
                                        : Failure("write", folder.path_);
}

bool File::TryLock() const {
  return flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
}

void File::Unlock() const { flock(descriptor_, LOCK_UN); }

bool File::Share(bool wait) const {
  return flock(descriptor_, wait ? LOCK_SH : LOCK_SH | LOCK_NB) == 0;
}

absl::StatusOr<std::shared_ptr<const std::string_view>> File::Map() const {
  const off_t size = lseek(descriptor_, 0, SEEK_END);
  if (size < 0) return Failure("read", path_);
  if (size == 0) return std::make_shared<const std::string_view>();
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor_, 0);
  if (start == MAP_FAILED) return Failure("read", path_);
  return std::shared_ptr<const std::string_view>(
      new std::string_view(static_cast<const char*>(start), size),
      [start](const std::string_view* bytes) {
        munmap(start, bytes->size());
        delete bytes;
      });
}

absl::Status MakeFolder(const std::filesystem::path& folder) {
  std::error_code error;
  if (std::filesystem::create_directories(folder, error)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all,
                                 error);
  }
  errno = error.value();
  return error ? Failure("create", folder) : absl::OkStatus();
}

std::vector<std::string> NamesIn(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       entry != end; entry.increment(error)) {
    std::string name = entry->path().filename();
    if (!name.starts_with('.')) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

void Remove(const std::filesystem::path& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  // Not mapped, since unmapping interrupts the other threads.
  std::string bytes;
  std::array<char, 4096> piece;
  while (const ssize_t count =
             read(file.descriptor(), piece.data(), piece.size())) {
    if (count < 0 && errno != EINTR) return Failure("read", path);
    if (count > 0) bytes.append(piece.data(), count);
  }
  return bytes;
}

absl::Status PublishFile(const std::filesystem::path& path,
                         std::string_view bytes, bool durable) {
  ASSIGN_OR_RETURN(File file, File::Temporary(path.parent_path(), durable));
  RETURN_IF_ERROR(file.Append(bytes));
  return file.Publish(path);
}

absl::Status UpdateFile(const std::filesystem::path& path,
                        std::string_view bytes) {
  if (const auto old = ReadFile(path); old.ok() && *old == bytes)
    return absl::OkStatus();
  return PublishFile(path, bytes, true);
}

absl::Status Unpublish(const std::filesystem::path& path) {
  if (unlink(path.c_str()) != 0) return Failure("remove", path);
  ASSIGN_OR_RETURN(const File folder, File::Open(path.parent_path(), O_RDONLY));
  return fsync(folder.descriptor()) == 0 ? absl::OkStatus()
                                         : Failure("remove", path);
}

}  // namespace graphinfo
