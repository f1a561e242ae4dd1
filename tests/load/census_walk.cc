// Sizes and times the backward walk of a census, with no device: census_walk END delay|class.
//
// For want of the roots it starts from the known starts, whose trees are a part of the whole. They
// are counted by sampling: grown a delay at a time and thinned at random, so that a fork which is
// kept stands for those that are not.

#include <sys/resource.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>
#include <random>
#include <string_view>

#include "common/census/curve_choice.h"
#include "common/census/tree.h"
#include "common/input/number.h"

namespace hailstone::collatz {
namespace {

constexpr double kSamplesPerDelay = 1e6;
constexpr std::chrono::seconds kLongestWalk{20};

struct Sample {
  Uint128 value;
  uint32_t gap;
  double weight;
};

class ForkCounter {
 public:
  explicit ForkCounter(const Band& band) : band_(band) {}

  double Count(const std::set<Branch>& bases) {
    for (const Branch& base : bases) Add({base.value, 0, 1}, base.delay);
    double forks = 0;
    while (!by_delay_.empty()) {
      const auto level = by_delay_.extract(by_delay_.begin());
      for (const Sample& fork : Thinned(level.mapped())) {
        forks += fork.weight;
        Add({2 * fork.value, fork.gap, fork.weight}, level.key() + 1);
        Add({(2 * fork.value - 1) / 3, fork.gap, fork.weight},
            level.key() + band_.odd_step_delay());
      }
    }
    return forks;
  }

 private:
  // Files the first fork from this value back. `sample.gap` is that of the value after it.
  void Add(Sample sample, uint32_t delay) {
    if (sample.value % 3 == 0) return;
    sample.gap = band_.Holds({sample.value, delay}) ? 0 : std::min(sample.gap + 1, kFlyerSteps);
    if (sample.value % 3 == 1) return Add({2 * sample.value, sample.gap, sample.weight}, delay + 1);
    if (IsWalked(sample, delay)) by_delay_[delay].push_back(sample);
  }

  bool IsWalked(const Sample& fork, uint32_t delay) const {
    return band_.MayReturn(static_cast<double>(fork.value), fork.value % Band::kModulus, fork.gap,
                           *band_.At(delay));
  }

  // A smaller value has more of the band before it, so it is more likely to be kept.
  std::vector<Sample> Thinned(const std::vector<Sample>& forks) {
    const auto promise = [](const Sample& fork) {
      return fork.weight * std::pow(static_cast<double>(fork.value), -0.6);
    };
    double total = 0;
    for (const Sample& fork : forks) total += promise(fork);
    std::vector<Sample> kept;
    for (const Sample& fork : forks) {
      const double chance = std::min(kSamplesPerDelay * promise(fork) / total, 1.0);
      if (std::bernoulli_distribution(chance)(random_)) {
        kept.push_back({fork.value, fork.gap, fork.weight / chance});
      }
    }
    return kept;
  }

  const Band& band_;
  std::map<uint32_t, std::vector<Sample>> by_delay_;
  std::mt19937_64 random_{std::random_device{}()};
};

std::set<Branch> KnownBases(const Band& band) {
  const Census& census = band.census();
  std::set<Branch> bases = SmallStarts(band).bases;
  bases.merge(BasesOf(band, FindExamples(census.steps, census.reach, {}).Below()));
  return bases;
}

void TimeWalk(const Band& band, const std::set<Branch>& bases) {
  std::vector<Branch> branches(bases.begin(), bases.end());
  LeastStarts least;
  const auto began = std::chrono::steady_clock::now();
  std::chrono::duration<double> elapsed{};
  double forks = 0;
  const auto goes_on = [&](uint64_t so_far) {
    forks = static_cast<double>(so_far);
    elapsed = std::chrono::steady_clock::now() - began;
    return elapsed < kLongestWalk;
  };
  WalkBackward(band, branches, goes_on, [&](const Stair& runner) { least.Add(runner); });
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("walked %.3g forks on one core, %.3g a second, in %ld MiB; %zu branches are left\n",
              forks, forks / elapsed.count(), usage.ru_maxrss / 1024, branches.size());
}

}  // namespace
}  // namespace hailstone::collatz

int main(int count, char** arguments) try {
  using namespace hailstone;
  using namespace hailstone::collatz;
  if (count != 3) throw std::invalid_argument("usage: census_walk END delay|class");
  const Uint128 end = ParseNumberBetween(arguments[1], 2, kLongestStage).value();
  const Band band(
      ChooseCensus({.curve = {}, .reach = end}, std::string_view(arguments[2]) == "class"));
  std::printf("K = %u; the planner expects %.3g forks\n", band.census().ceiling_height,
              EstimateForks(band.census()));
  const std::set<Branch> bases = KnownBases(band);
  TimeWalk(band, bases);
  std::printf("sampling counts %.3g forks\n", ForkCounter(band).Count(bases));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
