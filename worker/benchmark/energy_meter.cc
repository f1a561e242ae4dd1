#include "worker/benchmark/energy_meter.h"

#include <cmath>
#include <numbers>
#include <utility>

namespace hailstone::benchmark {
namespace {

constexpr uint64_t kTermsEach = 32;
constexpr size_t kMostSums = 3;  // The potential and two derivatives.

}  // namespace

template <typename Real>
EnergyMeter<Real>::EnergyMeter(TimedDevice& device, uint32_t side, double epsilon,
                               const std::string& variant)
    : device_(device),
      side_(side),
      epsilon_(epsilon),
      by_parseval_(variant == "parseval"),
      field_(device.Allocate<Real>(size_t{side} * (side + 2))),
      along_y_(device.Allocate<Real>(by_parseval_ ? 0 : field_.size())),
      totals_(device.Allocate<Real>(kMostSums * GroupsFor(pairs()))),
      earlier_totals_(device.Allocate<Real>(totals_.size())),
      fourier_(device, side, std::is_same_v<Real, double>, !by_parseval_),
      program_(device.Build({{"energy/field.cl", "energy/sums.cl"},
                             {{"FP64", std::is_same_v<Real, double>},
                              {"TERMS_EACH", kTermsEach},
                              {"PHASE_STEPS", kPhaseSteps},
                              {"AMPLITUDE_STEPS", kAmplitudeSteps}}})),
      differentiate_(program_.MakeKernel("differentiate")),
      sum_potential_(program_.MakeKernel("sum_potential")),
      sum_gradient_(program_.MakeKernel(by_parseval_ ? "sum_spectral_gradient" : "sum_squares")),
      sum_totals_(program_.MakeKernel("sum_totals")) {}

template <typename Real>
void EnergyMeter<Real>::Measure() {
  const double points = std::pow(side_, 2);
  const double cell_area = 4 * std::numbers::pi * std::numbers::pi / points;
  const double gradient_weight = cell_area * epsilon_ * epsilon_ / 2;
  total_count_ = 0;
  Sum(sum_potential_, field_, pairs(), cell_area / 4);
  fourier_.Forward(field_.get());
  if (by_parseval_) {
    Sum(sum_gradient_, field_, pairs(), gradient_weight / points);
  } else {
    device_.Launch(differentiate_, {pairs()}, field_, side_, along_y_);
    for (const opencl::Buffer<Real>& derivative : {along_y_, field_}) {
      fourier_.Inverse(derivative.get());
      Sum(sum_gradient_, derivative, pairs(), gradient_weight);
    }
  }
  while (total_count_ > 1) {
    std::swap(totals_, earlier_totals_);
    Sum(sum_totals_, earlier_totals_, std::exchange(total_count_, 0), 1);
  }
}

template <typename Real>
uint32_t EnergyMeter<Real>::GroupsFor(uint32_t terms) const {
  return DivideUp(terms, kTermsEach * device_.group());
}

template <typename Real>
void EnergyMeter<Real>::Sum(const opencl::Kernel& kernel, const opencl::Buffer<Real>& values,
                            uint32_t terms, double weight) {
  const uint32_t groups = GroupsFor(terms);
  device_.Launch(kernel, {size_t{groups} * device_.group()}, values, terms, side_,
                 static_cast<Real>(weight), totals_, total_count_);
  total_count_ += groups;
}

template class EnergyMeter<float>;
template class EnergyMeter<double>;

}  // namespace hailstone::benchmark
