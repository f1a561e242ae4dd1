// Finds the residues B that are alive after k steps. The low bits of B decide the first steps, so
// the live prefixes are listed once for a block, and each task only extends them.
//
// Defined by the host:
//   OPEN_CLASS  the first class with no look-ahead

// T^bits(q·2^bits + low) = q·factor + value.
typedef struct {
  uint low;
  uint value;
  uint factor;
  ushort odd_steps;
  uchar phase;
  uchar streak;
} Prefix;

// `bits` is at most 20, so that 3^bits fits in 32 bits. The counter starts at `nonce`.
KERNEL void ListPrefixes(uint bits, global const Rules* rules, uint last_step, uint nonce,
                         global uint* counter, global Prefix* prefixes) {
  const uint low = get_global_id(0);
  if (low >> bits != 0) return;
  Path path = PathAtStart(rules);
  ulong x = low;
  ExtendTo(&path, &x, bits, rules, last_step);
  if (path.phase == OUT) return;
  const Prefix prefix = {low,        x,          PowerOfThree(path.odd_steps), path.odd_steps,
                         path.phase, path.streak};
  const uint slot = atomic_inc(counter) - nonce;
  if (slot >> bits == 0) prefixes[slot] = prefix;
}

// The census's residues that are flyers, or on the ceiling, after k steps.
#define ALOFT_CLASS (OPEN_CLASS + 1)

// Residues are filed by their odd steps, so that neighbouring work-items of the test have like
// amounts of work. The open class takes all that are higher still.
INLINE uint ClassOf(const Path* path, uint least_odd_steps) {
  if (CEILING && path->streak > 0) return ALOFT_CLASS;
  return min(path->odd_steps - least_odd_steps, (uint)OPEN_CLASS);
}

typedef struct {
  uint bits;
  uint count;
  uint first;  // The batch starts at this prefix, and goes round the list.
  uint items;
} PrefixRun;

KERNEL void Sieve(BatchArguments batch, PrefixRun run, global const Prefix* prefixes,
                  global const Rules* rules, uint last_step, uint least_odd_steps,
                  global BatchSummary* summary, global uint* residues) {
  // A work-group takes its places in each class at once, which spares the global counters.
  local uint places[SIEVE_COUNTERS];
  ClearPlaces(places);
  barrier(CLK_LOCAL_MEM_FENCE);

  const bool in_batch = get_global_id(0) < run.items;
  const uint item = run.first + get_global_id(0);
  const uint round = item / run.count;
  const Prefix prefix = prefixes[item - round * run.count];
  const uint residue = round << run.bits | prefix.low;
  Path path = {run.bits, prefix.odd_steps, in_batch ? prefix.phase : OUT, prefix.streak};
  ulong x = ((batch.first_b >> run.bits) + round) * prefix.factor + prefix.value;
  ExtendTo(&path, &x, batch.k, rules, last_step);
  const uint list = path.phase == OUT ? DROPPED : ClassOf(&path, least_odd_steps);
  uint slot = in_batch ? atomic_inc(&places[list]) : 0;
  if (list != DROPPED) atomic_add(&places[RESIDUE_DIGEST], DigestOfResidue(&batch, residue));
  SampleResidue(summary, SampleSlot(&batch, get_global_id(0), run.items), residue, list,
                path.steps);
  SignStage(&batch, summary, SIEVE_STAGE);
  barrier(CLK_LOCAL_MEM_FENCE);

  TakePlaces(places, summary);
  barrier(CLK_LOCAL_MEM_FENCE);

  slot += places[list];
  if (list != DROPPED && slot < batch.residue_capacity) {
    residues[list * batch.residue_capacity + slot] = residue;
  }
}
