// The test's inner step: a jump by the tables in local memory. It costs two look-ups, a shift, a
// multiplication and the check of its dip, so every instruction here counts.
//
// Defined by the host:
//   INLINE_PTX  1 if the compiler is NVIDIA's

// What a jump is held to. One load fetches it.
#if CEILING
typedef int2 Hurdle;
INLINE int BarOf(Hurdle hurdle) { return hurdle.x; }
INLINE bool Flags(Hurdle hurdle, int level) { return level > hurdle.y; }
#else
typedef int Hurdle;
INLINE int BarOf(Hurdle hurdle) { return hurdle; }
INLINE bool Flags(Hurdle hurdle, int level) { return false; }
#endif

typedef struct {
  uint jumps[JUMP_COUNT];
  uint factors[16];                          // 4·3^c
  Hurdle hurdles[(1 + CEILING) * MAX_BARS];  // Those of flagged starts come second.
} Tables;

// The caller puts a barrier after this.
INLINE void LoadTables(local Tables* tables, global const uint* jumps,
                       global const Course* course) {
  const uint own = get_local_id(0);
  for (uint i = own; i < JUMP_COUNT / 4; i += GROUP_SIZE) {
    vstore4(vload4(i, jumps), i, tables->jumps);
  }
  for (uint c = own; c <= JUMP_STEPS; c += GROUP_SIZE) tables->factors[c] = 4 * PowerOfThree(c);
  for (uint i = own; i < MAX_BARS; i += GROUP_SIZE) {
#if CEILING
    tables->hurdles[i] = (int2)(course->bars[i], course->ceilings[i]);
    tables->hurdles[MAX_BARS + i] = (int2)(course->flyer_bars[i], INT_MAX);
#else
    tables->hurdles[i] = course->bars[i];
#endif
  }
}

// A start on its way. Its y is kept times 4, so that masking it gives a table's byte offset. The
// two spare bits hold nothing.
typedef struct {
  Wide y4;
  int level;
  int clearance;  // Negative once the start is out, unless it is flagged.
} Orbit;

#define SHIFT (JUMP_STEPS + 2)

INLINE uint WordAt(local const uint* table, uint byte_offset) {
  return *(local const uint*)((local const uchar*)table + byte_offset);
}

// Keeps NVIDIA's compiler from working a value out afresh for each of its uses.
INLINE uint Opaque(uint value) {
#if INLINE_PTX
  asm("" : "+r"(value));
#endif
  return value;
}

// NVIDIA's compiler spends three instructions on the word that one can make.
INLINE Wide ShiftOutJump(Wide x) {
  Wide shifted = ShiftRight(x, SHIFT);
#if INLINE_PTX
  asm("{ .reg .u32 x0, x1, x2, x3; mov.b64 {x0, x1}, %1; mov.b64 {x2, x3}, %2;"
      "shf.r.clamp.b32 x0, x0, x1, %3; shf.r.clamp.b32 x1, x1, x2, %3; mov.b64 %0, {x0, x1}; }"
      : "=l"(shifted.low)
      : "l"(x.low), "l"(x.high), "n"(SHIFT));
#endif
  return shifted;
}

// x·factor + addend. Only the low `bits` bits are right, which are more than 64.
INLINE Wide MultiplyAddLow(Wide x, uint factor, Wide addend, const int bits) {
  Wide sum;
#if INLINE_PTX
  // C has no way to pass a carry on, and NVIDIA's compiler does not find it.
  asm("{ .reg .u32 x0, x1, x2, x3, a0, a1, a2, a3;"
      "mov.b64 {x0, x1}, %2; mov.b64 {x2, x3}, %3; mov.b64 {a0, a1}, %5; mov.b64 {a2, a3}, %6;"
      "mad.lo.cc.u32 a0, x0, %4, a0; madc.hi.cc.u32 a1, x0, %4, a1;"
      "madc.lo.cc.u32 a2, x2, %4, a2; madc.hi.u32 a3, x2, %4, a3;"
      "mad.lo.cc.u32 a1, x1, %4, a1; madc.hi.cc.u32 a2, x1, %4, a2; madc.lo.u32 a3, x3, %4, a3;"
      "mov.b64 %0, {a0, a1}; mov.b64 %1, {a2, a3}; }"
      : "=l"(sum.low), "=l"(sum.high)
      : "l"(x.low), "l"(x.high), "r"(factor), "l"(addend.low), "l"(addend.high));
#else
  const ulong first = (ulong)(uint)x.low * factor + (uint)addend.low;
  const ulong second = (x.low >> 32) * factor + (addend.low >> 32) + (first >> 32);
  sum.low = second << 32 | (uint)first;
  sum.high = x.high * factor + addend.high + (second >> 32);
#endif
  if (bits <= 96) sum.high = (uint)sum.high;
  return sum;
}

