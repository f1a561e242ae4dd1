// What a file says of a start's path, and the names under which people say it.
#pragma once

#include <gmpxx.h>

#include <optional>
#include <string>
#include <string_view>

#include "common/collatz/trajectory.h"

namespace hailstone {

// All but the first two hold if they are true of the standard path or of the shortcut one.
enum class ClaimKind { kDelay, kShortcutDelay, kSteps, kLoggedSteps, kGlide, kPeak };

struct Claim {
  ClaimKind kind;
  mpz_class value;
};

bool Holds(const Claim& claim, const mpz_class& n, const collatz::Trajectory& path);

// For one that does not hold: what was said, and what is so.
std::string Correction(const Claim& claim, const mpz_class& n, const collatz::Trajectory& path);

// Whether `figure` is small enough that someone could take it for the delay of n.
bool MayBeDelay(const mpz_class& n, const mpz_class& figure);

// Names of columns and labels count as the same if their keys are: "Shortcut delay" is
// "shortcut_delay".
std::string NameKey(std::string_view name);
std::optional<ClaimKind> ClaimNamed(std::string_view name);
bool NamesStarts(std::string_view name);

}  // namespace hailstone
