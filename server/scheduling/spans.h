// Coverage. A block's spans always tile its tasks, and Set is the only way to change one, so there
// can be no gap, and every total and every owner's credit follows from the spans.
#pragma once

#include <vector>

#include "server/context.h"
#include "server/rows.h"

namespace hailstone {

enum class SpanState {
  kOpen,
  kLeased,
  kReported,
  kVerified,   // From a trusted owner, or not chosen for an audit.
  kConfirmed,  // Computed twice.
};

struct Span {
  TaskRange tasks;
  SpanState state = SpanState::kOpen;
  int64_t lease = 0;

  bool done() const { return state >= SpanState::kReported; }
};

namespace spans {

// Adds a block with all its tasks open, under a new id and key.
int64_t AddBlock(Context& context, const BlockRow& block);
BlockRow LoadBlock(Context& context, int64_t block);
// Withdraws a block revision, with the credit for it.
void Supersede(Context& context, const BlockRow& block);

// The spans that meet `tasks`, cut to it.
std::vector<Span> Within(Context& context, int64_t block, TaskRange tasks);
Span At(Context& context, int64_t block, int64_t task);

// Gives `tasks`, which lie within one span, a new state and lease.
void Set(Context& context, const BlockRow& block, TaskRange tasks, SpanState state, int64_t lease);

// Moves a lease's spans in state `from` to state `to`.
void Move(Context& context, const LeaseRow& lease, SpanState from, SpanState to);
bool Holds(Context& context, const LeaseRow& lease, SpanState state);

// Credits `lease` with those of `tasks` that nobody has reported. Returns how many there were.
int64_t Claim(Context& context, const BlockRow& block, TaskRange tasks, int64_t lease);

}  // namespace spans
}  // namespace hailstone
