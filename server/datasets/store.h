#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/context.h"
#include "core/base/status.h"
#include "proto/arrays.h"
#include "server/datasets/file.h"

struct evp_md_ctx_st;

namespace graphinfo {

// Until the server has accounts, this one owns everything.
inline constexpr char kLocalOwner[] = "local";

struct Dataset {
  ArrayView view;  // Its bytes are aligned for any element.
  std::shared_ptr<const void> mapping;
};

// A dataset on its way in. Dropped unfinished, it leaves nothing.
class DatasetWriter {
 public:
  absl::Status Append(std::string_view bytes);
  // Returns the id, once the dataset would survive a crash.
  absl::StatusOr<std::string> Finish();

 private:
  friend class DatasetStore;
  DatasetWriter(File file, std::filesystem::path folder, v1::Layout layout,
                size_t expected);
  absl::Status Write(std::string_view bytes);
  absl::Status WrongSize(const std::string& received) const;

  File file_;
  std::filesystem::path folder_;
  v1::Layout layout_;
  size_t expected_;
  size_t received_ = 0;
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> hash_;
};

// Arrays in files named by their SHA-256, in a folder for each owner: an id
// gives no access to another owner's data. docs/server.md has the format.
// Safe from many threads.
class DatasetStore {
 public:
  // Takes the state folder for this process alone.
  static absl::StatusOr<DatasetStore> Open(
      const std::filesystem::path& state_folder, bool durable = true);

  absl::StatusOr<DatasetWriter> Create(const std::string& owner,
                                       v1::Layout layout) const;
  absl::StatusOr<std::string> Put(const std::string& owner,
                                  const ArrayView& array,
                                  const Context& context) const;
  absl::StatusOr<Dataset> Get(const std::string& owner,
                              const std::string& id) const;

 private:
  DatasetStore(std::filesystem::path root, File lock, bool durable)
      : root_(std::move(root)), lock_(std::move(lock)), durable_(durable) {}
  absl::StatusOr<std::filesystem::path> FolderOf(
      const std::string& owner) const;

  std::filesystem::path root_;
  File lock_;
  bool durable_;
};

}  // namespace graphinfo
