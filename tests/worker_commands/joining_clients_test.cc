// The client that enrols and follows a move, against a coordinator that a test can steer.
#include <gmock/gmock.h>

#include <map>

#include "os/files.h"
#include "rpc/volunteer_client.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/status_checks.h"

namespace hailstone {
namespace {

using testing::ElementsAre;

struct SteeredCoordinator {
  uint16_t port = 1;
  std::map<uint16_t, absl::Status> elsewhere;  // By default, an outage.
  std::string new_address;
  bool knows_owner = true;
  absl::Status enrolment_refusal;
  bool loses_enrolment_answer = false;
};

class SteeredClient final : public WorkerClient {
 public:
  SteeredClient(SteeredCoordinator& coordinator, uint16_t port, std::string token)
      : coordinator_(coordinator), port_(port), token_(std::move(token)) {}

  absl::Status Enrol(const v1::EnrolRequest& /*request*/) override {
    RETURN_IF_ERROR(Reach());
    EXPECT_EQ(token_, "public");
    RETURN_IF_ERROR(coordinator_.enrolment_refusal);
    coordinator_.knows_owner = true;
    return coordinator_.loses_enrolment_answer ? absl::UnavailableError("lost") : absl::OkStatus();
  }
  absl::StatusOr<v1::HelloResponse> Hello(const v1::HelloRequest& /*request*/) override {
    return Answer(v1::HelloResponse());
  }
  absl::StatusOr<v1::AcquireResponse> Acquire(const v1::AcquireRequest& /*request*/) override {
    v1::AcquireResponse response;
    response.set_new_address(coordinator_.new_address);
    return Answer(response);
  }
  absl::StatusOr<v1::ReportResponse> Report(const v1::ReportRequest& /*request*/) override {
    return Answer(v1::ReportResponse());
  }
  absl::StatusOr<v1::RenewResponse> Renew(const v1::RenewRequest& /*request*/) override {
    v1::RenewResponse response;
    response.set_new_address(coordinator_.new_address);
    return Answer(response);
  }
  void Cancel() override { cancelled_ = true; }

 private:
  absl::Status Reach() {
    if (cancelled_) return absl::CancelledError("cancelled");
    if (port_ == coordinator_.port) return absl::OkStatus();
    const absl::Status outage = absl::UnavailableError("no " + std::to_string(port_));
    return coordinator_.elsewhere.try_emplace(port_, outage).first->second;
  }

  template <typename Response>
  absl::StatusOr<Response> Answer(Response response) {
    RETURN_IF_ERROR(Reach());
    EXPECT_EQ(token_, "secret");
    if (!coordinator_.knows_owner) return absl::UnauthenticatedError("who?");
    return response;
  }

  SteeredCoordinator& coordinator_;
  const uint16_t port_;
  const std::string token_;
  bool cancelled_ = false;
};

class JoiningClientsTest : public testing::Test {
 protected:
  JoiningClientsTest() { Restart(); }

  void Restart(AddressBook::First first = AddressBook::First::kRemembered) {
    book_.emplace(file_, Address{"127.0.0.1", 1}, first);
    const auto dial = [this](const Address& address, const std::string& token) {
      return std::make_unique<SteeredClient>(coordinator_, address.port, token);
    };
    client_ = MakeVolunteerClient(
        *book_, {.token = "secret",
                 .dial = dial,
                 .enrolment = {.owner = "ann", .token = "public"},
                 .on_known = [this](const Enrolment& /*latest*/) { known_ = true; },
                 .on_refused = [this] { refused_ = true; }});
  }

  void Announce(const std::string& address) {
    coordinator_.new_address = address;
    Must(client_->Renew({}));
  }

  std::vector<int> Ports() const {
    std::vector<int> ports;
    for (const Address& address : book_->Addresses()) ports.push_back(address.port);
    return ports;
  }

