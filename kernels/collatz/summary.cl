// How a batch answers, and how it accounts for its work. Each kernel counts what it processed and
// sums a digest of what it read and wrote, so the host can tell that nothing was lost from one to
// the next. It also writes down what it made of a few units of work, for the host to repeat.
// worker/collatz/device_types.h mirrors the structures.
//
// Defined by the host:
//   MAX_SAMPLES    of each kind
//   SAMPLE_WINDOW  how many of a sampled progression's starts are watched

#define SIEVE_STAGE 0
#define TEST_STAGE 1
#define FINISH_STAGE 2

// A sieve's counters begin with the length of each class's list. These follow.
#define DROPPED CLASSES
#define RESIDUE_DIGEST (CLASSES + 1)
#define KEPT_STARTS (CLASSES + 2)  // Modulo 2^32. The exhaustive engine alone counts them.
#define SIEVE_COUNTERS (CLASSES + 3)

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
  uint list;   // A class, or DROPPED.
  uint trace;  // Bounded: the steps taken. Exhaustive: the low bits of the value after them.
  uint padding;
} ResidueSample;

typedef struct {
  uint taken;
  uint residue;
  uint index;
  uint length;
  Wide first;
  // Bounded: which starts came through the passes, from number `watched` on.
  uint watched;
  uint padding;
  uint came_through[SAMPLE_WINDOW / 32];
} ProgressionSample;

// What a survivor, or a progression of the exhaustive engine, added to the totals.
typedef struct {
  uint taken;
  uint out_step;  // Of a survivor that went out.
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
  ResidueSample residue_samples[MAX_SAMPLES];
  ProgressionSample progression_samples[MAX_SAMPLES];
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

INLINE uint Scramble(uint key, uint value) {
  const uint product = (key + value) * 0x9e3779b1u;
  const uint again = (product ^ product >> 15) * 0x9e3779b1u;
  return again ^ again >> 16;
}

INLINE uint DigestOfStart(uint key, Wide n) {
  return Scramble(Scramble(Scramble(key, n.low), n.low >> 32), n.high ^ n.high >> 32);
}

// The first m odd numbers add up to m², so a sieve can tell what a residue's progressions sum to.
INLINE uint DigestOfProgression(const BatchArguments* batch, uint residue, uint index) {
  return Scramble(batch->nonce, residue) * (2 * index + 1);
}

INLINE uint DigestOfResidue(const BatchArguments* batch, uint residue) {
  const uint progressions = ProgressionsPerResidue(batch);
  return Scramble(batch->nonce, residue) * progressions * progressions;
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

INLINE void SampleResidue(global BatchSummary* summary, int slot, uint residue, uint list,
                          uint trace) {
  const ResidueSample sample = {1, get_global_id(0), residue, list, trace, 0};
  if (slot >= 0) summary->residue_samples[slot] = sample;
}

INLINE void SampleProgression(const BatchArguments* batch, global BatchSummary* summary, int slot,
                              uint residue, uint index, const Progression* progression) {
  if (slot < 0) return;
  global ProgressionSample* sample = &summary->progression_samples[slot];
  sample->taken = 1;
  sample->residue = residue;
  sample->index = index;
  sample->length = progression->length;
  sample->first = progression->first;
  sample->watched =
      (Scramble(batch->nonce, residue) % max(progression->length, 1u)) & -SAMPLE_WINDOW;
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

// A sieve's work-group counts in `places` too. The caller puts a barrier after each of these.
INLINE void ClearPlaces(local uint* places) {
  for (uint i = get_local_id(0); i < SIEVE_COUNTERS; i += GROUP_SIZE) places[i] = 0;
}

// Leaves in `places` where the group's residues go in each list.
INLINE void TakePlaces(local uint* places, global BatchSummary* summary) {
  for (uint i = get_local_id(0); i < SIEVE_COUNTERS; i += GROUP_SIZE) {
    if (places[i] != 0) places[i] = atomic_add(&summary->sieved[i], places[i]);
  }
}
