#include "os/run_program.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/text.h"
#include "os/files.h"

namespace hailstone::os {
namespace {

bool IsExecutableFile(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0;
}

// It leads a group of its own, and starts with none of this process's held or ignored signals.
int SpawnReading(std::string program, int input, pid_t& id) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  const std::array<char*, 2> words = {program.data(), nullptr};
  const int error = posix_spawnp(&id, program.c_str(), &files, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

absl::StatusOr<pid_t> StartReading(const std::string& program, const std::string& input) {
  // Unlike a pipe, a file in memory cannot hold the writer up.
  const int file = memfd_create("input", MFD_CLOEXEC);
  if (file < 0) return FileError("run", program);
  pid_t id = 0;
  const bool written = pwrite(file, input.data(), input.size(), 0) == std::ssize(input);
  const int error = written ? SpawnReading(program, file, id) : ENOMEM;
  close(file);
  if (error != 0) return FileError("run", program, error);
  return id;
}

}  // namespace

absl::Status CheckRunnable(const std::string& program) {
  const char* path = program.find('/') == std::string::npos ? std::getenv("PATH") : nullptr;
  for (const absl::string_view folder : absl::StrSplit(path == nullptr ? "" : path, ':')) {
    if (IsExecutableFile(std::filesystem::path(std::string(folder)) / program)) {
      return absl::OkStatus();
    }
  }
  return absl::InvalidArgumentError(
      Quoted(program) + " is not an executable file" + (path == nullptr ? "" : " on the PATH") +
      "; it runs with no shell, so put a command that has arguments in a script");
}

absl::Status RunProgram(const std::string& program, const std::string& input,
                        std::chrono::seconds patience, const std::function<bool()>& is_cancelled) {
  ASSIGN_OR_RETURN(const pid_t id, StartReading(program, input));
  const auto deadline = std::chrono::steady_clock::now() + patience;
  int status = 0;
  while (waitpid(id, &status, WNOHANG) == 0) {
    const bool cancelled = is_cancelled();
    if (cancelled || std::chrono::steady_clock::now() >= deadline) {
      kill(-id, SIGKILL);
      waitpid(id, nullptr, 0);
      return cancelled ? absl::CancelledError("stopped")
                       : absl::DeadlineExceededError(
                             absl::StrCat("killed after ", patience.count(), " s"));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  if (WIFSIGNALED(status)) return absl::AbortedError(strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == 0) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat("exit status ", WEXITSTATUS(status)));
}

}  // namespace hailstone::os
