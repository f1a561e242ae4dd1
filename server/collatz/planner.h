#pragma once

#include <memory>

#include "server/context.h"
#include "server/planner.h"

namespace hailstone::collatz {

std::unique_ptr<Planner> MakePlanner(Context& context);

}  // namespace hailstone::collatz
