// Files that survive a power cut. A full disk is kResourceExhausted; every error names its path.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/status.h"

namespace hailstone::os {

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t max_bytes = SIZE_MAX);

// Writes, syncs and renames, so that `path` holds all of the old or all of the new contents.
// Only its owner may read the file.
absl::Status WriteFileAtomically(const std::filesystem::path& path, std::string_view contents);

// Syncs `from`, renames it and syncs the folder.
absl::Status RenameDurably(const std::filesystem::path& from, const std::filesystem::path& to);

// Creates missing parents too. A new folder is its owner's alone.
absl::Status MakePrivateFolder(const std::filesystem::path& path);

// Writes a file piece by piece beside `path`. Unless it is committed, nothing is left of it.
class DraftFile {
 public:
  // Only its owner may read the file.
  static absl::StatusOr<std::unique_ptr<DraftFile>> Create(const std::filesystem::path& path);

  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  const std::filesystem::path& draft_path() const { return draft_path_; }
  absl::Status Append(std::string_view bytes);
  absl::Status Commit() { return RenameDurably(draft_path_, path_); }

 private:
  DraftFile() = default;

  std::filesystem::path path_;
  std::filesystem::path draft_path_;
  int descriptor_ = -1;
};

// A new private folder under $TMPDIR, removed with its contents when this is destroyed.
class TemporaryFolder {
 public:
  static absl::StatusOr<std::unique_ptr<TemporaryFolder>> Create();

  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  explicit TemporaryFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

// What a folder holds, sorted; nothing if it cannot be read.
std::vector<std::filesystem::path> ListFolder(const std::filesystem::path& folder);

// Removes a file, or a folder with its contents, as far as it can.
void Remove(const std::filesystem::path& path);

bool Exists(const std::filesystem::path& path);

// By this user, on this mount.
bool IsWritable(const std::filesystem::path& path);

// An exclusive lock that the system drops when the process dies.
class FileLock {
 public:
  // kAlreadyExists if it is held.
  static absl::StatusOr<FileLock> TryAcquire(const std::filesystem::path& path);
  // The same, but gives the holder time to let go.
  static absl::StatusOr<FileLock> Acquire(const std::filesystem::path& path,
                                          std::chrono::milliseconds patience);
  // Asking holds a shared lock for an instant, so those who take this lock should use Acquire.
  static bool IsHeld(const std::filesystem::path& path);

  FileLock(FileLock&& other) noexcept;
  FileLock& operator=(FileLock&& other) noexcept;
  ~FileLock();

 private:
  explicit FileLock(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace hailstone::os
