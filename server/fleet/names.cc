#include "server/fleet/names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/limits.h"
#include "common/text.h"
#include "server/fleet/access.h"

namespace hailstone::names {
namespace {

// Random digits follow, so that the forgotten stay apart in lists and evidence.
constexpr std::string_view kForgottenPrefix = "forgotten-";
constexpr size_t kForgottenDigits = 8;

// With the space before it; empty unless the owner's work was imported.
std::string ImportMarkOf(const std::string& name) {
  return name.substr(std::min(name.find(absl::StrCat(" ", access::kImportMark)), name.size()));
}

void CheckIsNotLocal(const OwnerRow& owner) {
  if (owner.name != access::kLocalOwner) return;
  throw Failure(
      absl::InvalidArgumentError("the owner \"local\" stands for `search`, and keeps its name"));
}

void Store(Ledger& ledger, const OwnerRow& owner, const std::string& name) {
  ledger.owners.Rename(owner.id, name);
  ledger.events.RenameOwner(owner.id, owner.name, name);
}

}  // namespace

void CheckText(const std::string& name) {
  if (name.empty() || name.size() > kMaxNameBytes ||
      std::ranges::any_of(name, absl::ascii_iscntrl) || !IsUtf8(name)) {
    throw Refusal(absl::InvalidArgumentError(
        absl::StrFormat("an owner's name is 1 to %d bytes of UTF-8 text without control characters",
                        kMaxNameBytes)));
  }
}

void CheckNew(const std::string& name) {
  CheckText(name);
  const std::string folded = FoldedName(name);
  if (folded.empty()) {
    throw Refusal(absl::InvalidArgumentError("an owner's name needs a visible character"));
  }
  if (folded == access::kLocalOwner) {
    throw Refusal(absl::InvalidArgumentError(
        "the owner \"local\" is kept for `search`: choose another name"));
  }
  if (absl::StrContains(folded, access::kImportMark)) {
    throw Refusal(absl::InvalidArgumentError(
        "names with \"(import\" are kept for imported work: choose another"));
  }
  if (IsForgotten(folded)) {
    throw Refusal(absl::InvalidArgumentError(
        absl::StrCat("names such as ", Quoted(name), " are kept for `forget`: choose another")));
  }
}

void CheckDistinct(const OwnerStore& owners, const std::string& name, std::optional<OwnerId> but) {
  if (owners.AnyLooksLike(name, but)) {
    throw Refusal(absl::AlreadyExistsError(
        absl::StrCat("the name ", Quoted(name), " is taken",
                     owners.FindByName(name) ? "" : ", or one that looks like it is")));
  }
  if (MixesLookAlikeScripts(FoldedName(name))) {
    throw Refusal(
        absl::InvalidArgumentError("a name that mixes Latin, Greek or Cyrillic letters could pass "
                                   "for another's: keep to one"));
  }
  if (Printable(name) != name) {
    throw Refusal(absl::InvalidArgumentError(
        absl::StrCat("the name ", Quoted(name), " has a control character")));
  }
}

bool IsForgotten(const std::string& name) {
  return name.starts_with(kForgottenPrefix) &&
         name.size() == kForgottenPrefix.size() + kForgottenDigits &&
         std::ranges::all_of(name.substr(kForgottenPrefix.size()), absl::ascii_isxdigit);
}

void Rename(Context& context, const OwnerRow& owner, const std::string& name) {
  CheckIsNotLocal(owner);
  CheckNew(name);
  const std::string marked = name + ImportMarkOf(owner.name);
  const absl::Status distinct =
      StatusOf([&] { CheckDistinct(context.ledger.owners, marked, owner.id); });
  // From an operator, a name that is taken is bad input like any other.
  OrFail(absl::IsAlreadyExists(distinct) ? absl::InvalidArgumentError(distinct.message())
                                         : distinct);
  Store(context.ledger, owner, marked);
}

void Forget(Context& context, const OwnerRow& owner) {
  CheckIsNotLocal(owner);
  context.ledger.workers.EraseNames(owner.id);
  context.ledger.events.EraseWorkerNames(owner.id, owner.name);
  if (IsForgotten(owner.name)) return;
  std::string name;
  while (name.empty() || context.ledger.owners.FindByName(name)) {
    name = absl::StrCat(std::string(kForgottenPrefix),
                        context.RandomHex(1).substr(0, kForgottenDigits), ImportMarkOf(owner.name));
  }
  Store(context.ledger, owner, name);
}

}  // namespace hailstone::names
