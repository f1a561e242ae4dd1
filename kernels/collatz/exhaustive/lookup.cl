// Tables over the numbers below 2^K2.
//
// Defined by the host:
//   K2  steps in a jump, at most 20 so that 3^K2 fits in 32 bits

// T^K2(q·2^K2 + r) = q·factor + value.
typedef struct {
  uint value;
  uint factor;
} Jump;

// 3^c has floor(c·log2(3)) + 1 bits, so this gives c back, for c up to 20.
INLINE uint OddStepsOf(Jump jump) { return ((31 - clz(jump.factor)) * 323 + 511) >> 9; }

// tails[r] holds the steps from r down to 1 in its low half, and the odd ones in its high half.
KERNEL void Lookup(global Jump* jumps, global uint* tails) {
  const uint r = get_global_id(0);
  if (r >= 1 << K2) return;
  ulong x = r;
  uint c = 0;
  for (uint s = 0; s < K2; ++s) c += StepLow(&x);
  const Jump jump = {x, PowerOfThree(c)};
  jumps[r] = jump;

  uint tail = 0;
  for (x = r; x > 1;) tail += 1 + (StepLow(&x) << 16);
  tails[r] = tail;
}
