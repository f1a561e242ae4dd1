#include <optional>

#include "common/benchmark/host_remap.h"
#include "worker/benchmark/remapper.h"
#include "worker/benchmark/workload.h"

namespace hailstone::benchmark {
namespace {

v1::BenchmarkResult JudgeRemap(const RemapLayout& layout, const std::vector<double>& received) {
  v1::BenchmarkResult result = DigestAnswer(RemapDigest(received));
  result.set_verified(RemapIsRight(layout, received));
  return result;
}

class DeviceRemapWorkload : public Workload {
 public:
  DeviceRemapWorkload(TimedDevice& device, const v1::Benchmark& ran)
      : device_(device),
        layout_(DrawRemapLayout(ran)),
        meshes_(device, layout_),
        remap_(MakeRemapper(device, meshes_, ran.variant())) {}

  void Generate() override { meshes_.Generate(); }
  void Compute() override { remap_(); }
  v1::BenchmarkResult Verify() override {
    return JudgeRemap(layout_, device_.Read(meshes_.received));
  }

 private:
  TimedDevice& device_;
  const RemapLayout layout_;
  DeviceMeshes meshes_;
  const Remapper remap_;
};

class HostRemapWorkload : public Workload {
 public:
  HostRemapWorkload(TimedDevice& device, const v1::Benchmark& ran)
      : device_(device), variant_(ran.variant()), layout_(DrawRemapLayout(ran)) {}

  void Generate() override {
    received_ = std::vector<double>();
    input_.emplace(layout_);
  }

  void Compute() override {
    const ScopeTimer timer = device_.TimeOnHost();
    received_ = RemapOnHost(variant_, *input_);
  }

  v1::BenchmarkResult Verify() override { return JudgeRemap(layout_, received_); }

 private:
  TimedDevice& device_;
  const std::string variant_;
  const RemapLayout layout_;
  std::optional<HostRemapInput> input_;
  std::vector<double> received_;
};

}  // namespace

std::unique_ptr<Workload> MakeRemapWorkload(TimedDevice& device, const v1::Benchmark& ran) {
  const uint64_t n = ran.remap().n();
  if (ran.variant().starts_with("host-")) {
    // The owner's memory limit holds for the host too. Hash2 keeps a table for each mesh.
    device.device().RequireMemory(DeviceMeshes::LeastBytes(n) +
                                  2 * n * ran.remap().levmx() * sizeof(uint32_t));
    return std::make_unique<HostRemapWorkload>(device, ran);
  }
  device.RequireFp64();
  device.device().RequireMemory(DeviceMeshes::LeastBytes(n));
  return std::make_unique<DeviceRemapWorkload>(device, ran);
}

}  // namespace hailstone::benchmark
