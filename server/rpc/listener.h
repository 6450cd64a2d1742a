#pragma once

#include <httplib.h>

#include <memory>
#include <optional>

#include "server/accounts/certificate.h"

namespace graphinfo {

// httplib's server, with or without TLS. Its own would read headers without
// end, so here a connection has one request, of bounded size and time.
class Listener : public httplib::Server {
 public:
  explicit Listener(const std::optional<Certificate>& certificate);

 private:
  bool process_and_close_socket(socket_t socket) override;

  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> tls_;
};

}  // namespace graphinfo
