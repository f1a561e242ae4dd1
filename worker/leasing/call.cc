#include "worker/leasing/call.h"

namespace hailstone {

CallResult MakeCall(WorkerApi& api, const CallRequest& request) {
  if (const auto* hello = std::get_if<v1::HelloRequest>(&request)) return api.Hello(*hello);
  if (const auto* ask = std::get_if<v1::AcquireRequest>(&request)) return api.Acquire(*ask);
  if (const auto* report = std::get_if<SealedReport>(&request)) return api.Report(**report);
  return api.Renew(std::get<v1::RenewRequest>(request));
}

}  // namespace hailstone
