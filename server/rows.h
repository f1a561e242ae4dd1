// The ledger's rows as the logic sees them. migrations/1.sql describes the columns.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "common/uint128.h"

namespace hailstone {

struct TaskRange {
  int64_t first = 0;
  int64_t end = 0;

  int64_t size() const { return end - first; }
  bool empty() const { return end <= first; }
  bool Contains(int64_t task) const { return first <= task && task < end; }
  TaskRange Overlap(TaskRange other) const {
    return {std::max(first, other.first), std::min(end, other.end)};
  }
  bool operator==(const TaskRange&) const = default;
};

struct CampaignRow {
  int64_t id = 0;
  int64_t family = 0;
  std::string kind;
  int64_t priority = 0;
  std::string state;
  double audit_percent = 0;
};

struct BlockRow {
  int64_t id = 0;
  int64_t campaign = 0;
  Uint128 position = 0;
  std::string key;
  int64_t for_worker = 0;
  TaskRange tasks;
  double task_work = 0;
  bool superseded = false;

  double WorkOf(TaskRange range) const { return static_cast<double>(range.size()) * task_work; }
};

// What a lease reports where it lists no witnesses. It adds up over tasks.
struct Tally {
  uint64_t count = 0;
  uint64_t checksum = 0;

  Tally operator+(Tally other) const { return {count + other.count, checksum + other.checksum}; }
  bool operator==(const Tally&) const = default;
};

struct LeaseRow {
  int64_t id = 0;
  std::string public_id;
  int64_t origin = 0;  // The first row with this public_id, under which findings are kept.
  int64_t campaign = 0;
  int64_t block = 0;
  int64_t worker = 0;
  int64_t owner = 0;
  int64_t standing = 0;
  int64_t audit = 0;
  TaskRange reported;
  int64_t end_task = 0;
  uint32_t terms = 0;
  int64_t sequence = 0;
  std::string state;
  std::optional<int64_t> due_ms;
  Tally tally;
  double working_seconds = 0;

  bool active() const { return state == "active"; }
  bool voided() const { return state == "void"; }
  TaskRange remainder() const { return {reported.end, end_task}; }
};

struct WorkerRow {
  int64_t id = 0;
  int64_t owner = 0;
  int64_t standing = 0;
  std::string name;
  std::string kinds;
  std::optional<int64_t> seen_ms;
  bool focused = false;
  int64_t campaign = 0;
  double rate = 0;
  double proven_work = 0;
  std::string model;
  std::string vendor;
  std::string owner_name;
  bool quarantined = false;

  bool Does(const std::string& kind) const {
    return kinds.find("," + kind + ",") != std::string::npos;
  }
};

}  // namespace hailstone
