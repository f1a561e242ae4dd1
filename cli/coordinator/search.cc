// A coordinator and a worker in one process, which talk over gRPC as a fleet does.
#include <algorithm>
#include <chrono>
#include <ctime>
#include <deque>
#include <iostream>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/coordinator/collatz_options.h"
#include "cli/coordinator/commands.h"
#include "cli/coordinator/dry_run.h"
#include "cli/coordinator/event_feed.h"
#include "cli/coordinator/record_printer.h"
#include "cli/exit.h"
#include "cli/logging.h"
#include "cli/option_sets/duty_option.h"
#include "common/humanize.h"
#include "common/presentation/campaign_text.h"
#include "common/questions/questions.h"
#include "rpc/client.h"
#include "server/data_folder/folder_check.h"
#include "server/data_folder/folder_lock.h"
#include "server/grpc/server.h"
#include "worker/devices/opencl_devices.h"
#include "worker/worker_pool.h"

namespace hailstone::cli {
namespace {

constexpr double kNoRateLimit = 1e12;
// Only the display waits for this: the pool wakes the search when it runs out of work.
constexpr std::chrono::milliseconds kSearchRefresh{250};

struct SearchOptions : GlobalOptions {
  CollatzOptions job{this};
  Option<double> duty = DutyOption(this);
  Flag dry_run = DryRunFlag(this);
};

// Log lines grow sparser as a search goes on.
constexpr std::chrono::seconds kFirstProgressLine{2};
constexpr std::chrono::seconds kLongestProgressGap{300};
// The rate is what reached the ledger lately, so it is true when the device is not the bottleneck.
constexpr std::chrono::seconds kRateWindow{15};

Uint128 BoundOf(const std::string& digits) { return FromDecimal(digits).value_or(0); }

// Tells the user how a search goes, on standard error: in one line that is rewritten on a
// terminal, and otherwise in a log line now and then.
class SearchProgress {
 public:
  // `job` is what was asked for, which may be only part of `campaign`.
  SearchProgress(const v1::CollatzJob& job, const v1::Campaign& campaign, bool rewrites_line)
      : has_range_(!job.has_tasks()),
        is_listing_(job.has_min_delay()),
        rewrites_line_(rewrites_line),
        done_before_(campaign.work_done()),
        total_(has_range_
                   ? static_cast<double>(BoundOf(job.to()) - BoundOf(campaign.collatz().from()))
                   : campaign.work_total()),
        log_at_(started_at_ + kFirstProgressLine),
        samples_{{started_at_, done_before_}} {}

  // Says what the search takes for granted, and where it resumes.
  void Introduce(const v1::Campaign& campaign) const {
    const v1::CollatzProgress& progress = campaign.collatz();
    if (done_before_ > 0 && done_before_ < total_) {
      Notice(absl::StrFormat("going on from the ledger, where %.1f%% is done",
                             100 * done_before_ / total_));
    }
    if (const std::string stage = DescribeStage(campaign); !stage.empty()) Notice(stage);
    if (BasisName(campaign) == nullptr) return;
    const char* table = campaign.job().collatz().has_published() ? "your own --published file"
                                                                 : "the published table";
    Notice(absl::StrCat("taking the records below ", progress.assumed_below(), " from ",
                        progress.basis() == "ledger" ? "this ledger's own searches" : table));
    if (BoundOf(progress.basis_frontier()) >= BoundOf(progress.from())) return;
    const std::string gap = absl::StrCat("there is a gap: nothing is known from ",
                                         progress.basis_frontier(), " to ", progress.from());
    is_listing_ ? Notice(gap + "; the listing is exact all the same")
                : Warn(gap + ", so the records found are only candidates");
  }

  void Show(const v1::Campaign& campaign) {
    const Clock::time_point now = Clock::now();
    if (campaign.work_done() > samples_.back().work_done)
      samples_.push_back({now, campaign.work_done()});
    while (samples_.size() > 2 && samples_.front().time < now - kRateWindow) samples_.pop_front();
    if (rewrites_line_) {
      std::cerr << "\r" + Describe(campaign) + "\033[K" << std::flush;
      line_shown_ = true;
    } else if (now >= log_at_) {
      Notice(Describe(campaign));
      log_at_ = now + std::clamp<Clock::duration>((now - started_at_) / 4, kFirstProgressLine,
                                                  kLongestProgressGap);
    }
  }

  // Makes way for other output.
  void Clear() {
    if (std::exchange(line_shown_, false)) std::cerr << "\r\033[K" << std::flush;
  }

