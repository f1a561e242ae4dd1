#include <numeric>
#include <random>
#include <set>

#include "common/benchmark/host_remap.h"
#include "tests/benchmark/benchmarks.h"
#include "worker/benchmark/remapper.h"

namespace hailstone::benchmark {
namespace {

MeshLayout Unshuffled(std::vector<uint32_t> edges) {
  std::vector<uint32_t> order(edges.size() - 1);
  std::iota(order.begin(), order.end(), 0);
  return {std::move(edges), std::move(order)};
}

// Source masses 4, 5 and 9.
RemapLayout WorkedExample(std::vector<uint32_t> target_edges) {
  return {.source = Unshuffled({0, 2, 3, 6}),
          .target = Unshuffled(std::move(target_edges)),
          .densities = {2, 5, 3}};
}

std::vector<double> RemapBy(const std::string& variant, const RemapLayout& layout) {
  if (variant.starts_with("host-")) return RemapOnHost(variant, HostRemapInput(layout));
  TimedDevice device(TestDevice());
  DeviceMeshes meshes(device, layout);
  meshes.Generate();
  MakeRemapper(device, meshes, variant)();
  return device.Read(meshes.received);
}

void ExpectTargetsReceive(const RemapLayout& layout, const std::vector<double>& expected) {
  EXPECT_TRUE(RemapIsRight(layout, expected));
  for (const std::string& variant : VariantsOf(Job("remap {}"))) {
    EXPECT_EQ(RemapBy(variant, layout), expected) << variant;
  }
}

TEST(Remap, GivesTheKnownDigest) {
  ExpectEveryVariantGives(Job("remap { n: 1000 }"), DigestAnswer(0x476D685AB5F3FEC3));
}

TEST(Remap, GivesTheWorkedExampleWhateverTheOriginAndUnit) {
  for (const auto& [origin, unit] : {std::pair{0.0, 1.0}, {-7, 0.25}, {7, 1}, {0, 8}}) {
    RemapLayout layout = WorkedExample({0, 1, 4, 8});
    layout.origin = origin;
    layout.unit = unit;
    ExpectTargetsReceive(layout, {2, 10, 6});
    const HostRemapInput input(layout);
    EXPECT_EQ(input.source.cells[1].low, origin + 2 * unit);
    EXPECT_THAT(input.masses, ::testing::ElementsAre(4, 5, 9));
  }
}

TEST(Remap, IsExactAtTheEdgesOfWhatItAccepts) {
  for (const char* grid : {"origin: 9007199254736992", "origin: -9007199254740992",
                           "origin: -9223372036854775808 unit_log2: 10", "origin: 1 unit_log2: -52",
                           "unit_log2: -512", "unit_log2: 512"}) {
    ExpectEveryVariantGives(Job("remap { n: 1000 ", grid, " }"), DigestAnswer(0x476D685AB5F3FEC3));
  }
}

TEST(Remap, TakesATargetMeshThatIsShorterOrLonger) {
  ExpectTargetsReceive(WorkedExample({0, 1}), {2});
  ExpectTargetsReceive(WorkedExample({0, 3, 4}), {9, 3});
  ExpectTargetsReceive(WorkedExample({0, 6, 7, 5000}), {18, 0, 0});
}

TEST(Remap, TakesAnyNumberOfOverlaps) {
  std::vector<uint32_t> edges(201);
  std::iota(edges.begin(), edges.end(), 0);
  std::vector<uint8_t> densities(200);
  std::iota(densities.begin(), densities.end(), 1);
  ExpectTargetsReceive(
      {.source = Unshuffled(edges), .target = Unshuffled({0, 199, 200}), .densities = densities},
      {19900, 200});
}

TEST(Remap, HasDensitiesThatExposeAWrongSourceCell) {
  RemapLayout layout = DrawRemapLayout(WithDefaults(Job("remap { n: 1000 }")));
  EXPECT_GT(std::set(layout.densities.begin(), layout.densities.end()).size(), 200);
  const std::vector<double> received = RemapBy("hash1", layout);
  EXPECT_TRUE(RemapIsRight(layout, received));
  std::swap(layout.densities[500], layout.densities[501]);
  EXPECT_FALSE(RemapIsRight(layout, received));
}

TEST(Remap, IsRightAtAwkwardSizesOnRandomGrids) {
  std::mt19937_64 random(1);
  for (const uint32_t n : kAwkwardSizes) {
    v1::Benchmark job = Job("remap { n: ", n, " } seed: ", random());
    job.mutable_remap()->set_levmx(1 + random() % (n % 2 == 0 ? 3 : 100));
    job.mutable_remap()->set_origin(static_cast<int32_t>(random()));
    job.mutable_remap()->set_unit_log2(static_cast<int>(random() % 21) - 10);
    ExpectEveryVariantIsRight(job);
  }
}

}  // namespace
}  // namespace hailstone::benchmark
