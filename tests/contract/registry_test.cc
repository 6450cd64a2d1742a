// What every method promises. A new method is covered by being registered.

#include "server/methods/registry.h"

#include <google/protobuf/text_format.h>
#include <google/protobuf/util/message_differencer.h>

#include <cmath>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "client/cli/flags.h"
#include "client/cpp/job_client.h"
#include "server/accounts/tokens.h"
#include "server/rpc/server.h"
#include "tests/support/expect.h"
#include "tests/support/scratch_folder.h"

namespace graphinfo {
namespace {

using Answer = absl::StatusOr<std::unique_ptr<pb::Message>>;

TEST(Registry, HoldsEachRpcOnce) {
  std::set<const pb::MethodDescriptor*> registered;
  for (const Method& method : Registry())
    EXPECT_TRUE(registered.insert(method.descriptor).second);
  EXPECT_EQ(registered.size(), EstimatorsService().method_count());
  EXPECT_FALSE(registered.contains(nullptr));
}

void ExpectCommented(const pb::Descriptor& message) {
  for (int i = 0; i < message.field_count(); ++i) {
    const pb::FieldDescriptor& field = *message.field(i);
    EXPECT_NE(CommentOn(field), "") << field.full_name();
    if (field.message_type() != nullptr && !field.is_map())
      ExpectCommented(*field.message_type());
    if (field.enum_type() == nullptr) continue;
    EXPECT_EQ(ShortName(*field.enum_type()->value(0)), "unspecified");
    for (int v = 0; v < field.enum_type()->value_count(); ++v) {
      EXPECT_NE(CommentOn(*field.enum_type()->value(v)), "")
          << field.full_name();
    }
  }
}

v1::Provenance& ProvenanceOf(pb::Message& response) {
  const auto* field = response.GetDescriptor()->FindFieldByName("provenance");
  return static_cast<v1::Provenance&>(
      *response.GetReflection()->MutableMessage(&response, field));
}

class EveryMethod : public testing::TestWithParam<const Method*> {
 protected:
  static const pb::MethodDescriptor& rpc() { return *GetParam()->descriptor; }

  static std::unique_ptr<pb::Message> Example() {
    auto request = NewMessage(rpc().input_type());
    EXPECT_TRUE(
        pb::TextFormat::ParseFromString(GetParam()->example, request.get()));
    return request;
  }

  static Answer Ask(pb::Message& request,
                    const Client& client = *Client::Embedded()) {
    auto response = NewMessage(rpc().output_type());
    RETURN_IF_ERROR(client.Call(request, *response));
    EXPECT_GT(ProvenanceOf(*response).compute_seconds(), 0);
    ProvenanceOf(*response).clear_compute_seconds();
    return response;
  }

