// A residue's starts, in progressions that one work-item each takes.
//
// Defined by the host:
//   WINDOW  the most starts in a progression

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

// The first m odd numbers add up to m², so a sieve can tell what a residue's progressions sum to.
INLINE uint DigestOfProgression(const BatchArguments* batch, uint residue, uint index) {
  return Scramble(batch->nonce, residue) * (2 * index + 1);
}

INLINE uint DigestOfResidue(const BatchArguments* batch, uint residue) {
  const uint progressions = ProgressionsPerResidue(batch);
  return Scramble(batch->nonce, residue) * progressions * progressions;
}

INLINE void SampleProgression(global BatchSummary* summary, int slot, uint residue, uint index,
                              const Progression* progression) {
  const ProgressionSample sample = {1, residue, index, progression->length, progression->first};
  if (slot >= 0) summary->progression_samples[slot] = sample;
}
