#include "server/http/page_cache.h"

#include <algorithm>
#include <utility>

namespace hailstone {
namespace {

SharedPage StoppingPage() { return PlainPage(503, "the coordinator is stopping"); }

}  // namespace

PageCache::PageCache(Builder build)
    : build_(std::move(build)), thread_([this] { BuildWantedPages(); }) {}

void PageCache::Get(const std::string& path, Receiver receive) {
  SharedPage page;
  {
    const MutexLock lock(mutex_);
    Entry& entry = entries_[path];
    if (!closed_ && Clock::now() >= entry.fresh_until) {
      if (entry.waiting.empty()) wanted_.push_back(path);
      entry.waiting.push_back(std::move(receive));
      return changed_.NotifyAll();
    }
    page = closed_ ? StoppingPage() : entry.page;
  }
  receive(std::move(page));
}

void PageCache::Close() {
  {
    const MutexLock lock(mutex_);
    closed_ = true;
    changed_.NotifyAll();
  }
  if (thread_.joinable()) thread_.join();
}

void PageCache::BuildWantedPages() {
  while (true) {
    std::string path;
    bool closed = false;
    {
      const MutexLock lock(mutex_);
      while (!closed_ && wanted_.empty()) changed_.Wait(mutex_);
      if (wanted_.empty()) return;
      path = std::move(wanted_.front());
      wanted_.pop_front();
      closed = closed_;
    }
    const Clock::time_point begun = Clock::now();
    const SharedPage page = closed ? StoppingPage() : build_(path);
    for (const Receiver& receive : Store(path, page, begun)) receive(page);
  }
}

std::vector<PageCache::Receiver> PageCache::Store(const std::string& path, SharedPage page,
                                                  Clock::time_point begun) {
  const MutexLock lock(mutex_);
  Entry& entry = entries_[path];
  entry.page = std::move(page);
  entry.fresh_until =
      begun + std::max<Clock::duration>(std::chrono::seconds(1), 10 * (Clock::now() - begun));
  return std::exchange(entry.waiting, {});
}

}  // namespace hailstone
