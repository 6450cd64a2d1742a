#include "server/datasets/store.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"

namespace graphinfo {
namespace {

constexpr std::string_view kMagic = "GIDATSET";
constexpr uint32_t kFormatVersion = 1;
constexpr size_t kIdLength = 64;
constexpr double kBlockBytes = 4096;  // The least that a file takes.

// The start of a dataset file. The elements follow.
struct Header {
  std::array<char, 8> magic;
  uint32_t version;
  int32_t dtype;
  int32_t rank;
  std::array<int32_t, 11> shape;
};
static_assert(sizeof(Header) == 64);

absl::StatusOr<ArrayView> Parse(std::string_view file) {
  absl::Status damaged =
      absl::DataLossError("the stored file is damaged; upload it again");
  if (file.size() < sizeof(Header) || !file.starts_with(kMagic)) return damaged;
  Header header;
  std::memcpy(&header, file.data(), sizeof(header));
  if (header.version != kFormatVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat("it is stored in format ", header.version,
                     ", which needs a newer graphinfo-server"));
  }
  if (header.rank < 1 || header.rank > std::ssize(header.shape)) return damaged;
  ArrayView view{{}, file.substr(sizeof(Header))};
  view.layout.set_dtype(static_cast<v1::DataType>(header.dtype));
  view.layout.mutable_shape()->Add(header.shape.begin(),
                                   header.shape.begin() + header.rank);
  const absl::StatusOr<size_t> bytes = LayoutBytes(view.layout);
  if (!bytes.ok() || *bytes != view.bytes.size()) return damaged;
  return view;
}

}  // namespace

DatasetWriter::DatasetWriter(File file, std::filesystem::path folder,
                             v1::Layout layout, size_t expected)
    : file_(std::move(file)),
      folder_(std::move(folder)),
      layout_(std::move(layout)),
      expected_(expected),
      hash_(nullptr, EVP_MD_CTX_free) {}

absl::Status DatasetWriter::Write(std::string_view bytes) {
  if (hash_ && EVP_DigestUpdate(hash_.get(), bytes.data(), bytes.size()) != 1) {
    return absl::InternalError("SHA-256 failed");
  }
  return file_.Append(bytes);
}

absl::Status DatasetWriter::WrongSize(const std::string& received) const {
  return Invalid("layout: shape ", ShapeText(layout_.shape()), " needs ",
                 expected_, " bytes, but ", received, " came");
}

absl::Status DatasetWriter::Append(std::string_view bytes) {
  received_ += bytes.size();
  return received_ > expected_ ? WrongSize("more") : Write(bytes);
}

absl::StatusOr<std::string> DatasetWriter::Finish() {
  if (received_ != expected_) return WrongSize(absl::StrCat(received_));
  std::array<unsigned char, kIdLength / 2> digest{};
  if ((hash_ ? EVP_DigestFinal_ex(hash_.get(), digest.data(), nullptr)
             : RAND_bytes(digest.data(), digest.size())) != 1) {
    return absl::InternalError("OpenSSL could not make the dataset's id");
  }
  std::string id = absl::BytesToHexString(
      {reinterpret_cast<const char*>(digest.data()), digest.size()});
  RETURN_IF_ERROR(file_.Publish(folder_ / id));
  return id;
}

absl::Status CheckOwner(const std::string& owner) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.' ||
           c == '@';
  };
  if (!owner.empty() && owner.size() <= 64 && absl::ascii_isalnum(owner[0]) &&
      std::ranges::all_of(owner, plain))
    return absl::OkStatus();
  return Invalid(
      "a user's name is a letter or digit, and up to 63 more of those or of - "
      "_ . @");
}

// The bytes of the datasets that each owner is writing.
struct DatasetStore::Promises {
  std::recursive_mutex mutex;
  std::map<std::string, double> bytes;
};

