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
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[path];
  if (closed_ || Clock::now() < entry.fresh_until) {
    SharedPage page = closed_ ? StoppingPage() : entry.page;
    lock.unlock();
    return receive(std::move(page));
  }
  if (entry.waiting.empty()) wanted_.push_back(path);
  entry.waiting.push_back(std::move(receive));
  changed_.notify_one();
}

void PageCache::Close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void PageCache::BuildWantedPages() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || !wanted_.empty(); });
    if (wanted_.empty()) return;
    const std::string path = std::move(wanted_.front());
    wanted_.pop_front();
    const bool closed = closed_;
    lock.unlock();

    const Clock::time_point start = Clock::now();
    const SharedPage page = closed ? StoppingPage() : build_(path);

    lock.lock();
    Entry& entry = entries_[path];
    entry.page = page;
    entry.fresh_until =
        start + std::max<Clock::duration>(std::chrono::seconds(1), 10 * (Clock::now() - start));
    const std::vector<Receiver> waiting = std::exchange(entry.waiting, {});
    lock.unlock();
    for (const Receiver& receive : waiting) receive(page);
  }
}

}  // namespace hailstone
