#include "worker/lease_reports.h"

#include "common/limits.h"

namespace hailstone {
namespace {

size_t FindingsIn(const v1::Progress& progress) {
  const v1::CollatzFindings& findings = progress.collatz();
  return static_cast<size_t>(findings.hits_size()) + findings.witnesses_size() +
         findings.unresolved_size();
}

v1::StageTimings SumOfTimings(const v1::StageTimings& a, const v1::StageTimings& b) {
  v1::StageTimings sum;
  sum.set_build_seconds(a.build_seconds() + b.build_seconds());
  sum.set_sieve_seconds(a.sieve_seconds() + b.sieve_seconds());
  sum.set_lookup_seconds(a.lookup_seconds() + b.lookup_seconds());
  sum.set_test_seconds(a.test_seconds() + b.test_seconds());
  sum.set_host_seconds(a.host_seconds() + b.host_seconds());
  sum.set_working_seconds(a.working_seconds() + b.working_seconds());
  return sum;
}

void AppendPiece(v1::Progress& whole, v1::Progress piece) {
  whole.set_end_task(piece.end_task());
  whole.set_count(whole.count() + piece.count());
  whole.set_checksum(whole.checksum() + piece.checksum());
  *whole.mutable_timings() = SumOfTimings(whole.timings(), piece.timings());
  if (piece.has_collatz()) whole.mutable_collatz()->MergeFrom(piece.collatz());
  if (piece.has_benchmark()) whole.mutable_benchmark()->Swap(piece.mutable_benchmark());
}

// The protocol takes only UTF-8, and a driver's words could be anything or be cut mid-character.
std::string AsReason(std::string text) {
  if (text.size() > kMaxReasonBytes) text.resize(kMaxReasonBytes);
  for (char& c : text) {
    if (c < ' ' || c > '~') c = '?';
  }
  return text;
}

}  // namespace

LeaseReports::LeaseReports(const v1::Lease& lease) : next_task_(lease.first_task()) {
  blank_.set_lease_id(lease.id());
  blank_.set_block_key(lease.block_key());
}

std::vector<SealedReport> LeaseReports::Add(v1::Progress piece) {
  next_task_ = piece.end_task();
  // Findings that go ahead of their tasks must not seem to belong to earlier ones.
  const bool goes_ahead = piece.first_task() == piece.end_task() && FindingsIn(piece) > 0;
  std::vector<SealedReport> sealed;
  if (pending_ &&
      (goes_ahead || FindingsIn(*pending_) + FindingsIn(piece) > kMaxFindingsPerReport)) {
    sealed.push_back(Seal());
  }
  if (pending_) {
    AppendPiece(*pending_, std::move(piece));
  } else {
    pending_ = std::move(piece);
  }
  if (goes_ahead) sealed.push_back(Seal());
  return sealed;
}

SealedReport LeaseReports::Seal() {
  if (!pending_) return nullptr;
  auto report = std::make_shared<v1::ReportRequest>(blank_);
  report->mutable_progress()->Swap(&*pending_);
  pending_.reset();
  blank_.set_sequence(blank_.sequence() + 1);
  return report;
}

SealedReport LeaseReports::HandBack(const std::string& declined) const {
  auto report = std::make_shared<v1::ReportRequest>(blank_);
  report->set_hand_back(true);
  report->set_declined(AsReason(declined));
  return report;
}

}  // namespace hailstone
