#include "worker/devices/runners.h"

#include <array>

#include "worker/benchmark/runner.h"
#include "worker/collatz/runner.h"
#include "worker/opencl/device.h"

namespace hailstone {
namespace {

struct RunnerFamily {
  std::vector<std::string> kinds;
  std::unique_ptr<Runner> (*make)(opencl::Device&, const DeviceUse&);
};

std::unique_ptr<Runner> CollatzRunnerFor(opencl::Device& device, const DeviceUse& use) {
  using enum collatz::Engine;
  CollatzRunnerOptions options;
  if (!use.tests_engines_ahead) options.self_tested.clear();
  if (use.tests_every_engine) options.self_tested = {kExhaustive, kBounded, kCensus, kPath, kGlide};
  return MakeCollatzRunner(device, options);
}

std::array<RunnerFamily, 2> RunnerFamilies() {
  return {{{{"collatz"}, CollatzRunnerFor},
           {{"radix-sort", "remap", "tree-search", "energy"},
            [](opencl::Device& device, const DeviceUse&) { return MakeBenchmarkRunner(device); }}}};
}

}  // namespace

std::vector<std::string> JobKinds() {
  std::vector<std::string> kinds;
  for (const RunnerFamily& family : RunnerFamilies()) {
    kinds.insert(kinds.end(), family.kinds.begin(), family.kinds.end());
  }
  return kinds;
}

std::vector<std::vector<std::string>> JobFamilies() {
  std::vector<std::vector<std::string>> families;
  for (const RunnerFamily& family : RunnerFamilies()) families.push_back(family.kinds);
  return families;
}

absl::StatusOr<Runners> OpenRunners(const opencl::DeviceInfo& info, const DeviceUse& use) {
  ASSIGN_OR_RETURN(const std::shared_ptr<opencl::Device> device,
                   opencl::Device::Open(info, {.max_memory_bytes = use.max_memory_bytes}));
  Runners runners;
  for (const RunnerFamily& family : RunnerFamilies()) {
    // The deleter keeps the device open for as long as the runner lives.
    const std::shared_ptr<Runner> runner(family.make(*device, use).release(),
                                         [device](Runner* made) { delete made; });
    for (const std::string& kind : family.kinds) runners[kind] = runner;
  }
  return runners;
}

}  // namespace hailstone
