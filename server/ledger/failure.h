#pragma once

#include <exception>
#include <utility>

#include "common/status.h"

namespace hailstone {

// Abandons the current call. The coordinator catches it, undoes the call's writes and returns the
// status, so it never leaves server/.
class Failure : public std::exception {
 public:
  explicit Failure(absl::Status status) : status_(std::move(status)) {}

  const absl::Status& status() const { return status_; }
  const char* what() const noexcept override { return "a ledger operation failed"; }

 private:
  absl::Status status_;
};

inline void OrFail(const absl::Status& status) {
  if (!status.ok()) throw Failure(status);
}

template <typename T>
T OrFail(absl::StatusOr<T> result) {
  OrFail(result.status());
  return *std::move(result);
}

// Runs `body`, which returns a Status or a StatusOr, and returns its Failure if it throws one.
template <typename Body>
auto Catching(const Body& body) -> decltype(body()) {
  try {
    return body();
  } catch (const Failure& failure) {
    return failure.status();
  }
}

}  // namespace hailstone
