#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "hailstone/v1/worker.pb.h"
#include "tests/fuzz/fuzz_target.h"

namespace hailstone {
namespace {

void Feed(uint64_t selector, const std::string& input) {
  const std::string bytes = static_cast<char>(selector) + input;
  ASSERT_NO_THROW(
      LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()))
      << testing::PrintToString(bytes);
}

TEST(SeededInputsTest, NumbersBreakNoInvariant) {
  const std::string alphabet = "0123456789019e^*+-.,_x() ";
  std::mt19937_64 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    while (random() % 8 != 0) text += alphabet[random() % alphabet.size()];
    Feed(3, text);
  }
}

TEST(SeededInputsTest, ReportsBreakNoInvariant) {
  std::mt19937_64 random(1);
  const auto sometimes = [&] { return random() % 4 == 0; };
  const auto edgy = [&] {
    return random() % 2 == 0 ? random() % 20 : ~uint64_t{0} >> random() % 64;
  };
  for (int round = 0; round < 1500; ++round) {
    v1::ReportRequest report;
    v1::Progress& progress = *report.mutable_progress();
    if (sometimes()) progress.set_end_task(edgy());
    if (sometimes()) progress.set_count(edgy());
    if (sometimes()) progress.mutable_timings()->set_working_seconds(std::bit_cast<double>(edgy()));
    if (sometimes()) progress.mutable_collatz()->add_witnesses(std::to_string(14'930'000 + edgy()));
    if (sometimes())
      progress.mutable_collatz()->add_hits()->set_n(std::to_string(14'934'241 + edgy()));
    if (sometimes()) progress.mutable_benchmark()->set_digest(edgy());
    if (sometimes()) report.set_declined("no");
    report.set_hand_back(sometimes());
    Feed(random() % 3 + 4 * (random() % 2), report.SerializeAsString());
  }
}

}  // namespace
}  // namespace hailstone
