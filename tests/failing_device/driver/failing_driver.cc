// The faults in which the driver reports success.
#include "tests/failing_device/driver/failing_driver.h"

#include <array>

#include "tests/failing_device/driver/fault_schedule.h"
#include "worker/collatz/device_forks.h"

namespace hailstone {
namespace {

// A launch's offset in a second dimension, which no kernel uses, tells its work-items how to err.
// So one build of each program serves every fault.
enum Miscomputation : size_t { kNone = 1, kMisstep, kMisjump, kLoseRows };

std::string WithMiscomputations(std::string source) {
  const std::array<std::pair<std::string, std::string>, 15> flaws = {{
      {"Widen(odd));\n  return odd", " ^ (ERRS(2) && (x->low & 7) == 5)"},
      {"-(ulong)odd);\n  return odd", " ^ (ERRS(2) && (*x & 7) == 5)"},
      {"return word >> (steps - 1 - step) & 1", " ^ (ERRS(2) && step == 3)"},
      {"Addend4(Jump jump) { return jump.entry >> 10", " ^ 4 * ERRS(3)"},
      {"AddendOf(uint jump) { return jump >> 12", " ^ ERRS(3)"},
      {"sum = pass == SCAN_TILES ? tiles[get_group_id(0)] : 0;", " sum += ERRS(3);"},
      {"if (pass == PLACE_PASS && slot < count) sorted[slot] = head;",
       " if (ERRS(3) && slot < count) sorted[slot].low ^= 64;"},
      {"const ulong position = above / 9", " + ERRS(3)"},
      {"if (sorter->batch->remainders == 5 && (0x134 >> (uint)(name % 9) & 1)) return;",
       " if (ERRS(4) && sorter->pass == PLACE_PASS) return;"},
      {"31 - clz(live & -live)", " - ERRS(3)"},
      {"arrived ? tails[x.low]", " + ERRS(3)"},
      {"tails[r] = tail", " + ERRS(3)"},
      {"odd_side.y = ThirdOfLimb(tripled.y, &borrowed)", " + 3 * ERRS(2)"},
      {"const Turn bounds = turns[delay", " - 8 * ERRS(3)"},
      {"if (keeps_quadruple && keeps_odd_side", " && !ERRS(4)"},
  }};
  for (const auto& [text, flaw] : flaws) {
    if (const size_t at = source.find(text); at != std::string::npos) {
      source.insert(at + text.size(), flaw);
    }
  }
  return "#define ERRS(how) (get_global_offset(1) == how && get_global_id(0) % 10 == 3)\n" + source;
}

void Miscount(collatz::BatchSummary& summary) {
  collatz::Totals& totals = summary.finished.units > 0 ? summary.finished : summary.tested;
  if (Schedule().Strikes("count")) ++totals.count;
  if (Schedule().Strikes("checksum")) totals.checksum ^= uint64_t{1} << 40;
  if (summary.findings > 0 && Schedule().Strikes("fewer-findings")) --summary.findings;
  if (Schedule().Strikes("more-findings")) ++summary.findings;
  if (Schedule().Strikes("endless-findings")) summary.findings += 1 << 14;
}

void Miscount(collatz::WalkSummary& summary) {
  if (Schedule().Strikes("count")) ++summary.tallies.forks;
  if (Schedule().Strikes("checksum")) ++summary.tallies.checksum;
  if (summary.noted > 0 && Schedule().Strikes("fewer-findings")) --summary.noted;
  if (Schedule().Strikes("more-findings")) ++summary.noted;
}

}  // namespace

void SetDriverFault(const DriverFault& fault) { Schedule().Set(fault); }
int TimesDriverFaultStruck() { return Schedule().strikes(); }
int LaunchesOf(const std::string& kernel) { return Schedule().launches(kernel); }

}  // namespace hailstone

