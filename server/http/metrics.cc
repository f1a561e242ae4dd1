#include "server/http/metrics.h"

#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "common/text.h"
#include "common/uint128.h"
#include "common/version.h"

namespace hailstone {
namespace {

// All are gauges: even finished work falls when a wrong worker's share is reopened.
class Gauges {
 public:
  void Set(const std::string& name, const char* help, const prometheus::Labels& labels,
           double value) {
    prometheus::BuildGauge()
        .Name("hailstone_" + name)
        .Help(help)
        .Register(registry_)
        .Add(labels)
        .Set(value);
  }

  std::string Text() const { return prometheus::TextSerializer().Serialize(registry_.Collect()); }

 private:
  prometheus::Registry registry_;
};

void SetCampaignGauges(Gauges& gauges, const v1::Campaign& campaign) {
  const prometheus::Labels labels = {{"campaign", std::to_string(campaign.id())},
                                     {"kind", campaign.kind()}};
  const auto set = [&](const char* name, const char* help, auto value) {
    gauges.Set(std::string("campaign_") + name, help, labels, static_cast<double>(value));
  };
  for (const char* state : {"running", "paused", "cancelled", "done"}) {
    prometheus::Labels with_state = labels;
    with_state["state"] = state;
    gauges.Set("campaign_state", "1 for the state that the campaign is in.", with_state,
               campaign.state() == state ? 1 : 0);
  }
  set("work_done", "Numbers searched, or benchmark runs made.", campaign.work_done());
  set("work_planned", "All of the campaign's work; 0 if open-ended.", campaign.work_total());
  set("work_computed_twice", "Work that an audit has confirmed.", campaign.work_computed_twice());
  set("work_per_second", "The rate of the workers that hold its leases.", campaign.rate());
  set("active_leases", "Leases that workers hold.", campaign.active_leases());
  set("pending_audits", "Audits that are not settled.", campaign.pending_audits());
  set("last_progress_timestamp_seconds", "When work was last reported, or else submitted.",
      campaign.has_last_progress_at() ? campaign.last_progress_at() : campaign.created_at());
  if (campaign.has_seconds_left()) {
    set("remaining_seconds", "Time left at the present rate.", campaign.seconds_left());
  }
  if (!campaign.has_collatz()) return;
  const v1::CollatzProgress& progress = campaign.collatz();
  set("searched_to", "The searched frontier, rounded.",
      FromDecimal(progress.searched_to()).value_or(0));
  set("verified_to", "The verified frontier, rounded.",
      FromDecimal(progress.verified_to()).value_or(0));
  set("unresolved_starts", "Starts not brought to 1 within the step budget.",
      progress.unresolved());
}

}  // namespace

std::string MetricsText(const v1::StatusResponse& status, const v1::WorkersResponse& workers) {
  Gauges gauges;
  gauges.Set("build_info", "The coordinator's version.", {{"version", ProgramVersion()}}, 1);
  gauges.Set("live_workers", "Workers in recent contact.", {}, status.live_workers());
  gauges.Set("quarantined_devices", "Devices barred for wrong results.", {},
             status.quarantined_devices());
  gauges.Set("new_records", "Records found that the published tables lack.", {},
             static_cast<double>(status.new_records()));
  for (const v1::Campaign& campaign : status.campaigns()) SetCampaignGauges(gauges, campaign);
  for (const v1::Owner& owner : status.owners()) {
    const prometheus::Labels labels = {{"owner", Printable(owner.name())}};
    gauges.Set("owner_credit", "Numbers that the owner has searched.", labels, owner.credit());
    gauges.Set("owner_verified_credit", "Those of them that are verified.", labels,
               owner.verified_credit());
    gauges.Set("owner_audit_credit", "Numbers that it has computed again for others.", labels,
               owner.audit_credit());
    gauges.Set("owner_faults", "Wrong results held against the owner.", labels, owner.faults());
  }
  for (const v1::Worker& worker : workers.workers()) {
    if (!worker.live()) continue;
    gauges.Set("worker_numbers_per_second", "The rate of each of the 100 fastest live workers.",
               {{"worker", std::to_string(worker.id())},
                {"name", Printable(worker.name())},
                {"owner", Printable(worker.standing().owner())},
                {"device", Printable(worker.device().model())}},
               worker.current_rate());
  }
  return gauges.Text();
}

}  // namespace hailstone
