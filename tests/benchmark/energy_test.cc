#include <cmath>
#include <numbers>

#include "tests/benchmark/benchmarks.h"
#include "worker/benchmark/energy_meter.h"

namespace hailstone::benchmark {
namespace {

using std::numbers::pi;

constexpr double kEpsilon = 0.1;
constexpr double kSeedOneEnergy = 13.3679331195166;

using Field = std::function<double(double x, double y)>;

template <typename Real>
double EnergyOf(TimedDevice& device, EnergyMeter<Real>& meter, size_t side, const Field& u) {
  const double h = 2 * pi / static_cast<double>(side);
  std::vector<Real> values(meter.field().size(), 1e9);  // The rows' unused ends must not count.
  for (size_t x = 0; x < side; ++x) {
    for (size_t y = 0; y < side; ++y) {
      values[x * (side + 2) + y] = u(h * static_cast<double>(x), h * static_cast<double>(y));
    }
  }
  device.Write(meter.field(), values);
  meter.Measure();
  return meter.ReadEnergy();
}

std::pair<Field, double> ProductOfWaves(double a, double p, double q) {
  return {[=](double x, double y) { return a * std::sin(p * x) * std::cos(q * y); },
          pi * pi *
              (kEpsilon * kEpsilon * a * a * (p * p + q * q) / 2 + 1 - a * a / 2 +
               9 * std::pow(a, 4) / 64)};
}

template <typename Real>
void ExpectTheKnownEnergies(double tolerance) {
  constexpr int kSide = 64;
  const std::vector<std::pair<Field, double>> known = {
      {[](double, double) { return 1; }, 0},
      {[](double, double) { return -1; }, 0},
      {[](double x, double) { return std::cos(kSide * x / 2); }, 0},
      {[](double, double y) { return std::cos(kSide * y / 2); }, 0},
      {[](double, double) { return 0; }, pi * pi},
      {ProductOfWaves(0.5, 3, 4).first, 9.0310735584187},
      ProductOfWaves(1.5, 15, 1),
      ProductOfWaves(0.25, 2, 15),
      {[](double x, double y) {
         const double w = std::sin(x) + std::sin(y);
         return 2 * std::exp(w - 2) + 2.2 * std::exp(-w - 2) - 1;
       },
       7.2301091273702}};
  for (const std::string& variant : VariantsOf(Job("energy {}"))) {
    TimedDevice device(TestDevice());
    EnergyMeter<Real> meter(device, kSide, kEpsilon, variant);
    for (const auto& [u, energy] : known) {
      EXPECT_NEAR(EnergyOf(device, meter, kSide, u), energy, tolerance * std::max(1.0, energy))
          << variant;
    }
  }
}

TEST(Energy, GivesTheKnownValuesInFp32) { ExpectTheKnownEnergies<float>(1e-5); }

TEST(Energy, GivesTheKnownValuesInFp64) { ExpectTheKnownEnergies<double>(1e-12); }

TEST(Energy, GivesTheKnownValueForSeedOne) {
  EXPECT_NEAR(ReferenceEnergy(DrawModes(1), kEpsilon), kSeedOneEnergy, 1e-13);
  ExpectEveryVariantIsRight(Job("energy { n: 64 }"));
  ExpectEveryVariantIsRight(Job("energy { n: 64 precision: PRECISION_FP64 }"));
}

TEST(Energy, IsRightForOtherSeedsAndEpsilons) {
  ExpectEveryVariantIsRight(Job("energy { n: 64 epsilon: 0 } seed: 2"));
  ExpectEveryVariantIsRight(Job("energy { n: 64 epsilon: 100 } seed: 3"));
}

// Summing one row would be off by a factor of thousands, and summing in sequence by about 1%.
TEST(Energy, SumsAllOfALargeGridWithoutLosingPrecision) {
  const v1::BenchmarkResult result = Must(Measure(TestDevice(), Job("energy { n: 4096 }")));
  EXPECT_TRUE(result.verified());
  EXPECT_NEAR(result.energy(), kSeedOneEnergy, 1e-5 * kSeedOneEnergy);
}

}  // namespace
}  // namespace hailstone::benchmark
