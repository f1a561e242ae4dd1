// Owners and their tokens.
#pragma once

#include <string>
#include <unordered_map>

#include "hailstone/v1/operator.pb.h"
#include "server/context.h"

namespace hailstone::access {

struct Caller {
  int64_t owner = 0;
  bool is_operator = false;
};

Caller Authenticate(Context& context, const std::string& token);

// Returns a new token. An owner may hold several; once trusted, it stays so until it is revoked.
std::string Invite(Context& context, const v1::InviteRequest& request);
void RevokeTokens(Context& context, int64_t owner);

int64_t OwnerNamed(Context& context, const std::string& name);
v1::Owner DescribeOwner(Context& context, int64_t owner);

// A token bucket for each owner, two seconds deep.
class RateLimiter {
 public:
  // A request counts once, and once more for each KiB, since checking it costs by its length.
  void Charge(const Context& context, int64_t owner, size_t request_bytes);

 private:
  struct Bucket {
    double debt = 0;
    int64_t updated_ms = 0;
  };
  std::unordered_map<int64_t, Bucket> buckets_;
};

}  // namespace hailstone::access
