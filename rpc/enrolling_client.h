// A client that enrols its owner whenever the coordinator does not know the token. Enrolment so
// shares the retries of the call that needed it, and an answer that is lost costs nothing.
#pragma once

#include <functional>
#include <memory>

#include "rpc/client.h"

namespace hailstone {

struct Enrolment {
  v1::EnrolRequest request;
  // Gives a client with the public token.
  std::function<std::unique_ptr<WorkerClient>()> connect;
  // Each time that the coordinator shows that it knows the token.
  std::function<void()> on_known;
  // When it refuses the enrolment for good.
  std::function<void()> on_refused;
};

// `own` has the token that is to be enrolled. A taken name is kInvalidArgument.
std::unique_ptr<WorkerApi> MakeEnrollingClient(std::unique_ptr<WorkerApi> own, Enrolment enrolment);

}  // namespace hailstone
