// The settings that decide a device's speed. None of them changes a result.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/collatz/rules.h"
#include "common/status.h"
#include "worker/opencl/discovery.h"

namespace hailstone::collatz {

// The most jumps that a sift may take.
inline constexpr uint32_t kMaxSift = 15;

// Enough jumps for the last turn of the test to run past the rules' end.
inline uint32_t MaxBars(uint32_t jump_steps) { return kMaxRuleSteps / jump_steps + 16; }

// kernels/collatz/bounded/passes.cl describes the passes. These values suit a small GPU.
struct Tuning {
  uint32_t group_size = 256;
  uint32_t jump_steps = 13;
  uint32_t look_ahead = 26;  // Steps, at most: a short block gets a shorter table.
  uint32_t first_sift = 5;
  uint32_t second_sift = 9;
  uint32_t sift_width = 2;
  uint32_t follow_jumps = 6;
  uint32_t kept_capacity = 512;
  uint32_t pooled_classes = 0;
  uint32_t batch_ms = 50;

  bool operator==(const Tuning&) const = default;
};

Tuning DefaultTuning(const opencl::DeviceInfo& device);

// Refuses what the kernels or the device cannot run.
absl::Status ValidateTuning(const Tuning& tuning, const opencl::DeviceInfo& device);

// "group_size=256,jump_steps=12,...". Settings that the text leaves out keep those of `base`.
std::string ToText(const Tuning& tuning);
absl::StatusOr<Tuning> ParseTuning(std::string_view text, const Tuning& base);

// Kept in the user's cache folder, for a model and driver. Without a valid file, the default.
Tuning SavedTuning(const opencl::DeviceInfo& device);
absl::Status SaveTuning(const Tuning& tuning, const opencl::DeviceInfo& device);

}  // namespace hailstone::collatz
