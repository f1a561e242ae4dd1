#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "server/http/page.h"

namespace hailstone {

// Builds pages on a thread of its own, one at a time. However many visitors come, each page is
// built once a second at most, and for a tenth of the time at most. Thread-safe.
class PageCache {
 public:
  using Builder = std::function<SharedPage(const std::string& path)>;
  using Receiver = std::function<void(SharedPage)>;

  explicit PageCache(Builder build);
  ~PageCache() { Close(); }

  // Never waits for a build. Calls `receive` exactly once: at once if the page is fresh, and
  // otherwise from the cache's thread.
  void Get(const std::string& path, Receiver receive);

  // Finishes the build that is under way. All who still wait, or ask later, get a 503.
  void Close();

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    SharedPage page;
    Clock::time_point fresh_until;
    std::vector<Receiver> waiting;
  };

  void BuildWantedPages();

  const Builder build_;
  std::mutex mutex_;  // Guards the next three.
  std::map<std::string, Entry> entries_;
  std::deque<std::string> wanted_;
  bool closed_ = false;
  std::condition_variable changed_;
  std::thread thread_;
};

}  // namespace hailstone
