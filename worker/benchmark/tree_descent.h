// The tree search's variants on a device.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/benchmark/tree_search.h"
#include "worker/benchmark/timed_device.h"

namespace hailstone::benchmark {

// A tree, queries and their answers, laid out as kernels/tree_search/rows.cl says.
struct DeviceSearch {
  struct Level {
    uint32_t start;  // Its first row of `centroids`.
    uint32_t parents;
    uint32_t branching;
  };

  // Leaves the queries unwritten.
  DeviceSearch(TimedDevice& device, const Tree& tree, uint32_t query_count);

  static uint32_t StrideFor(uint32_t dimension) { return DivideUp(dimension, 16) * 16; }

  // Writes rows of `dimension` integers to `to`, from its row `first` on.
  void WriteRows(TimedDevice& device, std::span<const int32_t> rows,
                 const opencl::Buffer<double>& to, size_t first = 0) const;

  std::vector<Nearest> ReadAnswers(TimedDevice& device) const;

  uint32_t query_count;
  uint32_t dimension;
  uint32_t stride;
  std::vector<Level> levels;
  opencl::Buffer<double> queries;
  opencl::Buffer<double> centroids;
  opencl::Buffer<uint32_t> nodes;
  opencl::Buffer<double> distances;
};

// Takes every query to its leaf, each time that it is called. What depends on the tree alone is
// done beforehand.
using TreeDescent = std::function<void()>;

// `device` and `search` must outlive it.
TreeDescent MakeTreeDescent(TimedDevice& device, const DeviceSearch& search,
                            const std::string& variant);

}  // namespace hailstone::benchmark
