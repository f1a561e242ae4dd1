// The workers: who they are, and when they were last heard.
#pragma once

#include <string>
#include <vector>

#include "hailstone/v1/operator.pb.h"
#include "server/context.h"
#include "server/rows.h"

namespace hailstone::fleet {

// Returns the worker's standing.
int64_t Register(Context& context, int64_t owner, const v1::HelloRequest& request);

WorkerRow Load(Context& context, int64_t worker);
WorkerRow Identify(Context& context, int64_t owner, const std::string& public_id);

void NoteContact(Context& context, const WorkerRow& worker);
void NoteDeparture(Context& context, int64_t worker);
// Drops workers that never had a lease and have been silent for a day.
void ForgetPassersBy(Context& context);

int64_t CountLive(Context& context);
std::vector<int64_t> LiveWorkers(Context& context);

struct Excluded {
  int64_t owner = 0;
  int64_t another_owner = 0;
  std::optional<std::string> vendor = {};
};
// Whether a live worker in good standing, other than those excluded, does `kind`.
bool HasWorkerFor(Context& context, const std::string& kind, const Excluded& excluded = {});

// How often a worker should call: more rarely in a large fleet.
uint32_t CallIntervalMs(const Context& context);

v1::Standing DescribeStanding(Context& context, int64_t standing);
v1::WorkersResponse List(Context& context, const v1::WorkersRequest& request);
v1::Worker Describe(Context& context, int64_t worker);

}  // namespace hailstone::fleet
