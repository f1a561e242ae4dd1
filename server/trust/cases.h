// Gathers from the ledger the evidence for each hearing, and has the referee judge it. Nothing here
// writes.
#pragma once

#include "server/trust/referee.h"

namespace hailstone::cases {

referee::Ruling Hear(Context& context, const referee::HearOmission& hearing);
referee::Ruling Hear(Context& context, const referee::HearComparisons& hearing);
referee::Ruling Hear(Context& context, const referee::HearAuditNeed& hearing);
referee::Ruling Hear(Context& context, const referee::HearAudit& hearing);
referee::Ruling Hear(Context& context, const referee::HearSplitDispute& hearing);
referee::Ruling Hear(Context& context, const referee::HearWithdrawal& hearing);
referee::Ruling Hear(Context& context, const referee::Convict& charge);

}  // namespace hailstone::cases
