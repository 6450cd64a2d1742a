#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "server/methods/call.h"
#include "server/system/memory.h"
#include "server/system/process.h"

namespace graphinfo {

struct SlurmOptions {
  // Seen at the same path by the server and every node.
  std::filesystem::path folder = {};
  // For sbatch, such as "--partition=short".
  std::vector<std::string> arguments = {};
  int cpus = 1;
  // The most in one job array.
  int tasks = 64;
  double poll_seconds = 10;
};

struct JobOptions {
  // "local" or "slurm".
  std::string executor = "local";
  std::string worker = SiblingProgram("graphinfo-worker");
  // The cores that local workers share.
  int workers = 1;
  // Bytes, for one point and for all local workers together.
  double memory_limit = Caller::DefaultMemoryLimit();
  // After its last use, for a dataset that no job needs.
  double dataset_days = 30;
  SlurmOptions slurm = {};
  // For each user: the jobs that are queued or running.
  int max_unended = 1000;
  std::shared_ptr<MemoryLedger> ledger = std::make_shared<MemoryLedger>();
};

}  // namespace graphinfo
