#include "server/coordinator.h"

#include <openssl/rand.h>

#include "absl/time/clock.h"
#include "server/access.h"
#include "server/benchmark/planner.h"
#include "server/campaigns.h"
#include "server/collatz/planner.h"
#include "server/collatz/question.h"
#include "server/collatz/views.h"
#include "server/fleet.h"
#include "server/ledger/schema.h"
#include "server/ledger/transactions.h"
#include "server/scheduling/intake.h"
#include "server/scheduling/scheduler.h"
#include "server/status.h"
#include "server/trust/sanctions.h"

namespace hailstone {
namespace {

constexpr const char* kLocalOwner = "local";

uint64_t SecureRandom() {
  uint64_t value = 0;
  if (RAND_bytes(reinterpret_cast<unsigned char*>(&value), sizeof value) != 1) {
    throw Failure(absl::InternalError("the system gives no random numbers"));
  }
  return value;
}

}  // namespace

struct Coordinator::Parts {
  explicit Parts(const CoordinatorOptions& options)
      : serving(options.mode == AccessMode::kServe),
        wall_ms(options.clock ? options.clock : [] { return absl::ToUnixMillis(absl::Now()); }),
        db(OpenLedger(options.ledger, options.mode)),
        context{*db, options.policy, options.random ? options.random : SecureRandom},
        transactions(*db, [this] {
          if (serving) context.clock.Store(*db);
        }) {
    context.planners[v1::Job::kCollatz] = collatz::MakePlanner(context);
    context.planners[v1::Job::kBenchmark] = benchmark::MakePlanner(context);
    context.clock.Load(*db, wall_ms());
  }

  template <typename Body>
  auto Call(bool writes, const Body& body)
      -> absl::StatusOr<decltype(body(std::declval<Context&>()))> {
    decltype(body(context)) result{};
    RETURN_IF_ERROR(transactions.Run(writes, [&] {
      if (serving) {
        context.clock.Advance(wall_ms());
      } else {
        context.clock.Load(*db, wall_ms());
      }
      result = body(context);
    }));
    return result;
  }
  template <typename Body>
  auto Read(const Body& body) {
    return Call(/*writes=*/false, body);
  }
  template <typename Body>
  auto Write(const Body& body) {
    return Call(/*writes=*/true, body);
  }

  template <typename Request, typename Handler>
  auto ServeWorker(const std::string& token, const Request& request, const Handler& handler) {
    return Write([&](Context& /*context*/) {
      const access::Caller caller = access::Authenticate(context, token);
      if (!caller.is_operator) rate_limiter.Charge(context, caller.owner, request.ByteSizeLong());
      return handler(context, caller.owner, request);
    });
  }

