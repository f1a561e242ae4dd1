#include "worker/benchmark/sorter.h"

#include <algorithm>

#include "worker/benchmark/scanner.h"

namespace hailstone::benchmark {
namespace {

constexpr uint32_t kDigits = 256;
constexpr uint32_t kPasses = 4;  // Even, so the keys end where they began.

class PortableSorter : public Sorter {
 public:
  PortableSorter(TimedDevice& device, uint32_t n, uint32_t group)
      : device_(device),
        n_(n),
        group_(group),
        chunk_(std::max<uint64_t>(kLeastChunk,
                                  DivideUp(n, kChunksPerUnit * device.info().compute_units))),
        chunks_(DivideUp(n, chunk_)),
        spare_(device.Allocate<uint32_t>(n)),
        table_(device.Allocate<uint32_t>(size_t{kDigits} * chunks_)),
        scanner_(device) {
    const opencl::Program program = device.Build({{"radix_sort/portable.cl"}, {{"GROUP", group}}});
    count_ = program.MakeKernel("count_digits");
    scatter_ = program.MakeKernel("scatter_digits");
  }

  void Sort(const opencl::Buffer<uint32_t>& keys) override {
    const opencl::Range range{size_t{chunks_} * group_, group_};
    for (uint32_t pass = 0; pass < kPasses; ++pass) {
      const auto& from = pass % 2 == 0 ? keys : spare_;
      const auto& to = pass % 2 == 0 ? spare_ : keys;
      device_.Launch(count_, range, from, n_, chunk_, 8 * pass, table_);
      scanner_.Scan(table_, table_.size());
      device_.Launch(scatter_, range, from, n_, chunk_, 8 * pass, table_, to);
      device_.Checkpoint();
    }
  }

 private:
  static constexpr uint64_t kLeastChunk = 1024;
  static constexpr uint64_t kChunksPerUnit = 4;

  TimedDevice& device_;
  const uint32_t n_;
  const uint32_t group_;
  const uint32_t chunk_;
  const uint32_t chunks_;
  const opencl::Buffer<uint32_t> spare_;
  const opencl::Buffer<uint32_t> table_;
  const Scanner scanner_;
  opencl::Kernel count_;
  opencl::Kernel scatter_;
};

class OneSweepSorter : public Sorter {
 public:
  static constexpr int kLeastCapability = 70;

  OneSweepSorter(TimedDevice& device, uint32_t n)
      : device_(device),
        n_(n),
        tiles_(DivideUp(n, kThreads * kKeysEach)),
        spare_(device.Allocate<uint32_t>(n)),
        starts_(device.Allocate<uint32_t>(size_t{kPasses} * kDigits)),
        published_(device.Allocate<uint32_t>((tiles_ + 1) * kPasses * kDigits)),
        scanner_(device) {
    const opencl::Program program =
        device.Build({{"radix_sort/one_sweep.cl"},
                      {{"THREADS", kThreads}, {"KEYS_EACH", kKeysEach}, {"LOOK_BACK", kLookBack}}});
    count_ = program.MakeKernel("count_all_digits");
    sweep_ = program.MakeKernel("sweep");
  }

  void Sort(const opencl::Buffer<uint32_t>& keys) override {
    const size_t counting_groups = std::min(tiles_, size_t{16} * device_.info().compute_units);
    device_.Fill(starts_, 0);
    device_.Fill(published_, 0);
    device_.Launch(count_, {counting_groups * kThreads, kThreads}, keys, n_, starts_);
    scanner_.Scan(starts_, starts_.size());
    for (uint32_t pass = 0; pass < kPasses; ++pass) {
      device_.Launch(sweep_, {tiles_ * kThreads, kThreads}, pass % 2 == 0 ? keys : spare_, n_, pass,
                     starts_, published_, pass % 2 == 0 ? spare_ : keys);
    }
  }

 private:
  // The larger the tile the faster, up to the 48 KiB of local memory that NVIDIA's OpenCL allows.
  static constexpr size_t kThreads = 256;
  static constexpr size_t kKeysEach = 38;
  static constexpr size_t kLookBack = 6;

  TimedDevice& device_;
  const uint32_t n_;
  const size_t tiles_;
  const opencl::Buffer<uint32_t> spare_;
  const opencl::Buffer<uint32_t> starts_;
  const opencl::Buffer<uint32_t> published_;
  const Scanner scanner_;
  opencl::Kernel count_;
  opencl::Kernel sweep_;
};

}  // namespace

std::unique_ptr<Sorter> MakeTunedSorter(TimedDevice& device, uint32_t n) {
  if (device.info().nvidia_capability >= OneSweepSorter::kLeastCapability) {
    return std::make_unique<OneSweepSorter>(device, n);
  }
  return MakePortableSorter(device, n);
}

std::unique_ptr<Sorter> MakePortableSorter(TimedDevice& device, uint32_t n, uint32_t group) {
  if (group == 0) group = device.info().is_cpu ? 1 : device.group();
  return std::make_unique<PortableSorter>(device, n, group);
}

}  // namespace hailstone::benchmark
