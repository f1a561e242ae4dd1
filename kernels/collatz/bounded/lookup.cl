// The tables that rule on many steps at once: jumps, which the host makes, and look-ahead bit
// vectors.
//
// Defined by the host:
//   JUMP_STEPS  steps in a jump, at most 13
//   LEVEL_ODD   what an odd step adds to a path's level, which follows its logarithm

#define JUMP_COUNT (1 << JUMP_STEPS)

// A jump takes y = q·2^w + r to q·3^c + addend, where y is the value plus one: that saves the
// addend a bit. It is 32 bits, since wider entries collide more often in local memory's banks:
//
//   addend (20 bits) | dip (6) | c (4) | zero (2)
//
// The dip is the lowest level that any rule looks at within the jump.
INLINE uint AddendOf(uint jump) { return jump >> 12; }
INLINE uint OddStepsOf(uint jump) { return jump >> 2 & 15; }

// Levels and bars are scaled so that the dip needs no shift.
#define LEVEL_SCALE 64

INLINE int LevelOf(uint odd_steps) { return LEVEL_SCALE * LEVEL_ODD * odd_steps; }

// Negative only if a path that starts the jump at `level` goes out within it. A jump's bar is the
// lowest level that `need` asks for at any of its steps.
INLINE int Clearance(uint jump, int level, int scaled_bar) {
  return level + (int)(jump & 0xfff) - scaled_bar;
}

// A vector runs on past its period, so that a window never wraps.
INLINE uint VectorWords(uint bits) { return (1 << (bits - 5)) + WINDOW / 32 + 16; }

// Bit i of a class's vector is clear if a start that has y = i·3^(c+2) after k steps, modulo
// 2^bits, goes out within `bits` more steps. The values of a progression are 3^(c+2) apart, so its
// starts are consecutive bits. They run from a word's top down. `counter` gains the words written.
KERNEL void ListLookAhead(uint bits, uint class_index, uint odd_steps, global const uint* jumps,
                          global const int* bars, global const uint* last_jumps, int last_bar,
                          global uint* counter, global uint* vectors) {
  local uint factors[JUMP_STEPS + 1];
  local uint written;
  for (uint c = get_local_id(0); c <= JUMP_STEPS; c += GROUP_SIZE) factors[c] = PowerOfThree(c);
  if (get_local_id(0) == 0) written = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint word_index = get_global_id(0);
  const uint stride = PowerOfThree(odd_steps + 2);
  uint blocked = 0;
  for (uint i = 32 * word_index; i < 32 * word_index + 32 && class_index < CLASSES - 1; ++i) {
    uint y = i * stride;
    int level = LevelOf(odd_steps);
    int clearance = 0;
    for (uint j = 0; j < bits / JUMP_STEPS; ++j) {
      const uint jump = jumps[y % JUMP_COUNT];
      clearance |= Clearance(jump, level, LEVEL_SCALE * bars[j]);
      y = (y >> JUMP_STEPS) * factors[OddStepsOf(jump)] + AddendOf(jump);
      level += LevelOf(OddStepsOf(jump));
    }
    const uint last_jump = last_jumps[y & ((1 << bits % JUMP_STEPS) - 1)];
    clearance |= Clearance(last_jump, level, LEVEL_SCALE * last_bar);
    blocked = blocked << 1 | (clearance < 0);
  }
  if (word_index < VectorWords(bits)) {
    // A bit too many is harmless, and with no empty words the reader needs no loop.
    vectors[class_index * VectorWords(bits) + word_index] = max(~blocked, 1u);
    atomic_inc(&written);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(counter, written);
}
