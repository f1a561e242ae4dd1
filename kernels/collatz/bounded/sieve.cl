// Finds the residues B that are alive after k steps. The low bits of B decide the first steps, so
// the live prefixes are listed once for a block, and each task only extends them.

// T^bits(q·2^bits + low) = q·factor + value.
typedef struct {
  uint low;
  uint value;
  uint factor;
  ushort odd_steps;
  ushort phase;
} Prefix;

// `bits` is at most 20, so that 3^bits fits in 32 bits.
KERNEL void ListPrefixes(uint bits, global const uint* need, uint last_step, global uint* count,
                         global Prefix* prefixes) {
  const uint low = get_global_id(0);
  if (low >> bits != 0) return;
  Path path = PathAtStart(need);
  ulong x = low;
  ExtendTo(&path, &x, bits, need, last_step);
  if (path.phase == OUT) return;
  const Prefix prefix = {low, x, PowerOfThree(path.odd_steps), path.odd_steps, path.phase};
  prefixes[atomic_inc(count)] = prefix;
}

// Residues are filed by their odd steps, so that neighbouring work-items of the test have like
// amounts of work. The last class takes all that are higher still.
INLINE uint ClassOf(uint odd_steps, uint least_odd_steps) {
  return min(odd_steps - least_odd_steps, (uint)CLASSES - 1);
}

typedef struct {
  uint bits;
  uint count;
  uint first;  // The batch starts at this prefix, and goes round the list.
  uint items;
} PrefixRun;

KERNEL void Sieve(Batch batch, PrefixRun run, global const Prefix* prefixes,
                  global const uint* need, uint last_step, uint least_odd_steps,
                  global Tally* tally, global uint* residues) {
  // A work-group takes its places in each class at once, which spares the global counters.
  local uint places[CLASSES];
  if (get_local_id(0) < CLASSES) places[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint item = run.first + get_global_id(0);
  const uint round = item / run.count;
  const Prefix prefix = prefixes[item - round * run.count];
  Path path = {run.bits, prefix.odd_steps, get_global_id(0) < run.items ? prefix.phase : OUT};
  ulong x = ((batch.first_b >> run.bits) + round) * prefix.factor + prefix.value;
  ExtendTo(&path, &x, batch.k, need, last_step);
  const uint class_index = ClassOf(path.odd_steps, least_odd_steps);
  uint slot = path.phase == OUT ? 0 : atomic_inc(&places[class_index]);
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint own = get_local_id(0);
  if (own < CLASSES && places[own] != 0) {
    places[own] = atomic_add(&tally->residues[own], places[own]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  slot += places[class_index];
  if (path.phase != OUT && slot < batch.residue_capacity) {
    residues[class_index * batch.residue_capacity + slot] = round << run.bits | prefix.low;
  }
}
