#include "worker/benchmark/tree_descent.h"

#include <algorithm>
#include <cmath>

#include "worker/benchmark/scanner.h"

namespace hailstone::benchmark {
namespace {

constexpr uint32_t kPortableTile = 4;
constexpr int kLeastTensorCapability = 90;

// Multiplications for each compute unit in one launch, which keep it well under a second.
constexpr uint64_t kProductsPerLaunch = 1 << 28;
constexpr uint64_t kTensorProductsPerLaunch = 1 << 30;

opencl::Program BuildSearchProgram(TimedDevice& device) {
  return device.Build({{"tree_search/rows.cl", "tree_search/direct.cl", "tree_search/grouping.cl",
                        "tree_search/matrix.cl"},
                       {{"TILE", kPortableTile}}});
}

TreeDescent DirectTreeDescent(TimedDevice& device, const DeviceSearch& s) {
  std::vector<uint32_t> branching;
  uint64_t products = 0;
  for (const DeviceSearch::Level& level : s.levels) {
    branching.push_back(level.branching);
    products += uint64_t{level.branching} * s.stride;
  }
  const auto shape = device.Upload(branching);
  const uint64_t batch = kProductsPerLaunch * device.info().compute_units / products;
  const opencl::Kernel descend = BuildSearchProgram(device).MakeKernel("descend_directly");
  return [=, &device, &s] {
    device.InBatches(s.query_count, batch, [&](uint32_t first, uint32_t end) {
      device.Launch(descend, {end - first}, s.queries, first, end, s.centroids, s.stride, shape,
                    static_cast<uint32_t>(shape.size()), s.nodes, s.distances);
    });
  };
}

// See kernels/tree_search/tensor.cl.
struct TensorShape {
  uint32_t child_blocks;
  uint32_t query_blocks;
  uint32_t splits;
  uint32_t teams;
  uint32_t unroll;
};

// With few children the limit is reading the queries, so many light warps do best. With many it is
// the arithmetic, so a warp holds as many products as its registers allow. Measured on an H200.
TensorShape TensorShapeFor(uint32_t branching) {
  if (branching <= 16) return {1, 2, 1, 4, 2};
  if (branching <= 32) return {2, 2, 1, 4, 2};
  if (branching <= 64) return {4, 4, 1, 4, 2};
  if (branching <= 128) return {4, 4, 2, 2, 2};
  return {8, 2, 2, 2, 2};
}

// Level by level: groups the queries by node, then multiplies each group by its node's children.
class MatrixTreeDescent {
 public:
  MatrixTreeDescent(TimedDevice& device, const DeviceSearch& search, bool use_tensor_units)
      : device_(device),
        search_(search),
        program_(BuildSearchProgram(device)),
        scanner_(device),
        count_(program_.MakeKernel("count_by_node")),
        place_(program_.MakeKernel("place_by_node")),
        norms_(device.Allocate<double>(search.centroids.size() / search.stride)),
        ranks_(device.Allocate<uint32_t>(search.query_count)),
        starts_(device.Allocate<uint32_t>(search.levels.back().parents)) {
    size_t slots = 0;
    for (const DeviceSearch::Level& level : search.levels) {
      steps_.push_back(use_tensor_units ? TensorStep(level) : PortableStep(level));
      slots = std::max(slots, size_t{MostTiles(steps_.back())} * steps_.back().tile);
    }
    order_ = device.Allocate<uint32_t>(slots);
    device.Launch(program_.MakeKernel("measure_centroids"), {norms_.size()}, search.centroids,
                  static_cast<uint32_t>(norms_.size()), search.stride, norms_);
  }

  void Search() {
    for (const Step& step : steps_) {
      if (step.level.start > 0) GroupByNode(step);
      const uint64_t products = uint64_t{step.tile} * step.level.branching * search_.stride;
      const uint64_t batch = step.products_per_launch * device_.info().compute_units / products;
      device_.InBatches(MostTiles(step), batch, step.launch);
    }
  }

 private:
  struct Step {
    DeviceSearch::Level level;
    uint32_t tile;
    uint64_t products_per_launch;
    std::function<void(uint32_t first_tile, uint32_t end_tile)> launch;
  };

  // Each node that has queries may leave one tile part empty.
  uint32_t MostTiles(const Step& step) const {
    return search_.query_count / step.tile + std::min(step.level.parents, search_.query_count);
  }

  Step PortableStep(const DeviceSearch::Level& level) {
    const opencl::Kernel kernel = program_.MakeKernel("step_by_product");
    return {level, kPortableTile, kProductsPerLaunch, [=, this](uint32_t first, uint32_t end) {
              device_.Launch(kernel, {end - first}, search_.queries, search_.query_count, order_,
                             first, end, search_.centroids, norms_, search_.stride, level.start,
                             level.branching, search_.nodes, search_.distances);
            }};
  }

