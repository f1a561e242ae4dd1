// The table `events`. Each kind keeps its own latest, so a flood of joins pushes out no record.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/ledger/database.h"
#include "server/ledger/states.h"

namespace hailstone {

inline constexpr int64_t kEventsKeptOfEachKind = 10'000;

enum class EventKind {
  kJoin,
  kDeparture,
  kLapse,
  kEnrolment,  // From here on they are notable.
  kOwner,
  kSettings,
  kCampaign,
  kImport,
  kStall,
  kTrouble,
  kFault,
  kConviction,
  kUnresolved,
  kRecord,
};

template <>
struct StateTable<EventKind> {
  static constexpr std::array kNames = {
      "join",   "departure", "lapse",   "enrolment", "owner",      "settings",   "campaign",
      "import", "stall",     "trouble", "fault",     "conviction", "unresolved", "record"};
};

struct EventRow {
  EventKind kind = EventKind::kJoin;
  std::string message;
  std::optional<CampaignId> campaign = {};
  std::optional<OwnerId> owner = {};
  int64_t at = 0;
  int64_t id = 0;
};

class EventStore : public TableStore {
 public:
  using TableStore::TableStore;

  struct Filter {
    std::optional<EventKind> kind;
    std::optional<CampaignId> campaign;
    bool newest_first = false;
  };

  // Those that follow `id` in that order, or from the start if it is 0.
  std::vector<EventRow> After(int64_t id, const Filter& filter, size_t limit) const;
  int64_t LatestId() const;
  // With those that are no longer kept.
  int64_t Count(EventKind kind) const;
  int64_t CountRecordsOf(OwnerId owner) const;
  // Its message, or empty.
  std::string LatestRecordOf(OwnerId owner) const;

  void Add(const EventRow& event);
  // A worker is named at the start of a message, or after "with".
  void RenameWorker(const std::string& old_name, const std::string& name);
  // An owner is named in brackets after its worker, after "a device of", or else at the start.
  void RenameOwner(OwnerId owner, const std::string& old_name, const std::string& name);
  void EraseWorkerNames(OwnerId owner, const std::string& owner_name);
};

}  // namespace hailstone
