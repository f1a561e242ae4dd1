// Plans to and from the protocol's messages.
#pragma once

#include "common/collatz/score.h"
#include "hailstone/v1/collatz.pb.h"

namespace hailstone::collatz {

v1::Steps ToProto(Steps steps);
v1::Engine ToProto(Engine engine);
v1::Geometry ToProto(const Geometry& geometry);
v1::Staircase ToProto(const Staircase& staircase);
v1::Stair ToProto(const ScoredStart& start, Quantity quantity);
v1::Staircase ToProto(const RecordTable& table, Quantity quantity);
v1::Curve ToProto(const Curve& curve);
v1::CollatzPlan ToProto(const Plan& plan);

Steps FromProto(v1::Steps steps);
Engine FromProto(v1::Engine engine);
Geometry FromProto(const v1::Geometry& message);
Curve FromProto(const v1::Curve& message);
// These two also validate.
absl::StatusOr<Staircase> FromProto(const v1::Staircase& message);
absl::StatusOr<ScoredStart> FromProto(const v1::Stair& message);
absl::StatusOr<RecordTable> TableFromProto(const v1::Staircase& message);
absl::StatusOr<Plan> FromProto(const v1::CollatzPlan& message);

// A wide number of a message. The error names the field as `name`.
absl::StatusOr<Uint128> WideField(const char* name, const std::string& digits);

}  // namespace hailstone::collatz
