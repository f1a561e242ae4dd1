#include "cli/coordinator/event_feed.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cli/logging.h"
#include "os/child_process.h"
#include "os/files.h"
#include "server/lists/lists.h"

namespace hailstone::cli {
namespace {

constexpr std::chrono::milliseconds kEventPoll{50};
constexpr std::chrono::seconds kHookPatience{30};
// Opening a ledger can itself make events, before any feed can read it.
constexpr uint64_t kEventsLookedBack = 1000;

bool IsTrouble(const v1::Event& event) {
  const std::string& kind = event.kind();
  return kind == "stall" || kind == "trouble" || kind == "fault" || kind == "conviction" ||
         kind == "unresolved";
}

// kCancelled if it was killed because of `stopping`.
absl::Status RunHook(const std::string& program, const v1::Event& event,
                     const std::atomic<bool>& stopping) {
  const std::string line = Cell::Object(lists::EventFields(event)).Json() + "\n";
  ASSIGN_OR_RETURN(const auto hook, os::ChildProcess::StartProgram(program, line));
  const auto deadline = std::chrono::steady_clock::now() + kHookPatience;
  while (!hook->Poll()) {
    if (stopping) return absl::CancelledError("stopped");
    if (std::chrono::steady_clock::now() >= deadline) {
      return absl::DeadlineExceededError(
          absl::StrCat("killed after ", kHookPatience.count(), " s"));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return hook->Poll()->succeeded ? absl::OkStatus() : absl::AbortedError(hook->Poll()->text);
}

}  // namespace

absl::StatusOr<std::unique_ptr<EventFeed>> EventFeed::ToLog(const Coordinator& coordinator,
                                                            int64_t since, Logged logged) {
  ASSIGN_OR_RETURN(std::unique_ptr<EventFeed> feed, AtLatest(coordinator));
  feed->handled_id_ -= std::min(feed->handled_id_, kEventsLookedBack);
  feed->Start([=](const v1::Event& event) {
    if (event.time() < since) return true;
    if (IsTrouble(event)) {
      Warn(event.message());
    } else if (logged == Logged::kAll || event.kind() == "record") {
      Notice(event.message());
    }
    return true;
  });
  return feed;
}

absl::StatusOr<std::unique_ptr<EventFeed>> EventFeed::ToProgram(
    const Coordinator& coordinator, const std::string& program,
    const std::filesystem::path& cursor) {
  ASSIGN_OR_RETURN(std::unique_ptr<EventFeed> feed, AtLatest(coordinator));
  // A restored ledger may be behind the cursor.
  if (uint64_t stored = 0; absl::SimpleAtoi(os::ReadFile(cursor).value_or(""), &stored)) {
    feed->handled_id_ = std::min(feed->handled_id_, stored);
  }
  RETURN_IF_ERROR(os::WriteFileAtomically(cursor, absl::StrCat(feed->handled_id_, "\n")));
  feed->Start([=, &stopping = feed->stopping_](const v1::Event& event) {
    if (!event.notable()) return true;
    if (stopping) return false;
    absl::Status outcome = RunHook(program, event, stopping);
    if (absl::IsCancelled(outcome)) return false;
    outcome.Update(os::WriteFileAtomically(cursor, absl::StrCat(event.id(), "\n")));
    if (!outcome.ok()) {
      Warn(absl::StrCat("--on-event failed for event ", event.id(), ": ", outcome.message()));
    }
    return true;
  });
  return feed;
}

EventFeed::~EventFeed() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
    stopped_.NotifyAll();
  }
  if (thread_.joinable()) thread_.join();
}

absl::StatusOr<std::unique_ptr<EventFeed>> EventFeed::AtLatest(const Coordinator& coordinator) {
  ASSIGN_OR_RETURN(std::unique_ptr<Coordinator> reader, coordinator.OpenReader());
  v1::EventsRequest request;
  request.set_limit(1);
  ASSIGN_OR_RETURN(const v1::EventsResponse page, reader->ListEvents(request));
  std::unique_ptr<EventFeed> feed(new EventFeed(std::move(reader)));
  feed->handled_id_ = page.latest_id();
  return feed;
}

void EventFeed::Start(Handler handle) {
  thread_ = std::thread([this, handle = std::move(handle)] {
    for (; !stopping_; AwaitNextLook()) CatchUp(handle);
    CatchUp(handle);
  });
}

void EventFeed::AwaitNextLook() {
  const MutexLock lock(mutex_);
  if (!stopping_) stopped_.Wait(mutex_, std::chrono::steady_clock::now() + kEventPoll);
}

void EventFeed::CatchUp(const Handler& handle) {
  while (true) {
    v1::EventsRequest request;
    request.set_after_id(handled_id_);
    // The coordinator logs a ledger that cannot be read.
    const absl::StatusOr<v1::EventsResponse> page = reader_->ListEvents(request);
    if (!page.ok() || page->events().empty()) return;
    for (const v1::Event& event : page->events()) {
      if (!handle(event)) return;
      handled_id_ = event.id();
    }
  }
}

}  // namespace hailstone::cli
