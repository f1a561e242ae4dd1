#include "common/version.h"

namespace hailstone {

const char* ProgramVersion() { return HAILSTONE_VERSION; }

}  // namespace hailstone
