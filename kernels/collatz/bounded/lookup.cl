// The tables that rule on many steps at once: jumps, which the host makes, and look-ahead bit
// vectors.
//
// Defined by the host:
//   JUMP_STEPS   steps in a jump, at most 13
//   LEVEL_ODD    what an odd step adds to a path's level, which follows its logarithm
//   LEVEL_SCALE  levels, bars and ceilings are scaled by this, so that the dip needs no shift
//   MAX_BARS     the most jumps that the rules can last

#define JUMP_COUNT (1 << JUMP_STEPS)

// A jump takes y = q·2^w + r to q·3^c + addend, where y is the value plus one: that saves the
// addend a bit. It is 32 bits, since wider entries collide more often in local memory's banks:
//
//   addend (20 bits) | dip (6) | c (4) | zero (2)
//
// The dip is the lowest level that any rule looks at within the jump.
INLINE uint AddendOf(uint jump) { return jump >> 12; }
INLINE uint OddStepsOf(uint jump) { return jump >> 2 & 15; }

INLINE int LevelOf(uint odd_steps) { return LEVEL_SCALE * LEVEL_ODD * odd_steps; }

// Negative only if a path that starts the jump at `level` goes out within it. A jump's bar is the
// lowest level that `need` asks for at any of its steps.
INLINE int Clearance(uint jump, int level, int bar) { return level + (int)(jump & 0xfff) - bar; }

// By jump, from step k on. A census's bars hold only for a start that has begun no jump
// above its ceiling. Any that has is flagged, since it may be a flyer: FLYER_STEPS steps in a
// row take in the beginning of a jump.
typedef struct {
  int bars[MAX_BARS];
#if CEILING
  int ceilings[MAX_BARS];
  int flyer_bars[MAX_BARS];
#endif
} Course;

// A vector runs on past its period, so that a window never wraps.
INLINE uint VectorWords(uint bits) { return (uint)((1UL << bits) / 32) + WINDOW / 32 + 16; }

// The open classes share the last vector, which has no period and lets every start through.
INLINE uint VectorBits(uint class_index, uint bits) { return class_index < OPEN_CLASS ? bits : 0; }

INLINE ulong VectorOffset(uint class_index, uint bits) {
  return (ulong)min(class_index, (uint)OPEN_CLASS) * VectorWords(bits);
}

// Bit i of a class's vector is clear if a start that has y = i·stride after k steps, modulo 2^bits,
// goes out within `bits` more steps. The values of a progression are `stride` apart, so its starts
// are consecutive bits. They run from a word's top down. `counter` gains the words written.
KERNEL void ListLookAhead(uint bits, uint class_index, uint odd_steps, ulong stride,
                          global const uint* jumps, global const Course* course,
                          global const uint* last_jumps, int last_bar, global uint* counter,
                          global uint* vectors) {
  local uint factors[JUMP_STEPS + 1];
  local uint written;
  for (uint c = get_local_id(0); c <= JUMP_STEPS; c += GROUP_SIZE) factors[c] = PowerOfThree(c);
  if (get_local_id(0) == 0) written = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint word_index = get_global_id(0);
  uint blocked = 0;
  for (uint bit = 0; bit < 32 && class_index < OPEN_CLASS; ++bit) {
    ulong y = (32 * (ulong)word_index + bit) * stride;
    int level = LevelOf(odd_steps);
    int clearance = 0;
    int flagged = 0;  // All ones if so.
    for (uint j = 0; j < bits / JUMP_STEPS; ++j) {
      const uint jump = jumps[y % JUMP_COUNT];
      clearance |= Clearance(jump, level, course->bars[j]) & ~flagged;
      // At most 32 of its bits still matter.
      y = (uint)(y >> JUMP_STEPS) * factors[OddStepsOf(jump)] + AddendOf(jump);
      level += LevelOf(OddStepsOf(jump));
#if CEILING
      flagged |= -(level > course->ceilings[j + 1]);
#endif
    }
    const uint last_jump = last_jumps[y & ((1 << bits % JUMP_STEPS) - 1)];
    clearance |= Clearance(last_jump, level, last_bar) & ~flagged;
    blocked = blocked << 1 | (clearance < 0);
  }
  if (word_index < VectorWords(VectorBits(class_index, bits))) {
    // A bit too many is harmless, and with no empty words the reader needs no loop.
    vectors[VectorOffset(class_index, bits) + word_index] = max(~blocked, 1u);
    atomic_inc(&written);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(counter, written);
}
