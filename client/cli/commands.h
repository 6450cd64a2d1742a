#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/flags.h"
#include "client/cpp/client.h"

// What the subcommands do, once their arguments have been parsed.

namespace graphinfo {

// The flags that every subcommand has.
struct Settings {
  std::string server;
  std::optional<double> timeout;
  ReadOptions reading;
  bool json = false;
  std::string output;
  std::string format = "npy";

  absl::StatusOr<CallOptions> Limits() const;
  // Before the work, so that none is lost to a folder that cannot be made.
  absl::Status MakeOutputFolder() const;
};

struct JobSettings {
  bool sweep = false;
  std::vector<std::string> vary;
  std::optional<int> repeats;
  bool zip = false;
  bool keep_arrays = false;
  bool detach = false;
  std::string name;
  std::string request_id;

  // For the subcommands of `jobs` and `datasets`.
  std::string id;
  bool summary = false;
  bool timings = false;
  std::optional<int> row;
};

absl::Status CallMethod(const pb::MethodDescriptor& method,
                        const std::vector<Flag>& flags,
                        const Settings& settings);
// Prints a response, and saves it if asked to. `request` is JSON.
absl::Status Present(const pb::MethodDescriptor& method,
                     const std::string& request, pb::Message& response,
                     const Settings& settings);
absl::Status Print(const std::string& text);

// Submits a job or a sweep and, unless detached, follows it to its end.
absl::Status SubmitMethod(const pb::MethodDescriptor& method,
                          const std::vector<Flag>& flags,
                          const Settings& settings, const JobSettings& job);

class JobClient;
struct JobCommand {
  const char* group;
  const char* name;
  const char* help;
  absl::Status (*run)(JobClient&, const Settings&, const JobSettings&);
};
std::vector<JobCommand> JobCommands();
absl::Status Execute(const JobCommand& command, const Settings& settings,
                     const JobSettings& job);

}  // namespace graphinfo
