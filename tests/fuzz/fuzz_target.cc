#include "tests/fuzz/fuzz_target.h"

#include <array>
#include <cmath>

#include "common/benchmark/job.h"
#include "common/input/number.h"
#include "server/ledger/failure.h"
#include "tests/model/model_device.h"
#include "tests/model/rig.h"

namespace hailstone {
namespace {

void Require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

void FuzzNumber(const std::string& text) {
  const absl::StatusOr<mpz_class> number = ParseNumber(text);
  if (!number.ok())
    return Require(absl::IsInvalidArgument(number.status()), number.status().ToString());
  Require(BitsIn(*number) <= kMaxNumberBits, "a number is past the limit");
  if (text.size() > 64 || BitsIn(*number) > 64) return;
  Require(Must(ParseNumber(number->get_str())) == *number, "a number does not read back");
}

// A coordinator with one lease out, and an honest report on it for the input to distort.
class ReportTarget {
 public:
  enum Kind { kWitnesses, kChecksum, kBenchmark };

  explicit ReportTarget(Kind kind)
      : rig_({.task_bits = 4,
              .witness_limits = {.per_block = kind == kWitnesses ? 1e30 : 0},
              .requests_per_second_per_owner = 1e18}) {
    if (kind == kBenchmark) {
      LeaseBenchmark();
      return;
    }
    rig_.Submit(job_);
    lease_ = rig_.Take(member_);
    honest_ = ModelDevice().Compute(lease_, TasksOf(lease_));
  }

  void Fuzz(bool start_honest, const std::string& bytes) {
    v1::ReportRequest report = ReportOf(lease_, 0, start_honest ? honest_ : v1::Progress());
    const google::protobuf::LogSilencer about_bad_text;
    if (!report.MergeFromString(bytes)) return;
    // Undone afterwards, so that an input does the same whatever came before it.
    const absl::Status undone = rig_->Batch([&] {
      const absl::Status status = ExamineAndReport(*rig_, member_.token, report).status();
      Require(status.ok() || absl::IsInvalidArgument(status), status.ToString());
      CheckLedgerState();
      throw Failure(absl::AbortedError("undo"));
    });
    Require(absl::IsAborted(undone), undone.ToString());
  }

 private:
  void LeaseBenchmark() {
    v1::SubmitRequest request;
    request.mutable_job()->mutable_benchmark()->add_runs()->mutable_radix_sort()->set_n(100);
    Must(rig_->Submit(request));
    lease_ = rig_.Take(member_);
    honest_.set_end_task(1);
    *honest_.mutable_benchmark() =
        *benchmark::CheapReference(benchmark::WithDefaults(lease_.benchmark()));
    *honest_.mutable_benchmark()->mutable_ran() = benchmark::WithDefaults(lease_.benchmark());
    honest_.mutable_benchmark()->set_verified(true);
  }

  void CheckLedgerState() {
    const v1::Campaign campaign = rig_.Campaign();
    Require(campaign.work_done() <= campaign.work_total(), "more is done than was asked for");
    Require(std::isfinite(campaign.rate()), "the rate is not a number");
    if (!campaign.has_collatz()) return;
    const std::vector<Uint128> records = rig_.Records();
    Require(records.empty() || records == NaiveAnswer(job_), "a false record is stored");
  }

  v1::CollatzJob job_ = RangeJob(14'930'000, 14'940'000);
  Rig rig_;
  Member member_ = rig_.Join("ann");
  v1::Lease lease_;
  v1::Progress honest_;
};

}  // namespace
}  // namespace hailstone

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using hailstone::ReportTarget;
  if (size == 0) return 0;
  const std::string input(data + 1, data + size);
  static std::array<ReportTarget, 3> targets = {ReportTarget(ReportTarget::kWitnesses),
                                                ReportTarget(ReportTarget::kChecksum),
                                                ReportTarget(ReportTarget::kBenchmark)};
  if (const size_t target = data[0] % 4; target < targets.size()) {
    targets[target].Fuzz(/*start_honest=*/(data[0] & 4) != 0, input);
  } else {
    hailstone::FuzzNumber(input);
  }
  return 0;
}
