#pragma once

#include <string>
#include <vector>

#include "server/reports/achievements.h"

namespace hailstone {

// /records.atom: the records that were found last, of any question.
std::string RecordFeed(const std::vector<reports::QuestionRecords>& questions);

}  // namespace hailstone
