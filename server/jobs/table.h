#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/jobs/store.h"
#include "server/jobs/sweep.h"

namespace graphinfo {

// A job's finished rows as a table, or their summary, a part at a time.
class TableReader {
 public:
  TableReader(JobStore& store, StoredJob job, Sweep sweep,
              v1::ReadResultsRequest options);

  // Well under 4 MiB. There is always a first, so that the columns are known.
  absl::StatusOr<v1::Table> Next();
  bool done() const { return done_; }

 private:
  struct Result {
    std::string name;
    FieldPath path;
    v1::ColumnType type;
  };
  // Of one result over the repeats of one point.
  struct Moments {
    double count = 0;
    double mean = 0;
    double squares = 0;
    double unbounded = 0;  // The sum of the values that are not finite.
    void Add(double value);
  };
  class Cells;

  void FindResults(const pb::Descriptor& type, FieldPath path,
                   const std::string& prefix);
  void AddColumns();
  void PutPoint(int row, Cells& cells) const;
  void PutRow(const v1::JobRow& row, Cells& cells) const;
  void Accumulate(const v1::JobRow& row, Cells& cells);
  void PutSummary(Cells& cells);

  JobStore& store_;
  const StoredJob job_;
  Sweep sweep_;
  const v1::ReadResultsRequest options_;
  const std::unique_ptr<pb::Message> response_;
  std::vector<Result> results_;
  v1::Table header_;
  bool has_seed_column_ = true;
  int next_row_ = 0;
  bool done_ = false;

  int point_ = -1;  // Being summarised.
  int failed_ = 0;
  std::vector<Moments> moments_;
};

}  // namespace graphinfo
