#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "os/temporary.h"

namespace hailstone {

// Drafts an export's files in a temporary folder, so that one that fails or is interrupted leaves
// nothing. Every error throws a Failure.
class EvidenceFolder {
 public:
  // `path` must be absent or empty.
  explicit EvidenceFolder(std::filesystem::path path);

  void Write(const char* name, const std::function<void(std::ostream&)>& fill);

  // The SHA-256 of what `sha256sum` prints for these files, which are written.
  std::string DigestOf(std::initializer_list<const char*> names) const;

  // Puts the files in place, in the order of their writing.
  void Keep();

 private:
  std::filesystem::path path_;
  std::unique_ptr<os::Temporary> draft_;
  std::vector<std::filesystem::path> names_;
};

}  // namespace hailstone
