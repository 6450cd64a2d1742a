// A frame is its length and its bytes. A call is two: "VERSION METHOD OWNER
// FORM QUOTA USED" and the request. So is its answer: the status code, and the
// response or the message. An empty frame cancels the call under way.

#include "server/jobs/call_worker.h"

#include <malloc.h>
#include <oneapi/tbb/global_control.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "server/methods/registry.h"
#include "server/methods/wire.h"
#include "server/system/process.h"

namespace graphinfo {
namespace {

bool Send(int socket, std::string_view frame) {
  const uint64_t size = frame.size();
  for (std::string_view part :
       {std::string_view{reinterpret_cast<const char*>(&size), sizeof(size)},
        frame}) {
    while (!part.empty()) {
      const ssize_t sent = send(socket, part.data(), part.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return false;
      part.remove_prefix(std::max<ssize_t>(sent, 0));
    }
  }
  return true;
}

bool Fill(int socket, char* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = recv(socket, bytes + done, size - done, MSG_WAITALL);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(count, 0);
  }
  return true;
}

bool Receive(int socket, std::string& frame) {
  uint64_t size = 0;
  if (!Fill(socket, reinterpret_cast<char*>(&size), sizeof(size)) ||
      size > INT32_MAX)
    return false;
  frame.resize(size);
  return Fill(socket, frame.data(), size);
}

bool Readable(int socket, int milliseconds) {
  pollfd wanted = {socket, POLLIN, 0};
  return poll(&wanted, 1, milliseconds) > 0;
}

absl::StatusOr<std::string> Answer(const std::string& head, std::string bytes,
                                   DatasetStore datasets, double memory_limit,
                                   Context& context) {
  const std::vector<std::string> words = absl::StrSplit(head, ' ');
  for (const Method& method : Registry()) {
    if (words[0] != Version() || words.size() != 6 ||
        words[1] != method.descriptor->name())
      continue;
    datasets.SetQuota(
        std::stod(words[4]),
        [used = std::stod(words[5])](const std::string&) { return used; });
    ASSIGN_OR_RETURN(const auto request,
                     ParseRequest(method, std::exchange(bytes, {})));
    return Reply(method, *request, {words[2], &datasets, memory_limit},
                 words[3] == "raw", context);
  }
  return absl::FailedPreconditionError(
      "graphinfo-worker is of another version; restart the server");
}

}  // namespace

struct CallWorkers::Worker {
  File socket;
  Process process;

  absl::Status Lost() {
    std::optional<Process::Exit> exit;
    for (int tries = 0; tries < 200 && !(exit = process.Poll()); ++tries)
      usleep(5000);
    if (exit && exit->signal == SIGKILL)
      return TooLarge(
          "the call's worker was killed, most likely for lack of memory");
    return absl::InternalError(absl::StrCat(
        "the call's worker ended with ", exit ? exit->Text() : "no answer",
        ": ", process.output().substr(0, 500)));
  }
};

CallWorkers::CallWorkers(std::vector<std::string> command)
    : command_(std::move(command)) {}

CallWorkers::~CallWorkers() = default;

absl::StatusOr<std::unique_ptr<CallWorkers::Worker>> CallWorkers::Take() {
  for (std::unique_lock lock(mutex_); !idle_.empty();) {
    std::unique_ptr<Worker> worker = std::move(idle_.back());
    idle_.pop_back();
    if (!worker->process.Poll()) return worker;
  }
  ASSIGN_OR_RETURN(auto ends, File::SocketPair());
  ASSIGN_OR_RETURN(Process process,
                   Process::Start(command_, {.input = &ends.second}));
  return std::unique_ptr<Worker>(
      new Worker{std::move(ends.first), std::move(process)});
}

absl::StatusOr<std::string> CallWorkers::Ask(
    const Method& method, std::string_view request, const std::string& owner,
    bool raw_arrays, const DatasetStore& datasets, const Context& context) {
  constexpr int kGraceMilliseconds = 60;
  ASSIGN_OR_RETURN(std::unique_ptr<Worker> worker, Take());
  const int socket = worker->socket.descriptor();
  if (!Send(socket,
            absl::StrCat(std::string(Version()), " ", method.descriptor->name(),
                         " ", owner, raw_arrays ? " raw " : " lists ",
                         datasets.quota(), " ", datasets.Elsewhere(owner))) ||
      !Send(socket, request))
    return worker->Lost();
  while (!Readable(socket, 5)) {
    if (!context.stopped()) continue;
    // One that does not stop by itself goes, and is killed.
    if (!Send(socket, "") || !Readable(socket, kGraceMilliseconds))
      return context.status();
  }
  std::string code;
  std::string reply;
  int number = 0;
  if (!Receive(socket, code) || !Receive(socket, reply) ||
      !absl::SimpleAtoi(code, &number))
    return worker->Lost();
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(worker));
  if (number == 0) return reply;
  return absl::Status(static_cast<absl::StatusCode>(number), reply);
}

absl::Status ServeCalls(const std::filesystem::path& state_folder, int threads,
                        double memory_limit) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                  threads);
  ASSIGN_OR_RETURN(const DatasetStore datasets,
                   DatasetStore::Open(state_folder));
  std::optional<Context> context;
  std::thread call;
  for (std::string head; Receive(STDIN_FILENO, head);) {
    if (head.empty() && context) context->Stop();
    std::string bytes;
    if (head.empty() || !Receive(STDIN_FILENO, bytes)) continue;
    if (call.joinable()) call.join();
    call = std::thread([&, head, bytes = std::move(bytes),
                        &own = context.emplace()]() mutable {
      {
        const absl::StatusOr<std::string> reply =
            Answer(head, std::move(bytes), datasets, memory_limit, own);
        const absl::string_view text =
            reply.ok() ? *reply : reply.status().message();
        Send(STDIN_FILENO, absl::StrCat(reply.status().raw_code()));
        Send(STDIN_FILENO, {text.data(), text.size()});
      }
      malloc_trim(0);
    });
  }
  std::_Exit(0);
}

}  // namespace graphinfo
