#pragma once

#include <string>

#include "graphinfo/v1/datasets.pb.h"
#include "proto/csv.h"

// Jobs and their tables as text.

namespace graphinfo {

// For a person: the first result of each point.
std::string SummaryReport(const v1::Job& job, const v1::Table& summary);
std::string JobReport(const v1::Job& job);
std::string ListReport(const v1::ListJobsResponse& list);
std::string ListReport(const v1::ListDatasetsResponse& list);
// One line: a bar, the counts and the time left.
std::string ProgressLine(const v1::Job& job);

}  // namespace graphinfo
