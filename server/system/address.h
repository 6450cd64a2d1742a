#pragma once

#include <optional>
#include <string>

namespace graphinfo {

// [tls:// or plaintext://]HOST:PORT, or unix:PATH.
struct Address {
  explicit Address(std::string text);

  bool unix_socket() const { return host.starts_with("unix:"); }
  bool loopback() const;
  bool wildcard() const { return host == "0.0.0.0" || host == "[::]"; }
  // Unless the text says, wherever the traffic may leave the machine.
  bool secure() const { return tls.value_or(!unix_socket() && !loopback()); }
  // For gRPC.
  std::string target() const;
  // With a prefix, if that says anything new.
  std::string text() const;

  std::optional<bool> tls;
  std::string host;  // All the rest, if there is no port.
  int port = -1;
};

}  // namespace graphinfo
