#include "os/temporary.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "os/files.h"
#include "os/process.h"

namespace hailstone::os {
namespace {

constexpr std::string_view kTemporaryPrefix = "hailstone-draft-";
constexpr char kTemporaryExtension[] = ".tmp";
constexpr int kRemovalAttempts = 8;

// The paths of the living, where a signal handler can read them. One that finds no place here is
// left to RemoveAbandonedTemporaries if a signal comes.
std::array<std::atomic<const char*>, 256> living_temporaries;
std::atomic<bool> removing_temporaries = false;

void ReplaceLiving(const char* from, const char* to) {
  for (std::atomic<const char*>& place : living_temporaries) {
    const char* expected = from;
    if (place.compare_exchange_strong(expected, to)) return;
  }
}

// With system calls alone, which a signal handler may make. Another thread may still be adding
// files to a folder, but cannot once that is gone.
void RemoveTreeAt(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0) return;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return;
  for (int attempt = 0; attempt < kRemovalAttempts; ++attempt) {
    if (unlinkat(parent, name, AT_REMOVEDIR) == 0) break;
    lseek(folder, 0, SEEK_SET);
    alignas(dirent64) std::array<char, 1024> entries{};
    for (ssize_t size = 0;  // glibc 2.28 has no getdents64().
         (size = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
      for (ssize_t at = 0; at < size;) {
        const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
        if (std::strcmp(entry->d_name, ".") != 0 && std::strcmp(entry->d_name, "..") != 0) {
          RemoveTreeAt(folder, entry->d_name);
        }
        at += entry->d_reclen;
      }
    }
  }
  close(folder);
}

void RemoveTemporariesAndDie(int number) {
  RemoveTemporaries();
  signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(number);
  _exit(128 + number);  // A container's first process is immune to that.
}

}  // namespace

Temporary::Temporary(const std::filesystem::path& parent, std::filesystem::path name_in_errors)
    : path_(parent / (std::string(kTemporaryPrefix) + RandomHex(8) + kTemporaryExtension)),
      name_in_errors_(std::move(name_in_errors)) {
  ReplaceLiving(nullptr, path_.c_str());
}

Temporary::~Temporary() {
  RemoveTreeAt(AT_FDCWD, path_.c_str());
  if (descriptor_ >= 0) close(descriptor_);
  ReplaceLiving(path_.c_str(), nullptr);
  // The thread that is ending the process may be reading the path.
  while (removing_temporaries) pause();
}

absl::StatusOr<std::unique_ptr<Temporary>> Temporary::Create(
    Kind kind, const std::filesystem::path& parent, const std::filesystem::path& name_in_errors) {
  while (true) {
    std::unique_ptr<Temporary> made(new Temporary(parent, name_in_errors));
    const char* path = made->path_.c_str();
    if (kind == Kind::kFile) {
      made->descriptor_ = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    } else if (mkdir(path, S_IRWXU) == 0) {
      made->descriptor_ = open(path, O_RDONLY | O_CLOEXEC);
      if (made->descriptor_ < 0 && errno == ENOENT) continue;
    }
    if (made->descriptor_ < 0) {
      return FileError(kind == Kind::kFile ? "write" : "write in", name_in_errors);
    }
    // On a file system without locks this fails, but then so does the test for abandonment.
    TEMP_FAILURE_RETRY(flock(made->descriptor_, LOCK_EX));
    // Until now another process could take it for abandoned.
    if (Exists(made->path_)) return made;
  }
}

absl::StatusOr<std::unique_ptr<Temporary>> Temporary::FileBeside(
    const std::filesystem::path& destination) {
  return Create(Kind::kFile, FolderOf(destination), destination);
}

absl::StatusOr<std::unique_ptr<Temporary>> Temporary::FolderIn(
    const std::filesystem::path& parent) {
  RemoveAbandonedTemporaries(parent);
  return Create(Kind::kFolder, parent, parent);
}

absl::Status Temporary::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (size < 0) return FileError("write", name_in_errors_);
    bytes.remove_prefix(static_cast<size_t>(size));
  }
  return absl::OkStatus();
}

std::filesystem::path SystemTemporaryFolder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

void RemoveTemporaries() {
  removing_temporaries = true;
  for (const std::atomic<const char*>& place : living_temporaries) {
    if (const char* path = place; path != nullptr) RemoveTreeAt(AT_FDCWD, path);
  }
}

void RemoveTemporariesOnFatalSignals() {
  for (const int number : {SIGHUP, SIGINT, SIGPIPE, SIGTERM}) {
    struct sigaction action {};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = RemoveTemporariesAndDie;
    sigaction(number, &action, nullptr);
  }
}

void RemoveAbandonedTemporaries(const std::filesystem::path& folder) {
  for (const std::filesystem::path& path : ListFolder(folder)) {
    if (!path.filename().native().starts_with(kTemporaryPrefix) ||
        path.extension() != kTemporaryExtension) {
      continue;
    }
    const int descriptor = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) continue;
    struct stat facts {};
    if (fstat(descriptor, &facts) == 0 && facts.st_uid == geteuid() &&
        flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
      RemoveTreeAt(AT_FDCWD, path.c_str());
    }
    close(descriptor);
  }
}

}  // namespace hailstone::os
