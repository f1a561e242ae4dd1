#pragma once

namespace hailstone {

enum class AccessMode {
  kServe,  // The one process that holds the data folder's lock. Creates and migrates the ledger.
  kWrite,  // An operator's command. Creates the ledger if there is none.
  kRead,   // Changes nothing. kNotFound if there is no ledger.
};

}  // namespace hailstone
