#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "proto/fields.h"
#include "proto/jobs.h"
#include "server/methods/method.h"

namespace graphinfo {

// A submission as a numbered list of requests. A plain job has one.
//
// Rows go point by point, as a reader wants them. Steps are the same runs
// repeat by repeat, the order of work: it gives a whole curve early, and evens
// out the cost of points.
class Sweep {
 public:
  struct Axis {
    std::vector<std::string> names;
    std::vector<FieldPath> paths;
    v1::Axis given;
    int stride = 1;  // Points from one value to the next.
    int applied = -1;

    int IndexAt(int point) const {
      return point / stride % given.values_size();
    }
  };

  // Refuses whatever can be found wrong without computing.
  static absl::StatusOr<Sweep> Make(v1::SubmitRequest submission);

  const Method& method() const { return *method_; }
  const std::vector<Axis>& axes() const { return axes_; }
  bool keeps_arrays() const { return keeps_arrays_; }
  int points() const { return points_; }
  int repeats() const { return repeats_; }
  int rows() const { return points_ * repeats_; }
  int RowOf(int step) const {
    return step % points_ * repeats_ + step / points_;
  }
  int StepOf(int row) const {
    return row % repeats_ * points_ + row / repeats_;
  }

  uint32_t SeedAt(int row) const;
  // Valid until the next call.
  pb::Message& RequestAt(int row);
  // The stored datasets that any row reads.
  const std::vector<std::string>& datasets() const { return datasets_; }

 private:
  absl::Status AddAxis(v1::Axis given);
  absl::Status CheckField(const std::string& name, const FieldPath& path,
                          const v1::Axis& given) const;
  absl::Status CountPoints(bool zip);
  absl::Status ReadSeeds();
  void NoteDatasets(pb::Message& message);

  const Method* method_ = nullptr;
  std::unique_ptr<pb::Message> request_;
  const pb::FieldDescriptor* seed_field_ = nullptr;
  std::vector<Axis> axes_;
  int seed_axis_ = -1;
  std::vector<uint32_t> seeds_;  // One, or one for each value of that axis.
  std::vector<std::string> datasets_;
  int points_ = 1;
  int repeats_ = 1;
  bool keeps_arrays_ = true;
};

}  // namespace graphinfo
