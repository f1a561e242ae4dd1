#pragma once

#include <algorithm>
#include <cstdint>

namespace hailstone {

// The tasks from `first` to before `end`.
struct TaskRange {
  int64_t first = 0;
  int64_t end = 0;

  int64_t size() const { return end - first; }
  bool empty() const { return end <= first; }
  bool Contains(int64_t task) const { return first <= task && task < end; }
  bool Contains(TaskRange other) const { return first <= other.first && other.end <= end; }
  TaskRange Overlap(TaskRange other) const {
    return {std::max(first, other.first), std::min(end, other.end)};
  }
  bool operator==(const TaskRange&) const = default;
};

}  // namespace hailstone
