#include "client/cli/commands.h"

#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <iostream>

#include "absl/time/clock.h"
#include "client/cli/output.h"
#include "client/cli/report.h"

namespace graphinfo {

absl::StatusOr<CallOptions> Settings::Limits() const {
  if (!timeout) return CallOptions();
  if (!(*timeout > 0)) return Invalid("--timeout: must be above 0");
  return CallOptions{.timeout = absl::Seconds(*timeout)};
}

absl::Status Settings::MakeOutputFolder() const {
  std::error_code error;
  if (!output.empty()) std::filesystem::create_directories(output, error);
  return error ? Invalid("--output: cannot create ", output, ": ",
                         error.message())
               : absl::OkStatus();
}

absl::Status Print(const std::string& text) {
  std::cout << text << std::flush;
  return std::cout ? absl::OkStatus()
                   : absl::UnavailableError("cannot write to standard output");
}

absl::Status Present(const pb::MethodDescriptor& method,
                     const std::string& request, pb::Message& response,
                     const Settings& settings) {
  for (const std::string& warning : WarningsOf(response))
    std::cerr << "warning: " << warning << '\n';
  const std::string report = '\n' + Report(response);
  if (!settings.output.empty()) {
    RETURN_IF_ERROR(SaveArrays(
        response, settings.output,
        settings.format == "csv" ? ArrayFormat::kCsv : ArrayFormat::kNpy));
    RETURN_IF_ERROR(SaveRun(method, request, response, settings.output));
  }
  ASSIGN_OR_RETURN(const std::string text,
                   settings.json ? Json(response) : report);
  return Print(text);
}

absl::Status CallMethod(const pb::MethodDescriptor& method,
                        const std::vector<Flag>& flags,
                        const Settings& settings) {
  ASSIGN_OR_RETURN(CallOptions options, settings.Limits());
  // A terminal gets a moving line, and a log a line now and then.
  const bool terminal = isatty(STDERR_FILENO) != 0;
  const char* wipe = terminal ? "\r\033[K" : "";
  absl::Time shown = absl::Now();
  options.on_progress = [&](double share) {
    if (absl::Now() - shown < absl::Seconds(terminal ? 0.2 : 10)) return;
    shown = absl::Now();
    std::cerr << wipe << std::lround(100 * share) << "% of the epochs"
              << (terminal ? "" : "\n");
  };
  const auto request = NewMessage(method.input_type());
  ASSIGN_OR_RETURN(const std::vector<std::string> inputs,
                   FillRequest(flags, settings.reading, *request));
  for (const std::string& input : inputs)
    (settings.json ? std::cerr : std::cout) << input << std::endl;
  RETURN_IF_ERROR(settings.MakeOutputFolder());

  // The call may take the request's arrays away.
  ASSIGN_OR_RETURN(const std::string asked, settings.output.empty()
                                                ? std::string()
                                                : RequestJson(*request));
  const auto client = settings.server.empty()
                          ? Client::Embedded()
                          : Client::Connect(settings.server);
  const auto response = NewMessage(method.output_type());
  const absl::Status status = client->Call(*request, *response, options);
  std::cerr << wipe;
  if (absl::IsDeadlineExceeded(status) && settings.timeout) {
    return absl::DeadlineExceededError(absl::StrCat(
        "gave up after the --timeout of ", *settings.timeout, " s"));
  }
  RETURN_IF_ERROR(status);
  return Present(method, asked, *response, settings);
}

}  // namespace graphinfo
