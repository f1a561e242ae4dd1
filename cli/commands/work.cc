#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "cli/exit.h"
#include "cli/interruption.h"
#include "cli/join_options.h"
#include "cli/logging.h"
#include "common/data_folder.h"
#include "common/limits.h"
#include "common/text.h"
#include "os/files.h"
#include "rpc/client.h"
#include "worker/opencl_devices.h"
#include "worker/worker_pool.h"

namespace hailstone::cli {
namespace {

// In the order of JobKinds.
absl::StatusOr<std::vector<std::string>> ParseJobKinds(const Arguments& arguments) {
  std::vector<std::string> kinds = JobKinds();
  if (!arguments.Has("--jobs")) return kinds;
  const std::vector<std::string> asked = absl::StrSplit(arguments.Text("--jobs"), ',');
  for (const std::string& kind : asked) {
    if (std::ranges::count(kinds, kind) == 0) {
      return arguments.Refuse(
          "--jobs", absl::StrCat(Quoted(kind), " is not one of ", absl::StrJoin(kinds, ", ")));
    }
  }
  std::erase_if(kinds, [&](const auto& kind) { return std::ranges::count(asked, kind) == 0; });
  return kinds;
}

absl::StatusOr<WorkerOptions> ParseWorkerOptions(const Arguments& arguments,
                                                 const Endpoint& endpoint) {
  WorkerOptions options;
  options.name = arguments.Has("--name") ? arguments.Text("--name") : os::HostName();
  if (options.name.empty() || options.name.size() > kMaxNameBytes || !IsUtf8(options.name)) {
    return arguments.Refuse("--name",
                            absl::StrCat("must be 1 to ", kMaxNameBytes, " bytes of UTF-8"));
  }
  ASSIGN_OR_RETURN(const double duty_percent, arguments.Percent("--duty"));
  if (duty_percent < 1) return arguments.Refuse("--duty", "must be from 1 to 100");
  options.duty = duty_percent / 100;
  options.exit_when_idle = arguments.Has("--exit-when-idle");
  ASSIGN_OR_RETURN(const std::filesystem::path root, arguments.DataFolder());
  options.spool = DataFolder{root}.Spool();
  options.coordinator_id = endpoint.authority + endpoint.server_name;
  return options;
}

absl::StatusOr<std::vector<WorkerDevice>> ParseWorkerDevices(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const std::vector<std::string> kinds, ParseJobKinds(arguments));
  uint64_t max_memory = 0;
  if (arguments.Has("--max-memory")) {
    ASSIGN_OR_RETURN(max_memory, arguments.Size("--max-memory"));
    if (max_memory == 0) return arguments.Refuse("--max-memory", "must be more than 0");
  }
  return ChooseDevices(arguments.Text("--device"), kinds, max_memory);
}

// Follows signals until the pool finishes or must stop. Says whether Ctrl-C stopped it.
bool AttendPool(WorkerPool& pool, Interruption& interruption,
                Interruption::Clock::time_point deadline) {
  std::optional<os::Signal> signal;
  while ((signal = interruption.Await(deadline)) && !IsStop(*signal)) {
    const bool pause = signal == os::Signal::kPause;
    pool.SetPaused(pause);
    Notice(pause ? "paused; SIGUSR2 resumes" : "resumed");
  }
  if (!pool.finished()) Notice("stopping: reporting what is done and handing back the rest");
  pool.Stop();
  return signal == os::Signal::kInterrupt;
}

absl::Status Work(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const std::optional<Invitation> invitation, ReadInvitation(arguments));
  if (!invitation) {
    return absl::InvalidArgumentError(
        "give the join string from the operator with --join, --join-file or HAILSTONE_JOIN");
  }
  ASSIGN_OR_RETURN(const WorkerOptions options,
                   ParseWorkerOptions(arguments, invitation->endpoint));
  auto deadline = Interruption::Clock::time_point::max();
  if (arguments.Has("--max-time")) {
    ASSIGN_OR_RETURN(const auto max_time, arguments.Duration("--max-time"));
    deadline = Interruption::Clock::now() + max_time;
  }
  Interruption interruption;
  ASSIGN_OR_RETURN(std::vector<WorkerDevice> devices, ParseWorkerDevices(arguments));
  // A full disk may clear, and the worker can do without it until then.
  absl::Status made = os::MakePrivateFolder(options.spool.parent_path());
  if (!made.ok() && !absl::IsResourceExhausted(made)) return made;
  for (const WorkerDevice& device : devices) {
    Notice(absl::StrCat(device.label, ": ", device.description.model(), " joins ",
                        invitation->endpoint.address.ToString()));
  }

  WorkerPool pool(
      std::move(devices), [&] { return MakeWorkerClient(*invitation); }, options,
      [&] { interruption.Wake(); });
  const bool interrupted = AttendPool(pool, interruption, deadline);
  const absl::Status outcome = pool.Wait();
  ExitWithoutUnwinding(interrupted ? absl::CancelledError("interrupted") : outcome);
}

}  // namespace

Command WorkCommand() {
  return {
      .name = "work",
      .summary = "Lend this machine's GPUs to a coordinator",
      .details =
          "Ctrl-C or SIGTERM reports what is done, hands back the rest and exits. SIGUSR1 "
          "pauses the work and frees the devices; SIGUSR2 resumes it.",
      .examples = {"work --join-file invitation.txt",
                   "work --join-file invitation.txt --duty 50 --max-memory 2G --max-time 8h"},
      .options =
          JoinOptions() +
          std::vector<Option>{
              {"--name", "NAME",
               "How this machine is shown, also in public (default: its host name)"},
              {"--max-time", "DURATION", "Stop after this long"},
              {"--exit-when-idle", "", "Stop when no work is left that it could do or inherit"},
              {"--duty", "PERCENT", "The share of the time that each device may be busy", "100"},
              {"--max-memory", "SIZE", "The most memory to use on each device"},
              {"--jobs", "KIND,...", "Run only these of " + absl::StrJoin(JobKinds(), ", ")}},
      .run = Work};
}

}  // namespace hailstone::cli
