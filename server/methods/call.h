#pragma once

#include <chrono>
#include <deque>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/labels.h"
#include "core/spatial/norm.h"
#include "proto/arrays.h"
#include "server/datasets/store.h"
#include "server/methods/labels.h"

namespace graphinfo {

// Who is calling, and what they may use.
struct Caller {
  std::string owner = kLocalOwner;
  const DatasetStore* datasets = nullptr;  // None in an embedded service.
  double memory_limit = DefaultMemoryLimit();
  // Otherwise a response has only the shapes of its arrays.
  bool wants_arrays = true;
  // Whether the caller takes large arrays out of the store's folder itself.
  bool takes_files = false;

  // Four fifths of the machine's or the container's memory, in bytes.
  static double DefaultMemoryLimit();
};

// What an adapter works with: it reads the request's arrays and options, and
// remembers the options for the response's provenance.
class Call {
 public:
  struct Size {
    double rows = 0;
    double columns = 0;
    double cells() const { return rows * columns; }
  };

  Call(const Caller& caller, Context& context)
      : caller_(caller), context_(context) {}

  Context& context() { return context_; }
  double memory_limit() const { return caller_.memory_limit; }
  uint32_t seed() const { return provenance_.seed(); }
  void set_seed(uint32_t seed) { provenance_.set_seed(seed); }
  // One with the same caller and seed, whose options are not recorded here.
  Call Scratch(Context& context) const {
    Call other(caller_, context);
    other.set_seed(seed());
    return other;
  }

  // For memory estimates. Zero if the array is missing or not valid.
  Size SizeOf(const v1::Array& array);

  // The view lasts as long as this call and the request.
  absl::StatusOr<Points> ReadPoints(const char* field, const v1::Array& array);
  // The same for points of `width` coordinates, where a vector of that length
  // is one point.
  absl::StatusOr<Points> ReadCoordinates(const char* field,
                                         const v1::Array& array, size_t width);
  // An array of any shape.
  absl::StatusOr<std::span<const double>> ReadValues(
      const char* field, const v1::Array& array, std::vector<int32_t>& shape);
  // The same, where the shape does not matter and each value must be finite.
  absl::StatusOr<std::span<const double>> ReadFinite(const char* field,
                                                     const v1::Array& array);
  // Classes are numbered in ascending order of their labels.
  absl::StatusOr<Labels> ReadLabels(const char* field, const v1::Array& array,
                                    const LabelOptions& options = {});
  // An array as it is kept. A sample has not been drawn.
  absl::StatusOr<ArrayView> View(const v1::Array& array);
  // Holds a table for as long as the call.
  const Matrix<double>& Keep(Matrix<double> table) {
    return kept_.emplace_back(std::move(table));
  }

  // An array for the response: raw, or a dataset if the response is growing
  // too large for a stock client.
  template <typename T>
  absl::StatusOr<v1::Array> Write(std::span<const T> values,
                                  size_t columns = 0) {
    return Write(ViewOf(values, columns));
  }
  template <typename T>
  absl::StatusOr<v1::Array> Write(std::span<const T> values,
                                  std::span<const int32_t> shape) {
    ArrayView view = ViewOf(values);
    view.layout.mutable_shape()->Assign(shape.begin(), shape.end());
    return Write(view);
  }
  template <typename T>
  absl::StatusOr<v1::Array> Write(const Matrix<T>& matrix) {
    return Write(matrix.values(), matrix.columns());
  }

  absl::StatusOr<v1::Array> WriteTexts(
      size_t count, absl::FunctionRef<std::string(size_t)> text);

  // Sets `option` if the request gives it, and records the value either way.
  template <typename T>
  void Read(const char* field, bool given, T value, T& option) {
    if (given) option = value;
    Record(field, option);
  }
  // The same for a list.
  template <typename T>
  void Read(const char* field, const pb::RepeatedField<T>& given,
            std::vector<T>& option) {
    if (!given.empty()) option.assign(given.begin(), given.end());
    std::string text;
    for (const T value : option)
      absl::StrAppend(&text, text.empty() ? "" : ",", NumberText(value));
    Record(field, std::move(text));
  }
  // The same for an enum, given what each of its values means.
  template <typename Wire, typename T>
  void Read(const char* field, Wire value,
            std::initializer_list<std::pair<Wire, T>> meanings, T& option) {
    for (const auto& [wire, meaning] : meanings) {
      if (wire == value) option = meaning;
    }
    for (const auto& [wire, meaning] : meanings) {
      if (meaning == option)
        Record(
            field,
            ShortName(*pb::GetEnumDescriptor<Wire>()->FindValueByNumber(wire)));
    }
  }
  // The same, where T lists the values in the enum's order.
  template <typename Wire, typename T>
  void ReadInOrder(const char* field, Wire value, T& option) {
    if (value != 0) option = static_cast<T>(value - 1);
    Record(field, ShortName(*pb::GetEnumDescriptor<Wire>()->value(
                      static_cast<int>(option) + 1)));
  }
  void Read(const char* field, v1::Norm value, Norm& option);

  void Record(const char* field, std::string value);
  void Record(const char* field, bool value);
  void Record(const char* field, int value);
  void Record(const char* field, double value);

  void Finish(pb::RepeatedPtrField<v1::Warning>& warnings,
              v1::Provenance& provenance);

 private:
  absl::StatusOr<v1::Array> Write(const ArrayView& view);
  // View, but draws a sample.
  absl::StatusOr<ArrayView> Load(const char* field, const v1::Array& array);
  absl::StatusOr<const double*> Doubles(const ArrayView& view);

  const Caller& caller_;
  Context& context_;
  v1::Provenance provenance_;
  std::chrono::steady_clock::time_point start_ =
      std::chrono::steady_clock::now();
  size_t inline_bytes_ = 0;
  // What the views point into.
  std::vector<Dataset> datasets_;
  std::vector<Buffer<double>> converted_;
  std::deque<Matrix<double>> kept_;
  std::deque<std::vector<std::string>> column_names_;
};

template <typename T>
std::optional<T> IfGiven(bool given, T value) {
  return given ? std::optional(value) : std::nullopt;
}

}  // namespace graphinfo
