#include "server/status.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "server/access.h"
#include "server/campaigns.h"
#include "server/fleet.h"
#include "server/paging.h"
#include "server/scheduling/leases.h"

namespace hailstone {
namespace {

// The holder of the lowest lease, in the lowest block that is not searched.
std::optional<std::string> DescribeLowestLease(Context& context, int64_t campaign) {
  Cursor row = context.db.Query(
      "SELECT w.name, o.name, l.next_task, l.end_task - 1, max(?2 - w.seen_at, 0) FROM leases l "
      "INDEXED BY active_by_block JOIN workers w ON w.id = l.worker JOIN owners o ON o.id = "
      "l.owner "
      "WHERE l.campaign = ?1 AND l.state = 'active' AND l.audit IS NULL AND l.block = ("
      "SELECT id FROM blocks INDEXED BY unsearched_blocks WHERE campaign = ?1 "
      "AND tasks_unreported > 0 AND NOT superseded ORDER BY for_worker, position LIMIT 1) "
      "ORDER BY l.first_task LIMIT 1",
      {campaign, context.clock.wall_seconds()});
  if (!row.Next()) return std::nullopt;
  const std::string worker = row.Text();
  const std::string owner = row.Text();
  const int64_t first = row.Int();
  const int64_t last = row.Int();
  const std::string tasks = first == last ? absl::StrFormat("task, %d, is", first)
                                          : absl::StrFormat("tasks, %d to %d, are", first, last);
  return absl::StrFormat("the lowest open %s with %s (%s), last heard %d s ago", tasks, worker,
                         owner, row.Int());
}

std::string DescribeHoldup(Context& context, const v1::Campaign& campaign) {
  if (campaign.state() == "paused") return "it is paused";
  if (campaign.state() == "cancelled") return "";
  if (campaign.state() == "done") {
    if (campaign.pending_audits() == 0) return "";
    return absl::StrFormat("verification waits for another owner's audits: %d to go",
                           campaign.pending_audits());
  }
  if (!fleet::HasWorkerFor(context, campaign.kind())) {
    return "no worker that can do it is connected";
  }
  const auto id = static_cast<int64_t>(campaign.id());
  if (const auto lowest = DescribeLowestLease(context, id)) return *lowest;
  if (campaign.active_leases() > 0) return "the workers are busy with audits or later blocks";
  return "the workers have not taken it up: they are on other campaigns, do not match, or declined";
}

void DescribeActivity(Context& context, v1::Campaign& campaign) {
  campaign.set_active_leases(
      context.db.Int("SELECT count(*) FROM leases INDEXED BY active_by_block WHERE campaign = ? "
                     "AND state = 'active'",
                     {campaign.id()}));
  if (campaign.state() != "running") return;
  campaign.set_rate(
      context.db
          .Query("SELECT total(rate) FROM workers w WHERE seen_ms > ? AND campaign = ?2 "
                 "AND EXISTS (SELECT 1 FROM leases INDEXED BY active_by_worker WHERE "
                 "worker = w.id AND state = 'active' AND campaign = ?2 AND audit IS NULL)",
                 {context.clock.live_since_ms(), campaign.id()})
          .Expect()
          .Real());
  if (campaign.rate() > 0 && campaign.work_total() > 0) {
    campaign.set_seconds_left(std::max(campaign.work_total() - campaign.work_done(), 0.0) /
                              campaign.rate());
  }
}

// Whole minutes only, with the idle ones between them.
void AddThroughput(Context& context, v1::StatusResponse& status) {
  const int64_t now = context.clock.wall_seconds() / 60;
  const auto add = [&](int64_t minute, double work) {
    v1::ThroughputSample& sample = *status.add_throughput();
    sample.set_time(minute * 60);
    sample.set_rate(work / 60);
  };
  int64_t next = now;
  for (Cursor row = context.db.Query("SELECT minute, work FROM throughput WHERE minute >= ?1 - "
                                     "1440 AND minute < ?1 ORDER BY 1",
                                     {now});
       row.Next();) {
    const int64_t minute = row.Int();
    while (next < minute) add(next++, 0);
    add(minute, row.Real());
    next = minute + 1;
  }
  while (next < now) add(next++, 0);
}

v1::Result DescribeAttempt(Context& context, int64_t id) {
  const LeaseRow lease = leases::Load(context, id);
  const CampaignRow campaign = campaigns::Load(context, lease.campaign);
  const v1::Worker worker = fleet::Describe(context, lease.worker);
  v1::Result result;
  result.set_id(id);
  result.set_campaign_id(campaign.id);
  result.set_kind(campaign.kind);
  result.set_owner(worker.standing().owner());
  result.set_worker(worker.name());
  *result.mutable_device() = worker.device();
  result.set_program_version(worker.program_version());
  result.set_first_task(lease.reported.first);
  result.set_end_task(lease.reported.end);
  Cursor row = context.db.Query(
      "SELECT issued_at, note, build_seconds, sieve_seconds, lookup_seconds, test_seconds, "
      "host_seconds FROM leases WHERE id = ?",
      {id});
  result.set_issued_at(row.Expect().Int());
  result.set_note(row.Text());
  v1::StageTimings& timings = *result.mutable_timings();
  timings.set_build_seconds(row.Real());
  timings.set_sieve_seconds(row.Real());
  timings.set_lookup_seconds(row.Real());
  timings.set_test_seconds(row.Real());
  timings.set_host_seconds(row.Real());
  timings.set_working_seconds(lease.working_seconds);
  campaigns::PlannerOf(context, campaign).Describe(lease, result);
  return result;
}

}  // namespace

v1::Campaign DescribeCampaign(Context& context, int64_t campaign) {
  const CampaignRow row = campaigns::Load(context, campaign);
  v1::Campaign description;
  description.set_id(campaign);
  description.set_kind(row.kind);
  description.set_state(row.state);
  description.set_audit_percent(row.audit_percent);
  *description.mutable_job() = campaigns::LoadJob(context, campaign);
  Cursor totals = context.db.Query(
      "SELECT created_at, max(work_done, 0), work_total, max(work_twice, 0), open_audits, "
      "progress_at FROM campaigns WHERE id = ?",
      {campaign});
  description.set_created_at(totals.Expect().Int());
  description.set_work_done(totals.Real());
  description.set_work_total(totals.Real());
  description.set_work_computed_twice(totals.Real());
  description.set_pending_audits(totals.Int());
  if (const auto progress_at = totals.OptionalInt()) description.set_last_progress_at(*progress_at);
  campaigns::PlannerOf(context, row).Describe(row, description);
  DescribeActivity(context, description);
  description.set_holdup(DescribeHoldup(context, description));
  return description;
}

v1::StatusResponse DescribeStatus(Context& context, const v1::StatusRequest& request) {
  Database& db = context.db;
  v1::StatusResponse status;
  status.set_time(context.clock.wall_seconds());
  for (const int64_t id : request.campaign_id() == 0
                              ? db.Ints("SELECT id FROM campaigns ORDER BY id")
                              : std::vector{static_cast<int64_t>(request.campaign_id())}) {
    *status.add_campaigns() = DescribeCampaign(context, id);
  }
  status.set_live_workers(fleet::CountLive(context));
  status.set_quarantined_devices(
      db.Int("SELECT count(*) FROM standings s JOIN owners o ON o.id = s.owner "
             "WHERE s.quarantine_reason IS NOT NULL OR o.quarantined"));
  for (const int64_t owner :
       db.Ints("SELECT id FROM owners ORDER BY verified_credit DESC, credit DESC, id LIMIT 100")) {
    *status.add_owners() = access::DescribeOwner(context, owner);
  }
  if (request.with_history()) AddThroughput(context, status);
  return status;
}

v1::ResultsResponse ListAttempts(Context& context, const v1::ResultsRequest& request) {
  const size_t limit = PageSize(request.limit(), 1'000);
  // A lease that ended with nothing done is no result, unless it was declined.
  const std::string query =
      "SELECT id FROM leases WHERE id > ?1 AND (next_task > first_task OR state = 'active' OR "
      "note LIKE 'declined%') AND " +
      std::string(request.campaign_id() == 0 ? "?2 = 0" : "campaign = ?2") +
      " ORDER BY id LIMIT ?3";
  if (request.campaign_id() != 0)
    campaigns::Load(context, static_cast<int64_t>(request.campaign_id()));
  const std::vector<int64_t> ids =
      context.db.Ints(query, {request.page_token(), request.campaign_id(), limit});
  v1::ResultsResponse response;
  for (const int64_t id : ids) *response.add_results() = DescribeAttempt(context, id);
  if (ids.size() == limit) response.set_next_page_token(ids.back());
  return response;
}

}  // namespace hailstone
