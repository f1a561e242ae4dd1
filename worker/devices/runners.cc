#include "worker/devices/runners.h"

#include "worker/benchmark/runner.h"
#include "worker/collatz/runner.h"
#include "worker/opencl/device.h"

namespace hailstone {
namespace {

std::unique_ptr<Runner> MakeRunner(const std::string& kind, opencl::Device& device,
                                   const DeviceUse& use) {
  if (kind != "collatz") return MakeBenchmarkRunner(device);
  using enum collatz::Engine;
  CollatzRunnerOptions options;
  if (!use.tests_engines_ahead) options.self_tested.clear();
  if (use.tests_every_engine) options.self_tested = {kExhaustive, kBounded, kCensus, kPath, kGlide};
  options.tests_slices = options.tests_walk = use.tests_every_engine;
  return MakeCollatzRunner(device, options);
}

}  // namespace

std::vector<std::string> JobKinds() {
  std::vector<std::string> kinds;
  for (const std::vector<std::string>& family : JobFamilies()) {
    kinds.insert(kinds.end(), family.begin(), family.end());
  }
  return kinds;
}

std::vector<std::vector<std::string>> JobFamilies() {
  return {{"collatz"}, {"radix-sort", "remap", "tree-search", "energy"}};
}

absl::StatusOr<Runners> OpenRunners(const opencl::DeviceInfo& info, const DeviceUse& use) {
  ASSIGN_OR_RETURN(const std::shared_ptr<opencl::Device> device,
                   opencl::Device::Open(info, {.max_memory_bytes = use.max_memory_bytes}));
  Runners runners;
  for (const std::vector<std::string>& family : JobFamilies()) {
    // The deleter keeps the device open for as long as the runner lives.
    const std::shared_ptr<Runner> runner(MakeRunner(family.front(), *device, use).release(),
                                         [device](Runner* made) { delete made; });
    for (const std::string& kind : family) runners[kind] = runner;
  }
  return runners;
}

}  // namespace hailstone
