#pragma once

#include <filesystem>
#include <string>

#include "client/cpp/client.h"
#include "server/system/address.h"

namespace graphinfo {

// Where a server is, and what proves each side to the other. Not for the
// clients' users.
class Access {
 public:
  // `server` is an address, or the path of a connection file.
  Access(const std::string& server, Credentials credentials);

  // Why no call can be made, if so.
  const absl::Status& problem() const { return problem_; }
  const Address& address() const { return address_; }
  const std::string& certificate() const { return credentials_.certificate; }
  // Empty for none. That of the state folder is given only while that folder's
  // server holds the address.
  std::string Token() const;

 private:
  absl::Status ReadConnectionFile(const std::string& path);
  std::optional<Address> OwnServer() const;

  Address address_;
  Credentials credentials_;
  absl::Status problem_;
};

}  // namespace graphinfo
