#include "server/system/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <functional>
#include <thread>

#include "absl/strings/ascii.h"

namespace graphinfo {
namespace {

std::vector<char*> Pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

}  // namespace

std::string Process::Exit::Text() const {
  return signal == 0
             ? absl::StrCat("status ", status)
             : absl::StrCat("signal ", signal, " (", strsignal(signal), ")");
}

absl::StatusOr<Process> Process::Start(std::vector<std::string> arguments,
                                       const Options& options) {
  ASSIGN_OR_RETURN(
      File output,
      options.log.empty()
          ? File::InMemory()
          : File::Open(options.log, O_RDWR | O_CREAT | O_TRUNC | O_APPEND));
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, output.descriptor(), STDERR_FILENO);
  if (options.input != nullptr) {
    posix_spawn_file_actions_adddup2(&files, options.input->descriptor(),
                                     STDIN_FILENO);
  } else {
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null",
                                     O_RDONLY, 0);
  }
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  // A worker reads these signals when it is ready; they must not end it first.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  sigaddset(&blocked, SIGRTMIN);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(
      &attributes,
      POSIX_SPAWN_SETSIGMASK |
          (options.own_session ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP));

  std::vector<std::string> environment =
      options.environment.value_or(std::vector<std::string>());
  pid_t id = 0;
  const int error = posix_spawnp(
      &id, arguments[0].c_str(), &files, &attributes,
      Pointers(arguments).data(),
      options.environment ? Pointers(environment).data() : environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot run ", arguments[0], ": ", std::strerror(error)));
  }
  return Process(id, std::move(output));
}

absl::StatusOr<std::string> Process::Run(std::vector<std::string> arguments,
                                         const Options& options,
                                         std::chrono::seconds timeout) {
  const std::string name = arguments[0];
  ASSIGN_OR_RETURN(Process process, Start(std::move(arguments), options));
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (std::chrono::steady_clock::now() < deadline) {
    if (const std::optional<Exit> exit = process.Poll()) {
      if (exit->ok()) return process.output();
      return absl::UnknownError(absl::StrCat(name, " ended with ", exit->Text(),
                                             ": ", process.output()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return absl::DeadlineExceededError(
      absl::StrCat(name, " did not answer in ", timeout.count(), " s"));
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::optional<Process::Exit> Process::Poll() {
  if (int status = 0; id_ != 0 && waitpid(id_, &status, WNOHANG) != 0) {
    id_ = 0;
    exit_ = WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)}
                                : Exit{.status = WEXITSTATUS(status)};
  }
  return exit_;
}

void Process::Signal(int signal, int value) const {
  if (id_ != 0) sigqueue(id_, signal, {.sival_int = value});
}

std::string Process::output() const {
  const auto bytes = output_.Map();
  if (!bytes.ok()) return "";
  std::string text(**bytes);
  std::ranges::replace_if(text, std::not_fn(absl::ascii_isascii), '?');
  absl::StripAsciiWhitespace(&text);
  return text;
}

std::string SiblingProgram(const std::string& name) {
  std::error_code error;
  const std::filesystem::path sibling =
      std::filesystem::read_symlink("/proc/self/exe", error).parent_path() /
      name;
  return std::filesystem::exists(sibling, error) ? sibling.string() : name;
}

}  // namespace graphinfo
