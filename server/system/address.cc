#include "server/system/address.h"

#include <arpa/inet.h>

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace graphinfo {

Address::Address(std::string text) : host(std::move(text)) {
  if (host.starts_with("tls://") || host.starts_with("plaintext://")) {
    tls = host.starts_with("tls");
    host.erase(0, host.find("//") + 2);
  }
  const size_t colon = host.rfind(':');
  if (uint32_t number = 0; !unix_socket() && colon != std::string::npos &&
                           absl::SimpleAtoi(host.substr(colon + 1), &number) &&
                           number <= 65535) {
    port = static_cast<int>(number);
    host.erase(colon);
  }
}

bool Address::loopback() const {
  in_addr number{};
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") &&
          inet_pton(AF_INET, host.c_str(), &number) == 1);
}

std::string Address::target() const {
  return port < 0 ? host : absl::StrCat(host, ":", port);
}

std::string Address::text() const {
  if (secure() == Address(target()).secure()) return target();
  return absl::StrCat(secure() ? "tls://" : "plaintext://", target());
}

}  // namespace graphinfo
