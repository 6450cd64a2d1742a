#include "server/jobs/sweep.h"

#include <algorithm>

#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "core/base/checks.h"
#include "server/methods/registry.h"

namespace graphinfo {
namespace {

absl::Status Apply(const FieldPath& path, const v1::Axis& axis, int index,
                   pb::Message& request) {
  pb::Message& holder = Holder(path, request);
  const pb::Reflection& reflection = *holder.GetReflection();
  if (IsArray(*path.back())) {
    reflection.MutableMessage(&holder, path.back())
        ->CopyFrom(axis.arrays(index));
  } else if (IsGraph(*path.back())) {
    reflection.MutableMessage(&holder, path.back())
        ->CopyFrom(axis.graphs(index));
  } else if (axis.values(index).empty()) {
    reflection.ClearField(&holder, path.back());
  } else {
    return SetField(path, axis.values(index), request);
  }
  return absl::OkStatus();
}

// Whether the path leads into the sample of a field that holds data.
bool SamplesGivenData(const FieldPath& path, const pb::Message& request) {
  const pb::Message* message = &request;
  for (size_t i = 0; i + 1 < path.size(); ++i) {
    const pb::Reflection& reflection = *message->GetReflection();
    if (path[i]->name() == "sample" && !reflection.HasField(*message, path[i]))
      return message->ByteSizeLong() > 0;
    message = &reflection.GetMessage(*message, path[i]);
  }
  return false;
}

}  // namespace

absl::StatusOr<Sweep> Sweep::Make(v1::SubmitRequest submission) {
  RETURN_IF_ERROR(CheckUnderstood(submission));
  if (!submission.has_request()) return Invalid("request: is missing");
  Sweep sweep;
  ASSIGN_OR_RETURN(sweep.request_, At("request", Unpack(submission.request())));
  sweep.method_ = MethodTaking(*sweep.request_);
  if (sweep.method_ == nullptr)
    return Invalid("request: no method takes a ",
                   sweep.request_->GetTypeName());
  RETURN_IF_ERROR(CheckUnderstood(*sweep.request_));
  sweep.NoteDatasets(*sweep.request_);

  sweep.keeps_arrays_ =
      !submission.has_sweep() || submission.sweep().keep_arrays();
  v1::Sweep& given = *submission.mutable_sweep();
  if (given.has_repeats()) sweep.repeats_ = given.repeats();
  if (sweep.repeats_ < 1)
    return Invalid("repeats: is ", sweep.repeats_, "; it must be at least 1");
  for (v1::Axis& axis : *given.mutable_axes())
    RETURN_IF_ERROR(sweep.AddAxis(std::move(axis)));
  RETURN_IF_ERROR(sweep.CountPoints(given.zip()));
  RETURN_IF_ERROR(sweep.ReadSeeds());
  return sweep;
}

absl::Status Sweep::AddAxis(v1::Axis given) {
  RETURN_IF_ERROR(CheckUnderstood(given, "axes: "));
  if (given.fields().empty()) return Invalid("axes: one names no field");
  if (given.values().empty()) {
    for (int i = 0; i < given.arrays_size() + given.graphs_size(); ++i)
      given.add_values(absl::StrCat(i));
  }
  if (given.values().empty())
    return Invalid(given.fields(0), ": has no values to take");
  NoteDatasets(given);

  Axis& axis = axes_.emplace_back();
  for (const std::string& field : given.fields()) {
    ASSIGN_OR_RETURN(FieldPath path,
                     FindField(*request_->GetDescriptor(), field));
    RETURN_IF_ERROR(At(field, CheckField(field, path, given)));
    axis.names.push_back(absl::StrReplaceAll(field, {{"-", "_"}}));
    axis.paths.push_back(std::move(path));
  }
  axis.given = std::move(given);
  return absl::OkStatus();
}

absl::Status Sweep::CheckField(const std::string& name, const FieldPath& path,
                               const v1::Axis& given) const {
  for (const Axis& other : axes_) {
    for (size_t i = 0; i < other.paths.size(); ++i) {
      const auto [own, theirs] = std::ranges::mismatch(path, other.paths[i]);
      if (own == path.end() || theirs == other.paths[i].end())
        return Invalid("is also varied as ", other.names[i]);
    }
  }
  if (SamplesGivenData(path, *request_))
    return Invalid("belongs to a sample, but the request gives data there");

  const pb::FieldDescriptor& field = *path.back();
  const int count = given.values_size();
  if (field.message_type() != nullptr &&
      (field.is_repeated() || !(IsArray(field) || IsGraph(field)))) {
    return Invalid("cannot be varied whole; vary its fields, such as ", name,
                   ".", field.message_type()->field(0)->name());
  }
  if (given.arrays_size() != (IsArray(field) ? count : 0) ||
      given.graphs_size() != (IsGraph(field) ? count : 0)) {
    return Invalid("takes ",
                   IsArray(field)   ? "arrays, one for each name in values"
                   : IsGraph(field) ? "graphs, one for each name in values"
                                    : "values, and no arrays or graphs");
  }
  const auto trial = NewMessage(request_->GetDescriptor());
  for (int i = 0; i < count; ++i) {
    RETURN_IF_ERROR(Apply(path, given, i, *trial));
    if (field.message_type() != nullptr)
      RETURN_IF_ERROR(CheckUnderstood(*trial));
  }
  return absl::OkStatus();
}

absl::Status Sweep::CountPoints(bool zip) {
  double points = 1;
  for (const Axis& axis : axes_) {
    const int count = axis.given.values_size();
    if (zip && count != axes_[0].given.values_size()) {
      return Invalid(axis.names[0], ": has ", count, " values, and ",
                     axes_[0].names[0], " has ", axes_[0].given.values_size(),
                     "; zipped axes need equal lengths");
    }
    points = zip ? count : points * count;
  }
  if (points * repeats_ > kMaxSweepRows) {
    return TooLarge(absl::StrFormat(
        "the sweep has %.0f rows (points times repeats), and the limit is %d",
        points * repeats_, kMaxSweepRows));
  }
  for (size_t i = axes_.size(); i-- > 0;) {
    Axis& axis = axes_[i];
    axis.stride = zip ? 1 : points_;
    points_ = axis.stride * axis.given.values_size();
  }
  return absl::OkStatus();
}

absl::Status Sweep::ReadSeeds() {
  seed_field_ = request_->GetDescriptor()->FindFieldByName("seed");
  seeds_ = {request_->GetReflection()->GetUInt32(*request_, seed_field_)};
  for (int i = 0; i < std::ssize(axes_); ++i) {
    if (std::ranges::count(axes_[i].paths, FieldPath{seed_field_}) == 0)
      continue;
    seed_axis_ = i;
    seeds_.clear();
    for (const std::string& value : axes_[i].given.values())
      seeds_.push_back(static_cast<uint32_t>(NumberOf(value).value_or(0)));
  }
  return CheckBetween("seed + repeats",
                      int64_t{std::ranges::max(seeds_)} + repeats_, 1,
                      int64_t{1} << 32);
}

void Sweep::NoteDatasets(pb::Message& message) {
  for (const auto& [path, array] : ArraysIn(message)) {
    if (array->has_dataset_id()) datasets_.push_back(array->dataset_id());
  }
}

uint32_t Sweep::SeedAt(int row) const {
  return seeds_[seed_axis_ < 0 ? 0
                               : axes_[seed_axis_].IndexAt(row / repeats_)] +
         row % repeats_;
}

pb::Message& Sweep::RequestAt(int row) {
  for (Axis& axis : axes_) {
    const int index = axis.IndexAt(row / repeats_);
    if (std::exchange(axis.applied, index) == index) continue;
    for (const FieldPath& path : axis.paths)  // Make() has tried each.
      Apply(path, axis.given, index, *request_).IgnoreError();
  }
  request_->GetReflection()->SetUInt32(request_.get(), seed_field_,
                                       SeedAt(row));
  return *request_;
}

}  // namespace graphinfo
