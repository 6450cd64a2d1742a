#include "proto/arrays.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace graphinfo {
namespace {

static_assert(std::endian::native == std::endian::little);

template <typename From, typename To>
void Convert(std::string_view bytes, size_t first, std::span<To> out) {
  for (size_t i = 0; i < out.size(); ++i) {
    From value;  // The bytes need not be aligned.
    std::memcpy(&value, bytes.data() + (first + i) * sizeof(From),
                sizeof(From));
    out[i] = static_cast<To>(value);
  }
}

template <typename T>
std::string_view BytesOf(const pb::RepeatedField<T>& list) {
  return {reinterpret_cast<const char*>(list.data()), list.size() * sizeof(T)};
}

void CollectArrays(pb::Message& message, const std::string& path,
                   std::vector<ArrayField>& found) {
  if (message.GetDescriptor() == v1::Array::descriptor()) {
    found.push_back({path, static_cast<v1::Array*>(&message)});
    return;
  }
  const pb::Reflection* reflection = message.GetReflection();
  std::vector<const pb::FieldDescriptor*> fields;
  reflection->ListFields(message, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr || field->is_map()) continue;
    const std::string name =
        absl::StrCat(path, path.empty() ? "" : ".", field->name());
    if (!field->is_repeated()) {
      CollectArrays(*reflection->MutableMessage(&message, field), name, found);
      continue;
    }
    for (int i = 0; i < reflection->FieldSize(message, field); ++i) {
      CollectArrays(*reflection->MutableRepeatedMessage(&message, field, i),
                    absl::StrCat(name, ".", i), found);
    }
  }
}

}  // namespace

size_t ArrayView::size() const {
  return bytes.size() / ElementBytes(layout.dtype());
}

void ArrayView::CopyTo(std::span<double> out, size_t first) const {
  switch (layout.dtype()) {
    case v1::DATA_TYPE_FLOAT32:
      return Convert<float>(bytes, first, out);
    case v1::DATA_TYPE_INT64:
      return Convert<int64_t>(bytes, first, out);
    case v1::DATA_TYPE_INT32:
      return Convert<int32_t>(bytes, first, out);
    default:
      return Convert<double>(bytes, first, out);
  }
}

size_t ElementBytes(v1::DataType dtype) {
  if (dtype == v1::DATA_TYPE_TEXT) return 1;
  return dtype == v1::DATA_TYPE_FLOAT32 || dtype == v1::DATA_TYPE_INT32 ? 4 : 8;
}

std::string ShapeText(const pb::RepeatedField<int32_t>& shape) {
  return absl::StrCat("[", absl::StrJoin(shape, ", "), "]");
}

absl::StatusOr<size_t> LayoutBytes(const v1::Layout& layout) {
  if (!v1::DataType_IsValid(layout.dtype()))
    return Invalid("dtype ", layout.dtype(), " is not known");
  if (layout.shape_size() > 8)
    return Invalid("shape has ", layout.shape_size(),
                   " dimensions; the limit is 8");
  size_t bytes = ElementBytes(layout.dtype());
  for (const int32_t extent : layout.shape()) {
    if (extent < 0 || __builtin_mul_overflow(bytes, extent, &bytes)) {
      return Invalid("shape ", ShapeText(layout.shape()),
                     extent < 0 ? " has a negative size" : " is too large");
    }
  }
  return bytes;
}

absl::StatusOr<ArrayView> ViewOf(const v1::Array& array) {
  const std::array forms = {!array.values().empty(), !array.integers().empty(),
                            !array.strings().empty(),
                            array.source_case() != v1::Array::SOURCE_NOT_SET};
  if (std::ranges::count(forms, true) > 1) {
    return Invalid(
        "give only one of values, integers, strings, raw, dataset_id and "
        "sample");
  }
  if (!array.strings().empty() || array.dtype() == v1::DATA_TYPE_TEXT)
    return Invalid("holds text, where numbers are needed");
  if (array.has_dataset_id()) return Invalid("is a dataset; download it first");

  if (array.has_sample()) return Invalid("is a sample that has not been drawn");

  ArrayView view;
  if (array.has_raw()) {
    view.bytes = array.raw();
    view.layout.set_dtype(array.dtype() == v1::DATA_TYPE_UNSPECIFIED
                              ? v1::DATA_TYPE_FLOAT64
                              : array.dtype());
  } else if (!array.integers().empty()) {
    view.bytes = BytesOf(array.integers());
    view.layout.set_dtype(v1::DATA_TYPE_INT32);
  } else {
    view.bytes = BytesOf(array.values());
    view.layout.set_dtype(v1::DATA_TYPE_FLOAT64);
  }
  *view.layout.mutable_shape() = array.shape();
  if (array.shape().empty())
    view.layout.add_shape(static_cast<int32_t>(view.size()));
  ASSIGN_OR_RETURN(const size_t needed, LayoutBytes(view.layout));
  if (needed == view.bytes.size()) return view;
  const size_t unit = array.has_raw() ? 1 : ElementBytes(view.layout.dtype());
  return Invalid("shape ", ShapeText(view.layout.shape()), " needs ",
                 needed / unit, array.has_raw() ? " bytes" : " elements",
                 ", but there are ", view.bytes.size() / unit);
}

absl::StatusOr<std::vector<double>> ToDoubles(const v1::Array& array) {
  ASSIGN_OR_RETURN(const ArrayView view, ViewOf(array));
  std::vector<double> values(view.size());
  view.CopyTo(values);
  return values;
}

v1::Array RawArray(const v1::Layout& layout, std::string bytes) {
  v1::Array array;
  if (layout.dtype() == v1::DATA_TYPE_TEXT && !bytes.empty()) {
    bytes.pop_back();
    for (const absl::string_view text : absl::StrSplit(bytes, '\0'))
      array.add_strings(text.data(), text.size());
    array.add_shape(array.strings_size());
    return array;
  }
  *array.mutable_shape() = layout.shape();
  array.set_dtype(layout.dtype());
  array.set_raw(std::move(bytes));
  return array;
}

void RawToList(v1::Array& array) {
  const absl::StatusOr<ArrayView> view = ViewOf(array);
  if (!array.has_raw() || !view.ok()) return;
  const auto count = static_cast<int>(view->size());
  if (array.dtype() == v1::DATA_TYPE_INT32) {
    array.mutable_integers()->Resize(count, 0);
    Convert<int32_t>(
        view->bytes, 0,
        std::span(array.mutable_integers()->mutable_data(), count));
  } else {
    array.mutable_values()->Resize(count, 0);
    view->CopyTo({array.mutable_values()->mutable_data(), view->size()});
  }
  array.clear_raw();
}

std::vector<ArrayField> ArraysIn(pb::Message& message) {
  std::vector<ArrayField> found;
  CollectArrays(message, "", found);
  return found;
}

}  // namespace graphinfo
