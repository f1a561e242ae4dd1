#include "server/ledger/schema.h"

#include <chrono>
#include <thread>

#include "absl/strings/str_format.h"
#include "common/collatz/published.h"
#include "common/data_folder.h"
#include "os/files.h"
#include "server/ledger/owner_store.h"
#include "server/ledger/stair_store.h"

namespace hailstone {

std::string_view MigrationSource(std::string_view name);

namespace {

constexpr int64_t kApplicationId = 0x4861696C;  // "Hail"
// How long a coordinator that has just taken its folder may need to begin the migration.
constexpr std::chrono::seconds kTimeToBeginMigration{2};

// 0 for an empty file.
int64_t VersionOf(Database& database) {
  Cursor row = database.Query(
      "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
      "FROM pragma_application_id, pragma_user_version");
  const int64_t application = row.Expect().Int();
  const int64_t version = row.Int();
  const std::string file = database.path().string();
  std::error_code ignored;
  // SQLite takes a file of one byte for an empty one.
  const bool empty = application == 0 && row.Int() == 0 && file_size(database.path(), ignored) != 1;
  if (empty) return 0;
  if (application != kApplicationId) {
    throw Failure(absl::FailedPreconditionError(file + " is not a Hailstone ledger"));
  }
  if (version > kSchemaVersion) {
    throw Failure(absl::FailedPreconditionError(absl::StrFormat(
        "the ledger %s is from a newer version of Hailstone (schema %d; this one reads up to %d): "
        "upgrade the program",
        file, version, kSchemaVersion)));
  }
  return version;
}

// Two processes that switch a new file at once get SQLITE_BUSY without the busy handler's wait.
void UseWriteAheadLog(Database& database) {
  for (int attempts_left = 100;; --attempts_left) {
    try {
      database.Script("PRAGMA journal_mode = WAL");
      return;
    } catch (const Failure& failure) {
      if (!absl::IsUnavailable(failure.status()) || attempts_left == 0) throw;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
}

// What the migrations cannot work out in SQL. Doing it again changes nothing.
void FillInFromCode(Database& database) {
  OwnerStore(database).FoldNames();
  for (const collatz::Quantity quantity : collatz::kQuantities) {
    for (const collatz::ScoredStart& start : PublishedStarts(quantity)) {
      StairStore(database).AddKnown(quantity, start);
    }
  }
}

void Migrate(Database& database) {
  database.Script("BEGIN IMMEDIATE");
  for (int64_t next = VersionOf(database) + 1; next <= kSchemaVersion; ++next) {
    database.Script(
        std::string(MigrationSource(absl::StrFormat("ledger/migrations/%d.sql", next))));
  }
  FillInFromCode(database);
  database.Script(absl::StrFormat("PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                                  kApplicationId, kSchemaVersion));
}

// A coordinator migrates its ledger as it starts, so one that holds the folder and has not done so
// is an older program, which could not go on with the new schema.
void MigrateUnlessServed(Database& database) {
  const auto lock_path = DataFolder{database.path().parent_path()}.CoordinatorLock();
  const auto deadline = std::chrono::steady_clock::now() + kTimeToBeginMigration;
  do {
    const auto lock = os::FileLock::Acquire(lock_path, std::chrono::milliseconds(50));
    if (lock.ok()) return Migrate(database);
    if (!absl::IsAlreadyExists(lock.status())) throw Failure(lock.status());
    database.Script("BEGIN IMMEDIATE; ROLLBACK");  // Waits for a migration that is under way.
    if (VersionOf(database) == kSchemaVersion) return;
  } while (std::chrono::steady_clock::now() < deadline);
  throw Failure(absl::FailedPreconditionError(absl::StrFormat(
      "the ledger %s is in use by a coordinator of an older version, and this command would "
      "upgrade it: stop that coordinator first, or reach it with --join",
      database.path().string())));
}

std::unique_ptr<Database> OpenCurrentToRead(const std::filesystem::path& path) {
  std::unique_ptr<Database> database = OpenStoredLedger(path);
  if (VersionOf(*database) < kSchemaVersion) {
    database = database->PrivateCopy();
    database->Script("PRAGMA foreign_keys = ON");
    Migrate(*database);
  }
  database->Script("PRAGMA query_only = ON");
  return database;
}

}  // namespace

std::unique_ptr<Database> OpenStoredLedger(const std::filesystem::path& path) {
  const absl::Status missing = absl::NotFoundError("there is no ledger at " + path.string());
  std::error_code error;
  // SQLite would delete the log beside an empty file, and that may be all that is left.
  if ((!exists(path, error) && !error) || file_size(path, error) == 0) throw Failure(missing);
  std::unique_ptr<Database> database = Database::OpenToRead(path);
  if (VersionOf(*database) == 0) throw Failure(missing);
  return database;
}

std::unique_ptr<Database> OpenLedger(const std::filesystem::path& path, AccessMode mode) {
  if (mode == AccessMode::kRead) return OpenCurrentToRead(path);
  if (path.has_parent_path()) OrFail(os::MakePrivateFolder(path.parent_path()));
  auto database = std::make_unique<Database>(path, /*create=*/true);
  const int64_t version = VersionOf(*database);
  UseWriteAheadLog(*database);
  database->Script(
      "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;"
      "PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 4096;"
      "PRAGMA journal_size_limit = 67108864;"
      // So that a forgotten name is gone from the file. Not every build of SQLite does so unasked.
      "PRAGMA secure_delete = ON");
  if (version == kSchemaVersion) return database;
  if (mode == AccessMode::kWrite && version > 0) {
    MigrateUnlessServed(*database);
  } else {
    Migrate(*database);
  }
  return database;
}

}  // namespace hailstone
