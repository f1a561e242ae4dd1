#include "common/benchmark/definition.h"
#include "common/benchmark/draws.h"
#include "tests/benchmark/benchmarks.h"

namespace hailstone::benchmark {
namespace {

TEST(Draws, BeginAsSplitMix64Does) { EXPECT_EQ(Stream(0, 0).Draw(0), 0xE220A8397B1DCDAF); }

TEST(Jobs, HaveTheirDocumentedDefaults) {
  EXPECT_EQ(Describe(Job("radix_sort {}")), "n=268435456 seed=1 variant=tuned");
  EXPECT_EQ(Describe(Job("remap {}")),
            "n=16777216 levmx=4 origin=0 unit=1 seed=1 variant=density-hash");
  EXPECT_EQ(Describe(Job("tree_search {}")),
            "queries=1048576 dimension=441 branching=10,10,10 noise=524288 seed=1 variant=matrix");
  EXPECT_EQ(Describe(Job("energy {}")),
            "n=4096 epsilon=0.1 precision=fp32 seed=1 variant=parseval");
  EXPECT_EQ(WithDefaults(Job("remap {} variant: 'gpu-hash'")).variant(), "hash1");
}

TEST(Jobs, RefuseBadParametersByName) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"", "no known job"},
      {"radix_sort { n: 2147483649 }", "n must be from 0 to 2147483648"},
      {"radix_sort {} variant: 'bogo'", "variant must be one of tuned, portable"},
      {"radix_sort {} repeats: 1001", "repeats"},
      {"remap { n: 18446744073709551615 }", "n for density-hash"},
      {"remap { n: 65537 } variant: 'brute-force'", "n for brute-force"},
      {"remap { levmx: 0 }", "levmx"},
      {"remap { levmx: 129 }", "n times levmx"},
      {"remap { unit_log2: -2147483648 }", "unit"},
      {"remap { n: 1 origin: 9007199254740989 }", "origin"},
      {"remap { n: 0 origin: -9007199254740993 }", "origin"},
      {"remap { origin: 1 unit_log2: -53 }", "inexact in fp64"},
      {"remap { origin: 1 unit_log2: 40 }", "inexact in fp64"},
      {"tree_search { queries: 67108865 }", "queries"},
      {"tree_search { dimension: 0 }", "dimension"},
      {"tree_search { dimension: 2049 }", "dimension"},
      {"tree_search { noise: 524289 }", "noise"},
      {"tree_search { branching: [2, 0] }", "branching"},
      {"tree_search { branching: [1, 1, 1, 1, 1, 1, 1, 1, 1] }", "levels of branching"},
      {"tree_search { branching: [65536, 65536, 65536, 65536] }", "branching must give"},
      {"tree_search { branching: [1000, 1000] }", "dimension times the nodes"},
      {"tree_search { branching: 65536 }", "queries times dimension"},
      {"energy { n: 32 }", "n must be from 64"},
      {"energy { n: 100 }", "n must be a power of two"},
      {"energy { n: 32768 }", "n must be from 64"},
      {"energy { epsilon: nan }", "epsilon"},
      {"energy { epsilon: -0.1 }", "epsilon"},
      {"energy { precision: 7 }", "precision"}};
  for (const auto& [text, words] : cases) {
    EXPECT_THAT(Validate(Job(text)), FailsWith(absl::StatusCode::kInvalidArgument, words)) << text;
  }
}

TEST(Jobs, RanAsAskedAllowsOnlyDefaultsAndAShrunkDefaultSize) {
  const auto allows = [](const char* asked, const char* ran) {
    return RanAsAsked(Job(asked), WithDefaults(Job(ran)));
  };
  EXPECT_TRUE(allows("remap {}", "remap {}"));
  EXPECT_TRUE(allows("remap {}", "remap { n: 4096 }"));
  EXPECT_FALSE(allows("remap {}", "remap { n: 4097 }"));
  EXPECT_FALSE(allows("remap {}", "remap { n: 0 }"));
  EXPECT_FALSE(allows("remap { n: 8192 }", "remap { n: 4096 }"));
  EXPECT_FALSE(allows("remap {}", "remap { levmx: 3 }"));
  EXPECT_FALSE(allows("remap {}", "remap {} seed: 2"));
  EXPECT_FALSE(allows("remap {}", "remap {} variant: 'hash2'"));
  EXPECT_FALSE(allows("remap {}", "energy {}"));
  EXPECT_FALSE(allows("energy {}", "energy { n: 32 }"));
  EXPECT_FALSE(RanAsAsked(Job("remap {}"), Job("remap {}")));
}

TEST(Jobs, AQuestionIgnoresOnlyVariantAndRepeats) {
  const std::string key = QuestionKey(Job("energy {}"));
  EXPECT_EQ(key, QuestionKey(Job("energy { n: 4096 } variant: 'derivatives' repeats: 9")));
  EXPECT_NE(key, QuestionKey(Job("energy {} seed: 2")));
  EXPECT_NE(key, QuestionKey(Job("energy { epsilon: 0.100000000001 }")));
  EXPECT_NE(key, QuestionKey(Job("energy { precision: PRECISION_FP64 }")));
}

TEST(Jobs, AnswersAgreeExactlyOrWithinTheirPrecision) {
  EXPECT_TRUE(AnswersAgree(DigestAnswer(5), DigestAnswer(5)));
  EXPECT_FALSE(AnswersAgree(DigestAnswer(5), DigestAnswer(6)));
  EXPECT_FALSE(AnswersAgree(DigestAnswer(0), {}));
  const auto agrees_when_scaled = [](const char* job, double factor) {
    const v1::BenchmarkResult reference = CheapReference(Job(job)).value();
    v1::BenchmarkResult result;
    result.set_energy(reference.energy() * factor);
    return AnswersAgree(result, reference);
  };
  EXPECT_TRUE(agrees_when_scaled("energy {}", 1 + 9e-6));
  EXPECT_FALSE(agrees_when_scaled("energy {}", 1 + 11e-6));
  EXPECT_FALSE(agrees_when_scaled("energy { precision: PRECISION_FP64 }", 1 + 2e-12));
  EXPECT_FALSE(agrees_when_scaled("energy {}", std::numeric_limits<double>::quiet_NaN()));
  EXPECT_FALSE(agrees_when_scaled("energy {}", std::numeric_limits<double>::infinity()));
}

TEST(Jobs, LargeRunsHaveNoCheapReference) {
  for (const char* job : {"radix_sort {}", "remap {}", "tree_search {}"}) {
    EXPECT_FALSE(CheapReference(Job(job)).has_value()) << job;
  }
}

TEST(Jobs, ASweepCoversSizesAndVariantsWithinTheirLimits) {
  std::vector<uint64_t> sides;
  for (const v1::Benchmark& run : Sweep(Job("energy { n: 2048 } variant: 'parseval'"))) {
    sides.push_back(run.energy().n());
  }
  EXPECT_THAT(sides, ::testing::ElementsAre(128, 512, 2048));

  std::map<std::string, int> runs_of;
  const std::vector<v1::Benchmark> runs = Sweep(Job("remap {}"));
  for (const v1::Benchmark& run : runs) ++runs_of[run.variant()];
  EXPECT_EQ(runs_of["hash2"], 4);
  EXPECT_EQ(runs_of["host-hash2"], 3);
  EXPECT_EQ(runs_of["brute-force"], 1);
  EXPECT_FALSE(runs.back().remap().has_n()) << "the default size must stay free to shrink";
}

}  // namespace
}  // namespace hailstone::benchmark
