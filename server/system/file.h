#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/status.h"

namespace graphinfo {

// An open file, closed when this goes.
class File {
 public:
  static absl::StatusOr<File> Open(const std::filesystem::path& path,
                                   int flags);
  // A new file in `folder`, removed when this goes unless it is published. One
  // that is not `durable` never waits for the disk.
  static absl::StatusOr<File> Temporary(const std::filesystem::path& folder,
                                        bool durable);

  // A file with no name, on no disk.
  static absl::StatusOr<File> InMemory();

  // Two that are joined.
  static absl::StatusOr<std::pair<File, File>> SocketPair();

  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)),
        path_(std::move(other.path_)),
        temporary_(std::exchange(other.temporary_, false)),
        durable_(other.durable_) {}
  ~File();

  int descriptor() const { return descriptor_; }

  absl::Status Append(std::string_view bytes) const;
  // Replaces the first bytes.
  absl::Status Overwrite(std::string_view bytes) const;
  // Gives the file its name. After a crash it has all its bytes or no name.
  absl::Status Publish(const std::filesystem::path& path);
  // Whether this process now holds the file alone, until it is closed.
  bool TryLock() const;
  // Whether it now holds the file with others, against TryLock().
  bool Share(bool wait) const;
  void Unlock() const;
  // The contents, which stay mapped for as long as the pointer lives.
  absl::StatusOr<std::shared_ptr<const std::string_view>> Map() const;

 private:
  File(int descriptor, std::filesystem::path path, bool temporary)
      : descriptor_(descriptor),
        path_(std::move(path)),
        temporary_(temporary) {}

  int descriptor_;
  std::filesystem::path path_;
  bool temporary_;
  bool durable_ = true;
};

// Makes the folder and its parents, for this user alone.
absl::Status MakeFolder(const std::filesystem::path& folder);
// The names in a folder, sorted, without hidden ones. None if it is not there.
std::vector<std::string> NamesIn(const std::filesystem::path& folder);
// A file, or a folder with all in it, as far as it can be removed.
void Remove(const std::filesystem::path& path);

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path);
// Readers see all of the bytes or none.
absl::Status PublishFile(const std::filesystem::path& path,
                         std::string_view bytes, bool durable);

// Writes nothing if the file holds them already, which a full disk allows.
absl::Status UpdateFile(const std::filesystem::path& path,
                        std::string_view bytes);
// Removes a file, so that no crash brings it back.
absl::Status Unpublish(const std::filesystem::path& path);

}  // namespace graphinfo
