#pragma once

#include <string>

#include "graphinfo/v1/datasets.pb.h"
#include "proto/jobs.h"

// Jobs and their tables as text.

namespace graphinfo {

// Text that a spreadsheet would run as a formula gets a ' before it.
std::string CsvOf(const v1::Table& table, bool with_header);

// For a person: the first result of each point.
std::string SummaryReport(const v1::Job& job, const v1::Table& summary);
std::string JobReport(const v1::Job& job);
std::string ListReport(const v1::ListJobsResponse& list);
std::string ListReport(const v1::ListDatasetsResponse& list);
// One line: a bar, the counts and the time left.
std::string ProgressLine(const v1::Job& job);

}  // namespace graphinfo
