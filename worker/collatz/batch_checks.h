// The checks on a device's work that both engines share; docs/algorithm.md gives their plan. All
// are exact, so a sound device passes them always. They throw opencl::WrongResult.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "common/collatz/delay.h"
#include "worker/collatz/pipeline.h"

namespace hailstone::collatz {

// A batch as its kernels were given it.
struct LaunchedBatch {
  Batch batch;
  BatchArguments arguments;

  // The samples that a kernel owes of this many units of work.
  template <typename Sample>
  std::span<const Sample> Owed(const std::array<Sample, kMaxSamples>& samples,
                               uint32_t units) const {
    const std::span<const Sample> all = std::span(samples).subspan(arguments.first_sample);
    const auto [whole, begun] = Strata(units);
    RequireSamples(std::ranges::all_of(all.first(whole), &Sample::taken));
    // The unit that is picked from a short last stratum may not exist.
    return all.first(begun > whole && all[whole].taken != 0 ? begun : whole);
  }

 private:
  std::pair<uint32_t, uint32_t> Strata(uint32_t units) const;
  static void RequireSamples(bool present);
};

// These three are as in kernels/collatz/.
uint32_t Scramble(uint32_t key, uint64_t value);
uint32_t DigestOfStart(uint32_t key, Wide n);
uint32_t DigestOfRow(uint32_t nonce, uint64_t name);

// That the first `count` stages ran, on this very batch.
void CheckStagesRan(const Batch& batch, const BatchSummary& summary, size_t count);

// That the findings, count and checksum arrived as the kernels left them.
void CheckAnswerArrived(uint32_t nonce, const BatchSummary& summary,
                        std::span<const Finding> findings);

// Repeats the work on sampled starts, down to 1.
class SumsChecker {
 public:
  SumsChecker(const Order& order, std::span<const Finding> findings);

  // That the `length` starts from the sample's first, all counted, gave its sums and their
  // findings.
  void Check(const SumsSample& sample, uint32_t length, Uint128 stride) const;

 private:
  uint32_t ReportedKinds(Uint128 n) const;

  const Order& order_;
  std::vector<std::pair<Uint128, uint32_t>> kinds_;  // By start.
};

// Writes a table, and reads it back.
template <typename T>
void WriteChecked(opencl::Queue& queue, const opencl::Buffer<T>& to, const std::vector<T>& table) {
  // It differs throughout, so that a read that does nothing cannot pass.
  std::vector<T> held = table;
  for (std::byte& byte : std::as_writable_bytes(std::span(held))) byte = ~byte;
  queue.Write(to, table);
  queue.StartRead(to, held).Wait();
  if (!std::ranges::equal(std::as_bytes(std::span(held)), std::as_bytes(std::span(table)))) {
    throw opencl::WrongResult("the device does not hold a table written to it");
  }
}

// That two kernels' digests of the same work agree.
void ConfirmNothingLost(bool agree);
void ConfirmPath(bool right, Uint128 n);
void ConfirmResidue(bool right, uint64_t b);
// `what` reads like "residues sieved".
void ConfirmCount(const char* what, uint64_t counted, uint64_t expected);

// For a counted start that is not deferred: its kinds of finding, and its part in the checksum.
uint32_t KindsOf(const Order& order, Uint128 n, const Delays& delays);
uint64_t ChecksumOf(const Plan& plan, Uint128 n, const Delays& delays);

}  // namespace hailstone::collatz
