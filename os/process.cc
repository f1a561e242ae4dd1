#include "os/process.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <system_error>

#include "absl/strings/escaping.h"
#include "os/temporary.h"

namespace hailstone::os {
namespace {

bool IsIgnored(int number) {
  struct sigaction action {};
  return sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

sigset_t WatchedSignals() {
  static const bool outlives_terminal = IsIgnored(SIGHUP);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2}) sigaddset(&signals, number);
  if (!outlives_terminal) sigaddset(&signals, SIGHUP);
  return signals;
}

Signal SignalOf(int number) {
  if (number == SIGINT) return Signal::kInterrupt;
  if (number == SIGTERM || number == SIGHUP) return Signal::kTerminate;
  return number == SIGUSR1 ? Signal::kPause : Signal::kResume;
}

}  // namespace

std::string HostName() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

bool ErrorsGoToTerminal() { return isatty(STDERR_FILENO) == 1; }

std::string RandomHex(size_t bytes) {
  std::string random(bytes, '\0');
  if (TEMP_FAILURE_RETRY(getrandom(random.data(), bytes, 0)) != static_cast<ssize_t>(bytes)) {
    throw std::system_error(errno, std::generic_category(), "getrandom");
  }
  return absl::BytesToHexString(random);
}

uint64_t AllowManyOpenFiles() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

void ScheduleAsBatch() {
  const sched_param no_priority{};
  // A policy that the user chose stays, and a refusal costs only speed.
  if (sched_getscheduler(0) == SCHED_OTHER) sched_setscheduler(0, SCHED_BATCH, &no_priority);
}

void YieldToOtherThreads() {
  // On Linux this is the thread's alone. A refusal costs only speed.
  [[maybe_unused]] const int niceness = nice(10);
}

void ReserveStandardDescriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) >= 0) continue;
    // `open` gives the lowest free number, which is this one.
    if (open("/dev/null", descriptor == STDOUT_FILENO ? O_RDONLY : O_WRONLY) < 0) _exit(1);
  }
}

bool IgnoreBrokenPipes() { return signal(SIGPIPE, SIG_IGN) == SIG_IGN; }

bool ErrorsHaveNoReader() {
  struct stat facts {};
  pollfd errors{STDERR_FILENO, 0, 0};  // Only an error or a hang-up is reported.
  return fstat(STDERR_FILENO, &facts) == 0 &&
         (S_ISFIFO(facts.st_mode) || S_ISSOCK(facts.st_mode)) && poll(&errors, 1, 0) == 1;
}

void ExitNow(int status) {
  std::cout.flush();
  std::fflush(nullptr);
  RemoveTemporaries();
  _exit(status);
}

void ExitAfter(std::chrono::milliseconds delay, int status) {
  // No flush: a reader that has stopped reading may be what holds the process up.
  std::thread([delay, status] {
    std::this_thread::sleep_for(delay);
    RemoveTemporaries();
    _exit(status);
  }).detach();
}

void HoldSignals() {
  const sigset_t signals = WatchedSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

SignalWatcher::SignalWatcher(std::function<void(Signal)> on_signal) {
  HoldSignals();
  thread_ = std::thread([this, on_signal = std::move(on_signal)] {
    const sigset_t signals = WatchedSignals();
    int number = 0;
    while (sigwait(&signals, &number) == 0 && !closing_) on_signal(SignalOf(number));
  });
}

SignalWatcher::~SignalWatcher() {
  closing_ = true;
  pthread_kill(thread_.native_handle(), SIGUSR2);
  thread_.join();
}

}  // namespace hailstone::os
