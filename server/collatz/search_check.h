#pragma once

#include <functional>
#include <string>

#include "server/ledger/database.h"

namespace hailstone::collatz {

// Recomputes a campaign's hits, records and witnesses, and checks that its plans leave no gap and
// assume nothing that its records contradict.
void CheckSearch(Database& db, int64_t campaign, const std::function<void(std::string)>& complain);

}  // namespace hailstone::collatz
