#include "server/jobs/table.h"

#include <google/protobuf/reflection.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "core/base/special.h"

namespace graphinfo {
namespace {

using Field = pb::FieldDescriptor;

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
constexpr size_t kPartBytes = 1 << 20;
// Read for one part, during which the store serves no one else.
constexpr size_t kReadBytes = 4 << 20;

v1::ColumnType TypeOf(const Field& field) {
  switch (field.cpp_type()) {
    case Field::CPPTYPE_DOUBLE:
      return v1::COLUMN_TYPE_REAL;
    case Field::CPPTYPE_INT32:
    case Field::CPPTYPE_UINT32:
      return v1::COLUMN_TYPE_INTEGER;
    case Field::CPPTYPE_BOOL:
      return v1::COLUMN_TYPE_BOOLEAN;
    default:
      return v1::COLUMN_TYPE_TEXT;
  }
}

v1::ColumnType TypeOf(const Field& field, const v1::Axis& axis) {
  const bool lists = field.is_repeated() &&
                     std::ranges::any_of(axis.values(), [](const auto& value) {
                       return value.find(',') != std::string::npos;
                     });
  return lists ? v1::COLUMN_TYPE_TEXT : TypeOf(field);
}

// The message with the path's last field, or null if that is not set.
const pb::Message* HolderIn(const pb::Message* message, const FieldPath& path) {
  for (const Field* field : path) {
    if (message == nullptr) break;
    const pb::Reflection& reflection = *message->GetReflection();
    if (field->has_presence() && !reflection.HasField(*message, field))
      return nullptr;
    if (field != path.back()) message = &reflection.GetMessage(*message, field);
  }
  return message;
}

double NumberIn(const pb::Message* message, const FieldPath& path) {
  const pb::Message* holder = HolderIn(message, path);
  if (holder == nullptr) return kNone;
  const pb::Reflection& reflection = *holder->GetReflection();
  switch (const Field* field = path.back(); field->cpp_type()) {
    case Field::CPPTYPE_INT32:
      return reflection.GetInt32(*holder, field);
    case Field::CPPTYPE_UINT32:
      return reflection.GetUInt32(*holder, field);
    case Field::CPPTYPE_BOOL:
      return reflection.GetBool(*holder, field) ? 1 : 0;
    default:
      return reflection.GetDouble(*holder, field);
  }
}

std::string TextIn(const pb::Message* message, const FieldPath& path) {
  const pb::Message* holder = HolderIn(message, path);
  if (holder == nullptr) return "";
  const pb::Reflection& reflection = *holder->GetReflection();
  return path.back()->enum_type() != nullptr
             ? ShortName(*reflection.GetEnum(*holder, path.back()))
             : reflection.GetString(*holder, path.back());
}

std::string WarningCodes(const pb::Message& response) {
  return absl::StrJoin(
      response.GetReflection()->GetRepeatedFieldRef<v1::Warning>(
          response, response.GetDescriptor()->FindFieldByName("warnings")),
      " ", [](std::string* out, const v1::Warning& warning) {
        out->append(warning.code());
      });
}

// What changes from one repeat to the next, and so what an interval means.
std::string SpreadOf(pb::Message& request) {
  std::vector<std::string> drawn;
  const std::vector<ArrayField> arrays = ArraysIn(request);
  for (const auto& [path, array] : arrays) {
    // The arrays of a model describe what is drawn.
    if (array->has_sample() || path.starts_with("model") ||
        path.find(".sample.") != std::string::npos)
      drawn.push_back(path);
  }
  if (drawn.size() == arrays.size()) return "sampling error";
  if (drawn.empty()) return "seed variation";
  return "sampling error of " + absl::StrJoin(drawn, " and ");
}

}  // namespace

// Fills a table cell by cell, in reading order.
class TableReader::Cells {
 public:
  explicit Cells(v1::Table& table) : table_(table) {}

