#include "os/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"

namespace hailstone::os {
namespace {

absl::Status FileError(const char* action, const std::filesystem::path& path, int error = errno) {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  const std::string message =
      absl::StrFormat("cannot %s %s: %s", action, path.string(),
                      full ? "its disk is full" : std::generic_category().message(error));
  if (full) return absl::ResourceExhaustedError(message);
  return error == ENOENT ? absl::NotFoundError(message) : absl::InternalError(message);
}

absl::Status SyncPath(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileError("open", path);
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  return fsync(descriptor) == 0 ? absl::OkStatus() : FileError("sync", path);
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileError("read", path);
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  std::string contents;
  std::array<char, 65536> buffer{};
  while (true) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, buffer.data(), buffer.size()));
    if (size < 0) return FileError("read", path);
    if (size == 0) return contents;
    contents.append(buffer.data(), static_cast<size_t>(size));
  }
}

absl::Status WriteFileAtomically(const std::filesystem::path& path, std::string_view contents) {
  std::string draft = path.string() + ".draft-XXXXXX";
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  if (descriptor < 0) return FileError("write", path);
  const absl::Cleanup remover = [&] {
    close(descriptor);
    unlink(draft.c_str());
  };
  while (!contents.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(descriptor, contents.data(), contents.size()));
    if (size < 0) return FileError("write", path);
    contents.remove_prefix(static_cast<size_t>(size));
  }
  return RenameDurably(draft, path);
}

absl::Status RenameDurably(const std::filesystem::path& from, const std::filesystem::path& to) {
  RETURN_IF_ERROR(SyncPath(from));
  if (rename(from.c_str(), to.c_str()) != 0) return FileError("write", to);
  return SyncPath(to.has_parent_path() ? to.parent_path() : ".");
}

absl::Status MakePrivateFolder(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error)) chmod(path.c_str(), S_IRWXU);
  return error ? FileError("create the folder", path, error.value()) : absl::OkStatus();
}

absl::StatusOr<FileLock> FileLock::TryAcquire(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return FileError("lock", path);
  FileLock lock(descriptor);
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) return FileError("lock", path);
  return absl::AlreadyExistsError(path.string() + " is locked by another process");
}

FileLock::FileLock(FileLock&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

FileLock& FileLock::operator=(FileLock&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace hailstone::os
