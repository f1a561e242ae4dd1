// The passes that thin out a residue's starts, each of which costs more and sees fewer: the
// look-ahead, two sifts on the value's low bits, and a run on the whole value. A start is known by
// its offset: how far its A is from that of its family's first.
//
// In a census, the look-ahead and the sifts keep every flagged start, and the last of the passes
// holds it to the staircase alone. Each pass finds the flags for itself.
//
// Defined by the host:
//   FIRST_SIFT, SECOND_SIFT  how many jumps each sift takes from step k; 0 leaves out the second
//   MAX_SIFT                 the most that either may take
//   KNOWN_JUMPS              how many of those the look-ahead has ruled on already
//   SIFT_WIDTH               how many starts a sift interleaves, to hide the look-ups' latency
//   FOLLOW_JUMPS             jumps between two chances to take the next start
//   KEPT_CAPACITY            how many starts a work-item holds between passes
//   STORE_ALWAYS             1 where a store costs less than a branch

typedef struct {
  uint look_ahead;  // Steps.
  uint jumps;       // Those that have bars.
  uint sampled;     // The jumps after which a sampled progression notes its starts.
  uint narrow;      // Whether nearly all of the block's values fit in NARROW_BITS.
  // The course's first jumps again. An instruction can take an argument as it is, with no load.
  int bars[MAX_SIFT];
  int ceilings[MAX_SIFT];
} Reach;

// The widths at which a jump's product still fits in 96 and in 128 bits.
#define NARROW_BITS (64 + SHIFT)
#define WIDE_BITS 120

// A compiler may unroll Sift before it inlines it, so the loop needs a constant bound, and a tight
// one saves seconds of the build.
#define LONGER_SIFT (FIRST_SIFT > SECOND_SIFT ? FIRST_SIFT : SECOND_SIFT)

// Adds to `kept` those of the valid starts that may be alive after `jumps` jumps, and
// returns how many it then holds. The low b bits of a value decide its next b steps, so the
// arithmetic narrows as it goes and cannot overflow.
INLINE uint Sift(local const Tables* tables, const Reach* reach, const OrbitFamily* family,
                 const uint* offsets, const bool* valid, const int width, const int known,
                 const int jumps, ushort* kept, uint count) {
  Orbit orbits[SIFT_WIDTH];
  int excess[SIFT_WIDTH];  // The most over a ceiling, so positive once the start is flagged.
#pragma unroll
  for (int w = 0; w < SIFT_WIDTH; ++w) {
    if (w >= width) continue;
    orbits[w] = OrbitAt(family, offsets[w], jumps * JUMP_STEPS + 2);
    excess[w] = family->aloft;
  }
#pragma unroll
  for (int j = 0; j < LONGER_SIFT; ++j) {
    if (j >= jumps) continue;
    const int bits = (jumps - j) * JUMP_STEPS + 2;
#pragma unroll
    for (int w = 0; w < SIFT_WIDTH; ++w) {
      if (w >= width) continue;
      const int level = orbits[w].level;
      const uint jump = Jump(tables, &orbits[w], bits, bits - JUMP_STEPS);
      if (CEILING && j > 0) excess[w] = max(excess[w], level - reach->ceilings[j]);
      if (j >= known) orbits[w].clearance |= Clearance(jump, level, reach->bars[j]);
    }
  }
#pragma unroll
  for (int w = 0; w < SIFT_WIDTH; ++w) {
    if (w >= width) continue;
    const bool alive = ((orbits[w].clearance >= 0) | (excess[w] > 0)) & valid[w];
    if (STORE_ALWAYS || alive) kept[count] = offsets[w];
    count += alive;
  }
  return count;
}

