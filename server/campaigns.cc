#include "server/campaigns.h"

#include "absl/strings/str_format.h"

namespace hailstone::campaigns {
namespace {

constexpr double kDefaultAuditPercent = 5;

void SetCampaignState(Context& context, int64_t campaign, const char* state) {
  context.db.Run("UPDATE campaigns SET state = ?1 WHERE id = ?2 AND state <> ?1",
                 {state, campaign});
}

}  // namespace

int64_t Create(Context& context, const v1::SubmitRequest& request, const std::string& kind,
               int64_t priority, double work_total) {
  const int64_t id = context.db.Insert(
      "INSERT INTO campaigns (family, kind, priority, state, audit_percent, created_at, work_total)"
      " VALUES (?, ?, ?, 'running', ?, ?, ?)",
      {static_cast<int>(request.job().kind_case()), kind, priority,
       request.has_audit_percent() ? request.audit_percent() : kDefaultAuditPercent,
       context.clock.wall_seconds(), work_total});
  context.db.Run("INSERT INTO jobs VALUES (?, ?)", {id, Blob{request.job().SerializeAsString()}});
  return id;
}

CampaignRow Load(Context& context, int64_t campaign) {
  Cursor row = context.db.Query(
      "SELECT family, kind, priority, state, audit_percent FROM campaigns WHERE id = ?",
      {campaign});
  if (!row.Next()) {
    throw Failure(absl::InvalidArgumentError(absl::StrFormat("there is no campaign %u", campaign)));
  }
  return {campaign, row.Int(), row.Text(), row.Int(), row.Text(), row.Real()};
}

v1::Job LoadJob(Context& context, int64_t campaign) {
  return context.db.Query("SELECT job FROM jobs WHERE campaign = ?", {campaign})
      .Expect()
      .Parsed<v1::Job>();
}

Planner& PlannerOf(Context& context, const CampaignRow& campaign) {
  const auto planner = context.planners.find(campaign.family);
  if (planner == context.planners.end()) {
    throw Failure(absl::UnimplementedError(absl::StrFormat(
        "campaign %d is of a kind that this version does not know: upgrade it", campaign.id)));
  }
  return *planner->second;
}

Planner& PlannerOf(Context& context, int64_t campaign) {
  return PlannerOf(context, Load(context, campaign));
}

std::vector<CampaignRow> InService(Context& context) {
  std::vector<CampaignRow> rows;
  // An open-ended campaign would starve any behind it, so it goes last.
  for (const int64_t id : context.db.Ints("SELECT id FROM campaigns WHERE state = 'running' OR "
                                          "(state = 'done' AND open_audits > 0)"
                                          " ORDER BY priority DESC, work_total = 0, id")) {
    rows.push_back(Load(context, id));
  }
  return rows;
}

void Refresh(Context& context, int64_t campaign) {
  const CampaignRow row = Load(context, campaign);
  if (row.state != "running" && row.state != "done") return;
  SetCampaignState(context, campaign, PlannerOf(context, row).IsComplete(row) ? "done" : "running");
}

void RefreshRunning(Context& context) {
  for (const int64_t id : context.db.Ints("SELECT id FROM campaigns WHERE state = 'running'")) {
    Refresh(context, id);
  }
}

void Control(Context& context, const v1::ControlRequest& request) {
  const CampaignRow campaign = Load(context, static_cast<int64_t>(request.campaign_id()));
  if (campaign.state == "cancelled" && request.action() != v1::ControlRequest::ACTION_CANCEL) {
    throw Failure(absl::InvalidArgumentError(
        absl::StrFormat("campaign %d is cancelled: submit a new one", campaign.id)));
  }
  switch (request.action()) {
    case v1::ControlRequest::ACTION_PAUSE:
      return SetCampaignState(context, campaign.id, "paused");
    case v1::ControlRequest::ACTION_RESUME:
      if (campaign.state == "paused") SetCampaignState(context, campaign.id, "running");
      return Refresh(context, campaign.id);
    case v1::ControlRequest::ACTION_CANCEL:
      return SetCampaignState(context, campaign.id, "cancelled");
    case v1::ControlRequest::ACTION_EXTEND:
      PlannerOf(context, campaign).Extend(campaign, request.to());
      return Refresh(context, campaign.id);
    default:
      throw Failure(absl::InvalidArgumentError("the request names no known action"));
  }
}

}  // namespace hailstone::campaigns
