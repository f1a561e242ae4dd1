#include "common/input/claims.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace hailstone {

bool Holds(const Claim& claim, const mpz_class& n, const collatz::Trajectory& path) {
  const mpz_class& value = claim.value;
  if (claim.kind == ClaimKind::kPeak) {
    return value == path.peak || value == std::max<mpz_class>(n, path.peak / 2);
  }
  if (claim.kind == ClaimKind::kGlide) return value == path.glide || value == path.shortcut_glide;
  return (claim.kind != ClaimKind::kShortcutDelay && value == path.delay) ||
         (claim.kind != ClaimKind::kDelay && value == path.shortcut_delay);
}

std::string Correction(const Claim& claim, const mpz_class& n, const collatz::Trajectory& path) {
  const std::string said = claim.value.get_str();
  const std::string but = ", but " + n.get_str();
  if (claim.kind == ClaimKind::kPeak) {
    return absl::StrCat("the file says a peak of ", said, but, " climbs to ", path.peak.get_str());
  }
  if (claim.kind == ClaimKind::kGlide) {
    return absl::StrCat("the file says a glide of ", said, but, " has one of ", path.glide);
  }
  if (claim.kind == ClaimKind::kLoggedSteps) {
    return absl::StrCat("the log says ", said, " steps", but, " takes ", path.shortcut_delay);
  }
  if (claim.kind == ClaimKind::kShortcutDelay) {
    return absl::StrCat("the file says ", said, " shortcut steps", but, " takes ",
                        path.shortcut_delay);
  }
  return absl::StrCat("the file says ", said, " steps", but, " takes ", path.delay, " (",
                      path.shortcut_delay, " shortcut steps)");
}

bool MayBeDelay(const mpz_class& n, const mpz_class& figure) {
  constexpr size_t kMostStepsPerBit = 64;  // The published records stay below 42.
  return figure <= kMostStepsPerBit * mpz_sizeinbase(n.get_mpz_t(), 2);
}

std::string NameKey(std::string_view name) {
  std::string key = absl::AsciiStrToLower({name.data(), name.size()});
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '*' || c == '`'; });
  return key;
}

std::optional<ClaimKind> ClaimNamed(std::string_view name) {
  const std::string key = NameKey(name);
  if (key == "delay") return ClaimKind::kDelay;
  if (key == "shortcutdelay") return ClaimKind::kShortcutDelay;
  if (key == "steps" || key == "totalstoppingtime") return ClaimKind::kSteps;
  if (key == "glide" || key == "shortcutglide") return ClaimKind::kGlide;
  if (key == "peak") return ClaimKind::kPeak;
  return std::nullopt;
}

bool NamesStarts(std::string_view name) {
  static constexpr std::array kKeys = {
      "n",    "number", "start",        "startingnumber", "startingvalue", "startvalue",
      "seed", "holder", "recordholder", "initialvalue",   "candidate"};
  return std::ranges::count(kKeys, NameKey(name)) > 0;
}

}  // namespace hailstone
