// What Knockel's program reports for chosen tasks of chosen blocks.
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/collatz/codec.h"
#include "common/collatz/layout.h"
#include "common/collatz/listing_size.h"
#include "common/questions/questions.h"

namespace hailstone::collatz {
namespace {

class TaskListing final : public Question {
 public:
  TaskListing(Scope scope, v1::TaskSelection selection)
      : Question(scope), selection_(std::move(selection)) {}

  std::string Describe(const std::string& /*range*/) const override {
    return absl::StrCat("tasks ", selection_.first_task(), "..", selection_.last_task(),
                        " of blocks ", selection_.first_block(), "..", selection_.last_block());
  }

  std::string Key() const override { return selection_.SerializeAsString(); }

  absl::Status CheckSize() const override {
    const Scope& all = scope();
    return CheckListingSize(
        CoveredShare() * EstimateListingSize(all.lo, all.hi, all.steps, *ListedDelay()),
        "--steps-max");
  }

  bool LeansOnRecords() const override { return false; }

  Plan LayOut(Uint128 lo, const RecordsBelow& /*known*/) const override {
    return PlanTask(selection_, lo / FromProto(selection_.geometry()).BlockSize());
  }

  void CompletePlan(Plan& /*plan*/, const RecordsBelow& /*known*/) const override {}

  bool IsAnsweredBy(const Plan& plan, const RecordsBelow& known) const override {
    Plan asked = LayOut(plan.lo, known);
    asked.lists_witnesses = plan.lists_witnesses;
    return plan == asked;
  }

  std::optional<TaskRange> ChosenTasks() const override {
    return TaskRange{static_cast<int64_t>(selection_.first_task()),
                     static_cast<int64_t>(selection_.last_task()) + 1};
  }

  double CoveredShare() const override {
    return static_cast<double>(ChosenTasks()->size()) /
           static_cast<double>(FromProto(selection_.geometry()).TaskCount());
  }

  std::optional<uint32_t> ListedDelay() const override { return selection_.steps_max() + 1; }

 private:
  v1::TaskSelection selection_;
};

}  // namespace

QuestionOr ReadChosenTasks(const v1::CollatzJob& job) {
  if (!job.has_tasks()) return nullptr;
  if (!job.from().empty() || !job.to().empty() || job.has_min_delay() || job.has_published()) {
    return absl::InvalidArgumentError(
        "--block does not go with --from, --to, --min-delay or --published");
  }
  const v1::TaskSelection& selection = job.tasks();
  RETURN_IF_ERROR(ValidateSelection(selection));
  const Plan first = PlanTask(selection, *FromDecimal(selection.first_block()));
  const Plan last = PlanTask(selection, *FromDecimal(selection.last_block()));
  return std::make_shared<TaskListing>(Scope{first.steps, first.engine, first.lo, last.hi},
                                       selection);
}

}  // namespace hailstone::collatz
