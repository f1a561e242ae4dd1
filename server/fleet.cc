#include "server/fleet.h"

#include <algorithm>
#include <limits>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/limits.h"
#include "common/version.h"
#include "server/churn.h"
#include "server/paging.h"

namespace hailstone::fleet {
namespace {

constexpr int kMaxKinds = 16;
constexpr int64_t kMaxStandingsPerOwner = 256;
// Contact is written no more often than this, so that an idle fleet hardly touches the disk.
constexpr int64_t kContactResolutionMs = 3'000;

void CheckProtocolVersion(uint32_t version) {
  if (version >= kOldestProtocolVersion && version <= kProtocolVersion) return;
  const bool old = version < kOldestProtocolVersion;
  throw Failure(absl::FailedPreconditionError(absl::StrFormat(
      "this worker is too %s for the coordinator (protocol %d; Hailstone %s serves %d to %d): %s",
      old ? "old" : "new", version, ProgramVersion(), kOldestProtocolVersion, kProtocolVersion,
      old ? "upgrade the worker" : "ask the operator to upgrade, or run that version")));
}

void CheckLength(const char* what, const std::string& text) {
  if (text.size() > kMaxNameBytes) {
    throw Failure(absl::InvalidArgumentError(
        absl::StrFormat("%s is longer than the limit of %d bytes", what, kMaxNameBytes)));
  }
}

void CheckHello(const v1::HelloRequest& request) {
  CheckProtocolVersion(request.protocol_version());
  if (request.worker_id().empty()) throw Failure(absl::InvalidArgumentError("worker_id is empty"));
  CheckLength("worker_id", request.worker_id());
  CheckLength("the worker's name", request.name());
  CheckLength("the program's version", request.program_version());
  CheckLength("the device's model", request.device().model());
  CheckLength("the device's vendor", request.device().vendor());
  CheckLength("the device's driver", request.device().driver());
  if (request.kinds_size() > kMaxKinds) {
    throw Failure(absl::InvalidArgumentError(
        absl::StrFormat("a worker names more job kinds than the limit of %d", kMaxKinds)));
  }
  for (const std::string& kind : request.kinds()) CheckLength("a job kind", kind);
}

int64_t StandingOf(Context& context, int64_t owner, const v1::Device& device) {
  Database& db = context.db;
  const int64_t known =
      db.Int("SELECT id FROM standings WHERE owner = ? AND model = ? AND driver = ?",
             {owner, device.model(), device.driver()});
  if (known != 0) return known;
  if (db.Int("SELECT count(*) FROM standings WHERE owner = ?", {owner}) >= kMaxStandingsPerOwner) {
    throw Failure(absl::InvalidArgumentError(absl::StrFormat(
        "this owner has reached the limit of %d device models and drivers: ask the operator for "
        "an invitation under another name",
        kMaxStandingsPerOwner)));
  }
  return db.Insert("INSERT INTO standings (owner, model, driver, vendor) VALUES (?, ?, ?, ?)",
                   {owner, device.model(), device.driver(), device.vendor()});
}

void CheckRoomForWorker(Context& context, int64_t owner) {
  if (context.db.Int("SELECT count(*) FROM workers WHERE owner = ? AND seen_ms > ?",
                     {owner, context.clock.live_since_ms()}) >=
      context.policy.max_workers_per_owner) {
    throw Failure(absl::ResourceExhaustedError(
        absl::StrFormat("this owner has reached the limit of %d live workers",
                        context.policy.max_workers_per_owner)));
  }
}

bool IsLive(const Context& context, std::optional<int64_t> seen_ms) {
  return seen_ms && *seen_ms > context.clock.live_since_ms();
}

int64_t FindWorker(Context& context, int64_t owner, const std::string& public_id) {
  return context.db.Int("SELECT id FROM workers WHERE owner = ? AND public_id = ?",
                        {owner, public_id});
}

}  // namespace

int64_t Register(Context& context, int64_t owner, const v1::HelloRequest& request) {
  CheckHello(request);
  if (FindWorker(context, owner, request.worker_id()) != 0) {
    return Identify(context, owner, request.worker_id()).standing;
  }
  CheckRoomForWorker(context, owner);
  churn::CheckAllowance(context, owner);
  churn::Charge(context, owner);
  const int64_t standing = StandingOf(context, owner, request.device());
  context.db.Run(
      "INSERT INTO workers (owner, public_id, standing, name, program_version, kinds, memory_bytes,"
      " fp64, seen_at, seen_ms) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {owner, request.worker_id(), standing, request.name(), request.program_version(),
       "," + absl::StrJoin(request.kinds(), ",") + ",", request.device().memory_bytes(),
       request.device().fp64(), context.clock.wall_seconds(), context.clock.now_ms()});
  return standing;
}

WorkerRow Load(Context& context, int64_t worker) {
  Cursor row = context.db.Query(
      "SELECT w.owner, w.standing, w.name, w.kinds, w.seen_ms, w.focused, w.campaign, w.rate, "
      "w.proven_work, s.model, s.vendor, o.name, o.quarantined OR s.quarantine_reason IS NOT NULL "
      "FROM workers w JOIN standings s ON s.id = w.standing JOIN owners o ON o.id = w.owner "
      "WHERE w.id = ?",
      {worker});
  row.Expect();
  return {worker,    row.Int(),  row.Int(),  row.Text(), row.Text(), row.OptionalInt(), row.Bool(),
          row.Int(), row.Real(), row.Real(), row.Text(), row.Text(), row.Text(),        row.Bool()};
}

