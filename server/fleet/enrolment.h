// The public token, with which a stranger makes an unapproved owner, and the project's settings.
#pragma once

#include <string>

#include "hailstone/v1/operator.pb.h"
#include "server/core/context.h"

namespace hailstone::enrolment {

// The same one each time. The first call opens enrolment.
std::string PublicToken(Context& context);

// Refuses any other token.
void CheckPublicToken(const Ledger& ledger, const std::string& token);

void Enrol(Context& context, const v1::EnrolRequest& request);

v1::Settings Configure(Context& context, const v1::SettingsChange& change);

}  // namespace hailstone::enrolment
