// What each path answers, apart from how it is served.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "rpc/api.h"
#include "server/http/page_cache.h"

namespace hailstone {

class Site {
 public:
  // The health check has a thread and a reader of its own, so it waits for no other page.
  Site(std::unique_ptr<OperatorApi> reader, std::unique_ptr<OperatorApi> health_reader);

  // These two are as PageCache's. Call them from one thread.
  void Get(const std::string& path, PageCache::Receiver receive);
  void Close();

  static bool IsHealthCheck(const std::string& path);

 private:
  SharedPage StaticPage(const std::string& path);

  const std::unique_ptr<OperatorApi> reader_;
  const std::unique_ptr<OperatorApi> health_reader_;
  std::map<std::string, SharedPage> static_pages_;
  PageCache live_pages_;
  PageCache health_;
};

}  // namespace hailstone
