#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "server/accounts/certificate.h"
#include "server/jobs/manager.h"
#include "server/rpc/visit.h"
#include "server/system/address.h"

namespace graphinfo {

// What the pages show. All of it must outlive the site.
struct SiteSources {
  Gate& gate;
  JobManager& jobs;
  const DatasetStore& datasets;
  std::function<Load()> load;
  std::function<bool()> ready;
};

// The HTTP port: health checks, metrics and the status page. It changes
// nothing.
class Site {
 public:
  static absl::StatusOr<std::unique_ptr<Site>> Start(
      const Address& address, const std::optional<Certificate>& certificate,
      SiteSources sources);
  virtual ~Site() = default;

  virtual int port() const = 0;
};

}  // namespace graphinfo
