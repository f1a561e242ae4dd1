#pragma once

namespace hailstone::os {

bool OutputIsTerminal();

}  // namespace hailstone::os
