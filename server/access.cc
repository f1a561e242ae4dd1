#include "server/access.h"

#include <openssl/sha.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "common/limits.h"

namespace hailstone::access {
namespace {

// Tokens are 256 random bits, so a plain hash is as good as a slow one.
Blob HashOf(const std::string& token) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return {digest};
}

void CheckOwnerName(const std::string& name) {
  if (name.empty() || name.size() > kMaxNameBytes ||
      std::ranges::any_of(name, absl::ascii_iscntrl) ||
      !google::protobuf::internal::IsStructurallyValidUTF8(name)) {
    throw Failure(absl::InvalidArgumentError(
        absl::StrFormat("an owner's name is 1 to %d bytes of UTF-8 text without control characters",
                        kMaxNameBytes)));
  }
}

}  // namespace

Caller Authenticate(Context& context, const std::string& token) {
  Cursor row = context.db.Query("SELECT revoked, owner, operator FROM tokens WHERE sha256 = ?",
                                {HashOf(token)});
  if (!row.Next()) {
    throw Failure(absl::UnauthenticatedError(
        "the coordinator does not know this token: ask its operator for a join string"));
  }
  if (row.Bool()) {
    throw Failure(absl::UnauthenticatedError(
        "this join string has been revoked: ask the operator for a new one"));
  }
  return {row.Int(), row.Bool()};
}

std::string Invite(Context& context, const v1::InviteRequest& request) {
  CheckOwnerName(request.owner());
  context.db.Run(
      "INSERT INTO owners (name, trusted) VALUES (?1, ?2) "
      "ON CONFLICT (name) DO UPDATE SET trusted = trusted OR ?2, revoked = 0",
      {request.owner(), request.trusted()});
  std::string token = context.RandomHex(4);
  context.db.Run("INSERT INTO tokens (sha256, owner, operator) VALUES (?, ?, ?)",
                 {HashOf(token), OwnerNamed(context, request.owner()), request.operator_role()});
  return token;
}

void RevokeTokens(Context& context, int64_t owner) {
  context.db.Run("UPDATE tokens SET revoked = 1 WHERE owner = ?", {owner});
  context.db.Run("UPDATE owners SET revoked = 1, trusted = 0 WHERE id = ?", {owner});
}

int64_t OwnerNamed(Context& context, const std::string& name) {
  CheckOwnerName(name);
  const int64_t owner = context.db.Int("SELECT id FROM owners WHERE name = ?", {name});
  if (owner == 0) throw Failure(absl::InvalidArgumentError("there is no owner named " + name));
  return owner;
}

v1::Owner DescribeOwner(Context& context, int64_t owner) {
  Cursor row = context.db.Query(
      "SELECT name, trusted, iif(revoked, 'revoked', iif(quarantined, 'quarantined', 'active')), "
      "max(credit, 0), max(verified_credit, 0), faults FROM owners WHERE id = ?",
      {owner});
  v1::Owner description;
  description.set_name(row.Expect().Text());
  description.set_trusted(row.Bool());
  description.set_state(row.Text());
  description.set_credit(row.Real());
  description.set_verified_credit(row.Real());
  description.set_faults(row.Uint32());
  return description;
}

void RateLimiter::Charge(const Context& context, int64_t owner, size_t request_bytes) {
  const double rate = context.policy.requests_per_second_per_owner;
  Bucket& bucket = buckets_[owner];
  const auto elapsed_ms = static_cast<double>(context.clock.now_ms() - bucket.updated_ms);
  bucket = {std::max(0.0, bucket.debt - rate * elapsed_ms / 1000), context.clock.now_ms()};
  if (bucket.debt >= 2 * rate) {
    throw Failure(absl::ResourceExhaustedError(
        absl::StrFormat("this owner is past the limit of %g requests a second", rate)));
  }
  bucket.debt += 1 + static_cast<double>(request_bytes) / 1024;
}

}  // namespace hailstone::access
