#include "worker/collatz/bounded_tables.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "worker/collatz/bounded_checks.h"

namespace hailstone::collatz {
namespace {

constexpr uint32_t kMostPrefixBits = 20;
// Of each look-ahead vector, this many words in a row are compared with the host's.
constexpr uint32_t kCheckedWords = 32;

uint32_t VectorWords(uint32_t look_ahead) {
  return (1U << (look_ahead - 5)) + kBoundedWindow / 32 + 16;
}

}  // namespace

uint32_t MostThatFit(uint64_t share_bytes, uint64_t bytes_each, uint64_t wanted) {
  return static_cast<uint32_t>(std::clamp<uint64_t>(share_bytes / bytes_each, 256, wanted));
}

BoundedTables::BoundedTables(opencl::Device& device, opencl::Queue& queue,
                             const opencl::Program& program, const Tuning& tuning,
                             uint64_t share_bytes)
    : queue_(queue),
      tuning_(tuning),
      most_prefix_bits_(
          std::bit_width(MostThatFit(share_bytes, sizeof(Prefix), 1U << kMostPrefixBits)) - 1),
      most_look_ahead_(
          std::bit_width(MostThatFit(share_bytes, kClasses / 8, 1U << tuning.look_ahead)) - 1),
      list_prefixes_(program.MakeKernel("ListPrefixes")),
      list_look_ahead_(program.MakeKernel("ListLookAhead")),
      buffers_{
          .need = device.Allocate<uint32_t>(kMaxRuleSteps + 1),
          .jumps = device.Allocate<uint32_t>(size_t{1} << tuning.jump_steps),
          .bars = device.Allocate<int32_t>(MaxBars(tuning)),
          .prefixes = device.Allocate<Prefix>(size_t{1} << most_prefix_bits_),
          .vectors = device.Allocate<uint32_t>(size_t{kClasses} * VectorWords(most_look_ahead_))},
      last_jumps_(device.Allocate<uint32_t>(buffers_.jumps.size())),
      counter_(device.Allocate<uint32_t>(1)),
      slices_(device.AllocatePinned<uint32_t>(size_t{kClasses} * kCheckedWords)),
      course_{.jumps = JumpTable(tuning.jump_steps), .bars = {}} {
  WriteChecked(queue_, buffers_.jumps, course_.jumps);
}

void BoundedTables::Load(const Order& order) {
  course_.bars = BarsOf(order, tuning_.jump_steps, MaxBars(tuning_));
  WriteChecked(queue_, buffers_.bars, course_.bars);
  WriteChecked(queue_, buffers_.need, order.need);
  Key key = KeyOf(order);
  if (key == key_) return;
  key_ = {};
  least_odd_steps_ = *std::max_element(key.need.begin(),
                                       key.need.begin() + std::min(key.k, order.last_step()) + 1);
  MakeLookAhead(order, key.look_ahead);
  MakePrefixes(order, key.prefix_bits);
  key_ = std::move(key);
}

BoundedTables::Key BoundedTables::KeyOf(const Order& order) const {
  const Plan& plan = order.plan;
  // One more step saves 4% of the test and doubles the table; this is where the two meet.
  const double worthwhile = std::log2(static_cast<double>(plan.hi - plan.lo)) - 16;
  Key key{.k = plan.geometry.k,
          .prefix_bits = std::min(plan.geometry.task_size, most_prefix_bits_),
          .look_ahead = static_cast<uint32_t>(std::clamp<double>(worthwhile, 8, most_look_ahead_)),
          .need = order.need};
  key.need.resize(std::min<size_t>(key.need.size(), key.k + key.look_ahead + 1));
  return key;
}

// Both kernels count from a nonce, so that no earlier count can pass for theirs.
uint32_t BoundedTables::StartCounter() {
  const uint32_t nonce = random_();
  queue_.Fill(counter_, nonce);
  return nonce;
}

void BoundedTables::MakeLookAhead(const Order& order, uint32_t bits) {
  // It ends with a shorter jump.
  const uint32_t rest = bits % tuning_.jump_steps;
  const LookAhead host{.bits = bits,
                       .course = course_,
                       .last_jumps = JumpTable(rest),
                       .last_bar = BarOf(order, order.plan.geometry.k + bits - rest, rest)};
  WriteChecked(queue_, last_jumps_, host.last_jumps);
  const uint32_t words = VectorWords(bits);
  const uint32_t nonce = StartCounter();
  for (uint32_t class_index = 0; class_index < kClasses; ++class_index) {
    queue_.Launch(list_look_ahead_, {words, tuning_.group_size}, bits, class_index,
                  least_odd_steps_ + class_index, buffers_.jumps, buffers_.bars, last_jumps_,
                  host.last_bar, counter_, buffers_.vectors);
  }
  bool right = queue_.Read(counter_).front() - nonce == kClasses * words;
  const uint32_t first = random_() % (words - kCheckedWords + 1);
  const std::span<uint32_t> slices = slices_.span();
  std::ranges::fill(slices, 0);
  for (uint32_t class_index = 0; class_index < kClasses; ++class_index) {
    queue_.StartRead(buffers_.vectors,
                     slices.subspan(size_t{class_index} * kCheckedWords, kCheckedWords),
                     class_index * words + first);
  }
  queue_.Finish();
  for (uint32_t class_index = 0; class_index < kClasses; ++class_index) {
    const bool open = class_index == kClasses - 1;
    for (uint32_t i = 0; i < kCheckedWords; ++i) {
      right &= slices[class_index * kCheckedWords + i] ==
               (open ? ~0U : host.Word(least_odd_steps_ + class_index, first + i));
    }
  }
  if (!right) throw opencl::WrongResult("the device made a wrong look-ahead table");
}

void BoundedTables::MakePrefixes(const Order& order, uint32_t bits) {
  const uint32_t nonce = StartCounter();
  queue_.Launch(list_prefixes_, {size_t{1} << bits, tuning_.group_size}, bits, buffers_.need,
                order.last_step(), nonce, counter_, buffers_.prefixes);
  const uint32_t count = queue_.Read(counter_).front() - nonce;
  CheckPrefixCount(order, bits, count);
  prefixes_ = queue_.Read(buffers_.prefixes, count);
  CheckPrefixes(order, bits, prefixes_);
}

}  // namespace hailstone::collatz
