#include <algorithm>
#include <cmath>
#include <numbers>

#include "worker/benchmark/energy_meter.h"
#include "worker/benchmark/workload.h"

namespace hailstone::benchmark {
namespace {

template <typename Real>
std::vector<Real> CosinesOfATurn(uint32_t steps) {
  std::vector<Real> cosines(steps);
  for (uint32_t i = 0; i < steps; ++i) cosines[i] = std::cos(2 * std::numbers::pi * i / steps);
  return cosines;
}

template <typename Real>
class EnergyWorkload : public Workload {
 public:
  EnergyWorkload(TimedDevice& device, const v1::Benchmark& ran)
      : device_(device),
        ran_(ran),
        side_(ran.energy().n()),
        meter_(device, side_, ran.energy().epsilon(), ran.variant()),
        modes_(device.Upload(DrawModes(ran.seed()))),
        cosines_(device.Upload(CosinesOfATurn<Real>(std::max<uint32_t>(side_, kPhaseSteps)))),
        generate_(meter_.program().MakeKernel("generate_field")) {}

  void Generate() override {
    device_.Launch(generate_, {meter_.pairs()}, modes_, static_cast<uint32_t>(modes_.size()),
                   cosines_, static_cast<uint32_t>(cosines_.size()), side_, meter_.field());
  }

  void Compute() override { meter_.Measure(); }

  v1::BenchmarkResult Verify() override {
    const double reference = ReferenceEnergy(DrawModes(ran_.seed()), ran_.energy().epsilon());
    v1::BenchmarkResult result;
    result.set_energy(meter_.ReadEnergy());
    result.set_verified(EnergiesAgree(result.energy(), reference, ran_.energy().precision()));
    return result;
  }

 private:
  TimedDevice& device_;
  const v1::Benchmark ran_;
  const uint32_t side_;
  EnergyMeter<Real> meter_;
  const opencl::Buffer<Mode> modes_;
  const opencl::Buffer<Real> cosines_;
  const opencl::Kernel generate_;
};

}  // namespace

std::unique_ptr<Workload> MakeEnergyWorkload(TimedDevice& device, const v1::Benchmark& ran) {
  if (ran.energy().precision() == v1::PRECISION_FP32) {
    return std::make_unique<EnergyWorkload<float>>(device, ran);
  }
  device.RequireFp64();
  return std::make_unique<EnergyWorkload<double>>(device, ran);
}

}  // namespace hailstone::benchmark
