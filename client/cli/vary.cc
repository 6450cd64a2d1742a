#include "client/cli/vary.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "absl/strings/str_split.h"

namespace graphinfo {
namespace {

absl::Status AddValues(absl::string_view text, v1::Axis& axis) {
  ASSIGN_OR_RETURN(const std::vector<std::string> values,
                   ExpandRange(std::string(absl::StripAsciiWhitespace(text)),
                               kMaxSweepRows));
  axis.mutable_values()->Add(values.begin(), values.end());
  if (axis.values_size() <= kMaxSweepRows) return absl::OkStatus();
  return TooLarge("has more values than the limit of ", kMaxSweepRows);
}

absl::StatusOr<v1::Axis> ParseAxis(const std::string& text) {
  const std::pair<std::string, std::string> sides =
      absl::StrSplit(text, absl::MaxSplits('=', 1));
  if (sides.second.empty()) return Invalid("write FIELD=VALUE,VALUE");
  v1::Axis axis;
  for (const absl::string_view field : absl::StrSplit(sides.first, ','))
    axis.add_fields(std::string(absl::StripAsciiWhitespace(field)));
  const char separator =
      sides.second.find(';') == std::string::npos ? ',' : ';';
  for (const absl::string_view value :
       absl::StrSplit(sides.second, separator, absl::SkipWhitespace()))
    RETURN_IF_ERROR(AddValues(value, axis));
  return axis;
}

// An axis whose values name files.
struct FileAxis {
  v1::Axis* axis;
  std::vector<Flag*> flags;

  // Moves value `index` out of the request. False if it differs from the last
  // reading of it.
  bool Take(int index, pb::Message& request) const {
    bool same = true;
    for (const Flag* flag : flags) {
      pb::Message& holder = Holder(flag->path, request);
      const std::unique_ptr<pb::Message> read(
          holder.GetReflection()->ReleaseMessage(&holder, &flag->field()));
      const auto keep = [&](auto& kept) {
        if (index == kept.size()) return kept.Add()->MergeFrom(*read);
        same &= kept[index].SerializeAsString() == read->SerializeAsString();
      };
      IsArray(flag->field()) ? keep(*axis->mutable_arrays())
                             : keep(*axis->mutable_graphs());
    }
    return same;
  }
};

// What is read from one file can depend on the others, which take columns and
// rows from it. So each combination is read as a plain call would read it.
absl::StatusOr<std::vector<std::string>> ReadCombinations(
    const std::vector<FileAxis>& axes, bool zip, std::span<const Flag> flags,
    const ReadOptions& options, pb::Message& request) {
  int64_t count = 1;
  for (const FileAxis& axis : axes) {
    const int size = axis.axis->values_size();
    count = zip ? std::max<int64_t>(count, size) : count * size;
    if (count > kMaxSweepRows) return TooLarge("--vary: too many files");
  }
  std::vector<std::string> summaries;
  for (int point = 0; point < count; ++point) {
    std::vector<int> indices;
    for (int rest = point; const FileAxis& axis : axes) {
      indices.push_back(rest % axis.axis->values_size());
      if (!zip) rest /= axis.axis->values_size();
      for (Flag* flag : axis.flags)
        flag->value = axis.axis->values(indices.back());
    }
    const auto read = NewMessage(request.GetDescriptor());
    const auto filled = FillRequest(flags, options, *read);
    if (!axes.empty() &&
        absl::StrContains(filled.status().message(), "no file"))
      return Invalid(filled.status().message(),
                     "; in --vary, split values with ; if they hold commas");
    ASSIGN_OR_RETURN(const auto lines, filled);
    for (const std::string& line : lines) {
      if (std::ranges::count(summaries, line) == 0) summaries.push_back(line);
    }
    bool same = true;
    for (size_t i = 0; i < axes.size(); ++i)
      same &= axes[i].Take(indices[i], *read);
    if (point == 0) {
      request.GetReflection()->Swap(&request, read.get());
    } else {
      same &= request.SerializeAsString() == read->SerializeAsString();
    }
    if (!same) {
      return Invalid(
          "--vary: the inputs would lose different columns or rows from point "
          "to point; name the columns of each, as in FILE:a,b, and leave out "
          "incomplete rows first");
    }
  }
  return summaries;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> FillSweep(
    std::vector<Flag> flags, const std::vector<std::string>& vary,
    const ReadOptions& options, pb::Message& request, v1::Sweep& sweep) {
  std::vector<FileAxis> file_axes;
  for (const std::string& text : vary) {
    v1::Axis& axis = *sweep.add_axes();
    ASSIGN_OR_RETURN(axis, At("--vary " + text, ParseAxis(text)));
    if (axis.values().empty())
      return Invalid("--vary ", text, ": has no values");
    FileAxis files{&axis, {}};
    for (const std::string& field : axis.fields()) {
      ASSIGN_OR_RETURN(
          const FieldPath path,
          At("--vary", FindField(*request.GetDescriptor(), field)));
      const auto flag = std::ranges::find(flags, path, &Flag::path);
      if (flag != flags.end() && !flag->field().is_repeated() &&
          (IsArray(flag->field()) || IsGraph(flag->field())))
        files.flags.push_back(&*flag);
    }
    if (!files.flags.empty()) file_axes.push_back(std::move(files));
  }
  return ReadCombinations(file_axes, sweep.zip(), flags, options, request);
}

}  // namespace graphinfo
