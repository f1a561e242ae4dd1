// Another ledger's export, in memory. Its ids are that ledger's, and mean nothing in this one.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/collatz/frozen_plan.h"

namespace hailstone::importing {

// Each list ascends.
struct ExportedFindings {
  std::vector<HitRow> hits;
  std::vector<Uint128> witnesses;

  size_t size() const { return hits.size() + witnesses.size(); }
};

struct ExportedAttempt {
  int64_t id = 0;
  int64_t findings_under = 0;  // A lease that reported late has several rows, and one set.
  TaskRange tasks;
  uint32_t witness_steps = 0;
  bool voided = false;
  std::optional<int64_t> audit;
  CountedSum sum;
  std::string owner;
  v1::Device device;
  std::string program_version;
  int64_t issued_at = 0;
  size_t findings = 0;  // 0 if the evidence does not say.
};

struct ExportedSpan {
  TaskRange tasks;
  SpanState state = SpanState::kOpen;
  int64_t attempt = 0;

  bool done() const { return state >= SpanState::kReported; }
  bool verified() const { return state >= SpanState::kVerified; }
};

struct ExportedBlock {
  int64_t id = 0;
  std::shared_ptr<const collatz::FrozenPlan> frozen;
  std::vector<ExportedSpan> spans;  // Ascending.
  std::map<int64_t, ExportedAttempt> attempts;

  const collatz::Plan& plan() const { return frozen->plan; }
};

struct ExportedSearch {
  int64_t id = 0;
  // Chosen tasks settle no range, so nothing more is read of such a campaign.
  bool has_chosen_tasks = false;
  v1::CollatzJob job;
  std::shared_ptr<const collatz::Question> question;
  BasisSource basis = BasisSource::kNone;
  collatz::RecordTable assumed;
  std::optional<collatz::Census> census;

  // What the manifest claims.
  Uint128 blocks_searched_to = 1;
  Uint128 searched_to = 1;
  Uint128 verified_to = 1;
  std::vector<collatz::ScoredStart> records;
  std::vector<collatz::ScoredStart> known_starts;
  std::vector<collatz::ScoredStart> class_records;

  std::vector<ExportedBlock> blocks;  // Ascending.
  std::vector<HitRow> hits;           // Ascending, from every attempt.

  const collatz::Scope& scope() const { return question->scope(); }
  bool HasGap() const { return assumed.frontier < scope().lo; }
  // It claims every record below this. Above a gap, the rules may pass over one for a smaller start
  // that nobody knows.
  Uint128 RecordsEnd() const { return HasGap() ? assumed.frontier : searched_to; }
  // The assumed records, and the hits that beat all smaller ones. The hits must be true.
  std::vector<collatz::ScoredStart> Stairs() const;
  // The least hit of each delay.
  collatz::LeastStarts LeastHits() const;
};

struct ExportedEvidence {
  std::string digest;  // As `export` printed it.
  std::vector<ExportedSearch> searches;
  std::map<int64_t, ExportedFindings> findings;  // By attempt.
  std::map<int64_t, int64_t> agreed_audits;      // The latest of each attempt that has one.

  const ExportedFindings& FindingsOf(const ExportedAttempt& attempt) const;
};

// Refuses the folder as bad input.
[[noreturn]] void Reject(const std::string& why);
[[noreturn]] void Reject(const ExportedSearch& search, const std::string& why);

}  // namespace hailstone::importing