WorkerRow Identify(Context& context, int64_t owner, const std::string& public_id) {
  const int64_t id = FindWorker(context, owner, public_id);
  if (id == 0) throw Failure(absl::NotFoundError("this worker has not said Hello"));
  WorkerRow worker = Load(context, id);
  if (!IsLive(context, worker.seen_ms)) CheckRoomForWorker(context, owner);
  NoteContact(context, worker);
  return worker;
}

void NoteContact(Context& context, const WorkerRow& worker) {
  if (worker.seen_ms && context.clock.now_ms() - *worker.seen_ms < kContactResolutionMs) return;
  context.db.Run("UPDATE workers SET seen_at = ?, seen_ms = ? WHERE id = ?",
                 {context.clock.wall_seconds(), context.clock.now_ms(), worker.id});
}

void NoteDeparture(Context& context, int64_t worker) {
  context.db.Run("UPDATE workers SET seen_ms = NULL WHERE id = ?", {worker});
}

void ForgetPassersBy(Context& context) {
  context.db.Run(
      "DELETE FROM workers INDEXED BY unemployed_workers WHERE NOT employed AND seen_at < ? - "
      "86400 "
      "AND (seen_ms IS NULL OR seen_ms < ? - 86400000)",
      {context.clock.wall_seconds(), context.clock.now_ms()});
}

int64_t CountLive(Context& context) {
  return context.db.Int("SELECT count(*) FROM workers WHERE seen_ms > ?",
                        {context.clock.live_since_ms()});
}

std::vector<int64_t> LiveWorkers(Context& context) {
  return context.db.Ints("SELECT id FROM workers WHERE seen_ms > ?",
                         {context.clock.live_since_ms()});
}

bool HasWorkerFor(Context& context, const std::string& kind, const Excluded& excluded) {
  // Standings are far fewer than workers, and rule most of them out.
  return context.db.Exists(
      "SELECT 1 FROM standings s CROSS JOIN owners o ON o.id = s.owner "
      "CROSS JOIN workers w ON w.owner = s.owner AND w.standing = s.id "
      "WHERE s.owner NOT IN (?, ?) AND s.vendor IS NOT ? AND s.quarantine_reason IS NULL "
      "AND NOT o.quarantined AND w.seen_ms > ? AND instr(w.kinds, ?)",
      {excluded.owner, excluded.another_owner, excluded.vendor, context.clock.live_since_ms(),
       "," + kind + ","});
}

uint32_t CallIntervalMs(const Context& context) {
  return static_cast<uint32_t>(std::min(std::clamp<int64_t>(context.live_workers, 2'000, 5'000),
                                        context.policy.lease_timeout_ms / 4));
}

v1::Standing DescribeStanding(Context& context, int64_t standing) {
  Cursor row = context.db.Query(
      "SELECT o.name, o.trusted, coalesce(s.quarantine_reason, iif(o.quarantined, "
      "'several devices of this owner gave wrong results', '')), s.confirmed_leases, "
      "max(o.credit, 0) FROM standings s JOIN owners o ON o.id = s.owner WHERE s.id = ?",
      {standing});
  v1::Standing description;
  description.set_owner(row.Expect().Text());
  description.set_trusted(row.Bool());
  description.set_reason(row.Text());
  description.set_quarantined(!description.reason().empty());
  description.set_confirmed_leases(row.Int());
  description.set_credit(row.Real());
  return description;
}

v1::Worker Describe(Context& context, int64_t worker) {
  Cursor row = context.db.Query(
      "SELECT w.name, s.model, s.vendor, s.driver, w.memory_bytes, w.fp64, w.program_version, "
      "w.standing, w.rate, w.seen_at, w.seen_ms, "
      "(SELECT count(*) FROM leases WHERE worker = w.id AND state = 'active') "
      "FROM workers w JOIN standings s ON s.id = w.standing WHERE w.id = ?",
      {worker});
  v1::Worker description;
  description.set_id(worker);
  description.set_name(row.Expect().Text());
  v1::Device& device = *description.mutable_device();
  device.set_model(row.Text());
  device.set_vendor(row.Text());
  device.set_driver(row.Text());
  device.set_memory_bytes(row.Int());
  device.set_fp64(row.Bool());
  description.set_program_version(row.Text());
  *description.mutable_standing() = DescribeStanding(context, row.Int());
  description.set_rate(row.Real());
  description.set_last_contact_at(row.Int());
  description.set_live(IsLive(context, row.OptionalInt()));
  description.set_active_leases(row.Uint32());
  return description;
}

v1::WorkersResponse List(Context& context, const v1::WorkersRequest& request) {
  const size_t limit = PageSize(request.limit(), 1'000);
  const uint64_t below =
      request.page_token() == 0 ? std::numeric_limits<int64_t>::max() : request.page_token();
  const std::vector<int64_t> ids = context.db.Ints(
      "SELECT id FROM workers WHERE id < ?1 AND (?2 = 0 OR id IN "
      "(SELECT worker FROM leases WHERE campaign = ?2)) ORDER BY id DESC LIMIT ?3",
      {below, request.campaign_id(), limit});
  v1::WorkersResponse response;
  for (const int64_t id : ids) *response.add_workers() = Describe(context, id);
  if (ids.size() == limit) response.set_next_page_token(ids.back());
  return response;
}

}  // namespace hailstone::fleet
