#include "client/cpp/client.h"

#include <thread>

#include "server/rpc/server.h"
#include "tests/support/clouds.h"
#include "tests/support/expect.h"
#include "tests/support/scratch_folder.h"

namespace graphinfo {
namespace {

using absl::StatusCode;

class Clients : public testing::Test {
 protected:
  const ScratchFolder state;
  const std::unique_ptr<Server> server =
      Server::Start({"127.0.0.1:0", state.path()}).value();
  const std::unique_ptr<Client> remote =
      Client::Connect(server->address(), {.state_folder = state.path()});
  const std::unique_ptr<Client> embedded = Client::Embedded();
};

TEST_F(Clients, MoveAHundredMegabytesEachWay) {
  // Points on a line at 0, 1, 2, ...: each one's neighbour is the one before.
  constexpr size_t kRows = 13'000'000;
  v1::NeighborGraphRequest request;
  *request.mutable_x() = MakeArray(Cloud("line", kRows, 1));
  request.set_k(1);
  const auto response =
      remote->Call<v1::NeighborGraphResponse>(std::move(request));
  ASSERT_TRUE(response.ok()) << response.status();
  EXPECT_EQ(std::ranges::count(ToDoubles(response->distances()).value(), 1),
            kRows);
  const std::vector<double> neighbors = *ToDoubles(response->neighbors());
  for (size_t i = 1; i < kRows; ++i) ASSERT_EQ(neighbors[i], i - 1);
}

TEST_F(Clients, SendMoreTextLabelsThanFitAMessage) {
  constexpr size_t kRows = 100'000;
  v1::BayesErrorRequest request;
  *request.mutable_x() = MakeArray(Cloud("line", kRows, 1));
  for (size_t i = 0; i < kRows; ++i)
    request.mutable_labels()->add_strings(
        std::string(700, i < 500 ? 'b' : 'a'));
  EXPECT_EQ(remote->Call<v1::BayesErrorResponse>(std::move(request))
                .value()
                .cross_edges(),
            1);
}

TEST_F(Clients, StopAtTheDeadlineOrWhenAsked) {
  v1::SpanningTreeRequest slow;
  *slow.mutable_x() = MakeArray(Gaussian(100'000, 40));
  for (const Client* client : {remote.get(), embedded.get()}) {
    EXPECT_TRUE(Fails(
        client->Call<v1::SpanningTreeResponse>(slow, {absl::Milliseconds(200)}),
        "", StatusCode::kDeadlineExceeded));
    std::stop_source source;
    const std::jthread stopper([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      source.request_stop();
    });
    EXPECT_TRUE(Fails(client->Call<v1::SpanningTreeResponse>(
                          slow, {.stop = source.get_token()}),
                      "", StatusCode::kCancelled));
  }
}

TEST_F(Clients, NameAWrongResponseTypeAndAnAbsentServer) {
  EXPECT_TRUE(Fails(remote->Call<v1::DivergenceResponse>(v1::EntropyRequest()),
                    "no method takes"));
  server->Shutdown({});
  EXPECT_TRUE(Fails(remote->Call<v1::EntropyResponse>(v1::EntropyRequest()),
                    server->address(), StatusCode::kUnavailable));
}

}  // namespace
}  // namespace graphinfo
