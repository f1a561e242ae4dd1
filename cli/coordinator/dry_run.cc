#include "cli/coordinator/dry_run.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/output.h"
#include "common/collatz/codec.h"
#include "common/collatz/plan_cost.h"
#include "common/humanize.h"
#include "common/presentation/campaign_text.h"
#include "os/temporary.h"
#include "server/coordinator.h"
#include "worker/collatz/measure.h"
#include "worker/collatz/self_test.h"

namespace hailstone::cli {
namespace {

constexpr double kProbeSeconds = 0.5;

const char* EngineOf(const v1::Stage& stage) { return NameOf(collatz::FromProto(stage.engine())); }

std::string AssumptionOf(const v1::Campaign& campaign) {
  const std::string basis = DescribeBasis(campaign);
  return basis.empty() ? "nothing" : "it " + basis;
}

}  // namespace

absl::StatusOr<v1::Campaign> AskDryRun(absl::StatusOr<std::unique_ptr<OperatorApi>> api,
                                       v1::SubmitRequest request) {
  request.set_dry_run(true);
  if (api.ok()) return (*api)->Submit(request);
  if (!absl::IsNotFound(api.status())) return api.status();
  ASSIGN_OR_RETURN(const auto folder, os::Temporary::FolderIn(os::SystemTemporaryFolder()));
  ASSIGN_OR_RETURN(const auto empty, Coordinator::Open({.ledger = folder->path() / "ledger"}));
  return empty->Submit(request);
}

absl::StatusOr<double> MeasureSpeed(const std::string& device_choice) {
  ASSIGN_OR_RETURN(const auto devices, opencl::SelectDevices(device_choice));
  const collatz::Plan plan =
      collatz::PlanFromPublished(Uint128{1} << 52, kStartLimit, collatz::Engine::kBounded);
  double rate = 0;
  for (const opencl::DeviceInfo& info : devices) {
    ASSIGN_OR_RETURN(const auto device, opencl::Device::Open(info));
    RETURN_IF_ERROR(opencl::Catching([&] {
      collatz::Searcher searcher(*device, collatz::SavedTuning(info));
      rate += collatz::Measure(searcher, plan, kProbeSeconds).rate();
    }));
  }
  return rate / YardstickRate(plan);
}

absl::Status PrintDryRun(const std::string& format, const v1::Campaign& campaign, double speed,
                         const std::string& who) {
  const auto& stages = campaign.dry_run().stages();
  const std::string timed_for = speed > 0 ? who : "one H100";
  const auto seconds_of = [&](const v1::Stage& stage) {
    return stage.seconds_left() / (speed > 0 ? speed : 1);
  };
  double total = 0;
  for (const v1::Stage& stage : stages) total += seconds_of(stage);
  const v1::CollatzJob& job = campaign.job().collatz();
  const bool ends = !job.to().empty() || job.has_tasks();
  const Cell engine = stages.empty() ? Cell() : Cell(EngineOf(stages[0]));
  if (format == "json" || format == "csv") {
    FieldWriter table(format, "stages", {"stage", "engine", "from", "to", "seconds"}, {});
    for (const v1::Stage& stage : stages) {
      table.Row({{"stage", stage.number()},
                 {"engine", EngineOf(stage)},
                 {"from", Cell::Wide(stage.from())},
                 {"to", Cell::Wide(stage.to())},
                 {"seconds", Cell::If(stage.has_seconds_left(), seconds_of(stage))}});
    }
    return table.Finish({{"description", DescribeJob(campaign.job())},
                         {"campaign", Cell::If(campaign.id() != 0, campaign.id())},
                         {"engine", engine},
                         {"assumes", AssumptionOf(campaign)},
                         {"seconds", Cell::If(ends, total)},
                         {"timed_for", timed_for}});
  }
  Fields lines = {{"search", DescribeJob(campaign.job())}};
  if (campaign.id() != 0) lines.emplace_back("continues", absl::StrCat("campaign ", campaign.id()));
  lines.emplace_back("assumes", AssumptionOf(campaign));
  for (const v1::Stage& stage : stages) {
    std::string text =
        absl::StrFormat("the %s engine from %s", EngineOf(stage), CompactNumber(stage.from()));
    if (stage.has_seconds_left()) {
      absl::StrAppend(&text, " to ", CompactNumber(stage.to()), ": about ",
                      HumanSeconds(seconds_of(stage)));
    }
    lines.emplace_back("stage", text);
  }
  lines.emplace_back(
      "time", stages.empty() ? "none: the ledger has the answer"
                             : absl::StrCat(ends ? "about " + HumanSeconds(total) : "no end",
                                            ", on ", timed_for, ", without start-up or audits"));
  return PrintFields(format, lines);
}

}  // namespace hailstone::cli