  ScratchFolder data_;
  const std::filesystem::path file_ = data_.path() / "addresses" / "coordinator";
  SteeredCoordinator coordinator_;
  std::optional<AddressBook> book_;
  std::unique_ptr<WorkerApi> client_;
  bool known_ = false;
  bool refused_ = false;
};

TEST_F(JoiningClientsTest, StaysUntilTheOldAddressFailsAndThenStartsAtTheNew) {
  Must(client_->Acquire({}));
  EXPECT_FALSE(os::Exists(file_));
  Announce("127.0.0.1:2");
  Restart();
  EXPECT_THAT(Ports(), ElementsAre(1, 2));
  coordinator_.port = 2;
  Must(client_->Report({}));
  Restart();
  EXPECT_THAT(Ports(), ElementsAre(2, 1));
  Restart(AddressBook::First::kGiven);
  EXPECT_THAT(Ports(), ElementsAre(1, 2));
}

TEST_F(JoiningClientsTest, AStrangerAtTheOldAddressIsOnlyAnOutage) {
  Announce("127.0.0.1:2");
  coordinator_.port = 0;
  coordinator_.elsewhere[1] = {kWrongCertificate, "a stranger"};
  EXPECT_THAT(client_->Hello({}), FailsWith(absl::StatusCode::kUnavailable, "a stranger; no 2"));
  coordinator_.elsewhere[2] = coordinator_.elsewhere[1];
  EXPECT_THAT(client_->Hello({}), FailsWith(kWrongCertificate, "a stranger"));
  coordinator_.port = 2;
  Must(client_->Hello({}));
}

TEST_F(JoiningClientsTest, KeepsAFewSoundAddressesAndAlwaysTheGivenOne) {
  for (coordinator_.port = 1; coordinator_.port < 9; ++coordinator_.port) {
    Announce("127.0.0.1:" + std::to_string(coordinator_.port + 1));
  }
  for (const char* unsound : {"nonsense", "127.0.0.1:0", "a\nb:1"}) Announce(unsound);
  EXPECT_THAT(Ports(), ElementsAre(9, 8, 7, 1));
  Must(os::WriteFileAtomically(file_, "damaged\n127.0.0.1:9\n"));
  Restart();
  EXPECT_THAT(Ports(), ElementsAre(9, 1));
}

TEST_F(JoiningClientsTest, SavesAMoveOnceItCan) {
  Must(os::WriteFileAtomically(file_.parent_path(), "in the folder's way"));
  Announce("127.0.0.1:2");
  EXPECT_THAT(Ports(), ElementsAre(1, 2));
  os::Remove(file_.parent_path());
  Must(client_->Acquire({}));
  Restart();
  EXPECT_THAT(Ports(), ElementsAre(1, 2));
}

TEST_F(JoiningClientsTest, CancellingHoldsForConnectionsNotYetMade) {
  client_->Cancel();
  EXPECT_THAT(client_->Hello({}), FailsWith(absl::StatusCode::kCancelled, ""));
}

TEST_F(JoiningClientsTest, ALimitOrALostAnswerIsNoRefusal) {
  coordinator_.knows_owner = false;
  coordinator_.enrolment_refusal = absl::ResourceExhaustedError("enough for today");
  EXPECT_THAT(client_->Hello({}), FailsWith(absl::StatusCode::kResourceExhausted, "today"));
  coordinator_.enrolment_refusal = absl::OkStatus();
  coordinator_.loses_enrolment_answer = true;
  EXPECT_THAT(client_->Hello({}), FailsWith(absl::StatusCode::kUnavailable, "lost"));
  EXPECT_FALSE(known_);
  coordinator_.enrolment_refusal = absl::FailedPreconditionError("closed");
  Must(client_->Hello({}));
  EXPECT_TRUE(known_);
  EXPECT_FALSE(refused_);
}

TEST_F(JoiningClientsTest, EnrolsAgainWithACoordinatorThatHasForgotten) {
  Must(client_->Hello({}));
  coordinator_.knows_owner = false;
  Must(client_->Report({}));
  EXPECT_TRUE(coordinator_.knows_owner);
}

}  // namespace
}  // namespace hailstone