// Takes the kept starts through all the jumps that have bars. Keeps those that are alive then, and
// those that outgrow `bits`. It is one loop, so that no work-item waits for a neighbour's longer
// path.
INLINE uint Follow(local const Tables* tables, const OrbitFamily* family, uint jump_count,
                   const int bits, ushort* kept, uint count) {
  const int new_bits = bits == NARROW_BITS ? 96 : 128;
  uint survivors = 0;
  uint taken = 0;
  bool flagged = false;
  Orbit orbit = {family->first4, 0, 0};
  for (uint i = 0; i < count;) {
    const ushort offset = kept[i];
    const Orbit fresh = OrbitAt(family, offset, new_bits);
    orbit.y4.low = taken == 0 ? fresh.y4.low : orbit.y4.low;
    orbit.y4.high = taken == 0 ? fresh.y4.high : orbit.y4.high;
    orbit.level = taken == 0 ? fresh.level : orbit.level;
    orbit.clearance = 0;
    flagged = taken == 0 ? family->aloft : flagged;
    local const Hurdle* hurdles = tables->hurdles + taken + (flagged ? MAX_BARS : 0);
    bool newly_flagged = false;
    ulong high_bits = 0;
#pragma unroll
    for (int j = 0; j < FOLLOW_JUMPS; ++j) {
      high_bits |= new_bits == 96 ? (uint)orbit.y4.high : orbit.y4.high;
      const Hurdle hurdle = hurdles[j];
      newly_flagged |= Flags(hurdle, orbit.level);
      CheckedJump(tables, &orbit, bits, new_bits, BarOf(hurdle));
    }
    flagged |= newly_flagged;
    const bool out = orbit.clearance < 0 && !newly_flagged;
    taken += FOLLOW_JUMPS;
    const bool overflowed = high_bits >> (bits - 64) != 0;
    const bool survived = overflowed || (!out && taken >= jump_count);
    if (survived) kept[survivors++] = offset;
    const uint done = out || survived;
    i += done;
    taken &= done - 1;
  }
  return survivors;
}

// Reads the set bits of a progression's stretch of its look-ahead vector.
typedef struct {
  global const uint* place;  // Of `next_word`, which is fetched early to hide the wait for it.
  uint next_word;
  uint word;     // The bits not yet read.
  int word_end;  // The offset of the word's lowest bit.
} BitReader;

// For the progression from `offset` on.
INLINE BitReader ReaderOf(const OrbitFamily* family, int offset, global const uint* vector,
                          uint bits) {
  // Newton's method doubles the valid bits of the inverse, from 3.
  const ulong stride = 9 * (family->stride4.low / 4);
  ulong inverse = stride;
  for (int i = 0; i < 4; ++i) inverse *= 2 - stride * inverse;
  const ulong first = OrbitAt(family, offset, 64).y4.low / 4 * inverse & ((1UL << bits) - 1);
  const int skipped = first % 32;
  global const uint* place = vector + first / 32;
  const BitReader reader = {place + 1, place[1], place[0] & ~0u >> skipped,
                            offset + 9 * (31 - skipped)};
  return reader;
}

// The next start that passes the look-ahead. No word of a vector is empty.
INLINE int NextOffset(BitReader* reader) {
  if (reader->word == 0) {
    reader->word = reader->next_word;
    reader->next_word = *++reader->place;
    reader->word_end += 9 * 32;
  }
  const uint bit = 31 - clz(reader->word);
  reader->word ^= 1u << bit;
  return reader->word_end - 9 * bit;
}

// Sifts the starts from `*offset` on, until the progression ends or `kept` is full.
INLINE uint FirstSift(local const Tables* tables, const Reach* reach, const OrbitFamily* family,
                      BitReader* reader, int* offset, int end, ushort* kept, uint count) {
  do {
    uint offsets[SIFT_WIDTH];
    bool valid[SIFT_WIDTH];
#pragma unroll
    for (int w = 0; w < SIFT_WIDTH; ++w) {
      offsets[w] = *offset;
      valid[w] = w == 0 || *offset < end;
      *offset = NextOffset(reader);
    }
    count = Sift(tables, reach, family, offsets, valid, SIFT_WIDTH, KNOWN_JUMPS, FIRST_SIFT, kept,
                 count);
  } while (*offset < end && count < KEPT_CAPACITY);
  return count;
}

// Its values are twice as wide, so more of them would not fit in a CPU's registers.
#define SECOND_WIDTH (SIFT_WIDTH < 2 ? SIFT_WIDTH : 2)

INLINE uint SecondSift(local const Tables* tables, const Reach* reach, const OrbitFamily* family,
                       ushort* kept, uint before) {
  uint count = 0;
#pragma unroll 1
  for (uint i = 0; i < before; i += SECOND_WIDTH) {
    uint offsets[SECOND_WIDTH];
    bool valid[SECOND_WIDTH];
#pragma unroll
    for (int w = 0; w < SECOND_WIDTH; ++w) {
      valid[w] = w == 0 || i + w < before;
      offsets[w] = kept[valid[w] ? i + w : i];
    }
    count = Sift(tables, reach, family, offsets, valid, SECOND_WIDTH, FIRST_SIFT, SECOND_SIFT, kept,
                 count);
  }
  return count;
}
