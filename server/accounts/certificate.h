#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/status.h"

namespace graphinfo {

struct TlsOptions {
  // PEM files. Without them, a certificate is made on first use and kept.
  std::filesystem::path certificate = {};
  std::filesystem::path key = {};
  // For one that is made, besides this machine's own names and addresses.
  std::vector<std::string> names = {};
};

struct Certificate {
  // Also leaves in the state folder what clients must trust, if the certificate
  // vouches for itself.
  static absl::StatusOr<Certificate> Of(
      const TlsOptions& options, const std::filesystem::path& state_folder);

  std::filesystem::path chain_file;
  std::filesystem::path key_file;
  std::string chain = {};
  std::string key = {};
};

std::string HostName();

}  // namespace graphinfo
