// Thins out the starts of each kept residue, in passes that cost more and see fewer starts:
// the look-ahead, two sifts on the value's low bits, and a run on the whole value. A work-item
// takes one progression through all of them, so its neighbours are in the same pass.
//
// Defined by the host:
//   FIRST_SIFT, SECOND_SIFT  how many jumps each sift takes from step k; 0 leaves out the second
//   KNOWN_JUMPS              how many of those the look-ahead has ruled on already
//   FOLLOW_JUMPS             jumps between two chances to take the next start
//   MAX_BARS                 the most jumps that the rules can last

#define KEPT_CAPACITY 256
#define MAX_LIMBS 6

typedef struct {
  uint jumps[JUMP_COUNT];
  uint factors[JUMP_STEPS + 1];
  int bars[MAX_BARS];
} Tables;

INLINE uint LimbOf(Wide x, int index) {
  return index < 4 ? (uint)((index < 2 ? x.low : x.high) >> (index % 2 * 32)) : 0;
}

// False only if start number `index` goes out within `count` jumps. The low b bits of a value
// decide its next b steps, so the arithmetic narrows as it goes and cannot overflow.
INLINE bool Sift(local const Tables* tables, const Line* line, uint index, const int known,
                 const int count) {
  uint x[MAX_LIMBS + 1];
  const Wide value = ValueAt(line, index);
#pragma unroll
  for (int i = 0; i <= MAX_LIMBS; ++i) x[i] = LimbOf(value, i);
  uint odd_steps = line->odd_steps;
  int clearance = 0;
#pragma unroll
  for (int j = 0; j < 32 * MAX_LIMBS / JUMP_STEPS; ++j) {
    if (j >= count) break;
    const uint jump = tables->jumps[x[0] % JUMP_COUNT];
    if (j >= known) clearance |= Clearance(jump, odd_steps, tables->bars[j]);
    odd_steps += OddStepsOf(jump);
    const uint factor = tables->factors[OddStepsOf(jump)];
    const int bits_left = (count - 1 - j) * JUMP_STEPS;
    uint carry = ValueOf(jump);
#pragma unroll
    for (int i = 0; i < MAX_LIMBS; ++i) {
      if (32 * i >= bits_left) break;
      const uint above = 32 * (i + 1) < bits_left + JUMP_STEPS ? x[i + 1] : 0;
      const ulong product =
          (ulong)(x[i] >> JUMP_STEPS | above << (32 - JUMP_STEPS)) * factor + carry;
      x[i] = (uint)product;
      carry = (uint)(product >> 32);
    }
  }
  return clearance >= 0;
}

// Reads the set bits of a progression's stretch of its look-ahead vector.
typedef struct {
  global const uint* vector;
  uint word_mask;
  uint first_bit;
  int word_start;  // The index in the progression of the word's top bit.
  uint word;       // The bits not yet read.
} Scanner;

INLINE uint LoadWord(const Scanner* scanner) {
  return scanner->vector[(scanner->first_bit + scanner->word_start) / 32 & scanner->word_mask];
}

INLINE Scanner ScannerOf(const Line* line, global const uint* vector, uint word_mask) {
  // Newton's method doubles the valid bits of the inverse, from 3.
  const uint stride = (uint)line->stride.low;
  uint inverse = stride;
  for (int i = 0; i < 4; ++i) inverse *= 2 - stride * inverse;
  const uint first_bit = (uint)line->value.low * inverse;
  Scanner scanner = {vector, word_mask, first_bit, -(int)(first_bit % 32), 0};
  scanner.word = LoadWord(&scanner) & ~0u >> first_bit % 32;
  return scanner;
}

// The index of the next start that passes the look-ahead; `length` or more if there is none.
INLINE int NextIndex(Scanner* scanner, int length) {
#pragma unroll 1
  while (scanner->word == 0) {
    scanner->word_start += 32;
    scanner->word = scanner->word_start < length ? LoadWord(scanner) : 1;
  }
  const uint bit = clz(scanner->word);
  scanner->word ^= 0x80000000u >> bit;
  return scanner->word_start + bit;
}

