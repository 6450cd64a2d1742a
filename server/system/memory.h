#pragma once

#include <atomic>
#include <filesystem>

namespace graphinfo {

// In bytes: the least of the machine's memory, the limits of this process's
// control groups, and its own. /proc and /sys are read under `root`.
double UsableMemory(const std::filesystem::path& root = "/");

// The estimated bytes of what is running. Calls and jobs each wait for the
// other's.
struct MemoryLedger {
  std::atomic<double> calls = 0;
  std::atomic<double> jobs = 0;
  double limit = 0;  // For both.
};

// Each call then reuses the pages of the last, in place of faulting in new
// ones.
void ReuseFreedPages();

}  // namespace graphinfo
