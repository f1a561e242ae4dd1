// Searching and sorting the workers and owners, for the lists that people page through.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/ledger/database.h"

namespace hailstone {

// The ids of all that match, since a page also says how many do.
class DirectoryStore {
 public:
  struct WorkerFilter {
    std::optional<CampaignId> campaign;
    std::string owner;   // Empty means any.
    std::string search;  // Part of a name, in any case.
    // If given, the working come first, by their rates, and then those seen since this time.
    std::optional<int64_t> live_since_ms;
  };

  explicit DirectoryStore(Database& db) : db_(db) {}

  // Newest first, unless the filter says otherwise.
  std::vector<WorkerId> Workers(const WorkerFilter& filter) const;
  // Oldest first, unless by credit. An empty `name` means any.
  std::vector<OwnerId> Owners(const std::string& name, const std::string& search,
                              bool by_credit) const;

 private:
  Database& db_;
};

}  // namespace hailstone