  void Conclude(const v1::Campaign& campaign) const {
    const double done = campaign.work_done() - done_before_;
    const double seconds = std::chrono::duration<double>(Clock::now() - started_at_).count();
    Notice(absl::StrCat("searched ", HumanCount(done), " numbers in ", HumanSeconds(seconds), ", ",
                        HumanCount(done / seconds), " a second"));
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Sample {
    Clock::time_point time;
    double work_done;
  };

  std::string Describe(const v1::Campaign& campaign) const {
    const double done = std::min(campaign.work_done(), total_);
    std::string line = absl::StrFormat("%.1f%% done", 100 * done / total_);
    if (has_range_) {
      const auto frontier = static_cast<double>(BoundOf(campaign.collatz().searched_to()));
      absl::StrAppend(&line, ", searched to ", HumanCount(frontier));
    }
    if (const v1::CensusProgress& census = campaign.collatz().census(); census.walk_pieces() > 0) {
      absl::StrAppendFormat(&line, ", walk about %.0f%% done",
                            std::min(100 * census.forks_walked() / census.forks_expected(), 99.0));
      if (done == total_) return line;
    }
    if (samples_.size() < 2) return line + ", no tasks finished yet";
    const double rate =
        (samples_.back().work_done - samples_.front().work_done) /
        std::chrono::duration<double>(samples_.back().time - samples_.front().time).count();
    return absl::StrCat(line, ", ", HumanCount(rate), " numbers/s, ",
                        HumanSeconds((total_ - done) / rate), " left");
  }

  const bool has_range_;
  const bool is_listing_;
  const bool rewrites_line_;
  const double done_before_;
  double total_;
  const Clock::time_point started_at_ = Clock::now();
  Clock::time_point log_at_;
  std::deque<Sample> samples_;
  bool line_shown_ = false;
};

class LocalSearch {
 public:
  LocalSearch(const SearchOptions& options, Interruption& interruption, v1::CollatzJob job,
              v1::Campaign campaign)
      : interruption_(interruption),
        duty_(*options.duty),
        job_(std::move(job)),
        campaign_(std::move(campaign)),
        question_(*collatz::ReadQuestion(job_)),
        printer_(*options.format, {question_, campaign_.id()}, HasEarlierParts(),
                 *options.job.from),
        progress_(job_, campaign_,
                  os::ErrorsGoToTerminal() && *options.log_format == "text" &&
                      *options.log_level == "info") {
    if (HasEarlierParts()) Notice("the ledger has the answer up to " + campaign_.collatz().from());
    progress_.Introduce(campaign_);
  }

  // The ledger may hold a fleet's work, which counts only once it is verified.
  bool IsAnswered() const { return Reaches(campaign_.collatz().tasks_verified_to()); }
  bool IsSearched() const { return Reaches(campaign_.collatz().tasks_searched_to()); }

  // Works until the answer is in the ledger. The error says why it is not.
  absl::Status Compute(Coordinator& coordinator, const DataFolder& folder,
                       std::vector<WorkerDevice> devices) {
    const absl::Status worked = ServeAndWork(coordinator, folder, std::move(devices));
    RETURN_IF_ERROR(Refresh(coordinator));
    if (!IsSearched()) return worked.ok() ? WhyStoppedShort() : worked;
    progress_.Conclude(campaign_);
    return absl::OkStatus();
  }