  Step TensorStep(const DeviceSearch::Level& level) {
    const TensorShape shape = TensorShapeFor(level.branching);
    const auto packed = device_.Allocate<cl_double2>(DivideUp(level.branching, 16) * level.parents *
                                                     8 * search_.stride);
    const opencl::Program program = device_.Build({{"tree_search/rows.cl", "tree_search/tensor.cl"},
                                                   {{"STRIDE", search_.stride},
                                                    {"CHILD_BLOCKS", shape.child_blocks},
                                                    {"QUERY_BLOCKS", shape.query_blocks},
                                                    {"SPLITS", shape.splits},
                                                    {"TEAMS", shape.teams},
                                                    {"UNROLL", shape.unroll}}});
    device_.Launch(program.MakeKernel("pack_children"), {packed.size()}, search_.centroids,
                   level.start, level.branching, uint64_t{packed.size()}, packed);
    const opencl::Kernel kernel = program.MakeKernel("step_by_tensor");
    const size_t group = size_t{32} * shape.splits * shape.teams;
    return {level, 8 * shape.query_blocks * shape.teams, kTensorProductsPerLaunch,
            [=, this](uint32_t first, uint32_t end) {
              device_.Launch(kernel, {(end - first) * group, group}, search_.queries,
                             search_.query_count, order_, first, packed, norms_, level.start,
                             level.branching, search_.nodes, search_.distances);
            }};
  }

  void GroupByNode(const Step& step) {
    const uint32_t count = search_.query_count;
    device_.Fill(starts_, 0);
    device_.Fill(order_, CL_UINT_MAX);
    device_.Launch(count_, {count}, search_.nodes, count, starts_, ranks_);
    scanner_.Scan(starts_, step.level.parents, step.tile);
    device_.Launch(place_, {count}, search_.nodes, count, starts_, ranks_, order_);
  }

  TimedDevice& device_;
  const DeviceSearch& search_;
  const opencl::Program program_;
  const Scanner scanner_;
  const opencl::Kernel count_;
  const opencl::Kernel place_;
  const opencl::Buffer<double> norms_;
  const opencl::Buffer<uint32_t> ranks_;
  const opencl::Buffer<uint32_t> starts_;
  opencl::Buffer<uint32_t> order_;
  std::vector<Step> steps_;
};

}  // namespace

DeviceSearch::DeviceSearch(TimedDevice& device, const Tree& tree, uint32_t query_count)
    : query_count(query_count),
      dimension(tree.dimension),
      stride(StrideFor(dimension)),
      queries(device.Allocate<double>(size_t{query_count} * stride)),
      nodes(device.Allocate<uint32_t>(query_count)),
      distances(device.Allocate<double>(query_count)) {
  uint32_t rows = 0;
  for (size_t l = 0; l < tree.levels.size(); ++l) {
    levels.push_back({rows, l == 0 ? 1 : tree.NodesAt(l - 1), tree.levels[l].branching});
    rows += tree.NodesAt(l);
  }
  centroids = device.Allocate<double>(size_t{rows} * stride);
  for (size_t l = 0; l < levels.size(); ++l) {
    WriteRows(device, tree.levels[l].centroids, centroids, levels[l].start);
  }
}

void DeviceSearch::WriteRows(TimedDevice& device, std::span<const int32_t> rows,
                             const opencl::Buffer<double>& to, size_t first) const {
  constexpr uint64_t kRowsPerWrite = 4096;
  device.InBatches(rows.size() / dimension, kRowsPerWrite, [&](size_t begin, size_t end) {
    std::vector<double> padded((end - begin) * stride);
    for (size_t row = begin; row < end; ++row) {
      std::ranges::copy(rows.subspan(row * dimension, dimension), &padded[(row - begin) * stride]);
    }
    device.Write(to, padded, (first + begin) * stride);
  });
}

std::vector<Nearest> DeviceSearch::ReadAnswers(TimedDevice& device) const {
  std::vector<Nearest> answers(query_count);
  std::ranges::transform(device.Read(nodes), device.Read(distances), answers.begin(),
                         [](uint32_t leaf, double distance) {
                           return Nearest{leaf, static_cast<uint64_t>(std::llround(distance))};
                         });
  return answers;
}

TreeDescent MakeTreeDescent(TimedDevice& device, const DeviceSearch& search,
                            const std::string& variant) {
  if (variant == "direct") return DirectTreeDescent(device, search);
  const bool use_tensor_units =
      variant == "matrix" && device.info().nvidia_capability >= kLeastTensorCapability;
  return [searcher = std::make_shared<MatrixTreeDescent>(device, search, use_tensor_units)] {
    searcher->Search();
  };
}

}  // namespace hailstone::benchmark
