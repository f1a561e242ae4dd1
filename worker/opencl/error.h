// Code that drives a device throws Error, and Catching turns it into a status at the boundary.
#pragma once

#include <CL/cl.h>

#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "common/status.h"

namespace hailstone::opencl {

// kFailedPrecondition means that the device is sound but cannot do this, as with too little memory.
class Error : public std::runtime_error {
 public:
  Error(absl::StatusCode code, const std::string& message)
      : std::runtime_error(message), code_(code) {}

  absl::Status status() const { return {code_, what()}; }

 private:
  absl::StatusCode code_;
};

// kFailedPrecondition past the device's size or the user's limit. kResourceExhausted if the driver
// has none to give, which may pass when another program lets go.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

// A kernel that needs many registers may allow smaller work-groups than its device does.
class GroupTooLarge : public Error {
 public:
  explicit GroupTooLarge(const std::string& message)
      : Error(absl::StatusCode::kOutOfRange, message) {}
};

// The driver reported success, but the device skipped work or gave a wrong result.
class WrongResult : public Error {
 public:
  explicit WrongResult(const std::string& message) : Error(absl::StatusCode::kDataLoss, message) {}
};

// Throws unless `code` is CL_SUCCESS. `action` reads like "launching a kernel".
void Check(cl_int code, std::string_view action);

// Runs `body`, which returns nothing, a Status or a StatusOr, and returns that or what it threw.
template <typename Body>
auto Catching(Body&& body) {
  using Returned = std::invoke_result_t<Body>;
  using Result = std::conditional_t<std::is_void_v<Returned>, absl::Status, Returned>;
  try {
    if constexpr (std::is_void_v<Returned>) {
      body();
      return absl::OkStatus();
    } else {
      return body();
    }
  } catch (const Error& error) {
    return Result(error.status());
  } catch (const std::bad_alloc&) {
    return Result(absl::ResourceExhaustedError("the host is out of memory"));
  }
}

}  // namespace hailstone::opencl
