#include "worker/benchmark/tree_descent.h"
#include "worker/benchmark/workload.h"

namespace hailstone::benchmark {
namespace {

class SearchWorkload : public Workload {
 public:
  SearchWorkload(TimedDevice& device, const v1::Benchmark& ran)
      : device_(device),
        ran_(ran),
        tree_(DrawTree(ran)),
        search_(device, tree_, ran.tree_search().queries()),
        descend_(MakeTreeDescent(device, search_, ran.variant())),
        generate_(
            device.Build({{"common/draws.cl", "tree_search/rows.cl", "tree_search/generate.cl"}})
                .MakeKernel("generate_queries")) {}

  void Generate() override {
    const uint32_t lanes = device_.info().is_cpu ? 1 : 16;
    device_.Fill(search_.distances, -1);
    device_.Launch(generate_, {size_t{search_.query_count} * lanes}, search_.centroids,
                   search_.levels.back().start, tree_.Leaves(), search_.dimension, search_.stride,
                   ran_.tree_search().noise(), LeafStream(ran_.seed()).key(),
                   NoiseStream(ran_.seed()).key(), search_.query_count, lanes, search_.queries);
  }

  void Compute() override { descend_(); }

  v1::BenchmarkResult Verify() override {
    const std::vector<Nearest> found = search_.ReadAnswers(device_);
    v1::BenchmarkResult result = DigestAnswer(SearchDigest(found));
    result.set_verified(SearchIsRight(ran_, tree_, found));
    return result;
  }

 private:
  TimedDevice& device_;
  const v1::Benchmark ran_;
  const Tree tree_;
  const DeviceSearch search_;
  const TreeDescent descend_;
  const opencl::Kernel generate_;
};

}  // namespace

std::unique_ptr<Workload> MakeSearchWorkload(TimedDevice& device, const v1::Benchmark& ran) {
  const v1::TreeSearchParameters& search = ran.tree_search();
  device.RequireFp64();
  device.device().RequireMemory(search.queries() * DeviceSearch::StrideFor(search.dimension()) *
                                sizeof(double));
  return std::make_unique<SearchWorkload>(device, ran);
}

}  // namespace hailstone::benchmark
