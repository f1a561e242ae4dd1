#include "server/http/page_cache.h"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <latch>

namespace hailstone {
namespace {

TEST(PageCacheTest, VisitorsOnManyThreadsShareOneBuildAndLateOnesAreTurnedAway) {
  constexpr int kVisitors = 8;
  std::promise<void> all_have_asked;
  std::atomic<int> builds = 0;
  PageCache cache([&](const PageRequest& request) {
    if (builds++ == 0) all_have_asked.get_future().wait();
    return PlainPage(200, request.path);
  });
  std::latch served(kVisitors);
  const auto receive = [&](const SharedPage& page) {
    EXPECT_EQ(page->body, "/metrics\n");
    served.count_down();
  };
  {
    std::vector<std::jthread> visitors(kVisitors);
    for (std::jthread& visitor : visitors) {
      visitor = std::jthread([&] { cache.Get({"/metrics"}, receive); });
    }
  }
  all_have_asked.set_value();
  served.wait();
  EXPECT_EQ(builds, 1);

  cache.Close();
  unsigned status = 0;
  cache.Get({"/metrics"}, [&](const SharedPage& page) { status = page->status; });
  EXPECT_EQ(status, 503);
}

}  // namespace
}  // namespace hailstone
