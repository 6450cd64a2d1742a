#include "server/jobs/work_folder.h"

#include <fcntl.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/util/delimited_message_util.h>
#include <zlib.h>

#include <cstring>
#include <random>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"

namespace graphinfo {
namespace {

// The first line of each file: the format, and a checksum of the rest.
std::string SealOf(const std::string& bytes) {
  return absl::StrFormat(
      "graphinfo work 1 %08x\n",
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

absl::Status WriteSealed(const std::filesystem::path& path,
                         const std::string& bytes, bool durable) {
  return PublishFile(path, SealOf(bytes) + bytes, durable);
}

absl::Status Damaged(const std::filesystem::path& path) {
  return absl::DataLossError(absl::StrCat(path.string(), " is damaged"));
}

absl::StatusOr<std::string> ReadSealed(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string file, ReadFile(path));
  const size_t start = file.find('\n') + 1;
  std::string bytes = file.substr(start);
  if (file.substr(0, start) != SealOf(bytes)) return Damaged(path);
  return bytes;
}

}  // namespace

absl::Status WorkFolder::Prepare(const v1::SubmitRequest& submission) const {
  for (const auto& folder : {path_, path_ / "tasks", path_ / "results"})
    RETURN_IF_ERROR(MakeFolder(folder));
  return WriteSealed(path_ / "spec",
                     absl::StrCat(std::string(Version()), "\n",
                                  submission.SerializeAsString()),
                     false);
}

absl::StatusOr<v1::SubmitRequest> WorkFolder::ReadSubmission() const {
  ASSIGN_OR_RETURN(const std::string bytes, ReadSealed(path_ / "spec"));
  const std::string version = bytes.substr(0, bytes.find('\n'));
  if (version != Version()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the server is graphinfo ", version, ", and the worker ",
                     std::string(Version()), "; install the same on both"));
  }
  v1::SubmitRequest submission;
  if (!submission.ParseFromString(bytes.substr(version.size() + 1)))
    return Damaged(path_ / "spec");
  return submission;
}

std::filesystem::path WorkFolder::TaskFile(int task, const char* suffix) const {
  return path_ / "tasks" / absl::StrCat(task, suffix);
}

absl::Status WorkFolder::WriteTask(int task,
                                   std::span<const int32_t> steps) const {
  RemoveTask(task);
  return WriteSealed(
      TaskFile(task),
      {reinterpret_cast<const char*>(steps.data()), steps.size_bytes()}, false);
}

absl::StatusOr<std::vector<int32_t>> WorkFolder::ReadTask(int task) const {
  ASSIGN_OR_RETURN(const std::string bytes, ReadSealed(TaskFile(task)));
  std::vector<int32_t> steps(bytes.size() / sizeof(int32_t));
  std::memcpy(steps.data(), bytes.data(), steps.size() * sizeof(int32_t));
  return steps;
}

std::vector<int> WorkFolder::Tasks() const {
  std::vector<int> tasks;
  for (const std::string& name : NamesIn(path_ / "tasks")) {
    if (int task = 0; absl::SimpleAtoi(name, &task)) tasks.push_back(task);
  }
  return tasks;
}

void WorkFolder::RemoveTask(int task) const {
  for (const char* suffix : {".at", ".log", ""}) Remove(TaskFile(task, suffix));
}

absl::StatusOr<File> WorkFolder::OpenBookmark(int task) const {
  return File::Open(TaskFile(task, ".at"), O_WRONLY | O_CREAT);
}

absl::Status WorkFolder::WriteBookmark(const File& file, Bookmark bookmark) {
  return file.Overwrite(
      {reinterpret_cast<const char*>(&bookmark), sizeof(bookmark)});
}

std::optional<Bookmark> WorkFolder::ReadBookmark(int task) const {
  const absl::StatusOr<std::string> bytes = ReadFile(TaskFile(task, ".at"));
  if (!bytes.ok() || bytes->size() != sizeof(Bookmark)) return std::nullopt;
  Bookmark bookmark;
  std::memcpy(&bookmark, bytes->data(), sizeof(bookmark));
  return bookmark;
}

void WorkFolder::AppendRow(const v1::JobRow& row, std::string& rows) {
  std::string bytes;
  {
    pb::io::StringOutputStream stream(&bytes);
    pb::util::SerializeDelimitedToZeroCopyStream(row, &stream);
  }
  rows += bytes;
}

absl::Status WorkFolder::PublishResults(const std::string& rows) const {
  return WriteSealed(path_ / "results" / RandomName(), rows, true);
}

std::vector<std::string> WorkFolder::ResultFiles() const {
  return NamesIn(path_ / "results");
}

absl::StatusOr<std::vector<v1::JobRow>> WorkFolder::ReadResults(
    const std::string& name) const {
  const std::filesystem::path path = path_ / "results" / name;
  ASSIGN_OR_RETURN(const std::string bytes, ReadSealed(path));
  pb::io::CodedInputStream stream(
      reinterpret_cast<const uint8_t*>(bytes.data()),
      static_cast<int>(bytes.size()));
  std::vector<v1::JobRow> rows;
  while (stream.CurrentPosition() < std::ssize(bytes)) {
    if (!pb::util::ParseDelimitedFromCodedStream(&rows.emplace_back(), &stream,
                                                 nullptr))
      return Damaged(path);
  }
  return rows;
}

void WorkFolder::RemoveResults(const std::string& name) const {
  Remove(path_ / "results" / name);
}

std::string RandomName() {
  std::random_device device;
  return absl::StrFormat("%06x%06x", device() >> 8, device() >> 8);
}

}  // namespace graphinfo
