// A ledger and an authority are made together, and neither is ever made again in silence: a new
// one of either would void every join string. So each vouches for the other's past. Keys show that
// there was a ledger, and tokens in the ledger show that there was a key.
#pragma once

#include "common/data_folder.h"
#include "common/status.h"
#include "server/keys/key_files.h"
#include "server/ledger/access_mode.h"

namespace hailstone {

// Changes nothing. kDataLoss, with the cause and the way out, if the folder has lost its ledger or
// its authority; kNotFound if it never had a ledger.
absl::StatusOr<KeyFiles> CheckDataFolder(const DataFolder& folder);

// Call it before opening the ledger in `mode`, which is kServe or kWrite. Refuses a folder that
// has lost something, and makes a new one, which it logs.
absl::Status PrepareDataFolder(const DataFolder& folder, AccessMode mode);

// The way out for a folder that has lost its authority and has no backup. Refuses any other.
absl::Status RekeyDataFolder(const DataFolder& folder);

}  // namespace hailstone
