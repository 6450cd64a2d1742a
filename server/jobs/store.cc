#include "server/jobs/store.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>
#include <fcntl.h>
#include <sqlite3.h>

#include <stdexcept>

#include "absl/time/clock.h"
#include "server/jobs/work_folder.h"
#include "server/system/file.h"

namespace graphinfo {
namespace {

using SQLite::Database;
using SQLite::Statement;

constexpr int kFormatVersion = 1;
// `job`, `submission` and `outcome` are messages of jobs.proto. A deleted job
// has no id, and stays until its rows have been purged.
constexpr char kSchema[] = R"(
  CREATE TABLE store (id TEXT NOT NULL);
  CREATE TABLE jobs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT UNIQUE,
    owner TEXT NOT NULL,
    request_id TEXT,
    attempt INTEGER NOT NULL DEFAULT 0,
    awaits TEXT,  -- The executor, until the job ends.
    job BLOB,
    UNIQUE (owner, request_id));
  CREATE INDEX unended ON jobs (awaits);
  CREATE TABLE submissions (job INTEGER PRIMARY KEY, submission BLOB NOT NULL);
  CREATE TABLE results (
    job INTEGER NOT NULL,
    row INTEGER NOT NULL,
    code INTEGER NOT NULL,
    outcome BLOB NOT NULL,
    UNIQUE (job, row));
  CREATE TABLE needs (
    job INTEGER NOT NULL,
    dataset TEXT NOT NULL,
    input INTEGER NOT NULL,
    PRIMARY KEY (job, dataset, input)) WITHOUT ROWID;
  CREATE INDEX needed ON needs (dataset);
)";

template <typename... Values>
Statement Query(const Database& database, const std::string& sql,
                const Values&... values) {
  Statement statement(database, sql);
  if constexpr (sizeof...(values) > 0) SQLite::bind(statement, values...);
  return statement;
}

// Of the submissions and rows of the jobs that meet the condition.
template <typename Value>
double ScanBytes(const Database& database, const std::string& condition,
                 const Value& value) {
  Statement query = Query(
      database,
      "SELECT total((SELECT total(length(outcome)) FROM results WHERE job = "
      "number) + "
      "(SELECT total(length(submission)) FROM submissions WHERE job = number)) "
      "FROM jobs WHERE id NOT NULL AND " +
          condition,
      value);
  query.executeStep();
  return query.getColumn(0).getDouble();
}

void BindMessage(Statement& statement, int index, const pb::Message& message) {
  const std::string bytes = message.SerializeAsString();
  statement.bind(index, bytes.data(), static_cast<int>(bytes.size()));
}

void Parse(const SQLite::Column& column, pb::Message& message) {
  const void* bytes = column.getBlob();
  if (!message.ParseFromArray(bytes, column.getBytes()))
    throw SQLite::Exception("a record is damaged", SQLITE_CORRUPT);
}

template <typename... Values>
std::vector<StoredJob> Select(const Database& database,
                              const std::string& condition,
                              const Values&... values) {
  Statement query = Query(database,
                          "SELECT number, owner, attempt, job FROM jobs "
                          "WHERE id NOT NULL AND " +
                              condition,
                          values...);
  std::vector<StoredJob> jobs;
  while (query.executeStep()) {
    jobs.push_back({query.getColumn(0).getInt64(),
                    query.getColumn(1).getString(),
                    query.getColumn(2).getInt(),
                    {}});
    Parse(query.getColumn(3), jobs.back().job);
  }
  return jobs;
}

void Save(const Database& database, const StoredJob& stored) {
  Statement update = Query(
      database,
      "UPDATE jobs SET attempt = ?2, awaits = ?3, job = ?4 WHERE number = ?1",
      stored.number, stored.attempt);
  if (!HasEnded(stored.job)) update.bind(3, stored.job.executor());
  BindMessage(update, 4, stored.job);
  update.exec();
}