  bool serving;
  std::function<int64_t()> wall_ms;
  std::unique_ptr<Database> db;
  Context context;
  Transactions transactions;
  access::RateLimiter rate_limiter;
};

absl::Status ValidateSubmission(const v1::SubmitRequest& request) {
  const bool is_percentage = request.audit_percent() >= 0 && request.audit_percent() <= 100;
  if (!is_percentage) return absl::InvalidArgumentError("--audit must be from 0 to 100 percent");
  const v1::Job& job = request.job();
  if (job.has_collatz()) return collatz::ReadQuestion(job.collatz()).status();
  if (job.has_benchmark()) return benchmark::ValidateJob(job.benchmark());
  return absl::InvalidArgumentError("the request names no job that this version knows");
}

absl::StatusOr<std::unique_ptr<Coordinator>> Coordinator::Open(const CoordinatorOptions& options) {
  return Catching([&]() -> absl::StatusOr<std::unique_ptr<Coordinator>> {
    return std::unique_ptr<Coordinator>(new Coordinator(std::make_unique<Parts>(options)));
  });
}

Coordinator::Coordinator(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Coordinator::~Coordinator() = default;

absl::Status Coordinator::Batch(const std::function<void()>& calls) {
  return parts_->transactions.Run(/*writes=*/true, calls);
}

absl::Status Coordinator::Tick() {
  return parts_
      ->Write([](Context& context) {
        context.live_workers = fleet::CountLive(context);
        scheduler::CloseLapsedLeases(context);
        sanctions::ContinueVoiding(context);
        campaigns::RefreshRunning(context);
        fleet::ForgetPassersBy(context);
        return true;
      })
      .status();
}

absl::StatusOr<std::string> Coordinator::AdoptLocalOwner() {
  return parts_->Write([&](Context& context) {
    v1::InviteRequest invitation;
    invitation.set_owner(kLocalOwner);
    invitation.set_trusted(true);
    invitation.set_operator_role(true);
    context.db.Run("DELETE FROM tokens WHERE owner = (SELECT id FROM owners WHERE name = ?)",
                   {kLocalOwner});
    std::string token = access::Invite(context, invitation);
    scheduler::DismissWorkersOf(context, /*owner=*/0, "interrupted");
    return token;
  });
}

absl::StatusOr<v1::HelloResponse> Coordinator::Hello(const std::string& token,
                                                     const v1::HelloRequest& request) {
  return parts_->ServeWorker(
      token, request, [](Context& context, int64_t owner, const auto& hello) {
        v1::HelloResponse response;
        *response.mutable_standing() =
            fleet::DescribeStanding(context, fleet::Register(context, owner, hello));
        return response;
      });
}

absl::StatusOr<v1::AcquireResponse> Coordinator::Acquire(const std::string& token,
                                                         const v1::AcquireRequest& request) {
  return parts_->ServeWorker(token, request, scheduler::Acquire);
}

absl::StatusOr<v1::ReportResponse> Coordinator::Report(const std::string& token,
                                                       const v1::ReportRequest& request) {
  return parts_->ServeWorker(token, request, intake::Report);
}

absl::StatusOr<v1::RenewResponse> Coordinator::Renew(const std::string& token,
                                                     const v1::RenewRequest& request) {
  return parts_->ServeWorker(token, request, intake::Renew);
}

absl::Status Coordinator::AuthorizeOperator(const std::string& token) {
  ASSIGN_OR_RETURN(const access::Caller caller, parts_->Read([&](Context& context) {
    return access::Authenticate(context, token);
  }));
  if (caller.is_operator) return absl::OkStatus();
  return absl::PermissionDeniedError(
      "this join string is a worker's: an operator's comes from `invite --operator`");
}

absl::StatusOr<v1::Campaign> Coordinator::Submit(const v1::SubmitRequest& request) {
  RETURN_IF_ERROR(ValidateSubmission(request));
  return parts_->Write([&](Context& context) {
    return DescribeCampaign(context,
                            context.planners.at(request.job().kind_case())->Submit(request));
  });
}

absl::StatusOr<v1::Campaign> Coordinator::Control(const v1::ControlRequest& request) {
  return parts_->Write([&](Context& context) {
    campaigns::Control(context, request);
    return DescribeCampaign(context, static_cast<int64_t>(request.campaign_id()));
  });
}

absl::StatusOr<v1::StatusResponse> Coordinator::GetStatus(const v1::StatusRequest& request) {
  return parts_->Read([&](Context& context) { return DescribeStatus(context, request); });
}

absl::StatusOr<v1::RecordsResponse> Coordinator::ListRecords(const v1::RecordsRequest& request) {
  return parts_->Read([&](Context& context) { return collatz::ListRecords(context.db, request); });
}

absl::StatusOr<v1::WorkersResponse> Coordinator::ListWorkers(const v1::WorkersRequest& request) {
  return parts_->Read([&](Context& context) { return fleet::List(context, request); });
}

absl::StatusOr<v1::ResultsResponse> Coordinator::ListResults(const v1::ResultsRequest& request) {
  return parts_->Read([&](Context& context) { return ListAttempts(context, request); });
}

absl::StatusOr<v1::InviteResponse> Coordinator::Invite(const v1::InviteRequest& request) {
  if (request.owner() == kLocalOwner)
    return absl::InvalidArgumentError(
        "the owner \"local\" is kept for `search`: choose another name");
  return parts_->Write([&](Context& context) {
    v1::InviteResponse response;
    response.set_token(access::Invite(context, request));
    return response;
  });
}

absl::StatusOr<v1::Owner> Coordinator::Revoke(const v1::OwnerRequest& request) {
  return parts_->Write([&](Context& context) {
    const int64_t owner = access::OwnerNamed(context, request.owner());
    access::RevokeTokens(context, owner);
    scheduler::DismissWorkersOf(context, owner, "revoked");
    return access::DescribeOwner(context, owner);
  });
}

absl::StatusOr<v1::Owner> Coordinator::Reinstate(const v1::OwnerRequest& request) {
  return parts_->Write([&](Context& context) {
    const int64_t owner = access::OwnerNamed(context, request.owner());
    sanctions::Reinstate(context, owner);
    return access::DescribeOwner(context, owner);
  });
}

}  // namespace hailstone
