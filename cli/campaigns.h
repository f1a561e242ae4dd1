// What the commands about campaigns share.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cli/command.h"
#include "rpc/api.h"

namespace hailstone::cli {

// Refuses a bad request before any ledger is touched. Prints the new campaign's id.
absl::Status SubmitAndPrint(const Arguments& arguments, const v1::SubmitRequest& request);

// --campaign and JoinOptions().
std::vector<Option> ReadingOptions();

// The value of --campaign; 0 if it is absent.
absl::StatusOr<int64_t> ChosenCampaign(const Arguments& arguments);

struct Reading {
  std::unique_ptr<OperatorApi> api;  // Null, after a notice, if there is no ledger yet.
  uint64_t campaign_id = 0;          // 0 means all; any other exists.
};
absl::StatusOr<Reading> StartReading(const Arguments& arguments);

// The status of the chosen campaigns; empty if there is no ledger.
absl::StatusOr<v1::StatusResponse> ReadStatus(const Reading& reading);

// For a change to something that must exist already: where there is no ledger, none is made.
absl::StatusOr<std::unique_ptr<OperatorApi>> ConnectToExisting(const Arguments& arguments);

}  // namespace hailstone::cli
