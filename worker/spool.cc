#include "worker/spool.h"

#include <spdlog/spdlog.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "common/checksum.h"
#include "common/limits.h"
#include "os/process.h"

namespace hailstone {
namespace {

constexpr char kSpoolFormat[] = "hailstone-spool 1 ";
constexpr char kDamagedFolder[] = "damaged";

// Names sort in the order of sending. A lease's id is the coordinator's text, so it is hashed.
std::string SpoolFileName(const v1::ReportRequest& report) {
  const std::string lease = Checksum(report.lease_id());
  if (report.has_fault()) return lease + "-fault";
  if (report.hand_back()) return lease + "-end";
  return absl::StrCat(lease, "-", absl::Dec(report.sequence(), absl::kZeroPad10));
}

std::string SpoolHeader(const std::string& body) {
  return absl::StrCat(kSpoolFormat, Checksum(body), "\n");
}

absl::StatusOr<SealedReport> ReadSpoolFile(const std::filesystem::path& file) {
  ASSIGN_OR_RETURN(const std::string contents, os::ReadFile(file, 2 * kMaxRequestBytes));
  const std::string body = contents.substr(contents.find('\n') + 1);
  auto report = std::make_shared<v1::ReportRequest>();
  if (contents != SpoolHeader(body) + body || !report->ParseFromString(body)) {
    return absl::DataLossError("it is damaged, or from a newer version");
  }
  return report;
}

std::filesystem::path LockOf(const std::filesystem::path& folder) {
  return folder.string() + ".lock";
}

void RemoveSpoolFolder(const std::filesystem::path& folder) {
  os::Remove(folder);
  os::Remove(LockOf(folder));
}

}  // namespace

Spool::Spool(const std::filesystem::path& owner_folder)
    : folder_(owner_folder / os::RandomHex(8)) {}

Spool::~Spool() {
  if (stored_.empty()) RemoveSpoolFolder(folder_);
}

absl::Status Spool::Mirror(const std::vector<SealedReport>& reports) {
  std::map<std::string, SealedReport> wanted;
  for (const SealedReport& report : reports) wanted.emplace(SpoolFileName(*report), report);
  std::erase_if(stored_, [&](const std::string& name) {
    if (wanted.contains(name)) return false;
    os::Remove(folder_ / name);
    return true;
  });
  for (const auto& [name, report] : wanted) {
    if (stored_.contains(name)) continue;
    RETURN_IF_ERROR(Open());
    const std::string body = report->SerializeAsString();
    RETURN_IF_ERROR(os::WriteFileAtomically(folder_ / name, SpoolHeader(body) + body));
    stored_.insert(name);
  }
  return absl::OkStatus();
}

std::vector<SealedReport> Spool::Adopt() {
  std::vector<SealedReport> adopted;
  for (const std::filesystem::path& other : os::ListFolder(folder_.parent_path())) {
    if (other == folder_ || other.has_extension() || other.filename() == kDamagedFolder) continue;
    const absl::StatusOr<os::FileLock> lock = os::FileLock::TryAcquire(LockOf(other));
    if (lock.ok()) AdoptFolder(other, adopted);
  }
  return adopted;
}

// The lock comes first, so that no other process finds the folder unlocked.
absl::Status Spool::Open() {
  if (!lock_) {
    RETURN_IF_ERROR(os::MakePrivateFolder(folder_.parent_path()));
    ASSIGN_OR_RETURN(lock_, os::FileLock::TryAcquire(LockOf(folder_)));
  }
  return os::MakePrivateFolder(folder_);
}

void Spool::AdoptFolder(const std::filesystem::path& folder, std::vector<SealedReport>& adopted) {
  for (const std::filesystem::path& file : os::ListFolder(folder)) {
    if (file.has_extension()) continue;  // A draft, which was never complete.
    absl::StatusOr<SealedReport> report = ReadSpoolFile(file);
    if (!report.ok()) {
      SetAside(file, report.status());
      continue;
    }
    const std::string name = SpoolFileName(**report);
    // If it cannot be moved, it is still sent from memory, and Mirror names the fault.
    if (Open().ok() && os::RenameDurably(file, folder_ / name).ok()) stored_.insert(name);
    adopted.push_back(*std::move(report));
  }
  RemoveSpoolFolder(folder);
}

void Spool::SetAside(const std::filesystem::path& file, const absl::Status& cause) const {
  const std::filesystem::path damaged = folder_.parent_path() / kDamagedFolder;
  const bool kept = os::MakePrivateFolder(damaged).ok() &&
                    os::RenameDurably(file, damaged / file.filename()).ok();
  spdlog::warn("{} the spooled report {}: {}; its tasks will be done again",
               kept ? "set aside" : "dropped", (kept ? damaged / file.filename() : file).string(),
               std::string(cause.message()));
}

}  // namespace hailstone