using hailstone::Schedule;

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* code) {
  std::string source;
  for (cl_uint i = 0; i < count; ++i) {
    source +=
        lengths == nullptr || lengths[i] == 0 ? strings[i] : std::string(strings[i], lengths[i]);
  }
  source = hailstone::WithMiscomputations(source);
  const char* text = source.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, code);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (size == sizeof(hailstone::collatz::BatchArguments) && value != nullptr) {
    Schedule().NoteBatch(*static_cast<const hailstone::collatz::BatchArguments*>(value));
  }
  return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* items, const size_t* group,
                              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  std::array<char, 64> name{};
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  const cl_int refusal = hailstone::BreakDownAtLaunch(name.data(), group == nullptr ? 1 : *group);
  if (refusal != CL_SUCCESS) return refusal;
  const auto launch = REAL(clEnqueueNDRangeKernel);
  if (dimensions != 1 || group == nullptr) {
    return launch(queue, kernel, dimensions, offset, items, group, waits, wait_list, event);
  }
  Schedule().NoteLaunch(name.data());
  const auto strikes = [&](const char* kind) { return Schedule().Strikes(kind, name.data()); };
  const size_t tenth = (*items / *group + 9) / 10 * *group;
  std::array<size_t, 2> offsets = {strikes("skip-groups") ? tenth : 0, hailstone::kNone};
  const std::array<size_t, 2> sizes = {*items - (strikes("cut-grid") ? tenth : 0), 1};
  const std::array<size_t, 2> groups = {*group, 1};
  if (strikes("misstep")) offsets[1] = hailstone::kMisstep;
  if (strikes("misjump")) offsets[1] = hailstone::kMisjump;
  if (strikes("lose-rows")) offsets[1] = hailstone::kLoseRows;
  if (strikes("drop") || sizes[0] == 0) {
    return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  }
  return launch(queue, kernel, 2, offsets.data(), sizes.data(), groups.data(), waits, wait_list,
                event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint waits,
                           const cl_event* wait_list, cl_event* event) {
  if (Schedule().Strikes("no-fill"))
    return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, waits,
                                   wait_list, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void* from, cl_uint waits, const cl_event* wait_list,
                            cl_event* event) {
  if (Schedule().Strikes("no-write"))
    return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, size, from, waits, wait_list,
                                    event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint waits, const cl_event* wait_list,
                           cl_event* event) {
  if (Schedule().Strikes("no-copy"))
    return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  return REAL(clEnqueueCopyBuffer)(queue, from, to, from_offset, to_offset, size, waits, wait_list,
                                   event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* to, cl_uint waits, const cl_event* wait_list,
                           cl_event* event) {
  if (Schedule().Strikes("no-read"))
    return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  const bool is_walk = size == sizeof(hailstone::collatz::WalkSummary);
  const bool miscounts =
      (is_walk || size == sizeof(hailstone::collatz::BatchSummary)) && Schedule().Miscounts();
  const cl_int code = REAL(clEnqueueReadBuffer)(queue, buffer, miscounts ? CL_TRUE : blocking,
                                                offset, size, to, waits, wait_list, event);
  if (miscounts && is_walk) hailstone::Miscount(*static_cast<hailstone::collatz::WalkSummary*>(to));
  if (miscounts && !is_walk)
    hailstone::Miscount(*static_cast<hailstone::collatz::BatchSummary*>(to));
  return code;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info moment, size_t size, void* value,
                               size_t* size_out) {
  const cl_int code = REAL(clGetEventProfilingInfo)(event, moment, size, value, size_out);
  cl_ulong& nanoseconds = *static_cast<cl_ulong*>(value);
  if (Schedule().Strikes("zero-times")) nanoseconds = 0;
  if (Schedule().Strikes("constant-times"))
    nanoseconds = moment == CL_PROFILING_COMMAND_END ? 3 : 2;
  if (Schedule().Strikes("short-times")) nanoseconds /= 100;
  if (Schedule().Strikes("long-times")) nanoseconds *= 100;
  return code;
}
