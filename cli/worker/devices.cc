#include "absl/strings/str_format.h"
#include "cli/exit.h"
#include "cli/logging.h"
#include "cli/output.h"
#include "cli/worker/commands.h"
#include "os/process.h"
#include "worker/benchmark/runner.h"
#include "worker/collatz/runner.h"

namespace hailstone::cli {
namespace {

absl::Status SelfTestOf(const opencl::DeviceInfo& info) {
  ASSIGN_OR_RETURN(const std::unique_ptr<opencl::Device> device, opencl::Device::Open(info));
  RETURN_IF_ERROR(MakeBenchmarkRunner(*device)->SelfTest());
  using enum collatz::Engine;
  return MakeCollatzRunner(*device, {.self_tested = {kExhaustive, kBounded, kCensus}})->SelfTest();
}

const char* TypeOf(const opencl::DeviceInfo& info) {
  if (info.is_gpu) return "gpu";
  return info.is_cpu ? "cpu" : "other";
}

std::vector<Cell> DeviceRow(const opencl::DeviceInfo& info, const absl::Status& self_test) {
  const double gibibytes = static_cast<double>(info.memory_bytes) / (1 << 30);
  return {info.index,
          TypeOf(info),
          info.model,
          info.platform,
          info.driver,
          info.compute_units,
          Cell(info.memory_bytes).ShownAs(absl::StrFormat("%.1f GiB", gibibytes)),
          info.fp64,
          self_test.ok() ? "passed" : "failed"};
}

absl::Status RunDevices(const GlobalOptions& options) {
  os::HoldSignals();
  const std::vector<std::string> missing =
      opencl::ExplainMissingGpus(opencl::ListDevices().value_or(std::vector<opencl::DeviceInfo>()));
  const os::SignalWatcher watcher = ExitWhenStopped();
  std::vector<Fields> missing_rows;
  for (const std::string& reason : missing) {
    Warn(reason);
    missing_rows.push_back({{"reason", reason}});
  }
  ASSIGN_OR_RETURN(const auto devices,
                   opencl::SelectDevices(options.device.given() ? *options.device : "all"));
  TableWriter table(*options.format, "devices",
                    {"index", "type", "device", "platform", "driver", "compute_units",
                     "memory_bytes", "fp64", "self_test"});
  bool any_passed = false;
  for (const opencl::DeviceInfo& info : devices) {
    const absl::Status self_test = SelfTestOf(info);
    if (!self_test.ok())
      Warn(info.model + " failed its self-test: " + std::string(self_test.message()));
    any_passed = any_passed || self_test.ok();
    table.Row(DeviceRow(info, self_test));
  }
  RETURN_IF_ERROR(table.Finish({{"missing_gpus", Cell::List(missing_rows)}}));
  return any_passed ? absl::OkStatus() : absl::InternalError("no device passed its self-test");
}

}  // namespace

Command DevicesCommand() {
  return {.name = "devices",
          .summary = "List and test the OpenCL devices, and say why a GPU is missing",
          .details = "The index is what --device takes. It fails if no device passes.",
          .examples = {"devices", "devices --device gpu --format json"},
          .run = RunDevices};
}

}  // namespace hailstone::cli
