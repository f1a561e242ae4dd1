// How a batch answers, and how it accounts for its work. Each kernel counts what it processed and
// sums a digest of what it read and wrote, so the host can tell that nothing was lost from one to
// the next. It also writes down what it made of a few units of work, for the host to repeat.
// worker/collatz/device_types.h mirrors the structures.
//
// Defined by the host:
//   MAX_SAMPLES  of each kind

#define SIEVE_STAGE 0
#define TEST_STAGE 1
#define FINISH_STAGE 2

// The exhaustive sieve's counters begin with the lengths of its two lists. These follow.
#define DROPPED 2
#define RESIDUE_DIGEST 3
#define KEPT_STARTS 4  // Modulo 2^32.
#define SIEVE_COUNTERS 5

typedef struct {
  uint count;
  uint digest;
} Tally;

// The join's accounts.
typedef struct {
  Tally order;  // The words of the JoinBatch, as they arrived.
  Tally items;  // Heads or residues, in both passes of the sieve.
  Tally rows_counted;
  Tally rows_made;
  Tally rows_tested;
  Tally words;  // Of the columns' bits. In place of a digest, how many are set.
  Tally columns_listed;
  Tally columns_made;
  uint classes_tested[4];  // A bit for each that has rows.
} Tallies;

// What became of a probe: a start that the host knows to live long.
typedef struct {
  uint row_tested;
  uint turns_begun;  // Of the follow. All ones if it was handed on.
} ProbeTrace;

// What a kernel that reads a list has done with it. The pairs are 64-bit sums.
typedef struct {
  uint units;
  uint digest;
  uint count[2];
  uint checksum[2];
  uint seal[2];  // Of the last two, so that neither can change unnoticed.
} Totals;

typedef struct {
  uint taken;
  uint item;
  uint residue;
  uint list;   // Or DROPPED.
  uint trace;  // The low bits of the value after k steps.
  uint padding;
} ResidueSample;

typedef struct {
  uint taken;
  uint residue;
  uint index;
  uint length;
  Wide first;
} ProgressionSample;

// These two are of the join's columns.
typedef struct {
  uint taken;
  uint word;
  uint bits;
  uint padding;
} WordSample;

typedef struct {
  uint taken;
  uint column;
  uint odd_steps;
  uint padding;
  Wide w;
} ColumnSample;

// What a survivor, or a progression of the exhaustive engine, added to the totals.
typedef struct {
  uint taken;
  uint out_step;  // By which a survivor went out.
  Wide first;
  ulong count;
  ulong checksum;
} SumsSample;

// It starts at zero. Counters run on past their buffers' capacities, so the host sees every
// overflow.
typedef struct {
  uint sieved[SIEVE_COUNTERS];
  uint nonces[3];  // By stage.
  uint survivors;
  uint survivor_digest;
  uint findings;
  uint finding_digest;
  Totals tested;
  Totals finished;
  Tallies tallies;
  ProbeTrace probes[MAX_SAMPLES];
  ResidueSample residue_samples[MAX_SAMPLES];
  ProgressionSample progression_samples[MAX_SAMPLES];
  WordSample word_samples[MAX_SAMPLES];
  ColumnSample column_samples[MAX_SAMPLES];
  SumsSample sums_samples[MAX_SAMPLES];
} BatchSummary;

#define HIT 1u
#define WITNESS 2u
#define DEFERRED 4u  // Too wide or too long for the device: the host takes it from the start.

typedef struct {
  Wide n;
  uint kinds;
  uint steps;
  uint odd_steps;
  uint padding;
} Finding;

INLINE uint KindsOf(const BatchArguments* batch, Wide n, uint shortcut_delay, uint delay) {
  const uint kinds = delay >= batch->min_delay ? HIT : 0;
  if (batch->halvings > MOST_HALVINGS) return kinds;
  return kinds | (IsSampled(n, shortcut_delay, batch->halvings) ? WITNESS : 0);
}

INLINE void SignStage(const BatchArguments* batch, global BatchSummary* summary, uint stage) {
  if (get_global_id(0) == 0) summary->nonces[stage] = batch->nonce;
}

INLINE void AddFinding(const BatchArguments* batch, global BatchSummary* summary,
                       global Finding* findings, Wide n, uint kinds, uint steps, uint odd_steps) {
  const uint slot = atomic_inc(&summary->findings);
  const Finding finding = {n, kinds, steps, odd_steps, 0};
  if (slot < batch->finding_capacity) findings[slot] = finding;
  atomic_add(&summary->finding_digest, DigestOfStart(batch->nonce + kinds, n));
}

// The units are cut into equal strata, and the nonce picks one unit of each. Gives the place of
// this unit's sample, or -1.
INLINE int SampleSlot(const BatchArguments* batch, uint unit, uint units) {
  const uint shift = max(32 - clz(units - 1), batch->sample_bits) - batch->sample_bits;
  const uint stratum = unit >> shift;
  const bool picked = ((unit ^ Scramble(batch->nonce, stratum)) & ((1u << shift) - 1)) == 0;
  return picked && unit < units ? batch->first_sample + stratum : -1;
}

typedef struct {
  ulong count;
  ulong checksum;
} Sums;

INLINE void SampleSums(global BatchSummary* summary, int slot, Wide first, uint out_step,
                       Sums sums) {
  const SumsSample sample = {1, out_step, first, sums.count, sums.checksum};
  if (slot >= 0) summary->sums_samples[slot] = sample;
}

// A work-group adds up in local memory, which spares the global counters. The caller puts a barrier
// after this, and another before FlushTotals.
INLINE void ClearTotals(local Totals* group) {
  const Totals zero = {0};
  if (get_local_id(0) == 0) *group = zero;
}

// OpenCL 1.2 has no 64-bit atomics, and no function that takes either address space.
#define ADD_TO_SUM(sum, value)                                \
  if ((value) != 0) {                                         \
    const uint before = atomic_add(&(sum)[0], (uint)(value)); \
    const uint high = (uint)(((value) + before) >> 32);       \
    if (high != 0) atomic_add(&(sum)[1], high);               \
  }

INLINE void AddSums(const BatchArguments* batch, local Totals* group, Sums sums) {
  const ulong seal = sums.checksum * (2 * (ulong)batch->nonce + 1) + sums.count;
  ADD_TO_SUM(group->count, sums.count)
  ADD_TO_SUM(group->checksum, sums.checksum)
  ADD_TO_SUM(group->seal, seal)
}

INLINE void FlushTotals(local const Totals* group, global Totals* totals) {
  if (get_local_id(0) != 0 || group->units == 0) return;
  atomic_add(&totals->units, group->units);
  atomic_add(&totals->digest, group->digest);
  ADD_TO_SUM(totals->count, upsample(group->count[1], group->count[0]))
  ADD_TO_SUM(totals->checksum, upsample(group->checksum[1], group->checksum[0]))
  ADD_TO_SUM(totals->seal, upsample(group->seal[1], group->seal[0]))
}