  static void ExpectSame(const Answer& a, const Answer& b) {
    ASSERT_TRUE(a.ok() && b.ok()) << a.status() << b.status();
    EXPECT_TRUE(pb::util::MessageDifferencer::Equals(**a, **b))
        << (*a)->DebugString() << (*b)->DebugString();
  }
};

TEST_P(EveryMethod, IsDocumented) {
  EXPECT_NE(CommentOn(rpc()), "");
  ExpectCommented(*rpc().input_type());
  ExpectCommented(*rpc().output_type());
}

TEST_P(EveryMethod, AnswersAlikeEmbeddedRemoteAndFromOnesOwnDatasets) {
  const ScratchFolder state;
  const auto stored = Example();
  {
    const auto store = DatasetStore::Open(state.path());
    for (const auto& [path, array] : ArraysIn(*stored)) {
      if (array->has_sample()) continue;
      const std::string id =
          store->Put(kLocalOwner, *ViewOf(*array), {}).value();
      array->Clear();
      array->set_dataset_id(id);
    }
  }
  const auto server = Server::Start({"127.0.0.1:0", state.path()});
  const auto remote =
      Client::Connect((*server)->address(), {.state_folder = state.path()});
  const Answer embedded = Ask(*Example());
  ExpectSame(embedded, Ask(*Example(), *remote));
  ExpectSame(embedded, Ask(*stored, *remote));

  const auto other = Client::Connect(
      (*server)->address(), {.token = Tokens(state.path()).Add("bob").value()});
  if (stored->DebugString() == Example()->DebugString())
    return;  // It has no array.
  EXPECT_TRUE(Fails(Ask(*stored, *other), "there is no dataset",
                    absl::StatusCode::kNotFound));
}

TEST_P(EveryMethod, AnswersAlikeAsACallAJobAndASweep) {
  const ScratchFolder state;
  ServerOptions options{"127.0.0.1:0", state.path()};
  options.jobs.worker = GRAPHINFO_WORKER;
  const auto server = Server::Start(options);
  const auto jobs =
      JobClient::Connect((*server)->address(), {.state_folder = state.path()});
  const auto ask = [&](pb::Message& request, SubmitOptions how) -> Answer {
    ASSIGN_OR_RETURN(const v1::Job job, jobs->Submit(request, std::move(how)));
    RETURN_IF_ERROR(jobs->Wait(job.id(), [](const v1::Job&) {}).status());
    for (const bool summary : {false, true}) {
      v1::ReadResultsRequest table;
      table.set_id(job.id());
      table.set_summary(summary);
      RETURN_IF_ERROR(jobs->ReadResults(table, [&](const v1::Table& part) {
        if (summary) return;
        EXPECT_THAT(part.columns(0).numbers(), testing::ElementsAre(0));
      }));
    }
    ASSIGN_OR_RETURN(auto response, jobs->Response(job.id()));
    ProvenanceOf(*response).clear_compute_seconds();
    return response;
  };
  const Answer call = Ask(*Example());
  ExpectSame(call, ask(*Example(), {}));

  v1::Sweep sweep;
  ASSERT_TRUE(pb::TextFormat::ParseFromString(
      "axes { fields: 'seed' values: '0' } keep_arrays: true", &sweep));
  const auto reseeded = Example();
  ASSERT_TRUE(
      SetField(*FindField(*rpc().input_type(), "seed"), "9", *reseeded).ok());
  ExpectSame(call, ask(*reseeded, {sweep}));
}

TEST_P(EveryMethod, UsesTheDefaultsThatItsCommentsState) {
  const v1::Provenance provenance = ProvenanceOf(*Ask(*Example()).value());
  EXPECT_EQ(provenance.version(), Version());
  int stated = 0;
  for (const Flag& flag : FlagsOf(*rpc().input_type())) {
    const std::string comment = CommentOn(flag.field());
    // A model's distribution is that of SamplePoints, where it is checked.
    if (!flag.listed || !absl::StrContains(comment, "Default: ") ||
        absl::StrContains(flag.name, ".latent.distribution."))
      continue;
    ++stated;
    EXPECT_THAT(comment,
                testing::EndsWith("Default: " +
                                  provenance.options().at(absl::StrReplaceAll(
                                      flag.name, {{"-", "_"}})) +
                                  "."));
  }
  EXPECT_GT(stated, 0);
}

TEST_P(EveryMethod, TakesItsResolvedOptionsBackAsFlags) {
  const Answer first = Ask(*Example());
  std::vector<Flag> flags = FlagsOf(*rpc().input_type());
  for (const auto& [name, value] : ProvenanceOf(**first).options()) {
    const auto flag = std::ranges::find(flags, KebabCase(name), &Flag::name);
    ASSERT_NE(flag, flags.end()) << name;
    flag->value = value;
  }
  const auto request = Example();
  ASSERT_TRUE(FillRequest(flags, {}, *request).ok());
  ExpectSame(first, Ask(*request));
}

TEST_P(EveryMethod, NamesTheArrayThatIsWrong) {
  EXPECT_TRUE(Fails(Ask(*NewMessage(rpc().input_type())), ": is missing"));
  for (size_t i = 0; i < ArraysIn(*Example()).size(); ++i) {
    const auto request = Example();
    const auto [path, array] = ArraysIn(*request)[i];
    if (array->has_sample()) {
      array->mutable_sample()->set_n(-1);
      EXPECT_TRUE(Fails(Ask(*request), path + ": sample: n: is -1"));
      continue;
    }
    const std::vector<double> values = *ToDoubles(*array);
    array->clear_integers();
    array->mutable_values()->Assign(values.begin(), values.end());
    for (const double bad : {NAN, INFINITY}) {
      // Of a node or a graph, NaN is no label.
      if (std::isnan(bad) && path == "labels" &&
          rpc().input_type()->FindFieldByName("x") == nullptr)
        continue;
      array->set_values(0, bad);
      EXPECT_TRUE(Fails(Ask(*request), path + ": row 0"));
    }
    array->clear_shape();
    array->add_shape(1000);
    EXPECT_TRUE(
        Fails(Ask(*request), path + ": shape [1000] needs 1000 elements"));
  }
}

TEST_P(EveryMethod, RefusesWhatItDoesNotUnderstand) {
  const auto request = Example();
  request->GetReflection()
      ->MutableUnknownFields(request.get())
      ->AddVarint(999, 1);
  EXPECT_TRUE(Fails(Ask(*request), "field 999"));
}

TEST_P(EveryMethod, ObeysTheMemoryLimitAndTheStopFlag) {
  Context context;
  EXPECT_TRUE(Fails(
      graphinfo::Run(*GetParam(), *Example(), {.memory_limit = 100}, context),
      "the limit is", absl::StatusCode::kResourceExhausted));
  context.Stop();
  EXPECT_TRUE(Fails(graphinfo::Run(*GetParam(), *Example(), {}, context),
                    "cancelled", absl::StatusCode::kCancelled));
}

std::vector<const Method*> AllMethods() {
  std::vector<const Method*> methods;
  for (const Method& method : Registry()) methods.push_back(&method);
  return methods;
}

INSTANTIATE_TEST_SUITE_P(, EveryMethod, testing::ValuesIn(AllMethods()),
                         [](const auto& method) {
                           return method.param->descriptor->name();
                         });

}  // namespace
}  // namespace graphinfo
