// What both engines are asked and how they answer. worker/collatz/device_types.h mirrors the
// structures. A start is n = A·2^k + B.
//
// Defined by the host:
//   GROUP_SIZE  work-items in a work-group
//   WINDOW      the most starts that one work-item takes at a time
//   CLASSES     the number of lists into which a sieve may file its residues

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

typedef struct {
  // The range is from first_a·2^k + lo_b to (first_a + a_count)·2^k + hi_b.
  Wide first_a;
  ulong lo_b;
  ulong hi_b;
  ulong first_b;  // Residues are stored as offsets from this.
  uint a_count;
  uint k;
  uint first_mod9;    // first_a·2^k mod 9
  uint inverse_mod9;  // 2^-k mod 9
  uint remainders;    // 5 with the mod 9 rule, 9 without.
  uint windows;       // Of each progression.
  uint odd_weight;    // 1 if an odd step counts twice.
  uint min_delay;
  uint step_budget;
  uint residue_capacity;  // Of each class.
  uint survivor_capacity;
  uint finding_capacity;
} Batch;

// Counters run on past their buffers' capacities, so the host sees every overflow.
typedef struct {
  uint residues[CLASSES];
  uint survivors;
  uint findings;
  uint count[2];
  uint checksum[2];
} Tally;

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

INLINE void Report(const Batch* batch, global Tally* tally, global Finding* findings, Wide n,
                   uint kinds, uint steps, uint odd_steps) {
  const uint slot = atomic_inc(&tally->findings);
  const Finding finding = {n, kinds, steps, odd_steps, 0};
  if (slot < batch->finding_capacity) findings[slot] = finding;
}

// OpenCL 1.2 has no 64-bit atomics.
INLINE void AddToSum(global uint* sum, ulong value) {
  if (value == 0) return;
  const uint before = atomic_add(&sum[0], (uint)value);
  const uint high = (uint)((value + before) >> 32);
  if (high != 0) atomic_add(&sum[1], high);
}

// The starts first, first + 9·2^k, ...: they share their first k steps and their remainder mod 9.
typedef struct {
  Wide first;
  uint length;
} Progression;

INLINE uint ProgressionsPerResidue(const Batch* batch) {
  return batch->remainders * batch->windows;
}

// The progressions of a residue hold each of its starts in the range once, less those that the
// mod 9 rule drops.
INLINE Progression ProgressionOf(const Batch* batch, uint residue, uint index) {
  const ulong b = batch->first_b + residue;
  // The five remainders that the rule keeps come first.
  const uint remainder = 0x854276310UL >> (index % batch->remainders * 4) & 15;
  uint a = (remainder + 18 - batch->first_mod9 - (uint)(b % 9)) * batch->inverse_mod9 % 9;
  if (a == 0 && b < batch->lo_b) a = 9;
  a += index / batch->remainders * (9 * WINDOW);
  const uint end = batch->a_count + (b < batch->hi_b);
  Progression progression;
  progression.first = Add(ShiftLeft(Add(batch->first_a, Widen(a)), batch->k), Widen(b));
  progression.length = a < end ? min((end - a + 8) / 9, (uint)WINDOW) : 0;
  return progression;
}

INLINE Wide StartAt(const Batch* batch, const Progression* progression, uint index) {
  return Add(progression->first, ShiftLeft(Widen(9 * index), batch->k));
}

// A progression after some steps: its start number i has become value + i·stride.
typedef struct {
  Wide value;
  Wide stride;
  uint odd_steps;
} Line;

INLINE Line LineOf(const Progression* progression) {
  const Line line = {progression->first, {9, 0}, 0};
  return line;
}

// The stride is right once k steps are taken in all.
INLINE void StepLine(Line* line, uint steps) {
  for (uint s = 0; s < steps; ++s) {
    const uint odd = Step(&line->value);
    MultiplyAdd(&line->stride, 1 + 2 * odd, 0);
    line->odd_steps += odd;
  }
}

INLINE Wide ValueAt(const Line* line, uint index) {
  Wide offset = line->stride;
  MultiplyAdd(&offset, index, 0);
  return Add(line->value, offset);
}
