#pragma once

namespace hailstone {

enum class AccessMode {
  // The one process that holds the data folder's lock. Creates and migrates the ledger.
  kServe,
  // An operator's command. Creates the ledger too, and migrates it unless a coordinator is running.
  kWrite,
  // Changes nothing. kNotFound if there is no ledger. An older or a read-only one may be read
  // through a private copy, which shows no later commit.
  kRead,
};

}  // namespace hailstone
