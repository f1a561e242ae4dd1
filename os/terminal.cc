#include "os/terminal.h"

#include <unistd.h>

namespace hailstone::os {

bool OutputIsTerminal() { return isatty(STDOUT_FILENO) == 1; }

}  // namespace hailstone::os
