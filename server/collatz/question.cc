#include "server/collatz/question.h"

#include "absl/strings/str_format.h"
#include "common/collatz/codec.h"
#include "common/collatz/delay.h"
#include "common/collatz/layout.h"
#include "common/collatz/listing_size.h"

namespace hailstone::collatz {
namespace {

// About a gigabyte of ledger.
constexpr double kMaxListingSize = 1e7;

absl::Status CheckListingSize(double size, const char* flag) {
  if (size <= kMaxListingSize) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("the listing would hold about %.0e starts, past the limit of %.0f: raise %s "
                      "or narrow the range",
                      size, kMaxListingSize, flag));
}

// A table can be checked for false entries, though not for missing ones.
absl::Status CheckPublished(const v1::Staircase& message, Steps steps) {
  ASSIGN_OR_RETURN(const Staircase published, FromProto(message));
  if (published.stairs.empty() || published.stairs.front().n != 1) {
    return absl::InvalidArgumentError("the published records must start with 1");
  }
  for (const Stair& stair : published.stairs) {
    const std::optional<Delays> delays = DelaysOf(stair.n, kDefaultStepBudget);
    if (!delays || delays->In(steps) != stair.delay) {
      return absl::InvalidArgumentError(
          absl::StrFormat("the published record %s does not have a %s delay of %d",
                          ToDecimal(stair.n), NameOf(steps), stair.delay));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Question> ReadSelection(const v1::CollatzJob& job) {
  if (!job.from().empty() || !job.to().empty() || job.has_min_delay() || job.has_published()) {
    return absl::InvalidArgumentError(
        "--block does not go with --from, --to, --min-delay or --published");
  }
  const v1::TaskSelection& selection = job.tasks();
  RETURN_IF_ERROR(ValidateSelection(selection));
  const Plan first = PlanTask(selection, *FromDecimal(selection.first_block()));
  const Plan last = PlanTask(selection, *FromDecimal(selection.last_block()));
  const double share = static_cast<double>(selection.last_task() - selection.first_task() + 1) /
                       static_cast<double>(first.geometry.TaskCount());
  RETURN_IF_ERROR(CheckListingSize(
      share * EstimateListingSize(first.lo, last.hi, first.steps, first.min_delay), "--steps-max"));
  return Question{first.steps, first.engine, first.min_delay, selection, first.lo, last.hi};
}

absl::Status ReadRange(const v1::CollatzJob& job, Question& question) {
  if (!job.from().empty()) {
    ASSIGN_OR_RETURN(question.lo, WideField("--from", job.from()));
  }
  if (!job.to().empty()) {
    ASSIGN_OR_RETURN(question.hi, WideField("--to", job.to()));
  }
  if (question.lo == 0) return absl::InvalidArgumentError("--from must be at least 1");
  if (question.lo >= kStartLimit || question.hi > kStartLimit) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%s is past the limit: starts must be below 2^96",
                        question.lo >= kStartLimit ? "--from" : "--to"));
  }
  if (question.lo < question.hi) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("the range is %s: --to (%s) must be above --from (%s)",
                      question.lo == question.hi ? "empty" : "reversed", ToDecimal(question.hi),
                      ToDecimal(question.lo)));
}

}  // namespace

absl::StatusOr<Question> ReadQuestion(const v1::CollatzJob& job) {
  if (job.has_tasks()) return ReadSelection(job);
  if (!v1::Steps_IsValid(job.steps()) || !v1::Engine_IsValid(job.engine())) {
    return absl::InvalidArgumentError("the job names an unknown engine or step convention");
  }
  Question question;
  question.steps = FromProto(job.steps());
  question.engine = FromProto(job.engine());
  RETURN_IF_ERROR(ReadRange(job, question));
  if (job.has_published()) RETURN_IF_ERROR(CheckPublished(job.published(), question.steps));
  if (!job.has_min_delay()) return question;

  question.min_delay = job.min_delay();
  if (job.min_delay() > kDefaultStepBudget) {
    return absl::InvalidArgumentError(
        absl::StrFormat("--min-delay is past the limit of %d", kDefaultStepBudget));
  }
  if (job.to().empty()) return absl::InvalidArgumentError("--min-delay needs --to");
  RETURN_IF_ERROR(CheckListingSize(
      EstimateListingSize(question.lo, question.hi, question.steps, job.min_delay()),
      "--min-delay"));
  return question;
}

}  // namespace hailstone::collatz
