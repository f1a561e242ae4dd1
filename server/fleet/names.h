// What an owner may be called, and how its name is changed or erased.
#pragma once

#include <optional>
#include <string>

#include "server/core/context.h"

namespace hailstone::names {

// Refuses what cannot be anyone's name.
void CheckText(const std::string& name);
// Also those that the program keeps for itself.
void CheckNew(const std::string& name);
// Refuses one that could pass for an owner's, other than `but`.
void CheckDistinct(const OwnerStore& owners, const std::string& name,
                   std::optional<OwnerId> but = {});

// Whether it stands in for an erased one.
bool IsForgotten(const std::string& name);

// Both reach the past events, and leave an imported owner its mark.
void Rename(Context& context, const OwnerRow& owner, const std::string& name);
// With the names of its workers.
void Forget(Context& context, const OwnerRow& owner);

}  // namespace hailstone::names
