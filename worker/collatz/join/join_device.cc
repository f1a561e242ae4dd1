#include "worker/collatz/join/join_device.h"

#include <algorithm>

#include "common/collatz/iterate.h"
#include "common/collatz/live_residues.h"
#include "worker/collatz/batch_checks.h"

namespace hailstone::collatz {
namespace {

constexpr uint32_t kRuleSteps = kMaxRuleSteps + 1;
// As the kernels' tables of powers.
constexpr uint32_t kPowers = 64;

enum class ScanPass : uint32_t { kSumTiles, kOneTile, kTiles };

std::vector<Wide> TableOf(Uint128 (*power)(uint32_t)) {
  std::vector<Wide> table(kPowers);
  for (uint32_t exponent = 0; exponent < kPowers; ++exponent) {
    table[exponent] = Wide::Of(power(exponent));
  }
  return table;
}

}  // namespace

opencl::ProgramSpec JoinProgram(Engine engine, const Tuning& tuning,
                                const opencl::DeviceInfo& device) {
  opencl::ProgramSpec spec = ProgramOf(
      {"join/rules.cl", "join/batch.cl", "join/jumps.cl", "join/lists.cl", "join/sieve.cl",
       "join/lookup.cl", "join/passes.cl", "join/test.cl", "join/finish.cl"},
      tuning.group_size);
  spec.defines.insert({{"CEILING", HasCeiling(engine) ? 1 : 0},
                       {"MERGES", engine == Engine::kGlide ? 0 : 1},
                       {"FLYER_STEPS", kFlyerSteps},
                       {"RULE_STEPS", kRuleSteps},
                       {"CLASSES", kRowClasses},
                       {"SHARE", kShare},
                       {"JUMP_STEPS", tuning.jump_steps},
                       {"LEVEL_SCALE", kLevelScale},
                       {"LEVEL_ODD", kLevelOdd},
                       {"TAIL_PARTS", kMostTailSteps + 1},
                       {"MAX_COLUMN_STEPS", kMaxColumnSteps},
                       {"FIRST_SIFT", tuning.first_sift},
                       {"SECOND_SIFT", tuning.second_sift},
                       {"FOLLOW_JUMPS", tuning.follow_jumps},
                       {"MAX_TURNS", MaxTurns(tuning)},
                       {"INLINE_PTX", device.nvidia_capability > 0 ? 1 : 0}});
  return spec;
}

JoinKernels::JoinKernels(const opencl::Program& program)
    : scan(program.MakeKernel("Scan")),
      list_heads(program.MakeKernel("ListHeads")),
      sort_heads(program.MakeKernel("SortHeads")),
      list_tails(program.MakeKernel("ListTails")),
      sieve_slice(program.MakeKernel("SieveSlice")),
      sieve_residues(program.MakeKernel("SieveResidues")),
      mark_columns(program.MakeKernel("MarkColumns")),
      list_columns(program.MakeKernel("ListColumns")),
      make_columns(program.MakeKernel("MakeColumns")),
      test(program.MakeKernel("Test")),
      finish(program.MakeKernel("Finish")) {}

JoinDevice::JoinDevice(opencl::Device& given, opencl::Queue& given_queue,
                       const Tuning& given_tuning)
    : device(given), queue(given_queue), tuning(given_tuning) {}

void JoinDevice::Load(const Order& order) {
  Key key{order.tables, order.last_step(), order.plan.hi};
  if (key_ == key) return;
  // Nothing else changes the jumps, and each write costs three waits for the device.
  const bool has_same_merges = key_ && key_->tables.merges == order.tables.merges;
  key_.reset();
  const auto write = [this](auto& buffer, const auto& table) {
    Reserve(buffer, table.size());
    WriteChecked(queue, buffer, table);
  };
  std::vector<uint32_t> all_rules;
  for (const auto* table : {&order.tables.need, &order.tables.ceiling, &order.tables.stair_need}) {
    const size_t end = all_rules.size() + kRuleSteps;
    all_rules.insert(all_rules.end(), table->begin(), table->end());
    all_rules.resize(end);
  }
  write(rules, all_rules);
  course.emplace(order, tuning.jump_steps);
  write(hurdles, course->hurdles);
  if (!has_same_merges) {
    write(jumps, course->jumps);
    write(powers, TableOf(PowerOfThree));
    write(thirds, TableOf(PowerOfAThird));
  }
  key_ = std::move(key);
}

void JoinDevice::Scan(const opencl::Buffer<uint32_t>& values, uint32_t count,
                      std::vector<opencl::Event>& launches) {
  constexpr uint32_t kMostTiles = 1 << 14;
  const uint32_t group = tuning.group_size;
  const auto parts = [](uint32_t total, uint32_t each) { return (total + each - 1) / each; };
  const auto scan = [&](ScanPass pass, const auto& buffer, uint32_t fours, uint32_t share) {
    launches.push_back(queue.Launch(kernels->scan, Items(parts(fours, share)), pass, buffer, fours,
                                    share, tiles_));
  };
  Reserve(tiles_, kMostTiles);
  const uint32_t fours = parts(count, 4);
  if (fours <= group * kShare) return scan(ScanPass::kOneTile, values, fours, parts(fours, group));
  const uint32_t share = std::max(kShare / 2, parts(fours, group * kMostTiles));
  const uint32_t tile_fours = parts(parts(fours, group * share), 4);
  scan(ScanPass::kSumTiles, values, fours, share);
  scan(ScanPass::kOneTile, tiles_, tile_fours, parts(tile_fours, group));
  scan(ScanPass::kTiles, values, fours, share);
}

}  // namespace hailstone::collatz
