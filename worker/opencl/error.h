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

class OutOfMemory : public Error {
 public:
  explicit OutOfMemory(const std::string& message)
      : Error(absl::StatusCode::kFailedPrecondition, message) {}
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
    return Result(absl::FailedPreconditionError("the host is out of memory"));
  }
}

}  // namespace hailstone::opencl
