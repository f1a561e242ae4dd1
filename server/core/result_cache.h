// Keeps the latest few hundred results of slow arithmetic, such as blocks' plans. An examiner
// leaves here what a report needs, so the writer seldom has to work it out.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

#include "common/mutex.h"

namespace hailstone {

// Thread-safe.
class ResultCache {
 public:
  // A plan with its rules takes up to 70 KB.
  explicit ResultCache(size_t results_per_generation = 256)
      : results_per_generation_(results_per_generation) {}

  // `key` must name the type and all that the result depends on.
  template <typename Result>
  std::shared_ptr<const Result> Get(const std::string& key, const auto& compute) {
    if (const auto kept = Find(key)) return std::static_pointer_cast<const Result>(kept);
    auto result = std::make_shared<const Result>(compute());
    Put(key, result);
    return result;
  }

  void Put(const std::string& key, std::shared_ptr<const void> result) {
    const MutexLock lock(mutex_);
    if (young_.size() >= results_per_generation_) old_ = std::exchange(young_, {});
    young_[key] = std::move(result);
  }

 private:
  using Generation = std::unordered_map<std::string, std::shared_ptr<const void>>;

  std::shared_ptr<const void> Find(const std::string& key) {
    const MutexLock lock(mutex_);
    if (const auto found = young_.find(key); found != young_.end()) return found->second;
    auto node = old_.extract(key);
    return node ? young_.insert(std::move(node)).position->second : nullptr;
  }

  const size_t results_per_generation_;
  Mutex mutex_;
  Generation young_ ABSL_GUARDED_BY(mutex_);
  Generation old_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hailstone
