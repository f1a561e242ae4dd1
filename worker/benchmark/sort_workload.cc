#include "common/benchmark/radix_sort.h"
#include "worker/benchmark/sorter.h"
#include "worker/benchmark/workload.h"

namespace hailstone::benchmark {
namespace {

class SortWorkload : public Workload {
 public:
  SortWorkload(TimedDevice& device, const v1::Benchmark& ran)
      : device_(device),
        seed_(ran.seed()),
        n_(ran.radix_sort().n()),
        keys_(device.Allocate<uint32_t>(n_)),
        sorter_(ran.variant() == "portable" ? MakePortableSorter(device, n_)
                                            : MakeTunedSorter(device, n_)),
        generate_(device.Build({{"common/draws.cl", "radix_sort/generate.cl"}})
                      .MakeKernel("generate_keys")) {}

  void Generate() override { device_.Launch(generate_, {n_}, keys_, n_, KeyStream(seed_).key()); }

  void Compute() override { sorter_->Sort(keys_); }

  v1::BenchmarkResult Verify() override {
    constexpr uint64_t kKeysPerRead = 1 << 22;
    SortCheck check(seed_);
    device_.InBatches(n_, kKeysPerRead, [&](uint32_t first, uint32_t end) {
      check.Add(device_.Read(keys_, end - first, first));
      device_.AskToGoOn();
    });
    v1::BenchmarkResult result = DigestAnswer(check.digest());
    result.set_verified(check.passed());
    return result;
  }

 private:
  TimedDevice& device_;
  const uint64_t seed_;
  const uint32_t n_;
  const opencl::Buffer<uint32_t> keys_;
  const std::unique_ptr<Sorter> sorter_;
  const opencl::Kernel generate_;
};

}  // namespace

std::unique_ptr<Workload> MakeSortWorkload(TimedDevice& device, const v1::Benchmark& ran) {
  return std::make_unique<SortWorkload>(device, ran);
}

}  // namespace hailstone::benchmark
