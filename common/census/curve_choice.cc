// A steep curve prunes best, but it must start deep, and depth makes long runners for the walk.
// Each octave holds half the work of the next, so the slope is spent on the last few. A higher
// ceiling makes fewer flyers, and four times the walk. The models here are fits to measurements.
#include "common/census/curve_choice.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "common/census/hunt.h"
#include "common/collatz/census_rules.h"
#include "common/collatz/plan_cost.h"
#include "common/collatz/published.h"

namespace hailstone::collatz {
namespace {

constexpr size_t kExampleWidth = 512;
constexpr uint32_t kLeastCeilingHeight = 3;
constexpr uint32_t kLeastKnotDelay = 8;
// Slopes are in standard steps a bit. The first is that of the octaves that cost the device
// nothing.
constexpr double kEarlySlope = 30;
constexpr double kSlopeAfterOldKnots = 12;
constexpr double kLeastFloorShare = 0.85;
constexpr double kUselessSlope = 25;
// The last block is two octaves long, and prunes by their slope and that of the octave below.
constexpr int kSteepestOctaves = 3;

// A path's shortcut delay follows from its standard delay and the bits that it loses.
double InSteps(Steps steps, double standard, double bits) {
  return steps == Steps::kStandard ? standard : 0.613 * standard + 0.387 * bits;
}

double StandardHeight(const Census& census, double bits) {
  const auto ticks = static_cast<int64_t>(bits * kTicksPerBit);
  const double height = static_cast<double>(census.curve.HeightBelow(ticks)) / kTicksPerBit;
  return census.steps == Steps::kStandard ? height : (height - 0.387 * bits) / 0.613;
}

double BitsOf(Uint128 n) { return std::log2(static_cast<double>(n)); }

// What the device has for free, since the coordinator's cores walk it while the kernels build.
double FreeForks(Uint128 reach) {
  const double small = static_cast<double>(reach) / 1e11;
  return 1.5e8 * std::min({small, std::pow(small, 0.25), 1.5});
}

// On the yardstick. It is rougher than a forecast from the plans, and a thousand times as quick.
double CensusSeconds(const Census& census) {
  const double flyers = 1.2 * std::pow(3, 7.0 - census.ceiling_height);
  double seconds = 0;
  for (int octave = 1; octave <= 10; ++octave) {
    const double bits = BitsOf(census.reach) - octave;
    const double below = BitsOf(census.reach) - std::max(octave, kSteepestOctaves - 1);
    const double slope = StandardHeight(census, below) - StandardHeight(census, below - 1);
    // The join goes deeper in a longer block.
    const double length = std::exp2(0.115 * (64.3 - bits));
    seconds += std::exp2(bits) * 1e-15 *
               (flyers + length * (0.33 + 55 / std::max(slope - kUselessSlope, 4.0)));
  }
  return seconds +
         std::fdim(EstimateForks(census), FreeForks(census.reach)) / kYardstickForksPerSecond;
}

// The points that the curve must not pass above, so that each example is a long runner.
std::vector<Knot> CornersUnderExamples(const Census& census, bool seeks_classes, Uint128 floor,
                                       const CurveOptions& options) {
  LeastStarts examples = FindExamples(census.steps, census.reach, options);
  if (!seeks_classes) examples = examples.OrLonger();
  const uint32_t kept_delay = census.curve.knots.empty() ? 0 : census.curve.knots.back().delay;
  std::vector<Knot> corners;
  for (uint32_t delay = kept_delay + 1;; ++delay) {
    const Uint128 start = std::min(examples.Of(delay), census.reach);
    const int64_t ticks = LogAbove(start);
    if (start >= floor && (corners.empty() || ticks > corners.back().ticks)) {
      corners.push_back({ticks, delay - 1});
    }
    if (start == census.reach) return corners;
  }
}

// Points an octave apart, down from the last corner. The slope that pays falls by √2 an octave.
std::vector<Knot> DeepPoints(Steps steps, const Knot& top, double steepness, int64_t first_tick) {
  std::vector<Knot> points;
  double delay = top.delay;
  for (int octave = 0; top.ticks - octave * kTicksPerBit > first_tick; ++octave) {
    const double slope =
        kUselessSlope + steepness * std::exp2(-std::max(octave + 1 - kSteepestOctaves, 0) / 2.0);
    const int64_t from = top.ticks - octave * kTicksPerBit;
    const int64_t ticks = std::max(from - kTicksPerBit, first_tick);
    delay -= InSteps(steps, std::max(slope, kEarlySlope), 1) * static_cast<double>(from - ticks) /
             kTicksPerBit;
    points.push_back({ticks, static_cast<uint32_t>(std::max<double>(delay, kLeastKnotDelay))});
  }
  return points;
}

// Continues `knots` along the lower convex hull of their last and the points, none of them lower.
void AppendHull(std::vector<Knot> points, std::vector<Knot>& knots) {
  std::ranges::sort(points, {},
                    [](const Knot& point) { return std::pair(point.ticks, point.delay); });
  const size_t kept = knots.size();
  for (const Knot& point : points) {
    if (point.ticks <= knots.back().ticks) continue;
    while (knots.size() > kept) {
      const Knot& before = knots[knots.size() - 2];
      const Knot& last = knots.back();
      if ((int64_t{last.delay} - before.delay) * (point.ticks - before.ticks) <
          (int64_t{point.delay} - before.delay) * (last.ticks - before.ticks)) {
        break;
      }
      knots.pop_back();
    }
    knots.push_back(point);
  }
}

Curve CurveUnder(const Census& kept, const std::vector<Knot>& corners, double steepness,
                 int64_t floor_tick) {
  Curve curve = kept.curve;
  const int64_t first_tick = curve.knots.empty() ? floor_tick : curve.knots.back().ticks;
  std::vector<Knot> points = DeepPoints(kept.steps, corners.back(), steepness, first_tick);
  if (curve.knots.empty()) {
    curve.knots = {{first_tick, std::min(points.back().delay, corners.front().delay)}};
  } else {
    for (Knot& point : points) {
      const double bits = static_cast<double>(point.ticks - first_tick) / kTicksPerBit;
      const auto rise =
          static_cast<uint32_t>(InSteps(kept.steps, kSlopeAfterOldKnots * bits, bits));
      point.delay = std::max(point.delay, curve.knots.back().delay + rise);
    }
  }
  points.insert(points.end(), corners.begin(), corners.end());
  AppendHull(std::move(points), curve.knots);
  return curve;
}

}  // namespace

double RoughCensusSeconds(Uint128 reach) {
  const auto numbers = static_cast<double>(reach);
  return std::max(35 * std::pow(numbers / 1e16, 0.86), numbers / 1.9e15);
}

double AffordableForks(Uint128 reach) {
  constexpr double kShareOfTheTime = 0.1;
  return FreeForks(reach) + kShareOfTheTime * RoughCensusSeconds(reach) * kYardstickForksPerSecond;
}

LeastStarts FindExamples(Steps steps, Uint128 reach, const CurveOptions& options) {
  return Hunt(steps, reach, kExampleWidth,
              options.uses_published ? PublishedClassStarts() : std::vector<Uint128>());
}

// A stage repeats all before it, so one that goes four times as far advances at three quarters of
// its speed. A longer one would leave the frontier standing for longer.
Uint128 StageEnd(Uint128 reached, Uint128 end, const CurveOptions& options) {
  if (end <= kLongestStage) return end;
  const Uint128 leap = std::min(64 * reached, Uint128{1} << options.short_stage_bits);
  return std::min(end, std::max({Uint128{1} << options.first_stage_bits, leap, 4 * reached}));
}

Census ChooseCensus(Census kept, bool seeks_classes, const CurveOptions& options) {
  const Uint128 floor =
      kept.curve.knots.empty() ? Uint128{1} << options.floor_bits : kept.curve.Floor();
  kept.reach = std::max(kept.reach, 2 * floor);
  const std::vector<Knot> corners = CornersUnderExamples(kept, seeks_classes, floor, options);
  const uint32_t least_height =
      std::max(kept.ceiling_height,
               options.ceiling_height == 0 ? kLeastCeilingHeight : options.ceiling_height);
  const uint32_t most_height = options.ceiling_height == 0 ? kMaxCeilingHeight : least_height;
  Census best;
  double best_seconds = std::numeric_limits<double>::infinity();
  for (int trial = 0; trial < 72; ++trial) {
    Census census = kept;
    census.curve = CurveUnder(kept, corners, 5 * std::pow(1.06, trial), LogBelow(floor));
    // A curve that starts too low makes a large share of the small numbers roots.
    if (trial > 0 && kept.curve.knots.empty() &&
        census.curve.knots.front().delay < kLeastFloorShare * corners.front().delay) {
      break;
    }
    for (uint32_t height = least_height; height <= most_height; ++height) {
      census.ceiling_height = height;
      const double seconds = CensusSeconds(census);
      if (seconds < best_seconds) std::tie(best, best_seconds) = std::tie(census, seconds);
    }
  }
  for (size_t i = kept.curve.knots.size(); i < best.curve.knots.size(); ++i) {
    best.curve.knots[i].delay += options.lift;
  }
  return best;
}

Uint128 WalkReachFor(const Census& census, Uint128 end, const CurveOptions& options) {
  constexpr double kStageGrowth = 16;
  // The next stage waits for this one's blocks, so they must be a small part of the devices' work.
  constexpr uint32_t kLeastStageBits = 5;
  for (Uint128 reach = census.reach;;) {
    const double forks = EstimateForks(census.Below(reach));
    Uint128 lesser = reach >> kLeastStageBits;
    while (lesser >= end && EstimateForks(census.Below(lesser)) > forks / kStageGrowth) lesser /= 2;
    if (forks < options.least_staged_forks || lesser < std::max(end, 2 * census.curve.Floor())) {
      return reach;
    }
    reach = lesser;
  }
}

// Going back from 1, any order of s steps with c odd ones leads somewhere with a chance of 3^-c, to
// a value near 2^s/3^c. Most of a delay's values in the band are close to its edge.
double EstimateForks(const Census& census) {
  constexpr double kForksPerPath = 1.25e-3;
  constexpr uint32_t kStride = 8;
  const double weight = census.steps == Steps::kStandard ? 1 : 0;
  const double tripling = std::log2(3.0);
  const double height = census.ceiling_height;
  const std::vector<Knot>& knots = census.curve.knots;
  const auto entropy = [](double count) { return count * std::log2(count); };
  double paths = 0;
  for (uint32_t knot = knots.front().delay + kStride / 2; knot < knots.back().delay;
       knot += kStride) {
    const int64_t ticks = std::min(census.curve.FirstTickAt(knot), LogAbove(census.reach));
    const double bits = static_cast<double>(ticks) / kTicksPerBit + height * tripling;
    const double odd = std::max((knot - weight * height - bits) / (tripling + weight), 1.0);
    const double steps = bits + tripling * odd;
    paths += kStride / std::sqrt(steps) *
             std::exp2(entropy(steps) - entropy(odd) - entropy(steps - odd) - tripling * odd);
  }
  return kForksPerPath * paths;
}

}  // namespace hailstone::collatz
