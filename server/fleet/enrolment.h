// The public token, with which a stranger makes an unapproved owner, and the project's settings.
#pragma once

#include <string>

#include "hailstone/v1/operator.pb.h"
#include "server/core/context.h"

namespace hailstone::enrolment {

// The same one each time. The first call opens enrolment.
std::string PublicToken(Context& context);

// Proof that an owner enrolled with `token`, for the day that a restored ledger lacks it. Empty if
// the key is.
std::string PassFor(const std::string& key, const std::string& token);

enum class Applicant { kNew, kReturning };

// Refuses a token that is neither the public one nor `pass`.
Applicant Identify(const Ledger& ledger, const std::string& token, const std::string& pass);

// One who returns was let in before, so neither closing nor the daily limit keeps it out.
void Enrol(Context& context, const v1::EnrolRequest& request, Applicant applicant);

v1::Settings Configure(Context& context, const v1::SettingsChange& change);

}  // namespace hailstone::enrolment