  // Prints what is left of the answer, or of as much of it as there is.
  absl::Status Finish(OperatorApi& api) {
    if (IsSearched()) interruption_.StopAtOnce();
    // An interrupted search has no time for this, and gives no whole answer.
    ASSIGN_OR_RETURN(const bool stands, IsSearched() ? printer_.StillStands(api) : true);
    RETURN_IF_ERROR(IsSearched() ? printer_.PrintRest(api) : PrintVerified(api));
    if (IsSearched() && !IsAnswered()) {
      Warn(absl::StrCat("the answer may be incomplete from ",
                        campaign_.collatz().tasks_verified_to(),
                        " on: that work is reported, but waits for audits"));
    }
    if (const uint64_t unresolved = campaign_.collatz().unresolved(); unresolved > 0) {
      Warn(absl::StrCat(unresolved,
                        " starts did not reach 1 within the step budget, and are shown as "
                        "unresolved; follow them with `hailstone check`"));
    }
    const bool awaits_basis = campaign_.collatz().awaits_basis();
    if (awaits_basis) {
      Warn(absl::StrCat("the answer is not certain: it ", DescribeBasis(campaign_),
                        "; a search from 1 to there does that work"));
    }
    const std::string& refuted_by = campaign_.collatz().refuted_by();
    const absl::Status earlier = CheckEarlierParts(api);
    const bool complete = IsAnswered() && stands && refuted_by.empty() && earlier.ok() &&
                          !awaits_basis && printer_.printed_only_verified();
    Fields summary = {{"campaign", campaign_.id()}, {"complete", complete}};
    if (job_.find() == v1::FIND_PATH) {
      const std::string& below = campaign_.collatz().converges_below();
      summary.emplace_back("converges_below", below.empty() ? Cell() : Cell::Wide(below));
      const std::string& given = campaign_.collatz().converges_given_below();
      summary.emplace_back("converges_given_below", given.empty() ? Cell() : Cell::Wide(given));
    }
    RETURN_IF_ERROR(printer_.Finish(summary));
    if (complete) {
      ASSIGN_OR_RETURN(const std::string nothing, printer_.DescribeEmptyAnswer(api));
      if (!nothing.empty()) Notice(nothing);
    }
    if (job_.find() == v1::FIND_PATH) Notice(DescribeConvergence(campaign_));
    RETURN_IF_ERROR(earlier);
    if (!stands) {
      return absl::DataLossError(
          "a faulty device's work was done again after its rows were printed, so they are wrong: "
          "the same command prints the right answer from the ledger");
    }
    if (refuted_by.empty()) return absl::OkStatus();
    return absl::DataLossError("the answer is wrong: its records lack the known start " +
                               refuted_by);
  }

 private:
  // Other campaigns answer the first part of the job.
  bool HasEarlierParts() const {
    return FromDecimal(campaign_.collatz().from()) > question_->scope().lo;
  }

  // An audit during the search can void a device's older work.
  absl::Status CheckEarlierParts(OperatorApi& api) const {
    if (!HasEarlierParts()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const v1::StatusResponse status, api.GetStatus({}));
    for (const v1::Frontier& frontier : FrontiersOf(*question_, status)) {
      if (FromDecimal(frontier.from()) <= question_->scope().lo &&
          FromDecimal(frontier.verified_to()) >= FromDecimal(campaign_.collatz().from())) {
        return absl::OkStatus();
      }
    }
    return absl::DataLossError(
        absl::StrCat("the answer may be wrong, since the ledger is no longer verified up to ",
                     campaign_.collatz().from(), ": the same command does that work again"));
  }

  // The campaign may reach further than this search asks.
  bool Reaches(const std::string& frontier) const {
    return FromDecimal(frontier) >=
           FromDecimal(job_.has_tasks() ? campaign_.collatz().to() : job_.to());
  }

  absl::Status ServeAndWork(Coordinator& coordinator, const DataFolder& folder,
                            std::vector<WorkerDevice> devices) {
    ASSIGN_OR_RETURN(const std::string token, coordinator.AdoptLocalOwner());
    coordinator.FocusOn(campaign_.id(), question_->scope().hi);
    GrpcServerOptions server_options;
    server_options.folder = folder;
    ASSIGN_OR_RETURN(const auto server, GrpcServer::Start(coordinator, server_options));
    const Invitation invitation{server->endpoint(), token};

    WorkerOptions options;
    options.campaign_id = campaign_.id();
    options.duty = duty_;
    options.exit_when_idle = true;
    options.logs_standing = false;
    pool_.emplace(
        std::move(devices), [&] { return MakeWorkerClient(invitation); }, options,
        [this] { interruption_.Wake(); });
    absl::Status followed = Follow(*MakeOperatorClient(invitation));
    progress_.Clear();
    pool_->Stop();
    followed.Update(pool_->Wait());
    return followed;
  }

  absl::Status Follow(OperatorApi& api) {
    while (!IsAnswered()) {
      if (interruption_.AwaitStop(Interruption::Clock::now() + kSearchRefresh)) {
        return absl::CancelledError("interrupted; the same command goes on from here");
      }
      if (pool_->finished()) break;
      // The coordinator logs its own troubles, such as a full disk, and the search outlasts them.
      if (!Refresh(api).ok()) continue;
      progress_.Clear();
      absl::Status printed = PrintVerified(api);
      if (!printed.ok() && !absl::IsResourceExhausted(printed)) return printed;
      progress_.Show(campaign_);
    }
    return absl::OkStatus();
  }

  absl::Status Refresh(OperatorApi& api) {
    ASSIGN_OR_RETURN(const v1::StatusResponse status, lists::ReadStatus(&api, campaign_.id()));
    campaign_ = status.campaigns(0);
    return absl::OkStatus();
  }

