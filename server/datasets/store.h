#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <limits>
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

// The user of the server's own token, and of a server without tokens.
inline constexpr char kLocalOwner[] = "local";

// That the name is one that a user may have.
absl::Status CheckOwner(const std::string& owner);

struct Dataset {
  ArrayView view;  // Its bytes are aligned for any element.
  std::shared_ptr<const void> mapping;
};

// A random id is for a dataset that its one reader will remove.
enum class Naming { kByContent, kRandom };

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
  std::shared_ptr<const void> promise_;  // Of room under the quota.
};

// Arrays in files named by their SHA-256, in a folder for each owner: an id
// gives no access to another owner's data. docs/operations.md has the format.
// Safe from many threads.
class DatasetStore {
 public:
  // Keeps its files in `state_folder`/datasets.
  static absl::StatusOr<DatasetStore> Open(
      const std::filesystem::path& state_folder, bool durable = true);
  // Removes what a crash left. Only for the process that holds the folder.
  void DropUnfinished() const;

  // Before any thread uses it. `elsewhere` gives the bytes that an owner has in
  // other stores.
  void SetQuota(double bytes,
                std::function<double(const std::string&)> elsewhere);
  // With those, and with uploads in progress at their full size.
  double UsedBy(const std::string& owner) const;
  double quota() const { return quota_; }
  // What counts against the quota besides the owner's datasets.
  double Elsewhere(const std::string& owner) const {
    return elsewhere_ ? elsewhere_(owner) : 0;
  }
  absl::Status CheckRoom(const std::string& owner, double bytes) const;

  absl::StatusOr<DatasetWriter> Create(
      const std::string& owner, v1::Layout layout,
      Naming naming = Naming::kByContent) const;
  absl::StatusOr<std::string> Put(const std::string& owner,
                                  const ArrayView& array,
                                  const Context& context,
                                  Naming naming = Naming::kByContent) const;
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
  struct Promises;
  DatasetStore(std::filesystem::path root, bool durable);
  absl::StatusOr<std::filesystem::path> FolderOf(
      const std::string& owner) const;
  // Of a dataset that exists.
  absl::StatusOr<std::filesystem::path> FileOf(const std::string& owner,
                                               const std::string& id) const;

  std::filesystem::path root_;
  bool durable_;
  double quota_ = std::numeric_limits<double>::infinity();
  std::function<double(const std::string&)> elsewhere_;
  std::shared_ptr<Promises> promises_;
};

}  // namespace graphinfo
