#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace graphinfo {

// The command line that every timed program takes: TASK FILE COLUMNS K, where
// FILE holds raw doubles.
struct TimedCase {
  explicit TimedCase(char** argv)
      : task(argv[1]),
        values(std::filesystem::file_size(argv[2]) / sizeof(double)),
        columns(std::stoul(argv[3])),
        rows(values.size() / columns),
        k(std::stoi(argv[4])) {
    std::ifstream(argv[2], std::ios::binary)
        .read(reinterpret_cast<char*>(values.data()),
              static_cast<std::streamsize>(values.size() * sizeof(double)));
  }

  std::string task;
  std::vector<double> values;
  size_t columns;
  size_t rows;
  int k;
};

inline constexpr int kBenchThreads = 2;

template <typename Run>
double Seconds(Run run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

// Prints the best time of five runs, or of as many as start in three seconds,
// and a checksum of the result.
template <typename Run, typename Checksum>
void PrintBestTime(Run run, Checksum checksum) {
  double best = 1e300;
  double spent = 0;
  double sum = 0;
  for (int i = 0; i < 5 && spent < 3; ++i) {
    decltype(run()) result;
    const double seconds = Seconds([&] { result = run(); });
    best = std::min(best, seconds);
    spent += seconds;
    sum = checksum(result);
  }
  std::printf("%.6f %.17g\n", best, sum);
}

}  // namespace graphinfo
