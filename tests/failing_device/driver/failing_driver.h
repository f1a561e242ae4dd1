// A layer over the real OpenCL driver that goes wrong in a chosen way, and always reports success.
// When it is preloaded, FAILING_DRIVER="KIND TARGET EVERY AFTER BELOW" gives the fault.
#pragma once

#include <cstdint>
#include <string>

namespace hailstone {

struct DriverFault {
  // Of launches:
  //   drop             the kernel does not run
  //   cut-grid         the last tenth of its work-groups is left out
  //   skip-groups      the first tenth is
  //   misstep, misjump a tenth of its work-items get single steps, or table look-ups, wrong
  // Of transfers:      no-fill, no-write, no-read
  // Of a batch's answer: count, checksum, fewer-findings, more-findings, endless-findings
  // Of times:          zero-times, constant-times, short-times, long-times
  // Anything else is no fault.
  std::string kind;
  std::string target = "any";  // A kernel's name.
  int every = 1;               // It strikes at one in this many chances,
  int after = 0;               // once there have been this many launches.
  // If set, launches count only from a batch of starts below this on, which spares the self-test.
  uint64_t below = 0;
};

void SetDriverFault(const DriverFault& fault);

// Since the fault was set.
int TimesDriverFaultStruck();
int LaunchesOf(const std::string& kernel);

}  // namespace hailstone
