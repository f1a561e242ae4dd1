// A worker's client. It finds the coordinator at any address of a book, and notes there the moves
// that it is told of. It enrols its owner whenever the coordinator does not know the token, so
// enrolment shares the retries of the call that needed it, and an answer that is lost costs
// nothing.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/mutex.h"
#include "rpc/client.h"

namespace hailstone {

// Where one coordinator may be found. Once it has announced a move, its last few addresses are kept
// in a file, one a line, with the one that last answered first. A wrong address does no harm, since
// nothing is sent to a peer that lacks the certificate of the join string.
//
// Thread-safe.
class AddressBook {
 public:
  enum class First { kGiven, kRemembered };

  AddressBook(std::filesystem::path file, Address given, First first);

  // In the order in which they are tried.
  std::vector<Address> Addresses() const;

  // Makes the call at one address after another, until the coordinator answers it. If it never
  // does, the error names each address.
  absl::Status Call(const std::function<absl::Status(const Address&)>& call);

  // Takes a response's `new_address`, which may be empty.
  void NoteMove(const std::string& new_address);

  // Saves the addresses although no move was announced, for a run that is given none.
  void Remember();

 private:
  void NoteAnswerFrom(const Address& address);
  void Save() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::filesystem::path file_;
  const Address given_;

  mutable Mutex mutex_;
  std::vector<Address> addresses_ ABSL_GUARDED_BY(mutex_);  // Never empty.
  std::string last_notice_ ABSL_GUARDED_BY(mutex_);
  bool unsaved_ ABSL_GUARDED_BY(mutex_) = false;
};

v1::EnrolRequest EnrolRequestFor(const std::string& token, const Enrolment& enrolment);

struct Volunteer {
  std::string token;
  std::function<std::unique_ptr<WorkerClient>(const Address&, const std::string& token)> dial;

  // Until the coordinator gives a pass. With no owner in it, there is no enrolling until then.
  Enrolment enrolment;
  // For a coordinator that does not know that pass. It may be empty.
  std::string public_token = {};
  // Each time that the coordinator shows that it knows a token that could be enrolled: with the
  // pass and the owner's present name, once it has given them.
  std::function<void(const Enrolment&)> on_known;
  // When it refuses the enrolment for good.
  std::function<void()> on_refused;
};

// The book must outlive it. It takes one call at a time. A taken name is kInvalidArgument.
std::unique_ptr<WorkerApi> MakeVolunteerClient(AddressBook& book, Volunteer volunteer);

}  // namespace hailstone
