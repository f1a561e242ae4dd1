// What both engines are asked. worker/collatz/device_types.h mirrors BatchArguments. A start is
// n = A·2^k + B.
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
  uint nonce;         // Keys the digests and picks the samples.
  uint sample_bits;   // A kernel takes at most 2^this samples.
  uint first_sample;  // Where it puts them.
  uint padding;
} BatchArguments;

// The starts first, first + 9·2^k, ...: they share their first k steps and their remainder mod 9.
typedef struct {
  Wide first;
  uint length;
} Progression;

INLINE uint ProgressionsPerResidue(const BatchArguments* batch) {
  return batch->remainders * batch->windows;
}

// A's offset from first_a, for the first start of the range with this B and the remainder of this
// rank. The five remainders that the mod 9 rule keeps come first.
INLINE uint FirstA(const BatchArguments* batch, ulong b, uint rank) {
  const uint remainder = 0x854276310UL >> (rank * 4) & 15;
  const uint a = (remainder + 18 - batch->first_mod9 - (uint)(b % 9)) * batch->inverse_mod9 % 9;
  return a == 0 && b < batch->lo_b ? 9 : a;
}

// How many of the offsets a, a + 9, ... are in the range.
INLINE uint StartsFrom(const BatchArguments* batch, ulong b, uint a) {
  const uint end = batch->a_count + (b < batch->hi_b);
  return a < end ? (end - a + 8) / 9 : 0;
}

INLINE Wide StartOf(const BatchArguments* batch, uint a, ulong b) {
  return Add(ShiftLeft(Add(batch->first_a, Widen(a)), batch->k), Widen(b));
}

// The progressions of a residue hold each of its starts in the range once, less those that the
// mod 9 rule drops.
INLINE Progression ProgressionOf(const BatchArguments* batch, uint residue, uint index) {
  const ulong b = batch->first_b + residue;
  const uint a =
      FirstA(batch, b, index % batch->remainders) + index / batch->remainders * (9 * WINDOW);
  Progression progression;
  progression.first = StartOf(batch, a, b);
  progression.length = min(StartsFrom(batch, b, a), (uint)WINDOW);
  return progression;
}

INLINE Wide StartAt(const BatchArguments* batch, const Progression* progression, uint index) {
  return Add(progression->first, ShiftLeft(Widen(9 * index), batch->k));
}

// A progression after some steps: its start number i has become value + i·stride.
typedef struct {
  Wide value;
  Wide stride;
  uint odd_steps;
} SteppedProgression;

INLINE SteppedProgression Unstepped(const Progression* progression) {
  const SteppedProgression stepped = {progression->first, {9, 0}, 0};
  return stepped;
}

// The stride is right once k steps are taken in all.
INLINE void StepProgression(SteppedProgression* stepped, uint steps) {
  for (uint s = 0; s < steps; ++s) {
    const uint odd = Step(&stepped->value);
    MultiplyAdd(&stepped->stride, 1 + 2 * odd, 0);
    stepped->odd_steps += odd;
  }
}

INLINE Wide ValueAt(const SteppedProgression* stepped, uint index) {
  Wide offset = stepped->stride;
  MultiplyAdd(&offset, index, 0);
  return Add(stepped->value, offset);
}