DatasetStore::DatasetStore(std::filesystem::path root, bool durable)
    : root_(std::move(root)),
      durable_(durable),
      promises_(std::make_shared<Promises>()) {}

void DatasetStore::SetQuota(
    double bytes, std::function<double(const std::string&)> elsewhere) {
  quota_ = bytes;
  elsewhere_ = std::move(elsewhere);
}

double DatasetStore::UsedBy(const std::string& owner) const {
  double bytes = Elsewhere(owner);
  for (const std::string& id : Ids(owner)) {
    if (struct stat facts{}; stat((root_ / owner / id).c_str(), &facts) == 0)
      bytes += std::max<double>(kBlockBytes, facts.st_size);
  }
  const std::lock_guard lock(promises_->mutex);
  return bytes + promises_->bytes[owner];
}

absl::Status DatasetStore::CheckRoom(const std::string& owner,
                                     double bytes) const {
  const double used = std::isinf(quota_) ? 0 : UsedBy(owner);
  if (used + bytes <= quota_) return absl::OkStatus();
  return TooLarge(
      absl::StrFormat("you store %.3g GB, and %.3g more would pass the quota "
                      "of %.3g GB; delete some jobs or datasets",
                      used / 1e9, bytes / 1e9, quota_ / 1e9));
}

absl::StatusOr<DatasetStore> DatasetStore::Open(
    const std::filesystem::path& state_folder, bool durable) {
  const std::filesystem::path root = state_folder / "datasets";
  RETURN_IF_ERROR(MakeFolder(root));
  RETURN_IF_ERROR(MakeFolder(root / ".partial"));
  return DatasetStore(root, durable);
}

void DatasetStore::DropUnfinished() const {
  Remove(root_ / ".partial");
  MakeFolder(root_ / ".partial").IgnoreError();  // An upload would report it.
}

absl::StatusOr<std::filesystem::path> DatasetStore::FolderOf(
    const std::string& owner) const {
  RETURN_IF_ERROR(CheckOwner(owner));
  return root_ / owner;
}

absl::StatusOr<DatasetWriter> DatasetStore::Create(const std::string& owner,
                                                   v1::Layout layout,
                                                   Naming naming) const {
  if (layout.shape().empty())
    return Invalid("layout: the first chunk must give the shape");
  if (layout.dtype() == v1::DATA_TYPE_UNSPECIFIED)
    layout.set_dtype(v1::DATA_TYPE_FLOAT64);
  ASSIGN_OR_RETURN(const size_t bytes, At("layout", LayoutBytes(layout)));
  std::error_code unknown;
  if (const auto room = std::filesystem::space(root_, unknown).available;
      bytes > room) {
    return TooLarge("the array needs ", bytes,
                    " bytes, and the server's disk has ", room, " free");
  }
  ASSIGN_OR_RETURN(const std::filesystem::path folder, FolderOf(owner));
  const double promised = std::max<double>(kBlockBytes, bytes);
  std::unique_lock lock(promises_->mutex);
  RETURN_IF_ERROR(CheckRoom(owner, promised));
  promises_->bytes[owner] += promised;
  lock.unlock();
  std::shared_ptr<const void> promise(
      nullptr, [all = promises_, owner, promised](const void*) {
        const std::lock_guard ending(all->mutex);
        all->bytes[owner] -= promised;
      });
  RETURN_IF_ERROR(MakeFolder(folder));
  ASSIGN_OR_RETURN(File file, File::Temporary(root_ / ".partial", durable_));

  Header header{{}, kFormatVersion, layout.dtype(), layout.shape_size(), {}};
  std::ranges::copy(kMagic, header.magic.begin());
  std::ranges::copy(layout.shape(), header.shape.begin());
  DatasetWriter writer(std::move(file), folder, std::move(layout), bytes);
  writer.promise_ = std::move(promise);
  if (naming == Naming::kByContent) {
    writer.hash_.reset(EVP_MD_CTX_new());
    if (EVP_DigestInit_ex(writer.hash_.get(), EVP_sha256(), nullptr) != 1)
      return absl::InternalError("SHA-256 failed");
  }
  RETURN_IF_ERROR(
      writer.Write({reinterpret_cast<const char*>(&header), sizeof(header)}));
  return writer;
}

