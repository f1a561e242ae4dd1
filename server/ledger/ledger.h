// One connection to the ledger, with a store for each group of tables. Only its own store writes to
// a table, and there is no SQL outside this folder. The stores hold no policy, and throw a Failure
// on any error.
#pragma once

#include <filesystem>
#include <memory>

#include "server/ledger/audit_store.h"
#include "server/ledger/benchmark_store.h"
#include "server/ledger/census_store.h"
#include "server/ledger/clock_store.h"
#include "server/ledger/coverage_store.h"
#include "server/ledger/event_store.h"
#include "server/ledger/finding_store.h"
#include "server/ledger/repeat_store.h"
#include "server/ledger/schema.h"
#include "server/ledger/search_store.h"
#include "server/ledger/settings_store.h"
#include "server/ledger/stair_store.h"
#include "server/ledger/transactions.h"
#include "server/ledger/walk_store.h"
#include "server/ledger/worker_store.h"

namespace hailstone {

class Ledger {
  // First, since the stores refer to it.
  const std::unique_ptr<Database> db_;

 public:
  Ledger(const std::filesystem::path& path, AccessMode mode) : db_(OpenLedger(path, mode)) {}

  Transactions transactions{*db_};
  ClockStore clock{*db_};
  SettingsStore settings{*db_};
  EventStore events{*db_};
  OwnerStore owners{*db_};
  StandingStore standings{*db_};
  WorkerStore workers{*db_};
  CampaignStore campaigns{*db_};
  CoverageStore coverage{*db_, campaigns, owners};
  LeaseStore leases{*db_};
  AuditStore audits{*db_, campaigns};
  SearchStore searches{*db_};
  FindingStore findings{*db_, leases};
  StairStore stairs{*db_};
  CensusStore censuses{*db_};
  WalkStore walks{*db_};
  RepeatStore repeats{*db_};
  BenchmarkStore benchmarks{*db_};

 private:
  // These two read across all the tables.
  friend class Invariants;
  friend struct ExportedTable;
};

}  // namespace hailstone
