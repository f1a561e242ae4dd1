// Keeps slow arithmetic, such as building a plan, off the one thread that writes the ledger. A call
// that needs a result which is not ready is abandoned and undone. Another thread works the result
// out, and the call is made again.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

#include "common/mutex.h"
#include "server/ledger/failure.h"

namespace hailstone {

// The latest few hundred results. Thread-safe.
class ResultCache {
 public:
  std::shared_ptr<const void> Find(const std::string& key);
  void Put(const std::string& key, std::shared_ptr<const void> result);

 private:
  using Generation = std::unordered_map<std::string, std::shared_ptr<const void>>;

  Mutex mutex_;
  Generation young_ ABSL_GUARDED_BY(mutex_);
  Generation old_ ABSL_GUARDED_BY(mutex_);
};

// One thread's way to the results.
class Arithmetic {
 public:
  explicit Arithmetic(std::shared_ptr<ResultCache> cache) : cache_(std::move(cache)) {}

  // `key` must name the type and all that the result depends on. `prepare` reads what is needed
  // from the ledger, and returns a function that needs nothing more and gives a Result.
  template <typename Result, typename Prepare>
  std::shared_ptr<const Result> Get(const std::string& key, const Prepare& prepare) {
    std::shared_ptr<const void> result = cache_->Find(key);
    if (result == nullptr) {
      result = Compute(key, [compute = prepare()]() -> std::shared_ptr<const void> {
        return std::make_shared<const Result>(compute());
      });
    }
    return std::static_pointer_cast<const Result>(result);
  }

  void Put(const std::string& key, std::shared_ptr<const void> result) {
    cache_->Put(key, std::move(result));
  }

  // Runs `call`. If Get abandoned it with a Failure, returns the work that it waits for.
  std::function<void()> Deferring(const std::function<void()>& call);

 private:
  using Computation = std::function<std::shared_ptr<const void>()>;
  std::shared_ptr<const void> Compute(const std::string& key, const Computation& compute);

  std::shared_ptr<ResultCache> cache_;
  bool defers_ = false;
  std::function<void()> deferred_;
};

}  // namespace hailstone
