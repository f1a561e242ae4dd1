#include "server/core/arithmetic.h"

namespace hailstone {
namespace {

// A plan with its rules takes up to 70 KB.
constexpr size_t kResultsPerGeneration = 256;

}  // namespace

std::shared_ptr<const void> ResultCache::Find(const std::string& key) {
  const MutexLock lock(mutex_);
  if (const auto found = young_.find(key); found != young_.end()) return found->second;
  auto node = old_.extract(key);
  return node ? young_.insert(std::move(node)).position->second : nullptr;
}

void ResultCache::Put(const std::string& key, std::shared_ptr<const void> result) {
  const MutexLock lock(mutex_);
  if (young_.size() >= kResultsPerGeneration) old_ = std::exchange(young_, {});
  young_[key] = std::move(result);
}

std::function<void()> Arithmetic::Deferring(const std::function<void()>& call) {
  defers_ = true;
  call();
  defers_ = false;
  return std::exchange(deferred_, nullptr);
}

std::shared_ptr<const void> Arithmetic::Compute(const std::string& key,
                                                const Computation& compute) {
  if (defers_) {
    // Many calls may wait for the same result.
    deferred_ = [cache = cache_, key, compute] {
      if (cache->Find(key) == nullptr) cache->Put(key, compute());
    };
    throw Failure(absl::UnavailableError("the coordinator is working something out"));
  }
  std::shared_ptr<const void> result = compute();
  cache_->Put(key, result);
  return result;
}

}  // namespace hailstone
