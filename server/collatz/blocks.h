// Cuts a range into blocks, freezing each one's plan as it is first needed, and revises those whose
// staircase proves low.
#pragma once

#include "server/collatz/frozen_plan.h"
#include "server/collatz/range_search.h"
#include "server/core/context.h"

namespace hailstone::collatz {

// The position, tasks and work of a block with that plan.
BlockRow BlockOf(const Question& question, const Plan& plan);

// With all its tasks open.
BlockId AddBlock(Context& context, CampaignId campaign,
                 const std::shared_ptr<const FrozenPlan>& frozen, int64_t revision);

// False at the campaign's end, while the staircase is too far behind, or if it is refuted.
bool PlanNextBlock(Context& context, const CampaignRow& campaign);

// With its credit and its audits.
void WithdrawBlock(Ledger& ledger, const BlockRow& block);

// Searches a block again, with a plan made from what is known now. The log says that it `why`.
void ReviseBlock(Context& context, const RangeSearch& search, BlockId id, const char* why);

// Whether `plan` ruled starts out by assuming that no such number exists.
bool IsContradictedBy(const Plan& plan, const ScoredStart& record);

// Searches again every block, of this campaign or one based on it, that `record` contradicts.
void ReviseBlocksAbove(Context& context, CampaignId campaign, const ScoredStart& record);

}  // namespace hailstone::collatz
