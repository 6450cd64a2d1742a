#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "server/system/file.h"

namespace graphinfo {

// A child in a process group of its own. No shell reads its arguments. It is
// killed when this goes, unless it was released.
class Process {
 public:
  struct Options {
    // NAME=value; this process's own if not given.
    std::optional<std::vector<std::string>> environment = {};
    // For standard output and error, in place of output().
    std::filesystem::path log = {};
    // Away from the terminal. Linux then gives it a processor share of its own,
    // whatever its priority.
    bool own_session = false;
    const File* input = nullptr;
  };
  struct Exit {
    int status = 0;
    int signal = 0;
    bool ok() const { return status == 0 && signal == 0; }
    // "status 1", or "signal 9 (Killed)".
    std::string Text() const;
  };

  static absl::StatusOr<Process> Start(std::vector<std::string> arguments,
                                       const Options& options);
  // Returns the output of a program that succeeds in time.
  static absl::StatusOr<std::string> Run(std::vector<std::string> arguments,
                                         const Options& options,
                                         std::chrono::seconds timeout);

  Process(Process&& other) noexcept
      : id_(std::exchange(other.id_, 0)),
        output_(std::move(other.output_)),
        exit_(other.exit_) {}
  ~Process();

  // Nothing while it runs.
  std::optional<Exit> Poll();
  void Signal(int signal, int value = 0) const;
  void Release() { id_ = 0; }
  // What it has printed, trimmed, and as ASCII to be safe in any message.
  std::string output() const;

 private:
  Process(pid_t id, File output) : id_(id), output_(std::move(output)) {}

  pid_t id_;
  File output_;
  std::optional<Exit> exit_;
};

// The program of that name beside this one, or else the name, for PATH.
std::string SiblingProgram(const std::string& name);

}  // namespace graphinfo