  size_t bytes() const { return bytes_; }
  v1::ColumnType type() const { return table_.columns(column_).type(); }
  void Put(double number) { Advance(8).add_numbers(number); }
  void Put(const std::string& text) {
    Advance(text.size() + 4).add_texts(text);
  }

 private:
  v1::Column& Advance(size_t bytes) {
    bytes_ += bytes;
    return *table_.mutable_columns(
        std::exchange(column_, (column_ + 1) % table_.columns_size()));
  }

  v1::Table& table_;
  int column_ = 0;
  size_t bytes_ = 0;
};

void TableReader::Moments::Add(double value) {
  if (std::isnan(value)) return;
  ++count;
  if (std::isinf(value)) {
    unbounded += value;
    return;
  }
  const double before = value - mean;
  mean += before / count;
  squares += before * (value - mean);
}

TableReader::TableReader(JobStore& store, StoredJob job, Sweep sweep,
                         v1::ReadResultsRequest options)
    : store_(store),
      job_(std::move(job)),
      sweep_(std::move(sweep)),
      options_(std::move(options)),
      response_(NewMessage(sweep_.method().descriptor->output_type())) {
  const pb::Descriptor& type = *response_->GetDescriptor();
  FindResults(type, {}, "");
  // Clients show a summary's first field, and settings must not be chosen by
  // the test.
  if (options_.summary()) {
    std::ranges::stable_partition(results_, [](const Result& result) {
      return result.name.starts_with("validation_");
    });
  }
  if (options_.timings()) {
    results_.push_back({"compute_seconds",
                        FindField(type, "provenance.compute_seconds").value(),
                        v1::COLUMN_TYPE_REAL});
  }
  AddColumns();
}

void TableReader::FindResults(const pb::Descriptor& type, FieldPath path,
                              const std::string& prefix) {
  path.push_back(nullptr);
  for (int i = 0; i < type.field_count(); ++i) {
    const Field& field = *(path.back() = type.field(i));
    const pb::Descriptor* part = field.message_type();
    if (field.is_repeated() || IsArray(field) || IsGraph(field) ||
        part == v1::Provenance::descriptor() ||
        part == v1::GraphModel::descriptor() ||
        (part != nullptr && part->name() == "TrainedModel"))
      continue;
    if (part == nullptr) {
      if (!options_.summary() || TypeOf(field) != v1::COLUMN_TYPE_TEXT)
        results_.push_back({prefix + field.name(), path, TypeOf(field)});
    } else if (!options_.summary() || part != v1::Interval::descriptor()) {
      FindResults(*part, path, prefix + field.name() + ".");
    }
  }
}

void TableReader::AddColumns() {
  const auto taken = [&](const std::string& name) {
    return std::ranges::count(header_.columns(), name, &v1::Column::name) > 0;
  };
  const auto add = [&](const std::string& name, v1::ColumnType type) {
    const std::string unique = taken(name) ? "result." + name : name;
    v1::Column& column = *header_.add_columns();
    column.set_name(unique);
    column.set_type(type);
  };
  for (const Sweep::Axis& axis : sweep_.axes()) {
    for (size_t i = 0; i < axis.names.size(); ++i)
      add(axis.names[i], TypeOf(*axis.paths[i].back(), axis.given));
  }
  if (options_.summary()) {
    add("field", v1::COLUMN_TYPE_TEXT);
    for (const char* name : {"count", "failed"})
      add(name, v1::COLUMN_TYPE_INTEGER);
    for (const char* name : {"mean", "sd", "lower", "upper"})
      add(name, v1::COLUMN_TYPE_REAL);
    add("spread", v1::COLUMN_TYPE_TEXT);
    return;
  }
  add("repeat", v1::COLUMN_TYPE_INTEGER);
  has_seed_column_ = !taken("seed");
  if (has_seed_column_) add("seed", v1::COLUMN_TYPE_INTEGER);
  for (const Result& result : results_) add(result.name, result.type);
  for (const char* name : {"warnings", "error"})
    add(name, v1::COLUMN_TYPE_TEXT);
}

absl::StatusOr<v1::Table> TableReader::Next() {
  v1::Table table = header_;
  Cells cells(table);
  size_t read = 0;
  bool damaged = false;
  done_ = true;
  RETURN_IF_ERROR(store_.ReadRows(job_, next_row_, [&](v1::JobRow& row) {
    damaged |= !response_->ParseFromString(row.response().value());
    options_.summary() ? Accumulate(row, cells) : PutRow(row, cells);
    next_row_ = row.row() + 1;
    read += row.response().value().size() + 100;
    done_ = cells.bytes() < kPartBytes && read < kReadBytes;
    return done_;
  }));
  if (damaged) return absl::DataLossError("a stored row is damaged");
  if (done_ && options_.summary()) PutSummary(cells);
  return table;
}

void TableReader::PutPoint(int row, Cells& cells) const {
  for (const Sweep::Axis& axis : sweep_.axes()) {
    const std::string& value =
        axis.given.values(axis.IndexAt(row / sweep_.repeats()));
    for (size_t i = 0; i < axis.names.size(); ++i) {
      if (axis.paths[i][0]->name() == "seed") {
        cells.Put(sweep_.SeedAt(row));
      } else if (bool yes = false; cells.type() == v1::COLUMN_TYPE_BOOLEAN) {
        cells.Put(absl::SimpleAtob(value, &yes) ? yes : kNone);
      } else if (cells.type() == v1::COLUMN_TYPE_TEXT) {
        cells.Put(value);
      } else {
        cells.Put(NumberOf(value).value_or(kNone));
      }
    }
  }
}

void TableReader::PutRow(const v1::JobRow& row, Cells& cells) const {
  PutPoint(row.row(), cells);
  cells.Put(row.row() % sweep_.repeats());
  if (has_seed_column_) cells.Put(sweep_.SeedAt(row.row()));
  const pb::Message* response = row.has_response() ? response_.get() : nullptr;
  for (const Result& result : results_) {
    result.type == v1::COLUMN_TYPE_TEXT
        ? cells.Put(TextIn(response, result.path))
        : cells.Put(NumberIn(response, result.path));
  }
  cells.Put(WarningCodes(*response_));
  cells.Put(row.failure().message());
}

void TableReader::Accumulate(const v1::JobRow& row, Cells& cells) {
  if (const int point = row.row() / sweep_.repeats(); point != point_) {
    PutSummary(cells);
    point_ = point;
    failed_ = 0;
    moments_.assign(results_.size(), {});
  }
  if (row.has_failure()) {
    ++failed_;
    return;
  }
  for (size_t i = 0; i < results_.size(); ++i)
    moments_[i].Add(NumberIn(response_.get(), results_[i].path));
}

void TableReader::PutSummary(Cells& cells) {
  if (point_ < 0) return;
  const std::string spread =
      SpreadOf(sweep_.RequestAt(point_ * sweep_.repeats()));
  for (size_t i = 0; i < results_.size(); ++i) {
    const auto [count, finite_mean, squares, unbounded] = moments_[i];
    // A point of which every repeat failed keeps one row.
    if (count == 0 && (i > 0 || failed_ == 0)) continue;
    const double mean = count == 0 ? kNone : finite_mean + unbounded;
    double sd = kNone;
    double reach = kNone;
    if (count > 1 && std::isfinite(mean)) {
      sd = std::sqrt(squares / (count - 1));
      reach = StudentWidth(count - 1, 0.95) * sd / std::sqrt(count);
    }
    PutPoint(point_ * sweep_.repeats(), cells);
    cells.Put(results_[i].name);
    for (const double number : {count, static_cast<double>(failed_), mean, sd,
                                mean - reach, mean + reach})
      cells.Put(number);
    cells.Put(spread);
  }
}

}  // namespace graphinfo
