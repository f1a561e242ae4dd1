// The tables of the bounded engine or the census on a device. Each is checked when it is made, and
// made again only when an order changes what it depends on. Throws opencl::Error.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "worker/collatz/device_types.h"
#include "worker/collatz/jump_table.h"
#include "worker/collatz/tuning.h"
#include "worker/opencl/device.h"

namespace hailstone::collatz {

inline constexpr uint32_t kBoundedWindow = 4096;
inline constexpr uint32_t kRuleSteps = kMaxRuleSteps + 1;

// How many elements of a large buffer fit in its share of the memory, up to `wanted`.
uint32_t MostThatFit(uint64_t share_bytes, uint64_t bytes_each, uint64_t wanted);

class BoundedTables {
 public:
  struct Buffers {
    opencl::Buffer<uint32_t> rules;
    opencl::Buffer<uint32_t> jumps;
    opencl::Buffer<int32_t> course;
    opencl::Buffer<Prefix> prefixes;
    opencl::Buffer<uint32_t> vectors;  // It grows as blocks need it, since it may take gigabytes.
  };

  // The prefixes and the look-ahead each take at most `share_bytes`.
  BoundedTables(opencl::Device& device, opencl::Queue& queue, const opencl::Program& program,
                const Tuning& tuning, Engine engine, uint64_t share_bytes);

  void Load(const Order& order);

  const Buffers& buffers() const { return buffers_; }
  const JumpCourse& course() const { return course_; }
  const std::vector<Prefix>& prefixes() const { return prefixes_; }
  uint32_t prefix_bits() const { return key_.prefix_bits; }
  uint32_t look_ahead() const { return key_.look_ahead; }
  // Of a residue that is alive after k steps.
  uint32_t least_odd_steps() const { return least_odd_steps_; }

 private:
  // All that the prefixes and the look-ahead depend on.
  struct Key {
    uint32_t k = 0;
    uint32_t prefix_bits = 0;
    uint32_t look_ahead = 0;
    CensusTables tables;

    bool operator==(const Key&) const = default;
  };

  Key KeyOf(const Order& order) const;
  void WriteRules(const Order& order);
  uint32_t StartCounter();
  void MakeLookAhead(const Order& order, uint32_t bits);
  void MakePrefixes(const Order& order, uint32_t bits);

  opencl::Device& device_;
  opencl::Queue& queue_;
  const Tuning tuning_;
  const uint32_t open_class_;
  const uint32_t most_prefix_bits_;
  const uint32_t most_look_ahead_;
  const opencl::Kernel list_prefixes_;
  const opencl::Kernel list_look_ahead_;
  Buffers buffers_;
  const opencl::Buffer<uint32_t> last_jumps_;
  const opencl::Buffer<uint32_t> counter_;
  const opencl::Pinned<uint32_t> slices_;
  std::mt19937 random_{std::random_device{}()};

  Key key_;
  JumpCourse course_;
  std::vector<Prefix> prefixes_;
  uint32_t least_odd_steps_ = 0;
};

}  // namespace hailstone::collatz
