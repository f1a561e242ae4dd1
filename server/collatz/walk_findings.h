// Checks what a device reports of a census's walk, and stores it. The ledger keeps all three kinds
// of finding as the lease's witnesses: the sampled forks, the long runners and the offshoots. So an
// audit proves a lease wrong by any that it left out.
#pragma once

#include <optional>
#include <string>

#include "server/core/planner.h"

namespace hailstone::collatz {

Examination ExamineWalk(Context& context, const LeaseRow& lease, const v1::Progress& progress);

// As Planner has these two.
std::optional<std::string> FindWalkOmission(const Ledger& ledger, ResultCache& blocks,
                                            const LeaseRow& finder, const LeaseRow& suspect);
CountEvidence WeighWalkCount(const Ledger& ledger, ResultCache& blocks, const LeaseRow& lease);

// Why a stored lease's witnesses are false or too few, if they are.
std::optional<std::string> FindWalkFault(const Ledger& ledger, ResultCache& blocks,
                                         const LeaseRow& lease);

}  // namespace hailstone::collatz
