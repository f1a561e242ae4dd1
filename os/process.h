// This process and its host.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>

namespace hailstone::os {

std::string HostName();

bool ErrorsGoToTerminal();

// Twice `bytes` hexadecimal digits from the kernel's secure source.
std::string RandomHex(size_t bytes);

// Every connection is an open file, and the usual soft limit is 1,024. Gives the new limit.
uint64_t AllowManyOpenFiles();

// Keeps the calling thread, and those that it starts, from preempting others when it wakes. While
// the cores are busy, its work then gathers into batches; while they are not, nothing changes.
void ScheduleAsBatch();

// Leaves the calling thread about a tenth of a core that others want.
void YieldToOtherThreads();

// A closed standard descriptor would be given to the next file opened, and output would land in
// that file. This fills each, so that reading input and writing results still fail, and logs are
// dropped. It exits if it cannot, and may be called before any library is initialised.
void ReserveStandardDescriptors();

// For a process that must outlive the reader of its log. Says whether it was started that way, as
// systemd starts its services.
bool IgnoreBrokenPipes();

// Whether standard error is a pipe or socket that nobody reads any more.
bool ErrorsHaveNoReader();

// Flushes the standard streams and ends the process, whatever its other threads are doing.
[[noreturn]] void ExitNow(int status);

// Ends the process after `delay`, if it is still there.
void ExitAfter(std::chrono::milliseconds delay, int status);

enum class Signal {
  kInterrupt,  // SIGINT
  kTerminate,  // SIGTERM, or SIGHUP unless the process was started ignoring it, as by nohup.
  kPause,      // SIGUSR1
  kResume,     // SIGUSR2
};

// Holds those signals back for a SignalWatcher. Call it before any thread starts. They are blocked
// rather than handled because OpenCL compilers built on LLVM replace the process's handlers.
void HoldSignals();

// Calls `on_signal` on a thread of its own for each signal held back, earlier ones included.
class SignalWatcher {
 public:
  explicit SignalWatcher(std::function<void(Signal)> on_signal);
  ~SignalWatcher();

 private:
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace hailstone::os
