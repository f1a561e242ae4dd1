// The remap's variants on one core of the host, for comparison with the device's.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/benchmark/remap.h"

namespace hailstone::benchmark {

// Laid out as a double2.
struct MeshCell {
  double low;
  double high;
};

struct HostMesh {
  std::vector<MeshCell> cells;
  uint32_t bins = 0;  // Its length in units.
};

struct HostRemapInput {
  explicit HostRemapInput(const RemapLayout& layout);

  double origin;
  double unit;
  HostMesh source;
  HostMesh target;
  std::vector<double> masses;
};

// `variant` is host-brute-force, host-kd-tree, host-hash1 or host-hash2.
std::vector<double> RemapOnHost(const std::string& variant, const HostRemapInput& input);

}  // namespace hailstone::benchmark
