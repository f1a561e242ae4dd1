// What each path answers, apart from how it is served.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "rpc/api.h"

namespace hailstone {

struct Page {
  int status = 200;
  std::string content_type;
  std::string body;
};

Page PlainPage(int status, const std::string& line);

// Thread-safe. However many visitors come, each page is read from the ledger once a second at
// most, and for a tenth of the time at most.
class Site {
 public:
  explicit Site(std::unique_ptr<OperatorApi> api) : api_(std::move(api)) {}

  Page Get(const std::string& path);

 private:
  struct CachedPage {
    Page page;
    std::chrono::steady_clock::time_point fresh_until;
  };

  std::mutex mutex_;  // Guards both.
  std::unique_ptr<OperatorApi> api_;
  std::map<std::string, CachedPage> cache_;
};

}  // namespace hailstone
