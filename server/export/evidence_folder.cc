#include "server/export/evidence_folder.h"

#include <fstream>
#include <sstream>

#include "common/checksum.h"
#include "os/files.h"
#include "server/ledger/failure.h"

namespace hailstone {

EvidenceFolder::EvidenceFolder(std::filesystem::path path) : path_(std::move(path)) {
  os::RemoveAbandonedTemporaries(path_);
  std::error_code error;
  if (os::Exists(path_) && !(is_directory(path_, error) && is_empty(path_, error))) {
    throw Failure(
        absl::InvalidArgumentError(path_.string() + " is in use: name a new or empty folder"));
  }
  // The nearest folder that exists is on the file system that the files must reach.
  std::filesystem::path nearest = path_;
  while (!os::Exists(nearest) && nearest != os::FolderOf(nearest)) nearest = os::FolderOf(nearest);
  draft_ = OrFail(os::Temporary::FolderIn(nearest));
}

void EvidenceFolder::Write(const char* name, const std::function<void(std::ostream&)>& fill) {
  std::ofstream out(draft_->path() / names_.emplace_back(name));
  if (out) fill(out);
  out.close();
  if (!out) throw Failure(os::FileError("write", path_ / name));
}

std::string EvidenceFolder::DigestOf(std::initializer_list<const char*> names) const {
  std::stringstream listing;
  for (const char* name : names) {
    std::ifstream file(draft_->path() / name);
    listing << Sha256Of(file) << "  " << name << '\n';
    if (!file.eof()) throw Failure(os::FileError("read", path_ / name));
  }
  return Sha256Of(listing);
}

void EvidenceFolder::Keep() {
  std::error_code error;
  create_directories(path_, error);
  for (const std::filesystem::path& name : names_) {
    if (!error) rename(draft_->path() / name, path_ / name, error);
  }
  if (error) throw Failure(os::FileError("write", path_, error.value()));
}

}  // namespace hailstone
