#include "worker/collatz/batch_checks.h"

#include <array>
#include <bit>

#include "absl/strings/str_cat.h"

namespace hailstone::collatz {

uint32_t Scramble(uint32_t key, uint64_t value) {
  const uint32_t product = (key + static_cast<uint32_t>(value)) * 0x9e3779b1U;
  const uint32_t again = (product ^ product >> 15) * 0x9e3779b1U;
  return again ^ again >> 16;
}

uint32_t DigestOfStart(uint32_t key, Wide n) {
  return Scramble(Scramble(Scramble(key, n.low), n.low >> 32), n.high ^ n.high >> 32);
}

uint32_t DigestOfRow(uint32_t nonce, uint64_t name) {
  return Scramble(Scramble(nonce, name), name >> 32);
}

std::pair<uint32_t, uint32_t> LaunchedBatch::Strata(uint32_t units) const {
  if (units == 0) return {0, 0};
  const uint32_t shift =
      std::max<uint32_t>(std::bit_width(units - 1), arguments.sample_bits) - arguments.sample_bits;
  return {units >> shift, ((units - 1) >> shift) + 1};
}

void LaunchedBatch::RequireSamples(bool present) {
  if (!present) throw opencl::WrongResult("the device left out a sample of its work");
}

void CheckStagesRan(const Batch& batch, const BatchSummary& summary, size_t count) {
  static constexpr std::array<const char*, 3> kStages = {"sieve", "test", "last pass"};
  for (size_t stage = 0; stage < count; ++stage) {
    if (summary.nonces[stage] == batch.nonce) continue;
    throw opencl::WrongResult(
        absl::StrCat("the device skipped a batch's ", kStages[stage], ", or lost its answer"));
  }
}

void CheckAnswerArrived(uint32_t nonce, const BatchSummary& summary,
                        std::span<const Finding> findings) {
  uint32_t digest = 0;
  for (const Finding& finding : findings) digest += DigestOfStart(nonce + finding.kinds, finding.n);
  if (digest != summary.finding_digest) {
    throw opencl::WrongResult("the device lost or miscounted its findings");
  }
  for (const Totals& totals : {summary.tested, summary.finished}) {
    if (totals.seal == totals.checksum * (2 * uint64_t{nonce} + 1) + totals.count) continue;
    throw opencl::WrongResult("the device misadded its count or its checksum");
  }
}

SumsChecker::SumsChecker(const Order& order, std::span<const Finding> findings) : order_(order) {
  kinds_.reserve(findings.size());
  for (const Finding& finding : findings) kinds_.emplace_back(finding.n.value(), finding.kinds);
  std::ranges::sort(kinds_);
}

void SumsChecker::Check(const SumsSample& sample, uint32_t length, Uint128 stride) const {
  uint64_t count = 0;
  uint64_t checksum = 0;
  Uint128 n = sample.first.value();
  for (uint32_t i = 0; i < length; ++i, n += stride) {
    const uint32_t kinds = ReportedKinds(n);
    if (kinds == Finding::kDeferred) continue;
    const std::optional<Delays> delays = DelaysOf(n, order_.plan.step_budget);
    if (!delays || kinds != KindsOf(order_, n, *delays)) return ConfirmPath(false, n);
    ++count;
    checksum += ChecksumOf(order_.plan, n, *delays);
  }
  if (count != sample.count || checksum != sample.checksum) {
    throw opencl::WrongResult("the device miscomputed the paths from " +
                              ToDecimal(sample.first.value()) + " on");
  }
}

uint32_t SumsChecker::ReportedKinds(Uint128 n) const {
  const auto found = std::ranges::lower_bound(kinds_, std::pair(n, 0U));
  return found != kinds_.end() && found->first == n ? found->second : 0;
}

void ConfirmNothingLost(bool agree) {
  if (!agree) throw opencl::WrongResult("the device lost work between two kernels");
}

void ConfirmPath(bool right, Uint128 n) {
  if (!right) throw opencl::WrongResult("the device miscomputed the path of " + ToDecimal(n));
}

void ConfirmResidue(bool right, uint64_t b) {
  if (!right) throw opencl::WrongResult(absl::StrCat("the device miscomputed the residue ", b));
}

void ConfirmCount(const char* what, uint64_t counted, uint64_t expected) {
  if (counted == expected) return;
  throw opencl::WrongResult(absl::StrCat("the device skipped or miscounted work: ", counted, " ",
                                         what, " where there are ", expected));
}

uint32_t KindsOf(const Order& order, Uint128 n, const Delays& delays) {
  const Plan& plan = order.plan;
  const bool is_hit = !IsDescent(plan.engine) && delays.In(plan.steps) >= plan.min_delay;
  return (is_hit ? Finding::kHit : 0) |
         (IsSampled(n, delays.shortcut, order.DeviceHalvings()) ? Finding::kWitness : 0);
}

uint64_t ChecksumOf(const Plan& plan, Uint128 n, const Delays& delays) {
  return static_cast<uint64_t>(n) * (delays.In(plan.steps) + 1);
}

}  // namespace hailstone::collatz
