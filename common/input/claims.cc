#include "common/input/claims.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/collatz/measures.h"

namespace hailstone {
namespace {

// By key, without brackets.
constexpr std::pair<std::string_view, ClaimKind> kClaimNames[] = {
    {"delay", ClaimKind::kDelay},
    {"standarddelay", ClaimKind::kDelay},
    {"standardsteps", ClaimKind::kDelay},
    {"a006577", ClaimKind::kDelay},
    {"shortcutdelay", ClaimKind::kShortcutDelay},
    {"delayshortcut", ClaimKind::kShortcutDelay},
    {"shortcutsteps", ClaimKind::kShortcutDelay},
    {"stepsshortcut", ClaimKind::kShortcutDelay},
    {"a006666", ClaimKind::kShortcutDelay},
    {"steps", ClaimKind::kSteps},
    {"totalsteps", ClaimKind::kSteps},
    {"numberofsteps", ClaimKind::kSteps},
    {"numsteps", ClaimKind::kSteps},
    {"stepcount", ClaimKind::kSteps},
    {"stepsto1", ClaimKind::kSteps},
    {"stepstoreach1", ClaimKind::kSteps},
    {"iterations", ClaimKind::kSteps},
    {"totalstoppingtime", ClaimKind::kSteps},
    {"terms", ClaimKind::kTerms},
    {"a008908", ClaimKind::kTerms},
    {"length", ClaimKind::kLength},
    {"chainlength", ClaimKind::kLength},
    {"cyclelength", ClaimKind::kLength},
    {"pathlength", ClaimKind::kLength},
    {"sequencelength", ClaimKind::kLength},
    {"trajectorylength", ClaimKind::kLength},
    {"stoppingtime", ClaimKind::kStoppingTime},
    {"glide", ClaimKind::kGlide},
    {"droppingtime", ClaimKind::kGlide},
    {"standardglide", ClaimKind::kStandardGlide},
    {"shortcutglide", ClaimKind::kShortcutGlide},
    {"glideshortcut", ClaimKind::kShortcutGlide},
    {"peak", ClaimKind::kPeak},
    {"peakvalue", ClaimKind::kPeak},
    {"max", ClaimKind::kPeak},
    {"maximum", ClaimKind::kPeak},
    {"maxvalue", ClaimKind::kPeak},
    {"maximumvalue", ClaimKind::kPeak},
    {"highestvalue", ClaimKind::kPeak},
    {"a025586", ClaimKind::kPeak},
    {"oddsteps", ClaimKind::kOddSteps},
    {"a006667", ClaimKind::kOddSteps},
    {"strength", ClaimKind::kStrength},
    {"residue", ClaimKind::kResidue},
    {"completeness", ClaimKind::kCompleteness},
    {"gamma", ClaimKind::kGamma}};

// Without the argument of "delay(n)" or the unit of "Delay (steps)".
std::string KeyWithoutNote(std::string_view name) {
  std::string key = NameKey(name);
  for (const std::string_view note : {"(n)", "(steps)", "[steps]"}) {
    if (key.size() > note.size() && key.ends_with(note)) key.resize(key.size() - note.size());
  }
  return key;
}

// The strength, or a fraction. 0 for those that 1 does not have.
double MeasureClaimed(ClaimKind kind, const mpz_class& n, const collatz::Trajectory& path) {
  using collatz::PathMeasure;
  if (kind == ClaimKind::kResidue) return collatz::ResidueOf(n, path);
  const PathMeasure measure = kind == ClaimKind::kStrength ? PathMeasure::kStrength
                              : kind == ClaimKind::kGamma  ? PathMeasure::kGamma
                                                           : PathMeasure::kCompleteness;
  return MeasureOf(measure, n, path).value_or(0);
}

double LastPlaceOf(const Claim& claim) { return std::pow(10.0, -claim.decimals); }

}  // namespace

bool IsFraction(ClaimKind kind) {
  return kind == ClaimKind::kResidue || kind == ClaimKind::kCompleteness ||
         kind == ClaimKind::kGamma;
}

bool Holds(const Claim& claim, const mpz_class& n, const collatz::Trajectory& path) {
  constexpr double kArithmeticError = 1e-12;
  const mpz_class& value = claim.value;
  const bool is_steps = value == path.delay || value == path.shortcut_delay;
  const bool is_terms = value == path.delay + 1 || value == path.shortcut_delay + 1;
  const bool is_glide = value == path.glide || value == path.shortcut_glide;
  switch (claim.kind) {
    case ClaimKind::kDelay:
      return value == path.delay;
    case ClaimKind::kShortcutDelay:
      return value == path.shortcut_delay;
    case ClaimKind::kStandardGlide:
      return value == path.glide;
    case ClaimKind::kShortcutGlide:
      return value == path.shortcut_glide;
    case ClaimKind::kOddSteps:
      return value == path.odd_steps();
    case ClaimKind::kStrength:
      return value == MeasureClaimed(claim.kind, n, path);
    case ClaimKind::kResidue:
    case ClaimKind::kCompleteness:
    case ClaimKind::kGamma:
      return std::abs(value.get_d() * LastPlaceOf(claim) - MeasureClaimed(claim.kind, n, path)) <
             std::max(LastPlaceOf(claim) - kArithmeticError, kArithmeticError);
    case ClaimKind::kSteps:
    case ClaimKind::kLoggedSteps:
      return is_steps;
    case ClaimKind::kGlide:
      return is_glide;
    case ClaimKind::kPeak:
      return value == path.peak || value == std::max<mpz_class>(n, path.peak / 2);
    case ClaimKind::kTerms:
      return is_terms;
    case ClaimKind::kLength:
      return is_steps || is_terms;
    case ClaimKind::kStoppingTime:
      return is_steps || is_glide;
  }
  return false;
}

std::string Correction(const Claim& claim, const mpz_class& n, const collatz::Trajectory& path) {
  const std::string said = claim.value.get_str();
  const std::string but = ", but " + n.get_str();
  const auto of_measure = [&](const char* name) {
    const int decimals = IsFraction(claim.kind) ? std::max(claim.decimals, 6) : 0;
    return absl::StrFormat("the file says a %s of %.*f%s has one of %.*f", name, claim.decimals,
                           claim.value.get_d() * LastPlaceOf(claim), but, decimals,
                           MeasureClaimed(claim.kind, n, path));
  };
  switch (claim.kind) {
    case ClaimKind::kPeak:
      return absl::StrCat("the file says a peak of ", said, but, " climbs to ",
                          path.peak.get_str());
    case ClaimKind::kGlide:
    case ClaimKind::kStandardGlide:
      return absl::StrCat("the file says a glide of ", said, but, " has one of ", path.glide);
    case ClaimKind::kShortcutGlide:
      return absl::StrCat("the file says a shortcut glide of ", said, but, " has one of ",
                          path.shortcut_glide);
    case ClaimKind::kStoppingTime:
      return absl::StrCat("the file says a stopping time of ", said, but, " has a glide of ",
                          path.glide, " and a delay of ", path.delay);
    case ClaimKind::kOddSteps:
      return absl::StrCat("the file says ", said, " odd steps", but, " takes ", path.odd_steps());
    case ClaimKind::kStrength:
      return of_measure("strength");
    case ClaimKind::kResidue:
      return of_measure("residue");
    case ClaimKind::kCompleteness:
      return of_measure("completeness");
    case ClaimKind::kGamma:
      return of_measure("gamma");
    case ClaimKind::kTerms:
    case ClaimKind::kLength:
      return absl::StrCat("the file says a length of ", said, but, " takes ", path.delay,
                          " steps, through ", path.delay + 1, " terms");
    case ClaimKind::kLoggedSteps:
      return absl::StrCat("the log says ", said, " steps", but, " takes ", path.shortcut_delay);
    case ClaimKind::kShortcutDelay:
      return absl::StrCat("the file says ", said, " shortcut steps", but, " takes ",
                          path.shortcut_delay);
    case ClaimKind::kDelay:
    case ClaimKind::kSteps:
      break;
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
  std::string key = KeyWithoutNote(name);
  std::erase_if(key, [](char c) { return c == '(' || c == ')' || c == '-'; });
  for (const auto& [known, kind] : kClaimNames) {
    if (key == known) return kind;
  }
  return std::nullopt;
}

bool NamesStarts(std::string_view name) {
  static constexpr std::array kKeys = {
      "n",    "number", "start",        "startingnumber", "startingvalue", "startvalue",
      "seed", "holder", "recordholder", "initialvalue",   "candidate"};
  return std::ranges::count(kKeys, NameKey(name)) > 0;
}

bool NamesSequence(std::string_view name) {
  const std::string key = KeyWithoutNote(name);
  return key.size() == sizeof("a006877") - 1 && key.front() == 'a' &&
         key.find_first_not_of("0123456789", 1) == std::string::npos && !ClaimNamed(name);
}

bool NamesAside(std::string_view name) {
  static constexpr std::array kKeys = {
      "#",     "n",       "no",      "no.",       "nr",     "id",       "index",
      "rank",  "year",    "date",    "timestamp", "finder", "campaign", "below",
      "limit", "seconds", "elapsed", "note",      "notes",  "comment",  "remark"};
  return std::ranges::count(kKeys, NameKey(name)) > 0;
}

}  // namespace hailstone
