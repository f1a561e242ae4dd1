#include "cli/coordinator/record_printer.h"

#include <algorithm>

#include "cli/legacy_lines.h"

namespace hailstone::cli {

absl::Status ForEachRecordPage(
    OperatorApi& api, v1::RecordsRequest request,
    const std::function<absl::Status(const v1::RecordsResponse&)>& visit) {
  while (true) {
    ASSIGN_OR_RETURN(const v1::RecordsResponse page, api.ListRecords(request));
    RETURN_IF_ERROR(visit(page));
    if (page.next_from().empty()) return absl::OkStatus();
    request.set_from(page.next_from());
  }
}

std::vector<Cell> RecordCells(const v1::Record& record) {
  if (record.status() == "unresolved") return {Cell::Wide(record.n()), Cell(), Cell()};
  return {Cell::Wide(record.n()), record.delay(), record.shortcut_delay()};
}

RecordPrinter::RecordPrinter(const std::string& format, uint64_t campaign_id,
                             const v1::CollatzJob& job)
    : legacy_(format == "legacy"),
      campaign_id_(campaign_id),
      next_(FromDecimal(job.from()).value_or(1)),
      end_(FromDecimal(job.to()).value_or(kStartLimit)),
      table_(format, "records",
             {{"n", job.to().empty() ? 0 : ToDecimal(end_ - 1).size()},
              "delay",
              "shortcut_delay",
              "status"}) {}

absl::Status RecordPrinter::PrintBelow(OperatorApi& api, const std::string& frontier) {
  return PrintUpTo(api, std::min(end_, FromDecimal(frontier).value_or(0)));
}

absl::Status RecordPrinter::PrintRest(OperatorApi& api) { return PrintUpTo(api, end_); }

absl::Status RecordPrinter::PrintUpTo(OperatorApi& api, Uint128 end) {
  if (end <= next_) return absl::OkStatus();
  v1::RecordsRequest request;
  request.set_campaign_id(campaign_id_);
  request.set_from(ToDecimal(next_));
  request.set_to(ToDecimal(end));
  RETURN_IF_ERROR(ForEachRecordPage(
      api, request, [this](const v1::RecordsResponse& page) { return PrintPage(page); }));
  next_ = end;
  return absl::OkStatus();
}

absl::Status RecordPrinter::PrintPage(const v1::RecordsResponse& page) {
  std::string lines;
  for (const v1::Record& record : page.records()) {
    if (legacy_) {
      lines += record.status() == "unresolved" ? LegacyUnresolvedLine(record.n())
                                               : LegacyHitLine(record.n(), record.shortcut_delay());
    } else {
      std::vector<Cell> cells = RecordCells(record);
      cells.emplace_back(record.status());
      table_.Row(std::move(cells));
    }
    // So that a call which fails at a later page can be repeated.
    next_ = FromDecimal(record.n()).value_or(next_) + 1;
  }
  return legacy_ ? Print(lines) : table_.Flush();
}

absl::Status RecordPrinter::Finish(const Fields& summary) {
  return legacy_ ? absl::OkStatus() : table_.Finish(summary);
}

}  // namespace hailstone::cli
