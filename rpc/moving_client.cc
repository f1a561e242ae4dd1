#include "rpc/moving_client.h"

#include <utility>

#include "rpc/client_slot.h"

namespace hailstone {
namespace {

class MovingClient final : public WorkerClient {
 public:
  MovingClient(AddressBook& book, Dialler dial) : book_(book), dial_(std::move(dial)) {}

  absl::Status Enrol(const v1::EnrolRequest& request) override {
    return book_.Call([&](const Address& address) { return ClientAt(address)->Enrol(request); });
  }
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
  void Cancel() override { client_.Cancel(); }

 private:
  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(absl::StatusOr<Response> (WorkerApi::*method)(const Request&),
                                const Request& request) {
    absl::StatusOr<Response> response;
    RETURN_IF_ERROR(book_.Call([&](const Address& address) {
      response = std::invoke(method, ClientAt(address), request);
      return response.status();
    }));
    if constexpr (requires { response->new_address(); }) book_.NoteMove(response->new_address());
    return response;
  }

  std::shared_ptr<WorkerClient> ClientAt(const Address& address) {
    if (std::exchange(dialled_, address) != address) client_.Set(dial_(address));
    return client_.Get();
  }

  AddressBook& book_;
  const Dialler dial_;
  Address dialled_;
  ClientSlot client_;
};

}  // namespace

std::unique_ptr<WorkerClient> MakeMovingClient(AddressBook& book, Dialler dial) {
  return std::make_unique<MovingClient>(book, std::move(dial));
}

}  // namespace hailstone
