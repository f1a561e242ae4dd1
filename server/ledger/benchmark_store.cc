#include "server/ledger/benchmark_store.h"

#include "common/benchmark/job.h"

namespace hailstone {

BenchmarkRunRow BenchmarkStore::Load(BlockId block) const {
  Cursor row = db_.Query("SELECT asked, lease, verdict, result FROM benchmark_runs WHERE block = ?",
                         {block});
  return {.block = block,
          .asked = row.Expect().Parsed<v1::Benchmark>(),
          .lease = row.OptionalId<LeaseId>(),
          .verdict = StateNamed<BenchmarkVerdict>(row.Text()),
          .result = row.Parsed<v1::BenchmarkResult>()};
}

std::vector<BenchmarkRunRow> BenchmarkStore::Comparable(const v1::BenchmarkResult& result,
                                                        int limit) const {
  return LoadEach(*this, db_.Ids<BlockId>("SELECT block FROM benchmark_runs WHERE question = ? "
                                          "AND verdict <> 'wrong' ORDER BY block DESC LIMIT ?",
                                          {benchmark::QuestionKey(result.ran()), limit}));
}

void BenchmarkStore::Add(BlockId block, const v1::Benchmark& asked) {
  db_.Run("INSERT INTO benchmark_runs (block, asked, verdict) VALUES (?, ?, 'running')",
          {block, Blob{asked.SerializeAsString()}});
}

void BenchmarkStore::Answer(const BenchmarkRunRow& run, LeaseId lease, BenchmarkVerdict verdict,
                            const v1::BenchmarkResult& result) {
  SetVerdict(run, verdict);
  db_.Run(
      "UPDATE benchmark_runs SET lease = ?, question = ?, description = ?, rate = ?, seconds = ?, "
      "result = ? WHERE block = ?",
      {lease, benchmark::QuestionKey(result.ran()), benchmark::Describe(result.ran()),
       result.rate(), result.seconds(), Blob{result.SerializeAsString()}, run.block});
}

void BenchmarkStore::Decline(const BenchmarkRunRow& run, LeaseId lease) {
  SetVerdict(run, BenchmarkVerdict::kDeclined);
  db_.Run("UPDATE benchmark_runs SET lease = ?, description = ? WHERE block = ?",
          {lease, benchmark::Describe(run.asked), run.block});
}

void BenchmarkStore::SetVerdict(const BenchmarkRunRow& run, BenchmarkVerdict verdict) {
  RequireTransition(run.verdict, verdict);
  db_.Run("UPDATE benchmark_runs SET verdict = ? WHERE block = ?", {StateName(verdict), run.block});
}

}  // namespace hailstone