void AddNeeds(const Database& database, int64_t job,
              std::span<const std::string> datasets, bool input) {
  for (const std::string& dataset : datasets) {
    Query(database, "INSERT OR IGNORE INTO needs VALUES (?, ?, ?)", job,
          dataset, input ? 1 : 0)
        .exec();
  }
}

void SetEnd(v1::Job& job, v1::JobState state) {
  job.set_state(state);
  job.set_end_time(absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch()));
}

// When every row is there.
void Conclude(const Database& database, StoredJob& stored) {
  v1::Job& job = stored.job;
  job.clear_failure();
  const bool all_failed = job.failed_rows() == job.rows();
  SetEnd(job, all_failed ? v1::JOB_STATE_FAILED : v1::JOB_STATE_SUCCEEDED);
  if (job.failed_rows() == 0) {
    Query(database, "DELETE FROM needs WHERE job = ? AND input", stored.number)
        .exec();
  }
  if (!all_failed) return;
  Statement first =
      Query(database, "SELECT outcome FROM results WHERE job = ? AND row = 0",
            stored.number);
  first.executeStep();
  v1::JobRow row;
  Parse(first.getColumn(0), row);
  *job.mutable_failure() = row.failure();
}

}  // namespace

JobStore::JobStore(const std::filesystem::path& state_folder)
    : file_(state_folder / "jobs.sqlite"), reserve_(state_folder / "reserve") {}

JobStore::~JobStore() = default;

absl::StatusOr<std::unique_ptr<JobStore>> JobStore::Open(
    const std::filesystem::path& state_folder, bool durable) {
  std::unique_ptr<JobStore> store(new JobStore(state_folder));
  // Made here, to be for this user alone. SQLite gives its log the same mode.
  RETURN_IF_ERROR(File::Open(store->file_, O_RDWR | O_CREAT).status());
  int version = 0;
  RETURN_IF_ERROR(store->Guard([&] {
    store->database_ = std::make_unique<Database>(store->file_.string(),
                                                  SQLite::OPEN_READWRITE);
    // With this lock the log needs no shared memory, which NFS lacks.
    store->database_->exec("PRAGMA locking_mode = EXCLUSIVE");
    version = store->database_->execAndGet("PRAGMA user_version").getInt();
    if (version <= kFormatVersion) store->SetUp(durable);
  }));
  if (version > kFormatVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat(store->file_.string(), " is in format ", version,
                     ", which needs a newer graphinfo-server"));
  }
  return store;
}

void JobStore::SetUp(bool durable) {
  Database& database = *database_;
  const bool fresh = database.execAndGet("PRAGMA user_version").getInt() == 0;
  database.exec(durable ? "PRAGMA synchronous = FULL"
                        : "PRAGMA synchronous = OFF");
  if (fresh) database.exec("PRAGMA auto_vacuum = FULL");
  database.exec(
      "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8000000;"
      "PRAGMA secure_delete = FAST");
  if (fresh) {
    SQLite::Transaction transaction(database);
    database.exec(kSchema);
    Query(database, "INSERT INTO store VALUES (?)", RandomName()).exec();
    database.exec(absl::StrCat("PRAGMA user_version = ", kFormatVersion));
    transaction.commit();
  }
  id_ = database.execAndGet("SELECT id FROM store").getString();
}

void JobStore::KeepReserve() const {
  if (const auto file = File::Open(reserve_, O_WRONLY | O_CREAT); file.ok())
    posix_fallocate(file->descriptor(), 0, 1 << 20);
}

absl::Status JobStore::Guard(absl::FunctionRef<void()> work) {
  const std::lock_guard lock(mutex_);
  try {
    work();
    return absl::OkStatus();
  } catch (const SQLite::Exception& error) {
    const int code = error.getErrorCode();
    return {code == SQLITE_FULL || code == SQLITE_IOERR
                ? absl::StatusCode::kResourceExhausted
            : code == SQLITE_CORRUPT || code == SQLITE_NOTADB
                ? absl::StatusCode::kDataLoss
                : absl::StatusCode::kInternal,
            absl::StrCat(file_.string(), ": ", error.what())};
  }
}

