#include "client/cli/job_report.h"

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "client/cli/flags.h"
#include "client/cli/text_tables.h"

namespace graphinfo {
namespace {

std::string StateOf(const v1::Job& job) {
  return ShortName(*v1::JobState_descriptor()->FindValueByNumber(job.state()));
}

std::string CountsOf(const v1::Job& job) {
  return absl::StrCat(job.finished_rows(), "/", job.rows(),
                      job.failed_rows() > 0
                          ? absl::StrCat(", ", job.failed_rows(), " failed")
                          : "");
}

std::string TimeText(double seconds) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S",
                          absl::UnixEpoch() + absl::Seconds(seconds),
                          absl::LocalTimeZone());
}

std::string SpanText(double seconds) {
  return seconds < 100    ? absl::StrFormat("%.*f s", seconds < 10, seconds)
         : seconds < 6000 ? absl::StrFormat("%.0f min", seconds / 60)
                          : absl::StrFormat("%.1f h", seconds / 3600);
}

}  // namespace

std::string SummaryReport(const v1::Job& job, const v1::Table& summary) {
  constexpr size_t kMaxLines = 41;
  if (RowsOf(summary) == 0) return "";
  const auto& columns = summary.columns();
  const auto named = [&](const char* name) {
    return std::ranges::find(columns, name, &v1::Column::name);
  };
  const auto field = named("field");
  std::vector<const v1::Column*> shown;
  Lines lines(1);
  const auto show = [&](const v1::Column& column, const std::string& title) {
    shown.push_back(&column);
    lines[0].push_back(title);
  };
  for (auto axis = columns.begin(); axis != field; ++axis)
    show(*axis, axis->name());
  show(*named("mean"), field->texts(0));
  for (const char* name : {"sd", "lower", "upper"}) {
    if (job.repeats() > 1) show(*named(name), name);
  }
  if (job.failed_rows() > 0) show(*named("failed"), "failed");

  std::set<std::string> spreads;
  for (int row = 0; row < RowsOf(summary); ++row) {
    if (field->texts(row) != field->texts(0)) continue;
    if (lines.size() == kMaxLines) {
      lines.push_back({"..."});
      break;
    }
    lines.emplace_back();
    for (const v1::Column* column : shown)
      lines.back().push_back(CellText(*column, row, false));
    spreads.insert(named("spread")->texts(row));
  }
  if (job.repeats() == 1) return Aligned(lines);
  return absl::StrCat(
      Aligned(lines), "\nMeans of ", job.repeats(),
      " repeats, with 95% intervals for ", absl::StrJoin(spreads, ", or "),
      spreads.contains("seed variation")
          ? ".\nThe data is fixed, so that is not sampling error.\n"
          : ".\n");
}

std::string JobReport(const v1::Job& job) {
  Lines lines;
  const auto add = [&](const char* name, const std::string& text) {
    if (!text.empty()) lines.push_back({name, text});
  };
  add("id", job.id());
  add("name", job.name());
  add("method", KebabCase(job.method()));
  add("varies", absl::StrJoin(job.axes(), ", "));
  add("state", StateOf(job));
  add("rows", CountsOf(job));
  if (job.has_progress())
    add("progress", absl::StrFormat("%.0f%%", 100 * job.progress()));
  add("executor", job.executor());
  add("submitted", TimeText(job.submit_time()));
  if (job.has_end_time())
    add("took", SpanText(job.end_time() - job.submit_time()));
  if (job.has_seconds_left()) add("time left", SpanText(job.seconds_left()));
  add("note", job.note());
  add("error", job.failure().message());
  for (const v1::Warning& warning : job.warnings())
    add("warning", warning.message());
  return Aligned(lines);
}

std::string ListReport(const v1::ListJobsResponse& list) {
  Lines lines = {{"id", "state", "rows", "method", "submitted", "name"}};
  for (const v1::Job& job : list.jobs()) {
    lines.push_back({job.id(), StateOf(job), CountsOf(job),
                     KebabCase(job.method()), TimeText(job.submit_time()),
                     job.name()});
  }
  return Aligned(lines);
}

std::string ListReport(const v1::ListDatasetsResponse& list) {
  Lines lines = {{"id", "shape", "MB", "last used", "needed by"}};
  for (const v1::DatasetInfo& dataset : list.datasets()) {
    lines.push_back({dataset.dataset_id(),
                     absl::StrJoin(dataset.layout().shape(), " by "),
                     absl::StrFormat("%.1f", dataset.bytes() / 1e6),
                     TimeText(dataset.use_time()), dataset.job_id()});
  }
  return Aligned(lines);
}

std::string ProgressLine(const v1::Job& job) {
  constexpr int64_t kWidth = 24;
  const double share =
      std::max(job.progress(), 1.0 * job.finished_rows() / job.rows());
  std::string bar(static_cast<size_t>(kWidth * share), '#');
  bar.resize(kWidth, '.');
  return absl::StrCat("[", bar, "] ", CountsOf(job), "  ",
                      job.has_seconds_left()
                          ? SpanText(job.seconds_left()) + " left"
                          : StateOf(job));
}

}  // namespace graphinfo
