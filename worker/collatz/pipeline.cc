#include "worker/collatz/pipeline.h"

#include <array>

namespace hailstone::collatz {

opencl::ProgramSpec ProgramOf(std::initializer_list<std::string> stages, uint32_t group_size) {
  opencl::ProgramSpec spec{
      .files = {"collatz/wide.cl", "collatz/digest.cl", "collatz/batch.cl", "collatz/summary.cl"},
      .defines = {{"GROUP_SIZE", group_size}, {"MAX_SAMPLES", kMaxSamples}}};
  for (const std::string& stage : stages) spec.files.push_back("collatz/" + stage);
  return spec;
}

BatchArguments ArgumentsOf(const Order& order, const Batch& batch, const BatchLimits& limits) {
  const Plan& plan = order.plan;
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
          .windows = 0,
          .odd_weight = plan.steps == Steps::kStandard ? 1U : 0U,
          .min_delay = IsDescent(plan.engine) ? UINT32_MAX : plan.min_delay,
          .step_budget = plan.step_budget,
          .sieved_capacity = limits.sieved_capacity,
          .survivor_capacity = limits.survivor_capacity,
          .finding_capacity = kFindingCapacity,
          .nonce = batch.nonce,
          .sample_bits = batch.sample_bits,
          .first_sample = 0,
          .halvings = order.DeviceHalvings()};
}

}  // namespace hailstone::collatz