  absl::Status PrintVerified(OperatorApi& api) {
    return printer_.PrintBelow(api, campaign_.collatz().tasks_verified_to());
  }

  absl::Status WhyStoppedShort() const {
    std::string reason = pool_->LastDecline();
    if (campaign_.state() != "running") reason = "its campaign is " + campaign_.state();
    return absl::AbortedError("the search cannot go on: " +
                              (reason.empty() ? campaign_.holdup() : reason));
  }

  Interruption& interruption_;
  const double duty_;
  const v1::CollatzJob job_;
  v1::Campaign campaign_;
  const std::shared_ptr<const collatz::Question> question_;
  RecordPrinter printer_;
  SearchProgress progress_;
  std::optional<WorkerPool> pool_;
};

absl::Status RunSearch(const SearchOptions& options) {
  if (!options.job.to.given() && !options.job.block.ids.given()) {
    return absl::InvalidArgumentError(
        "--to is required: say where the search ends, or give --block");
  }
  ASSIGN_OR_RETURN(v1::SubmitRequest request, ParseCollatzRequest(options.job));
  const v1::Find find = request.job().collatz().find();
  if (*options.format == "legacy" && (find == v1::FIND_PATH || find == v1::FIND_GLIDE)) {
    return options.format.Refuse("Knockel's lines hold only delays");
  }
  request.set_reuse(true);
  request.set_skip_answered(true);
  DataFolder folder;
  ASSIGN_OR_RETURN(folder.root, options.DataFolder());
  if (*options.dry_run) {
    ExitWhenStopped();
    ASSIGN_OR_RETURN(
        const v1::Campaign planned,
        AskDryRun(Coordinator::Open({.ledger = folder.Ledger(), .mode = AccessMode::kRead}),
                  request));
    ASSIGN_OR_RETURN(const double speed,
                     planned.dry_run().stages().empty() ? 0.0 : MeasureSpeed(*options.device));
    return PrintDryRun(*options.format, planned, speed * *options.duty, "this machine");
  }
  Interruption interruption;
  std::vector<WorkerDevice> devices;
  const auto choose_devices = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(devices, ChooseDevices(*options.device,
                                            {.kinds = {"collatz"}, .tests_engines_ahead = false}));
    return absl::OkStatus();
  };
  // Bad input must leave the ledger alone, but an answer that is in it needs no device.
  const bool is_first = !os::Exists(folder.Ledger());
  if (options.device.given() || is_first) RETURN_IF_ERROR(choose_devices());
  // A GPU takes longer to open than the ledger and the keys take to make.
  if (is_first) std::ranges::for_each(devices, StartOpening);

  ASSIGN_OR_RETURN(FolderLock lock, FolderLock::Take(folder));
  RETURN_IF_ERROR(lock.Announce(FolderLock::Purpose::kSearch));
  RETURN_IF_ERROR(PrepareDataFolder(folder, AccessMode::kServe));
  CoordinatorOptions opening;
  opening.ledger = folder.Ledger();
  opening.policy.requests_per_second_per_owner = kNoRateLimit;
  const std::time_t started = std::time(nullptr);
  ASSIGN_OR_RETURN(auto coordinator, Coordinator::Open(opening));
  ASSIGN_OR_RETURN(auto log,
                   EventFeed::ToLog(*coordinator, started, EventFeed::Logged::kFindsAndFaults));
  ASSIGN_OR_RETURN(v1::Campaign campaign, coordinator->Submit(request));

  LocalSearch search(options, interruption, request.job().collatz(), std::move(campaign));
  if (search.IsAnswered()) return search.Finish(*coordinator);
  if (devices.empty()) RETURN_IF_ERROR(choose_devices());
  absl::Status outcome = search.Compute(*coordinator, folder, std::move(devices));
  log.reset();
  outcome.Update(search.Finish(*coordinator));
  coordinator.reset();
  ExitWithoutUnwinding(outcome);
}

}  // namespace

Command SearchCommand() {
  return {.name = "search",
          .summary = "Find the delay, class, path or glide records in a range, on this machine",
          .details =
              "Progress is kept in the ledger in --data, so the same command resumes after "
              "an interruption, and a larger --to extends the search.",
          .examples = {"search --to 1e11", "search --find class --to 1e11",
                       "search --find path --to 1e11", "search --from 2^64 --to 2^64+2^40",
                       "search --to 1e7 --min-delay 600", "search --block 0 --tasks 0..5"},
          .extra_formats = {"legacy"},
          .run = RunSearch,
          .takes_device = true};
}

}  // namespace hailstone::cli
