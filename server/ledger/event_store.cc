#include "server/ledger/event_store.h"

#include "absl/strings/str_cat.h"

namespace hailstone {

std::vector<EventRow> EventStore::After(int64_t id, const Filter& filter, size_t limit) const {
  const std::string query = absl::StrCat(
      "SELECT kind, message, campaign, owner, at, id FROM events "
      "WHERE kind = coalesce(?2, kind) AND (?3 IS NULL OR campaign = ?3) AND ",
      filter.newest_first ? "id < iif(?1, ?1, 1 << 62) ORDER BY id DESC" : "id > ?1 ORDER BY id",
      " LIMIT ?4");
  const SqlValue kind = filter.kind ? SqlValue(StateName(*filter.kind)) : std::nullopt;
  return db_.Rows(query, {id, kind, filter.campaign, limit}, [](Cursor& row) {
    return EventRow{.kind = StateNamed<EventKind>(row.Text()),
                    .message = row.Text(),
                    .campaign = row.OptionalId<CampaignId>(),
                    .owner = row.OptionalId<OwnerId>(),
                    .at = row.Int(),
                    .id = row.Int()};
  });
}

int64_t EventStore::LatestId() const { return db_.Int("SELECT max(id) FROM events"); }

int64_t EventStore::Count(EventKind kind) const {
  return db_.Int("SELECT max(ordinal) FROM events WHERE kind = ?", {StateName(kind)});
}

int64_t EventStore::CountRecordsOf(OwnerId owner) const {
  return db_.Int(
      "SELECT count(*) FROM events INDEXED BY record_events WHERE kind = 'record' AND owner = ?",
      {owner});
}

std::string EventStore::LatestRecordOf(OwnerId owner) const {
  Cursor row = db_.Query(
      "SELECT message FROM events INDEXED BY record_events WHERE kind = 'record' AND owner = ? "
      "ORDER BY id DESC",
      {owner});
  return row.Next() ? row.Text() : "";
}

void EventStore::Add(const EventRow& event) {
  const int64_t ordinal = Count(event.kind) + 1;
  db_.Run(
      "INSERT INTO events (kind, ordinal, at, campaign, owner, message) VALUES (?1, ?2, ?3, "
      "coalesce((SELECT stage_of FROM campaigns WHERE id = ?4), ?4), ?5, ?6)",
      {StateName(event.kind), ordinal, event.at, event.campaign, event.owner, event.message});
  db_.Run("DELETE FROM events WHERE kind = ? AND ordinal <= ?",
          {StateName(event.kind), ordinal - kEventsKeptOfEachKind});
}

void EventStore::RenameWorker(const std::string& old_name, const std::string& name) {
  db_.Run(
      "UPDATE events SET message = substr(replace('with ' || message, 'with ' || ?1, 'with ' || "
      "?2), 6) "
      "WHERE kind IN ('join', 'departure', 'lapse', 'stall') AND instr(message, ?1)",
      {old_name, name});
}

void EventStore::RenameOwner(OwnerId owner, const std::string& old_name, const std::string& name) {
  // Each time with the words around it, since a name may be any word of a message.
  db_.Run(
      "UPDATE events SET message = CASE "
      "WHEN kind = 'stall' THEN replace(message, ' (' || ?2 || '), last heard ', "
      "' (' || ?3 || '), last heard ') "
      "WHEN kind IN ('join', 'departure', 'lapse') "
      "THEN replace(message, ' (' || ?2 || ') ', ' (' || ?3 || ') ') "
      "WHEN kind = 'fault' "
      "THEN replace(message, 'device of ' || ?2 || ' found', 'device of ' || ?3 || ' found') "
      "WHEN kind = 'conviction' "
      "THEN replace(message, 'device of ' || ?2 || ':', 'device of ' || ?3 || ':') "
      "WHEN kind <> 'unresolved' AND instr(message, ?2) = 1 "
      "THEN ?3 || substr(message, length(?2) + 1) ELSE message END "
      "WHERE owner = ?1 OR kind = 'stall'",
      {owner, old_name, name});
}

void EventStore::EraseWorkerNames(OwnerId owner, const std::string& owner_name) {
  db_.Run(
      "UPDATE events SET message = 'a worker' || substr(message, instr(message, ?2)) "
      "WHERE owner = ?1 AND kind IN ('join', 'departure', 'lapse') AND instr(message, ?2)",
      {owner, absl::StrCat(" (", owner_name, ") ")});
  db_.Run(
      "UPDATE events SET message = substr(message, 1, instr(message, ' with ')) || "
      "'with a worker' || substr(message, instr(message, ?1)) "
      "WHERE kind = 'stall' AND instr(message, ?1)",
      {absl::StrCat(" (", owner_name, "), last heard ")});
}

}  // namespace hailstone
