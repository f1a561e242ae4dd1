// Where one coordinator may be found. Once it has announced a move, its last few addresses are kept
// in a file, one a line, with the one that last answered first. A wrong address does no harm, since
// nothing is sent to a peer that lacks the certificate of the join string.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "common/mutex.h"
#include "rpc/address.h"

namespace hailstone {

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

}  // namespace hailstone
