// The remap's variants on a device.
#pragma once

#include <functional>
#include <string>

#include "common/benchmark/remap.h"
#include "worker/benchmark/timed_device.h"

namespace hailstone::benchmark {

struct DeviceMesh {
  opencl::Buffer<cl_double2> cells;
  uint32_t count = 0;
  uint32_t bins = 0;  // Its length in units.
};

// The fp64 cells that a layout stands for, and room for what the targets receive.
class DeviceMeshes {
 public:
  DeviceMeshes(TimedDevice& device, const RemapLayout& layout);

  // A lower bound on the device memory of any variant with n cells a mesh.
  static uint64_t LeastBytes(uint64_t n);

  // Writes the cells and masses, and spoils `received`.
  void Generate();

  cl_double2 grid;  // The origin, and 1 / unit.
  DeviceMesh source;
  DeviceMesh target;
  opencl::Buffer<double> masses;
  opencl::Buffer<double> received;

 private:
  struct Layout {
    opencl::Buffer<uint32_t> edges;
    opencl::Buffer<uint32_t> order;
  };

  TimedDevice& device_;
  Layout source_layout_;
  Layout target_layout_;
  opencl::Buffer<uint8_t> densities_;
  opencl::Kernel generate_cells_;
  opencl::Kernel generate_masses_;
};

// Builds its index and fills `received`, each time that it is called.
using Remapper = std::function<void()>;

// `device` and `meshes` must outlive it.
Remapper MakeRemapper(TimedDevice& device, const DeviceMeshes& meshes, const std::string& variant);

}  // namespace hailstone::benchmark
