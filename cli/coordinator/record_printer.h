// Prints a campaign's records, or a listing's hits, a page at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cli/coordinator/earlier_parts.h"
#include "cli/output.h"
#include "common/questions/question.h"
#include "rpc/api.h"

namespace hailstone::cli {

// JSON is {"records": [...]}, and the format
// "legacy" gives the lines of Knockel's program.
class RecordPrinter {
 public:
  // Prints the records in the question's range only, which may be part of its campaign's.
  RecordPrinter(const std::string& format, uint64_t campaign_id,
                std::shared_ptr<const collatz::Question> question,
                std::vector<EarlierPart> earlier_parts = {});

  // Prints at once the records below `frontier` that are not yet printed.
  absl::Status PrintBelow(OperatorApi& api, const std::string& frontier);
  absl::Status PrintRest(OperatorApi& api);

  // Whether the ledger still gives what was printed. Work that is found faulty is done again.
  absl::StatusOr<bool> StillStands(OperatorApi& api) const;

  // If the whole answer is printed and has no row, says so, with the figure to beat. Else empty.
  absl::StatusOr<std::string> DescribeEmptyAnswer(OperatorApi& api) const;

  // Call it after an interruption too, so that the JSON is whole.
  absl::Status Finish(const Fields& summary = {});

 private:
  v1::RecordsRequest RequestFor(Uint128 from, Uint128 to) const;
  absl::Status ForEachPage(
      OperatorApi& api, Uint128 from, Uint128 to,
      const std::function<absl::Status(const v1::RecordsResponse&)>& visit) const;
  absl::Status PrintUpTo(OperatorApi& api, Uint128 end);
  absl::Status PrintPage(const v1::RecordsResponse& page);

  bool legacy_;
  uint64_t campaign_id_;
  std::vector<EarlierPart> earlier_parts_;
  std::shared_ptr<const collatz::Question> question_;
  Uint128 next_;
  bool has_printed_ = false;
  size_t printed_hash_ = 0;
  TableWriter table_;
};

}  // namespace hailstone::cli
