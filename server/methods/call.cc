#include "server/methods/call.h"

#include <algorithm>
#include <utility>

#include "core/base/checks.h"
#include "server/methods/samples.h"
#include "server/system/memory.h"

namespace graphinfo {
namespace {

absl::Status CheckShape(const pb::RepeatedField<int32_t>& shape, size_t count,
                        int columns) {
  const bool fits = shape.size() == 2
                        ? shape[1] == columns
                        : shape.size() < 2 && (columns == 1 || count == 0);
  if (!fits)
    return Invalid("has shape ", ShapeText(shape),
                   columns == 1
                       ? "; it must be one column"
                       : absl::StrCat("; it must be [rows, ", columns, "]"));
  if (shape.empty() || std::cmp_equal(int64_t{shape[0]} * columns, count))
    return absl::OkStatus();
  return Invalid("shape ", ShapeText(shape), " needs ",
                 int64_t{shape[0]} * columns, " elements, but there are ",
                 count);
}

}  // namespace

double Caller::DefaultMemoryLimit() {
  static const double limit = 0.8 * UsableMemory();
  return limit;
}

absl::StatusOr<ArrayView> Call::View(const v1::Array& array) {
  if (&array == &v1::Array::default_instance()) return Invalid("is missing");
  if (!array.has_dataset_id() ||
      array.values_size() + array.integers_size() + array.strings_size() > 0) {
    return ViewOf(array);
  }
  if (caller_.datasets == nullptr)
    return Invalid("a dataset_id needs the server that holds it");
  ASSIGN_OR_RETURN(Dataset dataset,
                   caller_.datasets->Get(caller_.owner, array.dataset_id()));
  if (dataset.view.layout.dtype() == v1::DATA_TYPE_TEXT)
    return Invalid(
        "is a dataset of text, which only replies use; send strings or levels");
  const auto& shape = dataset.view.layout.shape();
  if (!array.shape().empty() && !std::ranges::equal(array.shape(), shape)) {
    return Invalid("shape ", ShapeText(array.shape()),
                   " is not the dataset's, ", ShapeText(shape));
  }
  return datasets_.emplace_back(std::move(dataset)).view;
}

absl::StatusOr<ArrayView> Call::Load(const char* field,
                                     const v1::Array& array) {
  if (!array.has_sample() ||
      array.values_size() + array.integers_size() + array.strings_size() > 0)
    return View(array);
  if (!array.shape().empty())
    return Invalid("a sample takes its shape from n and its distribution");
  ASSIGN_OR_RETURN(Matrix<double> drawn,
                   At("sample", DrawSample(array.sample(), field,
                                           provenance_.seed(), context_)));
  const Matrix<double>& kept = Keep(std::move(drawn));
  return ViewOf(kept.values(), kept.columns());
}

Call::Size Call::SizeOf(const v1::Array& array) {
  if (const v1::Sample& sample = array.sample(); sample.n() > 0) {
    const size_t drawn =
        Distribution::DimensionsOf(OptionsOf(sample.distribution()));
    return {
        static_cast<double>(sample.n()),
        static_cast<double>(std::max<size_t>(drawn, sample.columns_size()))};
  }
  const absl::StatusOr<ArrayView> view = View(array);
  if (!view.ok() || view->size() == 0) return {};
  const double rows = view->layout.shape(0);
  return {rows, static_cast<double>(view->size()) / rows};
}

absl::StatusOr<const double*> Call::Doubles(const ArrayView& view) {
  if (view.layout.dtype() == v1::DATA_TYPE_FLOAT64 &&
      reinterpret_cast<uintptr_t>(view.bytes.data()) % alignof(double) == 0) {
    return reinterpret_cast<const double*>(view.bytes.data());
  }
  double* values = converted_.emplace_back(view.size()).data();
  RETURN_IF_ERROR(context_.ParallelFor(
      view.size(), Context::kLightGrain, [&](size_t begin, size_t end) {
        view.CopyTo({values + begin, values + end}, begin);
      }));
  return values;
}

absl::StatusOr<Points> Call::ReadPoints(const char* field,
                                        const v1::Array& array) {
  ASSIGN_OR_RETURN(const ArrayView view, At(field, Load(field, array)));
  if (!array.levels().empty())
    return Invalid(field, ": holds text, where numbers are needed");
  const auto& shape = view.layout.shape();
  if (shape.size() > 2) {
    return Invalid(field, ": has shape ", ShapeText(shape),
                   "; it must be [rows] or [rows, columns]");
  }
  const int columns = shape.size() == 2 ? shape[1] : 1;
  const auto& names = array.column_names();
  if (!names.empty() && names.size() != columns) {
    return Invalid(field, ": has ", columns, " columns, but ", names.size(),
                   " column_names");
  }
  ASSIGN_OR_RETURN(const double* values, Doubles(view));
  return Points(values, shape[0], columns, field,
                column_names_.emplace_back(names.begin(), names.end()));
}

absl::StatusOr<Points> Call::ReadCoordinates(const char* field,
                                             const v1::Array& array,
                                             size_t width) {
  ASSIGN_OR_RETURN(const Points points, ReadPoints(field, array));
  const bool vector =
      array.shape_size() < 2 && !array.has_sample() && points.dimensions() == 1;
  return vector && points.size() == width
             ? Points(points.row(0), 1, width, field)
             : points;
}

absl::StatusOr<std::span<const double>> Call::ReadValues(
    const char* field, const v1::Array& array, std::vector<int32_t>& shape) {
  ASSIGN_OR_RETURN(const ArrayView view, At(field, Load(field, array)));
  if (!array.levels().empty())
    return Invalid(field, ": holds text, where numbers are needed");
  shape.assign(view.layout.shape().begin(), view.layout.shape().end());
  ASSIGN_OR_RETURN(const double* values, Doubles(view));
  return std::span(values, view.size());
}

absl::StatusOr<std::span<const double>> Call::ReadFinite(
    const char* field, const v1::Array& array) {
  std::vector<int32_t> shape;
  ASSIGN_OR_RETURN(const std::span<const double> values,
                   ReadValues(field, array, shape));
  const size_t columns = shape.size() > 1 ? std::max(shape.back(), 1) : 1;
  RETURN_IF_ERROR(
      CheckPoints({values.data(), values.size() / columns, columns, field}, 1,
                  context_)
          .status());
  return values;
}

absl::StatusOr<Labels> Call::ReadLabels(const char* field,
                                        const v1::Array& array,
                                        const LabelOptions& options) {
  const int columns = options.columns;
  const auto read = [&]() -> absl::StatusOr<Labels> {
    if (!array.strings().empty() &&
        array.values_size() + array.integers_size() + array.source_case() ==
            0) {
      RETURN_IF_ERROR(CheckShape(array.shape(), array.strings_size(), columns));
      return LabelsOfText(array.strings(), options, context_);
    }
    ASSIGN_OR_RETURN(const ArrayView view, Load(field, array));
    RETURN_IF_ERROR(CheckShape(view.layout.shape(), view.size(), columns));
    return LabelsOfNumbers(view, array.levels(), options, context_);
  };
  return At(field, read());
}

absl::StatusOr<v1::Array> Call::Write(const ArrayView& view) {
  if (!caller_.wants_arrays) {
    v1::Array array = RawArray(view.layout, "");
    array.clear_raw();
    return array;
  }
  // Leaves room in 4 MiB for the rest. In a list, an element may take 10 bytes.
  constexpr size_t kInlineLimit = 4'000'000;
  const size_t bytes =
      view.size() * (view.layout.dtype() == v1::DATA_TYPE_INT32  ? 10
                     : view.layout.dtype() == v1::DATA_TYPE_TEXT ? 2
                                                                 : 8);
  const bool quicker_as_file =
      caller_.takes_files && view.bytes.size() >= 512 << 10;
  if (caller_.datasets == nullptr ||
      (!quicker_as_file && inline_bytes_ + bytes <= kInlineLimit)) {
    inline_bytes_ += bytes;
    std::string copy;
    copy.reserve(view.bytes.size());
    PreferHugePages(copy.data(), view.bytes.size());
    return RawArray(view.layout, std::move(copy.append(view.bytes)));
  }
  v1::Array array = RawArray(view.layout, "");
  ASSIGN_OR_RETURN(
      *array.mutable_dataset_id(),
      caller_.datasets->Put(
          caller_.owner, view, context_,
          caller_.takes_files ? Naming::kRandom : Naming::kByContent));
  return array;
}

absl::StatusOr<v1::Array> Call::WriteTexts(
    size_t count, absl::FunctionRef<std::string(size_t)> text) {
  if (count == 0) return Write(std::span<const double>());
  std::string bytes;
  for (size_t i = 0; i < count; ++i) {
    const std::string own = text(i);
    if (own.find('\0') != std::string::npos)
      return Invalid("the id or label at position ", i, " holds a zero byte");
    bytes.append(own).push_back('\0');
  }
  v1::Layout layout;
  layout.set_dtype(v1::DATA_TYPE_TEXT);
  layout.add_shape(static_cast<int32_t>(bytes.size()));
  return Write({layout, bytes});
}

void Call::Read(const char* field, v1::Norm value, Norm& option) {
  Read(field, value,
       {{v1::NORM_EUCLIDEAN, Norm::kEuclidean}, {v1::NORM_MAX, Norm::kMax}},
       option);
}

void Call::Finish(pb::RepeatedPtrField<v1::Warning>& warnings,
                  v1::Provenance& provenance) {
  for (const auto& [code, message] : context_.warnings()) {
    v1::Warning& warning = *warnings.Add();
    warning.set_code(code);
    warning.set_message(message);
  }
  provenance = std::move(provenance_);
  provenance.set_version(std::string(Version()));
  provenance.set_compute_seconds(
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_)
          .count());
}

void Call::Record(const char* field, std::string value) {
  (*provenance_.mutable_options())[field] = std::move(value);
}

void Call::Record(const char* field, bool value) {
  Record(field, std::string(value ? "true" : "false"));
}

void Call::Record(const char* field, int value) {
  Record(field, std::to_string(value));
}

void Call::Record(const char* field, double value) {
  Record(field, NumberText(value));
}

}  // namespace graphinfo
