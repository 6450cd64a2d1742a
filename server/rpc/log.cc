#include "server/rpc/log.h"

#include <grpc/support/log.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <memory>

#include "absl/strings/str_format.h"

namespace graphinfo {
namespace {

std::shared_ptr<spdlog::logger> members_logger;

class Members : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& message, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    const std::string_view payload(message.payload.data(),
                                   message.payload.size());
    const std::string text =
        message.logger_name.size() == 0
            ? absl::StrFormat("\"message\":%s", JsonText(payload))
            : std::string{payload};
    out.append(text.data(), text.data() + text.size());
  }
  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<Members>();
  }
};

}  // namespace

std::string JsonText(std::string_view text) {
  std::string json = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') json += '\\';
    if (code < ' ') {
      absl::StrAppendFormat(&json, "\\u%04x", code);
    } else {
      json += code < 128 ? letter : '?';
    }
  }
  return json + '"';
}

void StartLog(bool warnings_only) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>();
  formatter->add_flag<Members>('*').set_pattern(
      R"({"time":"%Y-%m-%dT%H:%M:%S.%e%z","level":"%l",%*})");
  const auto sink = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  sink->set_formatter(std::move(formatter));
  sink->set_level(warnings_only ? spdlog::level::warn : spdlog::level::info);
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("", sink));
  if (!warnings_only)
    members_logger = std::make_shared<spdlog::logger>("members", sink);
  gpr_set_log_function([](gpr_log_func_args* entry) {
    // Its messages may quote a header.
    const std::string_view text = entry->message;
    spdlog::warn("gRPC: {}", text.substr(0, text.find("gi_")));
  });
}

void LogMembers(const std::string& members) {
  if (members_logger) members_logger->info("{}", members);
}

}  // namespace graphinfo