absl::Status JobStore::Write(absl::FunctionRef<void()> work) {
  return Guard([&] {
    SQLite::Transaction transaction(*database_);
    work();
    transaction.commit();
  });
}

absl::Status JobStore::WriteUrgently(absl::FunctionRef<void()> work) {
  absl::Status status = Write(work);
  if (!absl::IsResourceExhausted(status)) return status;
  Remove(reserve_);
  return Write(work);
}

void JobStore::Change(StoredJob& job, absl::FunctionRef<void()> change) {
  const std::vector<StoredJob> found =
      Select(*database_, "number = ? AND attempt = ?", job.number, job.attempt);
  if (found.empty()) return;
  job = found[0];
  if (HasEnded(job.job)) return;
  change();
  Save(*database_, job);
}

absl::StatusOr<std::optional<StoredJob>> JobStore::FindRepeat(
    const std::string& owner, const v1::SubmitRequest& submission) {
  std::vector<StoredJob> found;
  RETURN_IF_ERROR(Guard([&] {
    found = Select(*database_, "owner = ? AND request_id = ?", owner,
                   submission.request_id());
  }));
  if (found.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(const v1::SubmitRequest first, Submission(found[0]));
  if (first.SerializeAsString() == submission.SerializeAsString())
    return found[0];
  return absl::AlreadyExistsError(absl::StrCat(
      "request_id: was used for another submission, job ", found[0].job.id()));
}

absl::Status JobStore::Add(const std::string& owner, const v1::Job& job,
                           const v1::SubmitRequest& submission,
                           std::span<const std::string> inputs) {
  KeepReserve();
  return Write([&] {
    Query(*database_,
          "INSERT INTO jobs (id, owner, request_id) "
          "VALUES (?, ?, nullif(?, ''))",
          job.id(), owner, submission.request_id())
        .exec();
    const int64_t number = database_->getLastInsertRowid();
    Save(*database_, {number, owner, 0, job});
    Statement insert =
        Query(*database_, "INSERT INTO submissions VALUES (?, ?)", number);
    BindMessage(insert, 2, submission);
    insert.exec();
    AddNeeds(*database_, number, inputs, true);
    CountBytes(owner, submission.ByteSizeLong());
  });
}

absl::StatusOr<StoredJob> JobStore::Find(const std::string& owner,
                                         const std::string& id) {
  std::vector<StoredJob> found;
  RETURN_IF_ERROR(Guard(
      [&] { found = Select(*database_, "id = ? AND owner = ?", id, owner); }));
  if (found.empty())
    return absl::NotFoundError(absl::StrCat("there is no job \"", id, "\""));
  return found[0];
}

absl::StatusOr<std::optional<StoredJob>> JobStore::FindAny(
    const std::string& id) {
  std::vector<StoredJob> found;
  RETURN_IF_ERROR(Guard([&] { found = Select(*database_, "id = ?", id); }));
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

absl::StatusOr<std::vector<StoredJob>> JobStore::List(const std::string& owner,
                                                      int64_t before,
                                                      int limit) {
  std::vector<StoredJob> found;
  RETURN_IF_ERROR(Guard([&] {
    // The + keeps SQLite on the order of numbers, with no sort.
    found = Select(*database_,
                   "+owner = ? AND number < ? ORDER BY number DESC LIMIT ?",
                   owner, before, limit);
  }));
  return found;
}

absl::StatusOr<std::vector<StoredJob>> JobStore::Unended(
    const std::string& executor, int limit) {
  std::vector<StoredJob> found;
  RETURN_IF_ERROR(Guard([&] {
    found = Select(*database_,
                   "awaits = ? ORDER BY row_number() OVER (PARTITION BY owner "
                   "ORDER BY number), number LIMIT ?",
                   executor, limit);
  }));
  return found;
}

absl::StatusOr<int> JobStore::CountUnended(const std::string& owner) {
  int count = 0;
  RETURN_IF_ERROR(Guard([&] {
    Statement query = Query(*database_,
                            "SELECT count(*) FROM jobs WHERE awaits > '' AND "
                            "id NOT NULL AND ? IN ('', owner)",
                            owner);
    if (query.executeStep()) count = query.getColumn(0).getInt();
  }));
  return count;
}

double JobStore::BytesOf(const std::string& owner) {
  double bytes = 0;
  Guard([&] {
    if (!bytes_.contains(owner))
      bytes_[owner] = ScanBytes(*database_, "owner = ?", owner);
    bytes = bytes_[owner];
  }).IgnoreError();
  return bytes;
}

void JobStore::CountBytes(const std::string& owner, size_t bytes) {
  if (const auto known = bytes_.find(owner); known != bytes_.end())
    known->second += static_cast<double>(bytes);
}

absl::StatusOr<v1::SubmitRequest> JobStore::Submission(const StoredJob& job) {
  v1::SubmitRequest submission;
  RETURN_IF_ERROR(Guard([&] {
    Statement query =
        Query(*database_, "SELECT submission FROM submissions WHERE job = ?",
              job.number);
    if (query.executeStep()) Parse(query.getColumn(0), submission);
  }));
  if (!submission.has_request())
    return absl::NotFoundError("the job has been deleted");
  return submission;
}

absl::StatusOr<std::string> JobStore::JobNeeding(const std::string& owner,
                                                 const std::string& dataset) {
  std::string id;
  RETURN_IF_ERROR(Guard([&] {
    Statement query =
        Query(*database_,
              "SELECT id FROM needs JOIN jobs ON needs.job = number "
              "WHERE dataset = ? AND +owner = ? AND id NOT NULL",
              dataset, owner);
    if (query.executeStep()) id = query.getColumn(0).getString();
  }));
  return id;
}

absl::Status JobStore::ReadRows(const StoredJob& job, int first,
                                absl::FunctionRef<bool(v1::JobRow&)> visit) {
  bool deleted = false;
  RETURN_IF_ERROR(Guard([&] {
    deleted = Select(*database_, "number = ?", job.number).empty();
    Statement query = Query(
        *database_,
        "SELECT outcome FROM results WHERE job = ? AND row >= ? ORDER BY row",
        job.number, first);
    for (v1::JobRow row; !deleted && query.executeStep();) {
      Parse(query.getColumn(0), row);
      if (!visit(row)) break;
    }
  }));
  return deleted ? absl::NotFoundError("the job has been deleted")
                 : absl::OkStatus();
}

absl::Status JobStore::ReadRowNumbers(const StoredJob& job,
                                      absl::FunctionRef<void(int)> visit) {
  return Guard([&] {
    Statement query =
        Query(*database_, "SELECT row FROM results WHERE job = ?", job.number);
    while (query.executeStep()) visit(query.getColumn(0).getInt());
  });
}

absl::Status JobStore::AddRows(StoredJob& job, std::span<const v1::JobRow> rows,
                               std::span<const std::string> outputs) {
  std::vector<StoredJob> found;
  RETURN_IF_ERROR(Write([&] {
    found = Select(*database_, "number = ?", job.number);
    if (found.empty()) return;
    v1::Job& counts = found[0].job;
    Statement insert =
        Query(*database_, "INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?)",
              job.number);
    for (const v1::JobRow& row : rows) {
      insert.bind(2, row.row());
      insert.bind(3, row.failure().code());
      BindMessage(insert, 4, row);
      const int added = insert.exec();
      insert.reset();
      CountBytes(job.owner, added * row.ByteSizeLong());
      counts.set_finished_rows(counts.finished_rows() + added);
      if (row.has_failure())
        counts.set_failed_rows(counts.failed_rows() + added);
    }
    AddNeeds(*database_, job.number, outputs, false);
    if (!HasEnded(counts)) counts.set_state(v1::JOB_STATE_RUNNING);
    if (counts.finished_rows() == counts.rows()) Conclude(*database_, found[0]);
    Save(*database_, found[0]);
  }));
  if (!found.empty()) job.job = found[0].job;
  return absl::OkStatus();
}

absl::Status JobStore::Warn(StoredJob& job, const std::string& code,
                            const std::string& message) {
  return Write([&] {
    Change(job, [&] {
      for (const v1::Warning& earlier : job.job.warnings()) {
        if (earlier.code() == code) return;
      }
      v1::Warning& warning = *job.job.add_warnings();
      warning.set_code(code);
      warning.set_message(message);
    });
  });
}

absl::Status JobStore::End(StoredJob& job, v1::JobState state,
                           const absl::Status& cause) {
  StoredJob ended = job;
  RETURN_IF_ERROR(WriteUrgently([&] {
    Change(ended, [&] {
      SetEnd(ended.job, state);
      if (!cause.ok()) *ended.job.mutable_failure() = FailureOf(cause);
    });
  }));
  job = ended;
  return absl::OkStatus();
}

absl::Status JobStore::Resume(StoredJob& job, const std::string& executor) {
  KeepReserve();
  return Write([&] {
    for (const StoredJob& now : Select(*database_, "number = ?", job.number))
      job = now;
    v1::Job& state = job.job;
    if (!HasEnded(state) && state.executor() == executor) return;
    const int dropped =
        Query(*database_,
              "DELETE FROM results WHERE job = ? AND code NOT IN (0, ?)",
              job.number, static_cast<int>(absl::StatusCode::kInvalidArgument))
            .exec();
    if (dropped > 0) bytes_.erase(job.owner);
    state.set_finished_rows(state.finished_rows() - dropped);
    state.set_failed_rows(state.failed_rows() - dropped);
    if (state.finished_rows() == state.rows()) return;
    state.set_state(v1::JOB_STATE_QUEUED);
    state.set_executor(executor);
    state.clear_failure();
    state.clear_end_time();
    ++job.attempt;
    Save(*database_, job);
  });
}

absl::Status JobStore::Delete(const StoredJob& job) {
  int tries = 0;
  absl::Status status = WriteUrgently([&] {
    ++tries;
    if (const auto known = bytes_.find(job.owner); known != bytes_.end())
      known->second -= ScanBytes(*database_, "number = ?", job.number);
    Query(*database_,
          "UPDATE jobs SET id = NULL, request_id = NULL, awaits = NULL "
          "WHERE number = ?",
          job.number)
        .exec();
  });
  // A rollback does not restore the count.
  if (!status.ok() || tries > 1)
    Guard([&] { bytes_.erase(job.owner); }).IgnoreError();
  return status;
}

absl::StatusOr<bool> JobStore::Purge() {
  int64_t number = 0;
  RETURN_IF_ERROR(WriteUrgently([&] {
    number =
        database_->execAndGet("SELECT min(number) FROM jobs WHERE id ISNULL")
            .getInt64();
    if (number == 0 ||
        Query(*database_,
              "DELETE FROM results WHERE rowid IN "
              "(SELECT rowid FROM results WHERE job = ? LIMIT 500)",
              number)
                .exec() > 0)
      return;
    for (const char* sql : {"DELETE FROM needs WHERE job = ?",
                            "DELETE FROM submissions WHERE job = ?",
                            "DELETE FROM jobs WHERE number = ?"})
      Query(*database_, sql, number).exec();
  }));
  // The file shrinks only at a checkpoint.
  if (number != 0) {
    Guard([&] {
      database_->exec("PRAGMA wal_checkpoint(TRUNCATE)");
    }).IgnoreError();
  }
  return number != 0;
}

}  // namespace graphinfo
