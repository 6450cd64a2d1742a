// The entropy of a 2-d Gaussian sample, from GRAPHINFO_SERVER if that is set.

#include <cstdlib>
#include <iostream>
#include <random>
#include <vector>

#include "client/cpp/client.h"

int main() {
  std::mt19937 engine(1);
  std::normal_distribution<double> normal;
  std::vector<double> values(20'000);
  for (double& value : values) value = normal(engine);

  const char* server = std::getenv("GRAPHINFO_SERVER");
  const auto client = server != nullptr ? graphinfo::Client::Connect(server)
                                        : graphinfo::Client::Embedded();

  graphinfo::v1::EntropyRequest request;
  *request.mutable_x() = graphinfo::MakeArray<double>(values, /*columns=*/2);
  const auto response =
      client->Call<graphinfo::v1::EntropyResponse>(std::move(request));
  if (!response.ok()) {
    std::cerr << response.status() << '\n';
    return 1;
  }
  std::cout << response->value() << '\n';
}