absl::StatusOr<std::string> DatasetStore::Put(const std::string& owner,
                                              const ArrayView& array,
                                              const Context& context,
                                              Naming naming) const {
  constexpr size_t kPiece = size_t{4} << 20;
  ASSIGN_OR_RETURN(DatasetWriter writer, Create(owner, array.layout, naming));
  for (size_t at = 0; at < array.bytes.size(); at += kPiece) {
    RETURN_IF_ERROR(context.status());
    RETURN_IF_ERROR(writer.Append(array.bytes.substr(at, kPiece)));
  }
  return writer.Finish();
}

absl::StatusOr<std::filesystem::path> DatasetStore::FileOf(
    const std::string& owner, const std::string& id) const {
  if (id.size() != kIdLength ||
      !std::ranges::all_of(id, absl::ascii_isxdigit)) {
    return Invalid("dataset_id must be the ", kIdLength,
                   " hexadecimal digits that the server returned");
  }
  ASSIGN_OR_RETURN(const std::filesystem::path folder, FolderOf(owner));
  if (access((folder / id).c_str(), F_OK) != 0 && errno == ENOENT) {
    return absl::NotFoundError(
        absl::StrCat("there is no dataset ", id, "; upload it first"));
  }
  return folder / id;
}

absl::StatusOr<Dataset> DatasetStore::Get(const std::string& owner,
                                          const std::string& id) const {
  ASSIGN_OR_RETURN(const std::filesystem::path path, FileOf(owner, id));
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  futimens(file.descriptor(), nullptr);
  ASSIGN_OR_RETURN(const auto bytes, file.Map());
  ASSIGN_OR_RETURN(ArrayView view, At("dataset " + id, Parse(*bytes)));
  return Dataset{std::move(view), bytes};
}

absl::Status DatasetStore::Delete(const std::string& owner,
                                  const std::string& id) const {
  ASSIGN_OR_RETURN(const std::filesystem::path path, FileOf(owner, id));
  return unlink(path.c_str()) == 0
             ? absl::OkStatus()
             : absl::ErrnoToStatus(errno, "cannot delete " + id);
}

absl::Status DatasetStore::Lend(const std::string& owner, const std::string& id,
                                const DatasetStore& other) const {
  if (other.Get(kLocalOwner, id).ok()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::filesystem::path path, FileOf(owner, id));
  const std::filesystem::path folder = other.root_ / kLocalOwner;
  RETURN_IF_ERROR(MakeFolder(folder));
  if (link(path.c_str(), (folder / id).c_str()) == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Dataset dataset, Get(owner, id));
  return other.Put(kLocalOwner, dataset.view, {}).status();
}

std::vector<std::string> DatasetStore::Ids(const std::string& owner) const {
  const absl::StatusOr<std::filesystem::path> folder = FolderOf(owner);
  return folder.ok() ? NamesIn(*folder) : std::vector<std::string>();
}

absl::StatusOr<v1::DatasetInfo> DatasetStore::Describe(
    const std::string& owner, const std::string& id) const {
  ASSIGN_OR_RETURN(const std::filesystem::path path, FileOf(owner, id));
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  ASSIGN_OR_RETURN(const auto bytes, file.Map());
  struct stat facts{};
  fstat(file.descriptor(), &facts);
  v1::DatasetInfo info;
  info.set_dataset_id(id);
  info.set_bytes(static_cast<double>(bytes->size()));
  info.set_use_time(static_cast<double>(facts.st_mtime));
  if (const absl::StatusOr<ArrayView> view = Parse(*bytes); view.ok())
    *info.mutable_layout() = view->layout;
  return info;
}

}  // namespace graphinfo
