// Files that survive a power cut. A full disk is kResourceExhausted; every error names its path.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/status.h"

namespace hailstone::os {

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path);

// Writes, syncs and renames, so that `path` holds all of the old or all of the new contents.
// Only its owner may read the file.
absl::Status WriteFileAtomically(const std::filesystem::path& path, std::string_view contents);

// Syncs `from`, renames it and syncs the folder.
absl::Status RenameDurably(const std::filesystem::path& from, const std::filesystem::path& to);

// Creates missing parents too. A new folder is its owner's alone.
absl::Status MakePrivateFolder(const std::filesystem::path& path);

// An exclusive lock that the system drops when the process dies.
class FileLock {
 public:
  // kAlreadyExists if it is held.
  static absl::StatusOr<FileLock> TryAcquire(const std::filesystem::path& path);

  FileLock(FileLock&& other) noexcept;
  FileLock& operator=(FileLock&& other) noexcept;
  ~FileLock();

 private:
  explicit FileLock(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace hailstone::os
