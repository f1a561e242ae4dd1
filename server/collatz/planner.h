// The range planner, which serves every Question.
#pragma once

#include "server/core/planner.h"

namespace hailstone::collatz {

const Planner& RangePlanner();

}  // namespace hailstone::collatz
