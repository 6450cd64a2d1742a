#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "proto/jobs.h"
#include "server/system/file.h"

namespace graphinfo {

// How far the worker of a task has come.
struct Bookmark {
  static constexpr int32_t kNoStep = -1;

  int32_t step = kNoStep;  // Being computed.
  int32_t published = 0;   // The count of the task's steps in result files.
  float progress = 0;      // Within the step, where its method tells.
};

// All that passes between the server and the workers of one job. It holds
// nothing that cannot be made again: the job store is the truth.
//
//   spec          the submission
//   datasets/     its stored inputs, and large outputs
//   tasks/N       the steps of task N; N.at is its bookmark, N.log its output
//   results/      finished rows, until the server has stored them
class WorkFolder {
 public:
  explicit WorkFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }

  absl::Status Prepare(const v1::SubmitRequest& submission) const;
  absl::StatusOr<v1::SubmitRequest> ReadSubmission() const;

  absl::Status WriteTask(int task, std::span<const int32_t> steps) const;
  absl::StatusOr<std::vector<int32_t>> ReadTask(int task) const;
  std::vector<int> Tasks() const;
  void RemoveTask(int task) const;
  std::filesystem::path TaskFile(int task, const char* suffix = "") const;

  absl::StatusOr<File> OpenBookmark(int task) const;
  static absl::Status WriteBookmark(const File& file, Bookmark bookmark);
  // Nothing if no worker has begun the task.
  std::optional<Bookmark> ReadBookmark(int task) const;

  // A result file holds the bytes that AppendRow() has gathered.
  static void AppendRow(const v1::JobRow& row, std::string& rows);
  absl::Status PublishResults(const std::string& rows) const;
  std::vector<std::string> ResultFiles() const;
  // DATA_LOSS if the file is damaged.
  absl::StatusOr<std::vector<v1::JobRow>> ReadResults(
      const std::string& name) const;
  void RemoveResults(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

// 12 hexadecimal digits.
std::string RandomName();

}  // namespace graphinfo
