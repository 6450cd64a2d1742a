// fuzz_requests FIRST COUNT [METHOD]: for each method and each seed, changes a
// few fields of its example and runs it. Each must end in an answer or a clear
// error.

#include <google/protobuf/text_format.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <future>
#include <iostream>

#include "core/base/random.h"
#include "proto/fields.h"
#include "server/methods/registry.h"
#include "server/methods/wire.h"

namespace graphinfo {
namespace {

using Field = pb::FieldDescriptor;

constexpr std::array kIntegers = {INT32_MIN, -1, 0,  1,   1,     2,
                                  2,         3,  4,  5,   7,     16,
                                  17,        64, 65, 300, 65536, INT32_MAX};
constexpr auto kReals = std::to_array<double>(
    {NAN,   INFINITY, -INFINITY, -1e308, -1,   -0.0,      0,     5e-324, 1e-300,
     1e-40, 1e-9,     0.01,      0.3,    0.5,  1 - 1e-16, 1,     1,      2,
     3,     40,       1e6,       3e9,    1e19, 1e40,      1e155, 1e308});
constexpr std::array kTexts = {"",        "a",   "b",        "0",    "1",
                               "-1",      "nan", "train",    "test", "1;2",
                               "0-1 1-2", "0-0", "triangle", "é"};

class Mutator {
 public:
  explicit Mutator(int seed) : random_(seed, "fuzz") {}

  void Change(pb::Message& message) {
    if (message.GetDescriptor() == v1::Array::descriptor() && Below(5) != 0)
      return Refill(static_cast<v1::Array&>(message));
    // Fields that are set come up more often, since they lead further in.
    std::vector<const Field*> fields;
    message.GetReflection()->ListFields(message, &fields);
    for (int i = 0; i < message.GetDescriptor()->field_count(); ++i)
      fields.push_back(message.GetDescriptor()->field(i));
    const Field* field = Pick(fields);
    if (Below(15) == 0)
      return message.GetReflection()->ClearField(&message, field);
    if (field->message_type() == nullptr) return Set(message, *field);
    Change(Inner(message, *field));
  }

  int Below(size_t limit) { return static_cast<int>(random_.Below(limit)); }

 private:
  template <typename List>
  List::value_type Pick(const List& list) {
    return list[Below(list.size())];
  }

  pb::Message& Inner(pb::Message& message, const Field& field) {
    const pb::Reflection& reflection = *message.GetReflection();
    if (!field.is_repeated())
      return *reflection.MutableMessage(&message, &field);
    const int size = reflection.FieldSize(message, &field);
    if (size > 0 && Below(3) != 0)
      return *reflection.MutableRepeatedMessage(&message, &field, Below(size));
    pb::Message& added = *reflection.AddMessage(&message, &field);
    if (size > 0)
      added.CopyFrom(reflection.GetRepeatedMessage(message, &field, 0));
    return added;
  }

  // As text, which can hold every value of every type.
  void Set(pb::Message& message, const Field& field) {
    if (field.is_repeated() && Below(2) == 0)
      message.GetReflection()->ClearField(&message, &field);
    for (int count = field.is_repeated() ? 1 + Below(3) : 1; count > 0;
         --count) {
      std::string text = absl::StrCat(Pick(kIntegers));
      if (field.cpp_type() == Field::CPPTYPE_UINT32)
        text = absl::StrCat(Below(4));
      if (field.cpp_type() == Field::CPPTYPE_DOUBLE)
        text = NumberText(Pick(kReals));
      if (field.cpp_type() == Field::CPPTYPE_BOOL)
        text = absl::StrCat(Below(2));
      if (field.cpp_type() == Field::CPPTYPE_STRING)
        text = absl::StrCat("'", Pick(kTexts), "'");
      if (field.enum_type() != nullptr)
        text = absl::StrCat(Below(field.enum_type()->value_count()));
      pb::TextFormat::ParseFieldValueFromString(text, &field, &message);
    }
  }

  // Keeps the array valid, so that the mathematics meets it.
  void Refill(v1::Array& array) {
    std::vector<double> values =
        ToDoubles(array).value_or(std::vector<double>());
    int columns =
        array.shape_size() == 2 ? std::clamp(array.shape(1), 1, 100) : 1;
    if (values.empty() || Below(4) == 0) {
      if (Below(3) == 0) columns = 1 + Below(5);
      values.resize(size_t{1} * columns *
                    Pick(std::array{0, 1, 2, 3, 4, 6, 8, 12, 40, 300}));
      const int levels = Pick(std::array{0, 0, 1, 2, 6, 30});
      for (double& value : values)
        value = levels == 0 ? random_.Uniform() : Below(levels);
    }
    const double number = Pick(kReals);
    const int kind = Below(8);
    for (size_t i = 0; i < values.size(); ++i) {
      if (kind == 0) values[i] *= number;
      if (kind == 1) values[i] += number;
      if (kind == 2 && i % columns == 0) values[i] = number;
      if (kind == 3 && i > 0 && Below(2) == 0) values[i] = values[i - 1];
      if (kind == 4 && Below(values.size()) == 0) values[i] = number;
    }
    array.Clear();
    array.add_shape(static_cast<int>(values.size()) / columns);
    if (columns > 1) array.add_shape(columns);
    array.mutable_values()->Assign(values.begin(), values.end());
  }

  RandomStream random_;
};

// For the signal handler.
std::array<char, 100> current = {};

void SayCurrent(int /*signal*/) {
  if (write(STDERR_FILENO, current.data(), current.size()) < 0) std::abort();
}

absl::Status Try(const Method& method, int seed, bool show) {
  const auto request = NewMessage(method.descriptor->input_type());
  pb::TextFormat::ParseFromString(method.example, request.get());
  Mutator mutator(seed);
  for (int changes = 1 + mutator.Below(4); changes > 0; --changes)
    mutator.Change(*request);
  if (show) std::cerr << request->ShortDebugString() << '\n';

  Context context;
  auto reply = std::async(std::launch::async, [&] {
    return Reply(method, *request, {.memory_limit = 5e8}, false, context)
        .status();
  });
  if (reply.wait_for(std::chrono::milliseconds(200)) !=
      std::future_status::ready)
    context.Stop();
  if (reply.wait_for(std::chrono::seconds(20)) == std::future_status::ready)
    return reply.get();
  std::cerr << "it hangs: ";
  std::abort();
}

}  // namespace
}  // namespace graphinfo

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const int first = std::stoi(argv[1]);
  const int count = std::stoi(argv[2]);
  const struct sigaction once = {
      {graphinfo::SayCurrent}, {}, static_cast<int>(SA_RESETHAND), {}};
  for (const int signal : {SIGABRT, SIGFPE, SIGSEGV})
    sigaction(signal, &once, nullptr);

  int failures = 0;
  for (const graphinfo::Method& method : graphinfo::Registry()) {
    const std::string& name = method.descriptor->name();
    if (argc > 3 && name != argv[3]) continue;
    int answers = 0;
    for (int seed = first; seed < first + count; ++seed) {
      graphinfo::current.fill(0);
      std::snprintf(graphinfo::current.data(), graphinfo::current.size(),
                    "repeat with: %d 1 %s\n", seed, name.c_str());
      const absl::Status status = graphinfo::Try(method, seed, count == 1);
      answers += status.ok() ? 1 : 0;
      if (!absl::IsInternal(status) && !absl::IsUnknown(status)) continue;
      std::cerr << status << "; " << graphinfo::current.data();
      ++failures;
    }
    std::cout << name << ": " << answers << " answers of " << count
              << std::endl;
  }
  return failures == 0 ? 0 : 1;
}
