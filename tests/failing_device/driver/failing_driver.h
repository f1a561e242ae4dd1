// A layer over the real OpenCL driver that goes wrong in a chosen way. When it is preloaded:
//
//   FAILING_DRIVER="KIND TARGET EVERY AFTER BELOW"  gives the fault
//   FAILING_DRIVER_SWITCH=FILE                      lets it strike only while that file exists
//   FAILING_DRIVER_GPU=1                            makes the devices pass for GPUs
//   FAILING_DRIVER_GPU=first                        or only the first, as "First GPU"
//   FAILING_DRIVER_HURRY=1                          makes time fly once the driver has hung
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace hailstone {

inline constexpr size_t kSmallGroup = 16;

struct DriverFault {
  // Of launches:
  //   drop             the kernel does not run
  //   cut-grid         the last tenth of its work-groups is left out
  //   skip-groups      the first tenth is
  //   misstep, misjump a tenth of its work-items get single steps, or table look-ups, wrong
  //   lose-rows        a tenth of a sieve's work-items count their rows, but do not place them;
  //                    or a tenth of a walk's drop one of two subtrees
  // Of transfers:      no-fill, no-write, no-read, no-copy
  // Of a batch's answer: count, checksum, fewer-findings, more-findings, endless-findings
  // Of times:          zero-times, constant-times, short-times, long-times
  // Those all report success. These do not:
  //   no-memory        launches find no memory
  //   absent           no device is offered
  //   first-absent     the first device is not
  //   small-groups     kernels take work-groups of at most kSmallGroup
  // And these spoil one process for good, and remove the switch:
  //   lost, crash, hang-launch, hang-kernel, hang-build, hang-listing, hang-nvml, freeze
  // Of files:          unseen-locks, no-locks, hold-drafts
  // Anything else is no fault.
  std::string kind;
  std::string target = "any";  // A kernel's name.
  int every = 1;               // It strikes at one in this many chances,
  int after = 0;               // once there have been this many launches.
  // If set, launches count only from a batch of starts below this on, which spares the self-test.
  uint64_t below = 0;
};

void SetDriverFault(const DriverFault& fault);

// Answers these queries of platforms and devices with these bytes, in place of the real driver.
void SetDriverAnswers(const std::map<uint32_t, std::string>& answers);

// Since the fault was set.
int TimesDriverFaultStruck();
int LaunchesOf(const std::string& kernel);

}  // namespace hailstone
