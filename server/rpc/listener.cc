#include "server/rpc/listener.h"

#include <netdb.h>

#include <array>
#include <chrono>

namespace graphinfo {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMostBytes = 32 << 10;
constexpr std::chrono::seconds kPatience(2);

class BoundedStream : public httplib::Stream {
 public:
  BoundedStream(socket_t socket, SSL* tls) : socket_(socket), tls_(tls) {}

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  socket_t socket() const override { return socket_; }

  ssize_t read(char* bytes, size_t size) override {
    size = std::min(size, room_);
    if (size == 0 || Clock::now() > due_) return -1;
    const ssize_t count = tls_ != nullptr
                              ? SSL_read(tls_, bytes, static_cast<int>(size))
                              : recv(socket_, bytes, size, 0);
    room_ -= std::max<ssize_t>(count, 0);
    return count;
  }

  ssize_t write(const char* bytes, size_t size) override {
    if (size == 0) return 0;
    const ssize_t count = tls_ != nullptr
                              ? SSL_write(tls_, bytes, static_cast<int>(size))
                              : send(socket_, bytes, size, MSG_NOSIGNAL);
    return count > 0 ? count : -1;
  }

  void get_remote_ip_and_port(std::string& ip, int& port) const override {
    sockaddr_storage peer{};
    socklen_t size = sizeof(peer);
    auto* address = reinterpret_cast<sockaddr*>(&peer);
    std::array<char, NI_MAXHOST> text{};
    if (getpeername(socket_, address, &size) == 0)
      getnameinfo(address, size, text.data(), text.size(), nullptr, 0,
                  NI_NUMERICHOST);
    ip = text.data();
    port = 0;
  }
  void get_local_ip_and_port(std::string& /*ip*/,
                             int& /*port*/) const override {}

 private:
  socket_t socket_;
  SSL* tls_;
  size_t room_ = kMostBytes;
  Clock::time_point due_ = Clock::now() + kPatience;
};

}  // namespace

Listener::Listener(const std::optional<Certificate>& certificate)
    : tls_(certificate ? SSL_CTX_new(TLS_server_method()) : nullptr,
           SSL_CTX_free) {
  if (certificate) {
    SSL_CTX_set_min_proto_version(tls_.get(), TLS1_2_VERSION);
    SSL_CTX_use_certificate_chain_file(tls_.get(),
                                       certificate->chain_file.c_str());
    SSL_CTX_use_PrivateKey_file(tls_.get(), certificate->key_file.c_str(),
                                SSL_FILETYPE_PEM);
  }
  new_task_queue = [] { return new httplib::ThreadPool(8); };
  set_read_timeout(kPatience);
  set_payload_max_length(0);
  // Without SO_REUSEPORT, so that no other server can share the port.
  set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
}

bool Listener::process_and_close_socket(socket_t socket) {
  const std::unique_ptr<SSL, void (*)(SSL*)> tls(
      tls_ ? SSL_new(tls_.get()) : nullptr, SSL_free);
  bool served = false;
  if (!tls_ || (tls && SSL_set_fd(tls.get(), socket) == 1 &&
                SSL_accept(tls.get()) == 1)) {
    BoundedStream stream(socket, tls.get());
    bool closed = false;
#ifdef CPPHTTPLIB_RANGE_MAX_COUNT  // Later versions are told the addresses.
    std::string ip;
    int port = 0;
    stream.get_remote_ip_and_port(ip, port);
    served = process_request(stream, ip, port, "", 0, true, closed, nullptr);
#else
    served = process_request(stream, true, closed, nullptr);
#endif
    if (tls) SSL_shutdown(tls.get());
  }
  shutdown(socket, SHUT_RDWR);
  close(socket);
  return served;
}

}  // namespace graphinfo