// Takes the kept starts through all the jumps that have bars, and keeps those that are alive then
// or outgrow 128 bits. It is one loop, so that no work-item waits for a neighbour's longer path.
INLINE uint Follow(local const Tables* tables, const Line* line, uint jump_count, ushort* kept,
                   uint count) {
  uint survivors = 0;
  Wide x = line->value;
  uint odd_steps = 0;
  uint taken = 0;
  for (uint i = 0; i < count;) {
    const ushort index = kept[i];
    const Wide fresh = ValueAt(line, index);
    x.low = taken == 0 ? fresh.low : x.low;
    x.high = taken == 0 ? fresh.high : x.high;
    odd_steps = taken == 0 ? line->odd_steps : odd_steps;
    int clearance = 0;
    uint overflow = 0;
#pragma unroll
    for (int j = 0; j < FOLLOW_JUMPS; ++j) {
      const uint jump = tables->jumps[x.low % JUMP_COUNT];
      clearance |= Clearance(jump, odd_steps, tables->bars[taken++]);
      odd_steps += OddStepsOf(jump);
      x = ShiftRight(x, JUMP_STEPS);
      overflow |= MultiplyAdd(&x, tables->factors[OddStepsOf(jump)], ValueOf(jump));
    }
    // An overflow leaves the low bits right for the rest of this turn.
    const bool survived = clearance >= 0 && (overflow != 0 || taken >= jump_count);
    if (survived) kept[survivors++] = index;
    const uint done = clearance < 0 || survived;
    i += done;
    taken &= done - 1;
  }
  return survivors;
}

INLINE Line LineAfterK(local const Tables* tables, const Progression* progression, uint k) {
  Line line = LineOf(progression);
  for (uint j = 0; j < k / JUMP_STEPS; ++j) {
    const uint jump = tables->jumps[line.value.low % JUMP_COUNT];
    const uint factor = tables->factors[OddStepsOf(jump)];
    line.value = ShiftRight(line.value, JUMP_STEPS);
    MultiplyAdd(&line.value, factor, ValueOf(jump));
    MultiplyAdd(&line.stride, factor, 0);
    line.odd_steps += OddStepsOf(jump);
  }
  StepLine(&line, k % JUMP_STEPS);
  return line;
}

INLINE void TestProgression(const Batch* batch, const Progression* progression,
                            local const Tables* tables, uint jump_count, global const uint* vector,
                            uint word_mask, global Tally* tally, global Wide* survivors) {
  const Line line = LineAfterK(tables, progression, batch->k);
  const int length = progression->length;
  Scanner scanner = ScannerOf(&line, vector, word_mask);
  ushort kept[KEPT_CAPACITY];
  for (int index = NextIndex(&scanner, length); index < length;) {
    uint count = 0;
    do {
      const bool alive = Sift(tables, &line, index, KNOWN_JUMPS, FIRST_SIFT);
      if (STORE_ALWAYS || alive) kept[count] = index;
      count += alive;
      index = NextIndex(&scanner, length);
    } while (index < length && count < KEPT_CAPACITY);

    if (SECOND_SIFT > 0) {
      const uint before = count;
      count = 0;
#pragma unroll 1
      for (uint i = 0; i < before; ++i) {
        const ushort candidate = kept[i];
        const bool alive = Sift(tables, &line, candidate, FIRST_SIFT, SECOND_SIFT);
        if (STORE_ALWAYS || alive) kept[count] = candidate;
        count += alive;
      }
    }

    count = Follow(tables, &line, jump_count, kept, count);
    if (count == 0) continue;
    const uint slot = atomic_add(&tally->survivors, count);
    for (uint i = 0; i < count && slot + i < batch->survivor_capacity; ++i) {
      survivors[slot + i] = StartAt(batch, progression, kept[i]);
    }
  }
}

KERNEL void Test(Batch batch, global const uint* residues, global const uint* jumps,
                 global const int* bars, uint jump_count, global const uint* vectors,
                 uint vector_words, global Tally* tally, global Wide* survivors) {
  local Tables tables;
  const uint own = get_local_id(0);
  for (uint i = own; i < JUMP_COUNT; i += GROUP_SIZE) tables.jumps[i] = jumps[i];
  for (uint i = own; i <= JUMP_STEPS; i += GROUP_SIZE) tables.factors[i] = PowerOfThree(i);
  for (uint i = own; i < MAX_BARS; i += GROUP_SIZE) tables.bars[i] = bars[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint per_residue = ProgressionsPerResidue(&batch);
  for (uint unit = get_global_id(0);; unit += get_global_size(0)) {
    // The highest class has the longest work, so it goes first.
    uint slot = unit / per_residue;
    int class_index = CLASSES - 1;
    for (; class_index >= 0; --class_index) {
      const uint filed = min(tally->residues[class_index], batch.residue_capacity);
      if (slot < filed) break;
      slot -= filed;
    }
    if (class_index < 0) return;
    const Progression progression = ProgressionOf(
        &batch, residues[class_index * batch.residue_capacity + slot], unit % per_residue);
    TestProgression(&batch, &progression, &tables, jump_count, vectors + class_index * vector_words,
                    vector_words - 1, tally, survivors);
  }
}