// Reads the low `bits` bits of y4, and sets the low `new_bits`. Both are constants, so that only
// the arithmetic that they call for is left. Returns the jump.
INLINE uint Jump(local const Tables* tables, Orbit* orbit, const int bits, const int new_bits) {
  Wide* y4 = &orbit->y4;
  const uint jump = WordAt(tables->jumps, (uint)y4->low & (4 * JUMP_COUNT - 4));
  const uint odd_steps4 = Opaque(jump & 0x3c);
  const uint factor = WordAt(tables->factors, odd_steps4);
  const uint addend = jump >> 10;
  orbit->level += odd_steps4 * (LevelOf(1) / 4);

  if (bits <= 64) y4->high = 0;
  Wide q = ShiftOutJump(*y4);
  if (bits <= 32) q.low = (uint)y4->low >> SHIFT;
  if (bits <= 64 + SHIFT) q.high = 0;
  if (new_bits <= 32) {
    y4->low = (uint)q.low * factor + addend;
  } else if (new_bits <= 64) {
    y4->low = q.low * factor + addend;
  } else {
    *y4 = MultiplyAddLow(q, factor, Widen(addend), new_bits);
  }
  return jump;
}

INLINE void CheckedJump(local const Tables* tables, Orbit* orbit, const int bits,
                        const int new_bits, int bar) {
  const int level = orbit->level;
  orbit->clearance |= Clearance(Jump(tables, orbit, bits, new_bits), level, bar);
}

// The starts first, first + 2^k, ... after k steps, in terms of y.
INLINE SteppedProgression AfterKSteps(local const Tables* tables, Wide first, uint k) {
  SteppedProgression stepped = {first, {1, 0}, 0};
  StepProgression(&stepped, k % JUMP_STEPS);
  stepped.value = Add(stepped.value, Widen(1));
  for (uint j = 0; j < k / JUMP_STEPS; ++j) {
    const uint jump = tables->jumps[stepped.value.low % JUMP_COUNT];
    const uint factor = tables->factors[OddStepsOf(jump)] / 4;
    stepped.value = ShiftRight(stepped.value, JUMP_STEPS);
    MultiplyAdd(&stepped.value, factor, AddendOf(jump));
    MultiplyAdd(&stepped.stride, factor, 0);
    stepped.odd_steps += OddStepsOf(jump);
  }
  return stepped;
}

// Their orbits, ready to be picked by their offset.
typedef struct {
  Wide first4;
  Wide stride4;
  int level;
  bool aloft;  // If so, they are flagged from the first.
} OrbitFamily;

INLINE OrbitFamily FamilyOf(const SteppedProgression* stepped, bool aloft) {
  const OrbitFamily family = {ShiftLeft(stepped->value, 2), ShiftLeft(stepped->stride, 2),
                              LevelOf(stepped->odd_steps), aloft};
  return family;
}

INLINE Orbit OrbitAt(const OrbitFamily* family, uint offset, const int bits) {
  Orbit orbit = {family->first4, family->level, 0};
  if (bits <= 64) {
    orbit.y4.low += family->stride4.low * offset;
  } else {
    orbit.y4 = MultiplyAddLow(family->stride4, offset, family->first4, bits);
  }
  return orbit;
}
