// Prints a campaign's records, or a listing's hits, a page at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "cli/output.h"
#include "rpc/api.h"

namespace hailstone::cli {

// Calls `visit` with each page of the request's range, ascending.
absl::Status ForEachRecordPage(
    OperatorApi& api, v1::RecordsRequest request,
    const std::function<absl::Status(const v1::RecordsResponse&)>& visit);

// The columns are n, delay, shortcut_delay and status. JSON is {"records": [...]}, and the format
// "legacy" gives the lines of Knockel's program.
class RecordPrinter {
 public:
  // Prints the records in `job`'s range only, which may be part of its campaign's.
  RecordPrinter(const std::string& format, uint64_t campaign_id, const v1::CollatzJob& job);

  // Prints at once the records below `frontier` that are not yet printed.
  absl::Status PrintBelow(OperatorApi& api, const std::string& frontier);
  absl::Status PrintRest(OperatorApi& api);

  // Call it after an interruption too, so that the JSON is whole.
  absl::Status Finish(const Fields& summary = {});

 private:
  absl::Status PrintUpTo(OperatorApi& api, Uint128 end);
  absl::Status PrintPage(const v1::RecordsResponse& page);

  bool legacy_;
  uint64_t campaign_id_;
  Uint128 next_;
  Uint128 end_;
  TableWriter table_;
};

// The three cells that every table of records starts with.
std::vector<Cell> RecordCells(const v1::Record& record);

}  // namespace hailstone::cli
