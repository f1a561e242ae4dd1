#include "common/questions/question.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/collatz/codec.h"
#include "common/collatz/layout.h"

namespace hailstone::collatz {

const char* NameOf(v1::Find find) {
  static constexpr std::array kNames = {"delay", "class", "path", "glide"};
  return v1::Find_IsValid(find) ? kNames.at(find) : "unknown";
}

v1::Engine UsualEngineFor(v1::Find find) {
  if (find == v1::FIND_PATH) return v1::ENGINE_PATH;
  if (find == v1::FIND_GLIDE) return v1::ENGINE_GLIDE;
  return find == v1::FIND_CLASS ? v1::ENGINE_CENSUS : v1::ENGINE_BOUNDED;
}

mpz_class ScoreIn(const v1::Record& record, Quantity quantity) {
  if (quantity == Quantity::kDelay) return record.delay();
  if (quantity == Quantity::kShortcutDelay) return record.shortcut_delay();
  if (quantity == Quantity::kGlide) return record.glide();
  if (quantity == Quantity::kShortcutGlide) return record.shortcut_glide();
  mpz_class peak;
  return peak.set_str(record.peak(), 10) == 0 ? peak : 0;
}

Plan Question::LayOut(Uint128 lo, const RecordsBelow& known) const {
  // No bound can be had from a table that ends below the floor, or if even 1 has been withheld.
  const bool stranded = (known.has_gap && known.frontier <= kDefaultFloor) ||
                        known.stairs.empty() || known.stairs.front().n != 1;
  return LayOutBlock(lo, scope_.hi, stranded ? Engine::kExhaustive : scope_.engine);
}

std::optional<Delays> Question::Evaluate(Uint128 n, const Plan& plan) const {
  return DelaysOf(n, plan.step_budget);
}

void Question::LeanOn(const RecordsBelow& known, Plan& plan) {
  if (plan.engine != Engine::kBounded) return;
  plan.staircase = {AsStairs(known.stairs), known.frontier};
  std::erase_if(plan.staircase.stairs,
                [&](const Stair& stair) { return stair.n >= known.frontier; });
}

std::string Question::DescribeMethod() const {
  return absl::StrCat("in ", NameOf(scope_.steps), " steps",
                      scope_.engine == Engine::kExhaustive ? ", by the exhaustive engine" : "");
}

absl::StatusOr<Scope> ReadScope(const v1::CollatzJob& job) {
  if (!v1::Steps_IsValid(job.steps()) || !v1::Engine_IsValid(job.engine())) {
    return absl::InvalidArgumentError("the job names an unknown engine or step convention");
  }
  Scope scope{.steps = FromProto(job.steps()), .engine = FromProto(job.engine())};
  if (!job.from().empty()) {
    ASSIGN_OR_RETURN(scope.lo, WideField("--from", job.from()));
  }
  if (!job.to().empty()) {
    ASSIGN_OR_RETURN(scope.hi, WideField("--to", job.to()));
  }
  if (scope.lo == 0) return absl::InvalidArgumentError("--from must be at least 1");
  if (scope.lo >= kStartLimit || scope.hi > kStartLimit) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%s is past the limit: starts must be below 2^96",
                        scope.lo >= kStartLimit ? "--from" : "--to"));
  }
  if (scope.lo < scope.hi) return scope;
  return absl::InvalidArgumentError(absl::StrFormat(
      "the range is %s: --to (%s) must be above --from (%s)",
      scope.lo == scope.hi ? "empty" : "reversed", ToDecimal(scope.hi), ToDecimal(scope.lo)));
}

}  // namespace hailstone::collatz
