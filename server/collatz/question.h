// Reads and checks a submitted Collatz job, without a ledger.
#pragma once

#include "server/collatz/search.h"

namespace hailstone::collatz {

absl::StatusOr<Question> ReadQuestion(const v1::CollatzJob& job);

}  // namespace hailstone::collatz
