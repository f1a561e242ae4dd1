#include "common/benchmark/radix_sort.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace hailstone::benchmark {
namespace {

class RadixSort : public Definition {
 public:
  Traits traits() const override {
    return {.kind = "radix-sort", .merit_unit = "keys/s", .variants = {"tuned", "portable"}};
  }

  std::optional<uint64_t> Size(const v1::Benchmark& benchmark) const override {
    if (!benchmark.radix_sort().has_n()) return {};
    return benchmark.radix_sort().n();
  }

  void Resize(v1::Benchmark& benchmark, uint64_t size) const override {
    benchmark.mutable_radix_sort()->set_n(size);
  }

  void FillDefaults(v1::Benchmark& benchmark) const override {
    Resize(benchmark, Size(benchmark).value_or(kDefaultKeys));
  }

  absl::Status Validate(const v1::Benchmark& benchmark) const override {
    return CheckRange("n", benchmark.radix_sort().n(), 0, kMaxKeys);
  }

  std::string DescribeParameters(const v1::Benchmark& benchmark) const override {
    return absl::StrCat("n=", benchmark.radix_sort().n());
  }

  std::optional<v1::BenchmarkResult> CheapReference(const v1::Benchmark& ran) const override {
    if (ran.radix_sort().n() > kCheapKeys) return {};
    const Stream stream = KeyStream(ran.seed());
    std::vector<uint32_t> keys(ran.radix_sort().n());
    for (size_t i = 0; i < keys.size(); ++i) keys[i] = KeyAt(stream, i);
    std::ranges::sort(keys);
    Digest digest;
    for (const uint32_t key : keys) digest.Add(key);
    return DigestAnswer(digest.value());
  }

 private:
  static constexpr uint64_t kDefaultKeys = 1 << 28;
  static constexpr uint64_t kMaxKeys = uint64_t{1} << 31;  // The kernels count in 32 bits.
  static constexpr uint64_t kCheapKeys = 1 << 18;
};

}  // namespace

const Definition& RadixSortDefinition() {
  static const RadixSort definition;
  return definition;
}

void SortCheck::Add(std::span<const uint32_t> output) {
  for (const uint32_t key : output) {
    descents_ += key < last_ ? 1 : 0;
    last_ = key;
    imbalance_ += Mix(uint64_t{key} + 1) - Mix(uint64_t{KeyAt(keys_, count_++)} + 1);
    digest_.Add(key);
  }
}

}  // namespace hailstone::benchmark
