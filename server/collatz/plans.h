// Freezes each block's plan as it is first needed, and revises those whose staircase proves low.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "common/collatz/rules.h"
#include "server/collatz/search.h"
#include "server/context.h"

namespace hailstone::collatz {

struct FrozenPlan {
  v1::CollatzPlan message;
  Plan plan;
  Rules rules;
};

// The rules take milliseconds to prepare, and every report needs them.
class PlanCache {
 public:
  std::shared_ptr<const FrozenPlan> Get(Database& db, int64_t block);

 private:
  // By the block's random key: an undone transaction may leave its id to another block.
  std::unordered_map<std::string, std::shared_ptr<const FrozenPlan>> plans_;
};

Plan LoadPlan(Database& db, int64_t block);

// Whether n is a start of these tasks.
bool IsAmong(const Plan& plan, TaskRange tasks, Uint128 n);

// False at the campaign's end, or while the staircase is too far behind.
bool PlanNextBlock(Context& context, int64_t campaign);

// Whether `plan` ruled starts out by assuming that no such number exists.
bool IsContradictedBy(const Plan& plan, const Stair& record);

// Searches again every block, of this campaign or one based on it, that `record` contradicts.
void ReviseBlocksAbove(Context& context, int64_t campaign, const Stair& record);

}  // namespace hailstone::collatz
