#include "rpc/address_book.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "os/files.h"
#include "rpc/api.h"
#include "rpc/proxy.h"

namespace hailstone {
namespace {

// Beside the given one. Each that is dead may cost an outage's retry a connection timeout.
constexpr size_t kMostRememberedAddresses = 3;
constexpr size_t kMaxAddressFileBytes = 4096;

absl::StatusOr<Address> ParseReachableAddress(const std::string& text) {
  ASSIGN_OR_RETURN(Address address, ParseRemoteAddress(text));
  RETURN_IF_ERROR(ChooseProxy(address).status());
  return address;
}

void PlaceAddress(std::vector<Address>& addresses, const Address& address, std::ptrdiff_t place) {
  std::erase(addresses, address);
  addresses.insert(addresses.begin() + std::min(place, std::ssize(addresses)), address);
}

}  // namespace

AddressBook::AddressBook(std::filesystem::path file, Address given, First first)
    : file_(std::move(file)), given_(std::move(given)) {
  const std::vector<std::string> lines =
      absl::StrSplit(os::ReadFile(file_, kMaxAddressFileBytes).value_or(""), '\n');
  for (const std::string& line : lines) {
    if (const auto address = ParseReachableAddress(line); address.ok()) {
      addresses_.push_back(*address);
    }
  }
  if (first == First::kGiven) PlaceAddress(addresses_, given_, 0);
  if (std::ranges::count(addresses_, given_) == 0) addresses_.push_back(given_);
}

std::vector<Address> AddressBook::Addresses() const {
  const MutexLock lock(mutex_);
  return addresses_;
}

absl::Status AddressBook::Call(const std::function<absl::Status(const Address&)>& call) {
  std::vector<std::string> failures;
  // A stranger at an address that the coordinator has left says nothing about the join string.
  absl::StatusCode code = kWrongCertificate;
  for (const Address& address : Addresses()) {
    absl::Status status = call(address);
    if (absl::IsUnavailable(status)) {
      code = status.code();
    } else if (status.code() != kWrongCertificate) {
      if (!absl::IsCancelled(status)) NoteAnswerFrom(address);
      return status;
    }
    failures.emplace_back(status.message());
  }
  return {code, absl::StrJoin(failures, "; ")};
}

void AddressBook::NoteMove(const std::string& new_address) {
  const MutexLock lock(mutex_);
  if (unsaved_) Save();
  if (std::exchange(last_notice_, new_address) == new_address || new_address.empty()) return;
  const absl::StatusOr<Address> address = ParseReachableAddress(new_address);
  if (!address.ok()) {
    spdlog::warn("cannot follow the coordinator's move: {}",
                 std::string(address.status().message()));
    return;
  }
  if (*address == addresses_.front()) return;
  PlaceAddress(addresses_, *address, 1);
  if (addresses_.size() > kMostRememberedAddresses + 1) {
    addresses_.erase(addresses_.end() - (addresses_.back() == given_ ? 2 : 1));
  }
  Save();
  spdlog::info("the coordinator will move to {}, and this worker will follow it",
               address->ToString());
}

void AddressBook::NoteAnswerFrom(const Address& address) {
  const MutexLock lock(mutex_);
  if (address == addresses_.front()) return;
  PlaceAddress(addresses_, address, 0);
  Save();
  spdlog::info("the coordinator is now at {}", address.ToString());
}

void AddressBook::Save() {
  std::string lines;
  for (const Address& address : addresses_) absl::StrAppend(&lines, address.ToString(), "\n");
  absl::Status saved = os::MakePrivateFolder(os::FolderOf(file_));
  if (saved.ok()) saved = os::WriteFileAtomically(file_, lines);
  if (!std::exchange(unsaved_, !saved.ok()) && !saved.ok()) {
    spdlog::warn("the coordinator's new address is kept only in memory for now: {}",
                 std::string(saved.message()));
  }
}

}  // namespace hailstone
