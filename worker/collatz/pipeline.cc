#include "worker/collatz/pipeline.h"

#include <algorithm>
#include <array>

namespace hailstone::collatz {

opencl::ProgramSpec ProgramOf(std::initializer_list<std::string> stages, uint32_t group_size,
                              uint32_t window) {
  opencl::ProgramSpec spec{.files = {"collatz/wide.cl", "collatz/batch.cl", "collatz/summary.cl"},
                           .defines = {{"GROUP_SIZE", group_size},
                                       {"WINDOW", window},
                                       {"CLASSES", kClasses},
                                       {"MAX_SAMPLES", kMaxSamples},
                                       {"SAMPLE_WINDOW", kSampleWindow}}};
  for (const std::string& stage : stages) spec.files.push_back("collatz/" + stage);
  return spec;
}

uint64_t CountOfA(Uint128 lo, Uint128 hi, uint32_t k) {
  return static_cast<uint64_t>(((hi - 1) >> k) - (lo >> k) + 1);
}

uint32_t WindowCount(Uint128 lo, Uint128 hi, uint32_t k, uint32_t window) {
  return static_cast<uint32_t>((CountOfA(lo, hi, k) - 1) / (uint64_t{9} * window) + 1);
}

uint64_t MostItems(const Plan& plan, uint32_t window) {
  return (uint64_t{1} << 31) / 9 / WindowCount(plan.lo, plan.hi, plan.geometry.k, window);
}

BatchArguments ArgumentsOf(const Plan& plan, const Batch& batch, const BatchLimits& limits,
                           uint32_t window) {
  // 2^-k mod 9 has period 6.
  static constexpr std::array<uint32_t, 6> kInverses = {1, 5, 7, 8, 4, 2};
  const uint32_t k = plan.geometry.k;
  const Uint128 first_a = batch.lo >> k;
  const Uint128 b_mask = (Uint128{1} << k) - 1;
  return {.first_a = Wide::Of(first_a),
          .lo_b = static_cast<uint64_t>(batch.lo & b_mask),
          .hi_b = static_cast<uint64_t>(batch.hi & b_mask),
          .first_b = 0,
          .a_count = static_cast<uint32_t>((batch.hi >> k) - first_a),
          .k = k,
          .first_mod9 = static_cast<uint32_t>((first_a << k) % 9),
          .inverse_mod9 = kInverses[k % 6],
          .remainders = plan.mod9 ? 5U : 9U,
          .windows = WindowCount(batch.lo, batch.hi, k, window),
          .odd_weight = plan.steps == Steps::kStandard ? 1U : 0U,
          .min_delay = IsDescent(plan.engine) ? UINT32_MAX : plan.min_delay,
          .step_budget = plan.step_budget,
          .residue_capacity = limits.residue_capacity,
          .survivor_capacity = limits.survivor_capacity,
          .finding_capacity = kFindingCapacity,
          .nonce = batch.nonce,
          .sample_bits = batch.sample_bits,
          .first_sample = 0,
          .padding = 0};
}

}  // namespace hailstone::collatz
