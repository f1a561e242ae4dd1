#include "server/grpc/coordinator_thread.h"

#include <gmock/gmock.h>

#include <future>

#include "tests/support/scratch_folder.h"
#include "tests/support/status_checks.h"

namespace hailstone {
namespace {

class CoordinatorThreadTest : public testing::Test {
 protected:
  std::unique_ptr<Coordinator> Open(AccessMode mode) {
    CoordinatorOptions options;
    options.ledger = scratch_.path() / "ledger.sqlite";
    options.mode = mode;
    return Must(Coordinator::Open(options));
  }

  // Keeps the thread busy until `release_` is set, so that later calls queue up.
  void Occupy() {
    std::promise<void> running;
    thread_->Post({.run =
                       [&](Coordinator&) {
                         running.set_value();
                         release_.get_future().wait();
                         return absl::OkStatus();
                       },
                   .answer = [](const absl::Status&) {}});
    running.get_future().wait();
  }

  void Drain() {
    release_.set_value();
    thread_.reset();
  }

  ScratchFolder scratch_;
  std::unique_ptr<Coordinator> coordinator_ = Open(AccessMode::kServe);
  std::promise<void> release_;
  std::optional<CoordinatorThread> thread_{std::in_place, *coordinator_, [] {}};
};

TEST_F(CoordinatorThreadTest, WaitingCallsShareACommitAndAreAnsweredAfterIt) {
  const std::unique_ptr<Coordinator> outsider = Open(AccessMode::kRead);
  const auto committed = [&] { return Must(outsider->GetStatus({})).campaigns_size(); };
  std::vector<int> seen_by_calls;
  std::vector<int> seen_by_answers;
  std::vector<bool> succeeded;
  Occupy();
  for (const char* to : {"100", "nonsense", "300"}) {
    v1::SubmitRequest request;
    request.mutable_job()->mutable_collatz()->set_to(to);
    thread_->Post({.run =
                       [&, request](Coordinator& coordinator) {
                         seen_by_calls.push_back(committed());
                         return coordinator.Submit(request).status();
                       },
                   .answer =
                       [&](const absl::Status& status) {
                         seen_by_answers.push_back(committed());
                         succeeded.push_back(status.ok());
                       }});
  }
  Drain();
  EXPECT_THAT(seen_by_calls, testing::ElementsAre(0, 0, 0));
  EXPECT_THAT(seen_by_answers, testing::ElementsAre(2, 2, 2));
  EXPECT_THAT(succeeded, testing::ElementsAre(true, false, true));
}

TEST_F(CoordinatorThreadTest, RefusesAtOnceWhatTheQueueCannotHold) {
  int served = 0;
  int refused = 0;
  const auto post = [&](int calls, size_t bytes) {
    for (int i = 0; i < calls; ++i) {
      thread_->Post({.run = [](Coordinator&) { return absl::OkStatus(); },
                     .answer =
                         [&](const absl::Status& status) {
                           ++(absl::IsResourceExhausted(status) ? refused : served);
                         },
                     .bytes = bytes});
    }
  };
  Occupy();
  post(65, size_t{1} << 20);
  EXPECT_EQ(refused, 1);
  post(16'384, 0);
  EXPECT_EQ(refused, 1 + 64);
  Drain();
  EXPECT_EQ(served, 16'384);
}

}  // namespace
}  // namespace hailstone
