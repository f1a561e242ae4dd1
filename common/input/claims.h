// What a file says of a start's path, and the names under which people say it.
#pragma once

#include <gmpxx.h>

#include <optional>
#include <string>
#include <string_view>

#include "common/collatz/trajectory.h"

namespace hailstone {

enum class ClaimKind {
  kDelay,
  kShortcutDelay,
  kStandardGlide,
  kShortcutGlide,
  kOddSteps,
  kStrength,
  // Fractions, which may be rounded or cut short.
  kResidue,
  kCompleteness,
  kGamma,
  // These hold if they are true of the standard path or of the shortcut one.
  kSteps,
  kLoggedSteps,
  kGlide,
  kPeak,
  kTerms,         // One more than the steps, since the start counts.
  kLength,        // The steps or the terms.
  kStoppingTime,  // The glide, though many mean the steps.
};

bool IsFraction(ClaimKind kind);

struct Claim {
  ClaimKind kind;
  mpz_class value;
  int decimals = 0;  // How many of the value's digits follow the point.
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
// An OEIS sequence whose terms are no claims, as in "A006877(n)".
bool NamesSequence(std::string_view name);
// What stands beside a start and says nothing of its path, such as a rank or a year.
bool NamesAside(std::string_view name);

}  // namespace hailstone
