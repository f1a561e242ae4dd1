// Thins out the starts of each kept residue, in passes that cost more and see fewer starts: the
// look-ahead, two sifts on the value's low bits, and a run on the whole value. A work-item takes
// one progression through all of them, so its neighbours are in the same pass.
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

// Adds to `kept` those of the first `valid` starts that may be alive after `jumps` jumps, and
// returns how many it then holds. The low b bits of a value decide its next b steps, so the
// arithmetic narrows as it goes and cannot overflow.
INLINE uint Sift(local const Tables* tables, const Reach* reach, const OrbitFamily* family,
                 const uint* indices, uint valid, const int known, const int jumps, ushort* kept,
                 uint count) {
  Orbit orbits[SIFT_WIDTH];
  bool flagged[SIFT_WIDTH];
#pragma unroll
  for (int w = 0; w < SIFT_WIDTH; ++w) {
    orbits[w] = OrbitAt(family, indices[w], jumps * JUMP_STEPS + 2);
    flagged[w] = family->aloft;
  }
#pragma unroll
  for (int j = 0; j < MAX_SIFT; ++j) {
    const int bits = (jumps - j) * JUMP_STEPS + 2;
#pragma unroll
    for (int w = 0; w < SIFT_WIDTH; ++w) {
      if (CEILING && j > 0 && j < jumps) flagged[w] |= orbits[w].level >= reach->ceilings[j];
      if (j < jumps && j < known) Jump(tables, &orbits[w], bits, bits - JUMP_STEPS);
      if (j < jumps && j >= known) {
        CheckedJump(tables, &orbits[w], bits, bits - JUMP_STEPS, reach->bars[j]);
      }
    }
  }
#pragma unroll
  for (int w = 0; w < SIFT_WIDTH; ++w) {
    const bool alive = ((orbits[w].clearance >= 0) | flagged[w]) & (w == 0 || w < valid);
    if (STORE_ALWAYS || alive) kept[count] = indices[w];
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
    const ushort index = kept[i];
    const Orbit fresh = OrbitAt(family, index, new_bits);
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
    if (survived) kept[survivors++] = index;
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
  int word_end;  // The index in the progression of the word's lowest bit.
} BitReader;

INLINE BitReader ReaderOf(const SteppedProgression* stepped, global const uint* vector, uint bits) {
  // Newton's method doubles the valid bits of the inverse, from 3.
  const ulong stride = stepped->stride.low;
  ulong inverse = stride;
  for (int i = 0; i < 4; ++i) inverse *= 2 - stride * inverse;
  const ulong first = stepped->value.low * inverse & ((1UL << bits) - 1);
  const uint skipped = first % 32;
  global const uint* place = vector + first / 32;
  const BitReader reader = {place + 1, place[1], place[0] & ~0u >> skipped, 31 - skipped};
  return reader;
}

// The index of the next start that passes the look-ahead. No word of a vector is empty.
INLINE int NextIndex(BitReader* reader) {
  if (reader->word == 0) {
    reader->word = reader->next_word;
    reader->next_word = *++reader->place;
    reader->word_end += 32;
  }
  const uint bit = 31 - clz(reader->word);
  reader->word ^= 1u << bit;
  return reader->word_end - bit;
}

// Sifts the starts from `*index` on, until the progression ends or `kept` is full.
INLINE uint FirstSift(local const Tables* tables, const Reach* reach, const OrbitFamily* family,
                      BitReader* reader, int* index, int length, ushort* kept) {
  uint count = 0;
  do {
    uint indices[SIFT_WIDTH];
    uint valid = 0;
#pragma unroll
    for (int w = 0; w < SIFT_WIDTH; ++w) {
      indices[w] = *index;
      valid += *index < length;
      *index = NextIndex(reader);
    }
    count = Sift(tables, reach, family, indices, valid, KNOWN_JUMPS, FIRST_SIFT, kept, count);
  } while (*index < length && count < KEPT_CAPACITY);
  return count;
}

INLINE uint SecondSift(local const Tables* tables, const Reach* reach, const OrbitFamily* family,
                       ushort* kept, uint before) {
  uint count = 0;
#pragma unroll 1
  for (uint i = 0; i < before; i += SIFT_WIDTH) {
    uint indices[SIFT_WIDTH];
#pragma unroll
    for (int w = 0; w < SIFT_WIDTH; ++w) indices[w] = kept[w == 0 ? i : min(i + w, before - 1)];
    count = Sift(tables, reach, family, indices, before - i, FIRST_SIFT, SECOND_SIFT, kept, count);
  }
  return count;
}

INLINE void NoteCameThrough(global ProgressionSample* sample, const ushort* kept, uint count) {
  for (uint i = 0; i < count; ++i) {
    const uint bit = kept[i] - sample->watched;
    if (bit < SAMPLE_WINDOW) sample->came_through[bit / 32] |= 1u << bit % 32;
  }
}

INLINE void AddSurvivors(const BatchArguments* batch, const Progression* progression,
                         const ushort* kept, uint count, global BatchSummary* summary,
                         global Wide* survivors) {
  if (count == 0) return;
  const uint slot = atomic_add(&summary->survivors, count);
  uint digest = 0;
  for (uint i = 0; i < count && slot + i < batch->survivor_capacity; ++i) {
    const Wide n = StartAt(batch, progression, kept[i]);
    survivors[slot + i] = n;
    digest += DigestOfStart(batch->nonce, n);
  }
  atomic_add(&summary->survivor_digest, digest);
}

INLINE void TestProgression(const BatchArguments* batch, const Progression* progression,
                            int sample_slot, local const Tables* tables, const Reach* reach,
                            uint class_index, global const uint* vectors,
                            global BatchSummary* summary, global Wide* survivors) {
  const SteppedProgression stepped = AfterKSteps(tables, progression, batch->k);
  const OrbitFamily family = FamilyOf(&stepped, CEILING && class_index == ALOFT_CLASS);
  const int length = progression->length;
  // The last start has the widest value.
  const ulong widest = ValueAt(&stepped, max(length, 1) - 1).high;
  BitReader reader = ReaderOf(&stepped, vectors + VectorOffset(class_index, reach->look_ahead),
                              VectorBits(class_index, reach->look_ahead));
  ushort kept[KEPT_CAPACITY + SIFT_WIDTH];
  for (int index = NextIndex(&reader); index < length;) {
    uint count = FirstSift(tables, reach, &family, &reader, &index, length, kept);
    if (SECOND_SIFT > 0) count = SecondSift(tables, reach, &family, kept, count);
    // Hardly any progression has a start that lasts to the end. So a sampled one is first followed
    // part of the way, by the same instructions, and shows the host what is left there.
    for (uint jumps = sample_slot < 0 ? reach->jumps : reach->sampled;; jumps = reach->jumps) {
      if (reach->narrow && widest >> 30 == 0) {
        count = Follow(tables, &family, jumps, NARROW_BITS, kept, count);
      } else if (widest >> 62 == 0) {
        count = Follow(tables, &family, jumps, WIDE_BITS, kept, count);
      }
      if (sample_slot >= 0) {
        NoteCameThrough(&summary->progression_samples[sample_slot], kept, count);
      }
      if (jumps == reach->jumps) break;
    }
    AddSurvivors(batch, progression, kept, count, summary, survivors);
  }
}

INLINE uint Filed(const BatchArguments* batch, global const BatchSummary* summary,
                  int class_index) {
  return min(summary->sieved[class_index], batch->residue_capacity);
}

KERNEL void Test(BatchArguments batch, global const uint* residues, global const uint* jumps,
                 global const Course* course, global const uint* vectors, Reach reach,
                 global BatchSummary* summary, global Wide* survivors) {
  local Tables tables;
  local Totals totals;
  ClearTotals(&totals);
  LoadTables(&tables, jumps, course);
  SignStage(&batch, summary, TEST_STAGE);

  const uint per_residue = ProgressionsPerResidue(&batch);
  for (uint unit = get_global_id(0);; unit += get_global_size(0)) {
    uint units = 0;
    for (int i = 0; i < CLASSES; ++i) units += Filed(&batch, summary, i) * per_residue;
    if (unit >= units) break;
    // The highest class has the longest work, so it goes first.
    uint slot = unit / per_residue;
    int class_index = CLASSES - 1;
    for (; class_index > 0 && slot >= Filed(&batch, summary, class_index); --class_index) {
      slot -= Filed(&batch, summary, class_index);
    }
    const uint residue = residues[class_index * batch.residue_capacity + slot];
    const uint index = unit % per_residue;
    const Progression progression = ProgressionOf(&batch, residue, index);
    const int sample_slot = SampleSlot(&batch, unit, units);
    SampleProgression(&batch, summary, sample_slot, residue, index, &progression);
    atomic_add(&totals.digest, DigestOfProgression(&batch, residue, index));
    TestProgression(&batch, &progression, sample_slot, &tables, &reach, class_index, vectors,
                    summary, survivors);
    atomic_inc(&totals.units);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FlushTotals(&totals, &summary->tested);
}
