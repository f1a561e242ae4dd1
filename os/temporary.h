// Files and folders that must not outlive the process. Each is named hailstone-draft-HEX.tmp, is
// its owner's alone, and is removed in the first of three ways that applies:
//
//   by its destructor;
//   by RemoveTemporaries, when a signal or an early exit skips the destructors;
//   by RemoveAbandonedTemporaries in a later process, after SIGKILL or a power cut. A living
//   process holds a lock on each of its own, which tells the two kinds apart.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "common/status.h"

namespace hailstone::os {

class Temporary {
 public:
  // A draft of `destination`, in the same folder so that it can be renamed. Errors name the latter.
  static absl::StatusOr<std::unique_ptr<Temporary>> FileBeside(
      const std::filesystem::path& destination);
  // Also clears `parent` of abandoned ones.
  static absl::StatusOr<std::unique_ptr<Temporary>> FolderIn(const std::filesystem::path& parent);

  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  const std::filesystem::path& path() const { return path_; }

  // For a file.
  absl::Status Append(std::string_view bytes);

 private:
  enum class Kind { kFile, kFolder };

  Temporary(const std::filesystem::path& parent, std::filesystem::path name_in_errors);
  static absl::StatusOr<std::unique_ptr<Temporary>> Create(
      Kind kind, const std::filesystem::path& parent, const std::filesystem::path& name_in_errors);

  const std::filesystem::path path_;
  const std::filesystem::path name_in_errors_;
  int descriptor_ = -1;
};

// $TMPDIR, or else /tmp.
std::filesystem::path SystemTemporaryFolder();

// For a process that is about to end. A signal handler may call it.
void RemoveTemporaries();

// Makes SIGHUP, SIGINT, SIGPIPE and SIGTERM call that before they end the process. A signal that
// is ignored, as under nohup, stays so.
void RemoveTemporariesOnFatalSignals();

void RemoveAbandonedTemporaries(const std::filesystem::path& folder);

}  // namespace hailstone::os
