#include <random>

#include "tests/benchmark/benchmarks.h"
#include "worker/benchmark/tree_descent.h"

namespace hailstone::benchmark {
namespace {

void ExpectQueryReaches(const Tree& tree, const std::vector<int32_t>& query, Nearest expected) {
  EXPECT_EQ(Descend(tree, query), expected);
  for (const std::string& variant : VariantsOf(Job("tree_search {}"))) {
    TimedDevice device(TestDevice());
    const DeviceSearch search(device, tree, 1);
    search.WriteRows(device, query, search.queries);
    MakeTreeDescent(device, search, variant)();
    const Nearest found = search.ReadAnswers(device).front();
    EXPECT_EQ(found.leaf, expected.leaf) << variant;
    EXPECT_EQ(found.squared_distance, expected.squared_distance) << variant;
  }
}

std::vector<Nearest> DescendAll(const v1::Benchmark& ran, const Tree& tree) {
  std::vector<Nearest> found(ran.tree_search().queries());
  for (size_t i = 0; i < found.size(); ++i) found[i] = Descend(tree, DrawQuery(ran, tree, i));
  return found;
}

TEST(TreeSearch, GivesTheKnownDigest) {
  ExpectEveryVariantGives(Job("tree_search { queries: 500 }"), DigestAnswer(0xA9B039619506E140));
}

TEST(TreeSearch, TakesTheKnownShareOfQueriesBackToTheirLeaves) {
  const v1::Benchmark ran = WithDefaults(Job("tree_search { queries: 500 }"));
  const std::vector<Nearest> found = DescendAll(ran, DrawTree(ran));
  int home = 0;
  for (size_t i = 0; i < found.size(); ++i) home += found[i].leaf == LeafStream(1).Draw(i) % 1000;
  EXPECT_EQ(home, 414);
}

TEST(TreeSearch, TellsApartDistancesThatFp32CannotTellApart) {
  ExpectQueryReaches({2, {{2, {16384, 1, 16384, 0}}}}, {0, 0}, {1, 1 << 28});
}

TEST(TreeSearch, DescendsPastTheNearestLeaf) {
  ExpectQueryReaches({1, {{2, {0, 10}}, {2, {-1, 1, 6, 14}}}}, {4}, {1, 9});
}

TEST(TreeSearch, GivesTiesToTheLowestIndex) {
  for (const uint32_t branching : {5U, 16U, 30U, 50U, 100U, 300U}) {
    for (const uint32_t first_tied : {0U, 3U, branching - 2}) {
      std::vector<int32_t> centroids(branching, 9);
      for (uint32_t i = first_tied; i < branching; ++i) centroids[i] = i % 2 == 0 ? 2 : -2;
      ExpectQueryReaches({1, {{branching, centroids}}}, {0}, {first_tied, 4});
    }
  }
}

TEST(TreeSearch, IsExactAtTheGreatestDistance) {
  constexpr int32_t kFar = (1 << 19) - 1;
  constexpr uint64_t kGap = uint64_t{3} * kFar;
  std::vector<int32_t> centroids(size_t{2} * 2048, -kFar);
  ++centroids.back();
  ExpectQueryReaches({2048, {{2, centroids}}}, std::vector<int32_t>(2048, 2 * kFar),
                     {1, 2047 * kGap * kGap + (kGap - 1) * (kGap - 1)});
}

TEST(TreeSearch, IsRightAtAwkwardSizesOnRandomTrees) {
  const std::vector<const char*> shapes = {
      "1", "17", "257", "[3, 1, 5]", "[65, 2]", "[40, 40, 2]", "[2, 2, 2, 2, 2, 2, 2, 2]"};
  std::mt19937_64 random(1);
  for (size_t i = 0; i < kAwkwardSizes.size(); ++i) {
    v1::Benchmark job = Job("tree_search { queries: ", kAwkwardSizes[i],
                            " branching: ", shapes[i % shapes.size()], " } seed: ", random());
    job.mutable_tree_search()->set_dimension(1 + random() % 32);
    job.mutable_tree_search()->set_noise(random() % (1 << 19));
    ExpectEveryVariantIsRight(job);
  }
}

TEST(SearchCheck, CatchesAWrongLeafOrDistance) {
  const v1::Benchmark ran = WithDefaults(Job("tree_search { queries: 20 dimension: 4 }"));
  const Tree tree = DrawTree(ran);
  std::vector<Nearest> found = DescendAll(ran, tree);
  EXPECT_TRUE(SearchIsRight(ran, tree, found));
  found[0].leaf ^= 1;
  EXPECT_FALSE(SearchIsRight(ran, tree, found));
  found[0].leaf ^= 1;
  ++found[19].squared_distance;
  EXPECT_FALSE(SearchIsRight(ran, tree, found));
}

}  // namespace
}  // namespace hailstone::benchmark
