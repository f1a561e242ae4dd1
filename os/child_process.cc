#include "os/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "absl/strings/str_cat.h"

namespace hailstone::os {
namespace {

// The child's end of the socket is its standard input.
int Spawn(std::string argument, int descriptor, pid_t& id) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, descriptor, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  // Terminals, systemd and Slurm signal every process of a job.
  sigset_t held;
  sigemptyset(&held);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGUSR1, SIGUSR2}) {
    sigaddset(&held, number);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &held);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const std::array<char*, 3> words = {program_invocation_name, argument.data(), nullptr};
  const int error = posix_spawn(&id, "/proc/self/exe", &files, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

absl::Status CannotStart(int error) {
  return absl::UnavailableError(
      absl::StrCat("cannot start a process from /proc/self/exe: ", std::strerror(error)));
}

}  // namespace

MessageSocket::~MessageSocket() { close(descriptor_); }

void MessageSocket::Send(const std::string& message) {
  const size_t size = message.size();
  const std::string framed =
      std::string(reinterpret_cast<const char*>(&size), sizeof size) + message;
  const MutexLock lock(sending_);
  for (size_t sent = 0; sent < framed.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(send(descriptor_, &framed[sent], framed.size() - sent, MSG_NOSIGNAL));
    if (count < 0) {
      shutdown(descriptor_, SHUT_WR);
      return;
    }
    sent += count;
  }
}

absl::StatusOr<std::string> MessageSocket::Receive() const {
  size_t size = 0;
  ASSIGN_OR_RETURN(const std::string header, ReceiveBytes(sizeof size));
  std::memcpy(&size, header.data(), sizeof size);
  return ReceiveBytes(size);
}

absl::StatusOr<std::string> MessageSocket::ReceiveBytes(size_t size) const {
  std::string bytes(size, '\0');
  for (size_t received = 0; received < size;) {
    // Stopping the process interrupts the call, so that its time starts afresh.
    const ssize_t count =
        TEMP_FAILURE_RETRY(recv(descriptor_, &bytes[received], size - received, 0));
    if (count < 0 && errno == EAGAIN) return absl::DeadlineExceededError("it is silent");
    if (count <= 0) return absl::UnavailableError("it has gone");
    received += count;
  }
  return bytes;
}

absl::StatusOr<std::unique_ptr<ChildProcess>> ChildProcess::Start(const std::string& argument,
                                                                  std::chrono::seconds silence) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return CannotStart(errno);
  }
  const timeval limit{.tv_sec = silence.count(), .tv_usec = 0};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(ends[0], SOL_SOCKET, option, &limit, sizeof limit);
  }
  pid_t id = 0;
  const int error = Spawn(argument, ends[1], id);
  close(ends[1]);
  if (error == 0) return std::unique_ptr<ChildProcess>(new ChildProcess(id, ends[0]));
  close(ends[0]);
  return CannotStart(error);
}

std::unique_ptr<MessageSocket> ChildProcess::JoinParent(const char* name) {
  prctl(PR_SET_NAME, name);
  // Programs that a driver runs, such as a linker, must not keep the socket open.
  auto socket = std::make_unique<MessageSocket>(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  dup2(nothing, STDIN_FILENO);
  close(nothing);
  return socket;
}

ChildProcess::~ChildProcess() {
  if (End({})) return;
  std::thread([id = id_] { waitpid(id, nullptr, 0); }).detach();
}

std::optional<std::string> ChildProcess::End(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!ending_) {
    int status = 0;
    if (waitpid(id_, &status, WNOHANG) != 0) {
      ending_ = WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                    : absl::StrCat("exit status ", WEXITSTATUS(status));
      break;
    }
    kill(id_, SIGKILL);
    if (std::chrono::steady_clock::now() >= deadline) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return ending_;
}

}  // namespace hailstone::os
