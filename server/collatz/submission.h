// Turns a question into a campaign: a new one, or one that already asks it.
#pragma once

#include <optional>

#include "hailstone/v1/operator.pb.h"
#include "server/collatz/range_search.h"
#include "server/core/context.h"

namespace hailstone::collatz {

// All that can be said against a job without a ledger. It may take a second.
absl::Status ValidateJob(const v1::CollatzJob& job);

// The job must be valid.
CampaignId SubmitSearch(Context& context, const v1::SubmitRequest& request);

void ExtendSearch(Context& context, CampaignId campaign, const std::string& to);

// The campaign that SubmitSearch would give, with its plan. It has no id unless it is there
// already.
v1::Campaign DryRunSearch(Context& context, const v1::SubmitRequest& request);

// Changes a campaign's end, and nothing that follows from that.
void StoreEnd(Ledger& ledger, const RangeSearch& search, const std::string& to);

// Whether the job leaves its engine to the coordinator, and more than one can answer it.
bool IsEngineOpen(const v1::CollatzJob& job);

// The engine of a new campaign's own blocks. A stage may take over from the bounded one.
v1::Engine ChooseEngine(const v1::CollatzJob& job, const Policy& policy);

// Where the job need only start, if verified campaigns that touch answer the first part of it: at
// the last of them, which can then be reused.
Uint128 SkipAnswered(const Ledger& ledger, const v1::CollatzJob& job);

// A campaign to resume or extend in place of a new one. The job has its engine chosen.
std::optional<RangeSearch> FindReusable(const Context& context, const v1::CollatzJob& job);

}  // namespace hailstone::collatz
