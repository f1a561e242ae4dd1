// The tables that rule on many steps at once: jumps, and look-ahead bit vectors.
//
// Defined by the host:
//   JUMP_STEPS             steps in a jump, at most 13
//   LEVEL_ODD, LEVEL_STEP  after j steps of a jump, c of them odd, a path's level is
//                          LEVEL_ODD·c + LEVEL_STEP·(JUMP_STEPS - j), which follows its logarithm

#define JUMP_COUNT (1 << JUMP_STEPS)

// A jump is 32 bits, since wider entries collide more often in the banks of local memory: 21 of
// T^JUMP_STEPS(r), 7 of its dip and 4 of its odd steps. The dip is the lowest level that any rule
// looks at within the jump.
INLINE uint ValueOf(uint jump) { return jump >> 11; }
INLINE uint OddStepsOf(uint jump) { return jump & 15; }

// Negative only if a path with `odd_steps` before the jump goes out within it. The jump's bar is
// the lowest level that `need` asks for at any of its steps. Levels are scaled by 16, so that the
// dip needs no shift.
INLINE int Clearance(uint jump, uint odd_steps, int bar) {
  return (int)(16 * LEVEL_ODD * odd_steps + (jump & 0x7ff)) - 16 * bar;
}

KERNEL void ListJumps(global uint* jumps) {
  const uint r = get_global_id(0);
  if (r >= JUMP_COUNT) return;
  ulong x = r;
  uint odd_steps = 0;
  uint halvings = 0;  // Since the last odd step.
  int level = LEVEL_STEP * JUMP_STEPS;
  int dip = INT_MAX;
  int level_without_run = 0;
  for (uint j = 0; j < JUMP_STEPS; ++j) {
    const uint odd = StepLow(&x);
    level -= LEVEL_STEP;
    if (odd && (halvings > 0 || j == 0)) level_without_run = level;
    level += odd * LEVEL_ODD;
    odd_steps += odd;
    halvings = odd ? 0 : halvings + 1;
    dip = min(dip, level);
    if (odd_steps == 0 || halvings == 0) continue;
    if (halvings % 2 == 0) dip = min(dip, level - LEVEL_ODD + LEVEL_STEP);
    if (halvings == 2) dip = min(dip, level_without_run);
  }
  jumps[r] = (uint)x << 11 | dip << 4 | odd_steps;
}

// Bit i of a class's vector is clear if a start whose value after k steps is i·3^(c+2), modulo
// 2^bits, goes out within `bits` more steps. The values of a progression are 3^(c+2) apart, so its
// starts are consecutive bits. They run from a word's top down.
KERNEL void ListLookAhead(uint k, uint bits, uint class_index, uint least_odd_steps,
                          global const uint* jumps, global const int* bars, global const uint* need,
                          uint last_step, global uint* vectors) {
  uint factors[JUMP_STEPS + 1];
  for (uint c = 0; c <= JUMP_STEPS; ++c) factors[c] = c == 0 ? 1 : 3 * factors[c - 1];
  const uint words = 1 << (bits - 5);
  const uint word_index = get_global_id(0);
  if (word_index >= words) return;
  const uint stride = PowerOfThree(least_odd_steps + class_index + 2);
  uint word = 0;
  for (uint i = 32 * word_index; i < 32 * word_index + 32; ++i) {
    ulong x = i * stride;
    Path path = {k, least_odd_steps + class_index, NO_ODD_STEP_YET};
    int clearance = 0;
    for (uint j = 0; j < bits / JUMP_STEPS; ++j) {
      const uint jump = jumps[x % JUMP_COUNT];
      clearance |= Clearance(jump, path.odd_steps, bars[j]);
      x = (x >> JUMP_STEPS) * factors[OddStepsOf(jump)] + ValueOf(jump);
      path.steps += JUMP_STEPS;
      path.odd_steps += OddStepsOf(jump);
    }
    if (clearance < 0) path.phase = OUT;
    ExtendTo(&path, &x, k + bits, need, last_step);
    word = word << 1 | (path.phase != OUT);
  }
  vectors[class_index * words + word_index] = class_index < CLASSES - 1 ? word : ~0u;
}
