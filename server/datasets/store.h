#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/context.h"
#include "core/base/status.h"
#include "proto/arrays.h"
#include "server/system/file.h"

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
  // Keeps its files in `state_folder`/datasets.
  static absl::StatusOr<DatasetStore> Open(
      const std::filesystem::path& state_folder, bool durable = true);
  // Removes what a crash left. Only for the process that holds the folder.
  void DropUnfinished() const;

  absl::StatusOr<DatasetWriter> Create(const std::string& owner,
                                       v1::Layout layout) const;
  absl::StatusOr<std::string> Put(const std::string& owner,
                                  const ArrayView& array,
                                  const Context& context) const;
  // Counts as a use.
  absl::StatusOr<Dataset> Get(const std::string& owner,
                              const std::string& id) const;
  absl::Status Delete(const std::string& owner, const std::string& id) const;
  // Gives the dataset to kLocalOwner in `other`, as a link where that can be.
  absl::Status Lend(const std::string& owner, const std::string& id,
                    const DatasetStore& other) const;

  std::vector<std::string> Owners() const { return NamesIn(root_); }
  // In order.
  std::vector<std::string> Ids(const std::string& owner) const;
  absl::StatusOr<v1::DatasetInfo> Describe(const std::string& owner,
                                           const std::string& id) const;

 private:
  DatasetStore(std::filesystem::path root, bool durable)
      : root_(std::move(root)), durable_(durable) {}
  absl::StatusOr<std::filesystem::path> FolderOf(
      const std::string& owner) const;
  // Of a dataset that exists.
  absl::StatusOr<std::filesystem::path> FileOf(const std::string& owner,
                                               const std::string& id) const;

  std::filesystem::path root_;
  bool durable_;
};

}  // namespace graphinfo
