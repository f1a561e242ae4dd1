#include "cli/benchmark_options.h"
#include "cli/campaigns.h"
#include "cli/connection.h"

namespace hailstone::cli {
namespace {

absl::Status RunSubmitJob(const BenchmarkKind& kind, const Arguments& arguments) {
  if (arguments.OnCommandLine("--device")) {
    return arguments.Refuse("--device", "it means this machine's; --filter chooses the fleet's");
  }
  ASSIGN_OR_RETURN(const std::vector<v1::Benchmark> runs, kind.read_runs(arguments));
  v1::SubmitRequest request;
  v1::BenchmarkJob& job = *request.mutable_job()->mutable_benchmark();
  job.mutable_runs()->Add(runs.begin(), runs.end());
  job.set_device_filter(arguments.Text("--filter"));
  return SubmitAndPrint(arguments, request);
}

}  // namespace

std::vector<Command> SubmitJobCommands() {
  const std::vector<Option> filter = {
      {"--filter", "TEXT", "Only on devices with this in their model, vendor, worker or owner"}};
  std::vector<Command> commands;
  for (const BenchmarkKind& kind : BenchmarkKinds()) {
    const std::string name = "submit " + kind.name;
    commands.push_back(
        {.name = name,
         .summary = "Have the fleet time " + kind.subject,
         .details = "It goes ahead of Collatz work on every device. `results` compares them.",
         .examples = {name + " " + kind.example, name + " --sweep --filter nvidia"},
         .options = kind.options + filter + JoinOptions(),
         .run = [kind](const Arguments& arguments) { return RunSubmitJob(kind, arguments); }});
  }
  return commands;
}

}  // namespace hailstone::cli
