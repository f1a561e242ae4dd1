#include "worker/leasing/lease_reports.h"

#include "common/limits.h"
#include "worker/leasing/progress.h"

namespace hailstone {
namespace {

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
    AppendProgress(*pending_, std::move(piece));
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

SealedReport LeaseReports::HandBack(const v1::DeviceFault& fault) const {
  auto report = std::make_shared<v1::ReportRequest>(*HandBack());
  *report->mutable_fault() = fault;
  report->mutable_fault()->set_reason(AsReason(fault.reason()));
  return report;
}

}  // namespace hailstone
