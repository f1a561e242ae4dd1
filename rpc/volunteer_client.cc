#include "rpc/volunteer_client.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "os/files.h"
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

class VolunteerClient final : public WorkerApi {
 public:
  VolunteerClient(AddressBook& book, Volunteer volunteer)
      : book_(book), volunteer_(std::move(volunteer)), enrolment_(volunteer_.enrolment) {}

  absl::StatusOr<v1::HelloResponse> Hello(const v1::HelloRequest& request) override {
    return Call(&WorkerApi::Hello, request);
  }
  absl::StatusOr<v1::AcquireResponse> Acquire(const v1::AcquireRequest& request) override {
    return Call(&WorkerApi::Acquire, request);
  }
  absl::StatusOr<v1::ReportResponse> Report(const v1::ReportRequest& request) override {
    return Call(&WorkerApi::Report, request);
  }
  absl::StatusOr<v1::RenewResponse> Renew(const v1::RenewRequest& request) override {
    return Call(&WorkerApi::Renew, request);
  }
  void Cancel() override {
    const MutexLock lock(mutex_);
    cancelled_ = true;
    if (client_) client_->Cancel();
  }

 private:
  // Any call may need enrolment: a coordinator restored from a backup may have forgotten the owner.
  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(absl::StatusOr<Response> (WorkerApi::*method)(const Request&),
                                const Request& request) {
    absl::StatusOr<Response> response;
    const auto call = [&](const Address& address) {
      response = std::invoke(method, ClientAt(address, volunteer_.token), request);
      return response.status();
    };
    absl::Status status = book_.Call(call);
    bool is_known = status.ok() && std::is_same_v<Request, v1::HelloRequest>;
    if (absl::IsUnauthenticated(status) && !enrolment_.owner.empty()) {
      RETURN_IF_ERROR(Enrol());
      // A banned or revoked owner is enrolled already, and fails here with the reason.
      status = book_.Call(call);
      is_known = !absl::IsUnauthenticated(status);
    }
    if (status.ok() && NoteEnrolment(*response)) is_known = true;
    if (is_known && !enrolment_.owner.empty()) volunteer_.on_known(enrolment_);
    RETURN_IF_ERROR(status);
    if constexpr (requires { response->new_address(); }) book_.NoteMove(response->new_address());
    return response;
  }

  // Takes a pass or a new name from a response, and says whether either was news.
  template <typename Response>
  bool NoteEnrolment(const Response& response) {
    Enrolment latest = enrolment_;
    if constexpr (requires { response.pass(); }) {
      if (!response.pass().empty()) latest.token = response.pass();
    }
    if (!latest.token.empty() && response.has_standing())
      latest.owner = response.standing().owner();
    return std::exchange(enrolment_, latest) != latest;
  }

  absl::Status Enrol() {
    const v1::EnrolRequest request = EnrolRequestFor(volunteer_.token, enrolment_);
    const auto enrol_with = [&](const std::string& token) {
      return book_.Call(
          [&](const Address& address) { return ClientAt(address, token).Enrol(request); });
    };
    absl::Status status = enrol_with(enrolment_.token);
    if (absl::IsUnauthenticated(status) && !volunteer_.public_token.empty()) {
      status = enrol_with(volunteer_.public_token);
    }
    switch (status.code()) {
      case absl::StatusCode::kAlreadyExists:
        volunteer_.on_refused();
        return absl::InvalidArgumentError(absl::StrCat(
            status.message(),
            ": choose another --owner. If it is yours, give its .join file to --join-file; that is "
            "in owners/ in the data folder of the machine that enrolled it. If that file is lost "
            "or no longer works, ask the operator for a new one"));
      case absl::StatusCode::kInvalidArgument:
      case absl::StatusCode::kFailedPrecondition:
      case absl::StatusCode::kUnauthenticated:
      case absl::StatusCode::kPermissionDenied:
        volunteer_.on_refused();
        return status;
      default:
        return status;
    }
  }

  WorkerClient& ClientAt(const Address& address, const std::string& token) {
    const MutexLock lock(mutex_);
    if (std::exchange(dialled_, {address, token}) != std::pair(address, token)) {
      client_ = volunteer_.dial(address, token);
    }
    if (cancelled_) client_->Cancel();
    return *client_;
  }

  AddressBook& book_;
  const Volunteer volunteer_;
  Enrolment enrolment_;
  std::pair<Address, std::string> dialled_;

  Mutex mutex_;
  std::unique_ptr<WorkerClient> client_ ABSL_GUARDED_BY(mutex_);
  bool cancelled_ ABSL_GUARDED_BY(mutex_) = false;
};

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

void AddressBook::Remember() {
  const MutexLock lock(mutex_);
  Save();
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

v1::EnrolRequest EnrolRequestFor(const std::string& token, const Enrolment& enrolment) {
  v1::EnrolRequest request;
  request.set_owner(enrolment.owner);
  request.set_token(token);
  return request;
}

std::unique_ptr<WorkerApi> MakeVolunteerClient(AddressBook& book, Volunteer volunteer) {
  return std::make_unique<VolunteerClient>(book, std::move(volunteer));
}

}  // namespace hailstone
