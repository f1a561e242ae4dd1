// A census's backward walk. The forks that wait are a stack, the pool. Each work-item takes forks
// from its top, and walks depth first from them on a stack of its own. After some turns it pours
// what is left into a list, which the host puts back on the pool, and that balances the load.
// common/census/forks.h has the step, and worker/collatz/walker.cc mirrors the structures.
//
// Defined by the host:
//   GROUP_SIZE, STACK_DEPTH, SAMPLES, SAMPLE_TURNS
//   GAPS          the columns of the table of descents
//   TOO_WIDE      the bits of a value that is left to the host

// A fork is a uint4: 111 bits of its value, then 13 of its delay and 4 of its gap.
#define HIGH_BITS 15
#define MODULUS 19683u
#define FINE_MODULUS (3 * MODULUS)
#define LIMB_WEIGHT (0x100000000ul % FINE_MODULUS)

// All that a turn needs to know of a fork's delay d. An odd step adds w to it.
typedef struct {
  float4 quadruple;  // The band's edge at d + 1 and d + 2, the horizon at d + 2, and the size
                     // below which the host must see the fork.
  float4 odd_side;   // The edge at d + w and d + w + 1, and the horizon at both.
} Turn;

// What work-items have done. The digests are keyed by the walk's nonce.
enum {
  ITEMS,  // Each adds the launch's nonce.
  FORKS,
  CHECKSUM,
  SEAL,  // Of the last two, so that neither can change unnoticed.
  TAKEN_DIGEST,
  POURED_DIGEST,
  NOTED_DIGEST,
  TALLIES
};

// What a work-item made of a single fork of the pool.
typedef struct {
  uint4 fork;
  uint tallies[TALLIES];
  uint nonce;
} Sample;

// It starts at zero. The counters run on past their lists' ends.
typedef struct {
  uint taken;  // Past each work-item's first.
  uint poured;
  uint noted;
  uint padding[2];
  uint tallies[TALLIES];
  Sample samples[SAMPLES];
} Summary;

INLINE uint DigestOfFork(uint key, uint4 fork) {
  return Scramble(Scramble(Scramble(Scramble(key, fork.x), fork.y), fork.z), fork.w);
}

INLINE uint GapAt(float size, float edge, uint gap_after) {
  return size >= edge ? gap_after + 1 : 0;
}

INLINE bool MayReturn(global const ushort* descents, float lowered, uint residue, uint gap,
                      float horizon) {
  return gap == 0 ||
         fmax(lowered, 0x1p-30f) * as_float((uint)descents[residue / 3 * GAPS + gap] << 16) <
             horizon;
}

// The digit of x/3, given what the limb below has borrowed. The division must be exact.
INLINE uint ThirdOfLimb(uint limb, uint* borrowed) {
  const uint third = (limb - *borrowed) * 0xaaaaaaabu;
  *borrowed = (limb < *borrowed) + mul_hi(third, 3u);
  return third;
}

INLINE uint4 ShiftLimbs(uint4 value, uint bits) {
  return value << bits | (uint4)(0, value.xyz) >> 1 >> (31 - bits);
}

INLINE uint4 Pack(uint4 value, uint delay, uint gap) {
  return (uint4)(value.xyz, (delay << 4 | gap) << HIGH_BITS | value.w);
}

// The nonce picks one of the busy work-items in each of SAMPLES strata. Gives its place, or -1.
INLINE int SamplePlace(uint nonce, uint item, uint busy_items) {
  const uint width = max(busy_items / SAMPLES, 1u);
  const uint stratum = item / width;
  const bool picked = item % width == Scramble(nonce, stratum) % width;
  return picked && item < busy_items && stratum < SAMPLES ? stratum : -1;
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void Walk(
    global const Turn* turns, global const float* offshoot_sizes, global const ushort* descents,
    uint odd_step_delay, uint halvings, global const uint4* pool, uint waiting, uint items,
    uint budget, uint key, uint nonce, global uint4* poured, global uint4* noted,
    uint note_capacity, global Summary* summary) {
  local uint group[TALLIES];
  if (get_local_id(0) < TALLIES) group[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint item = get_global_id(0);
  const int sample = SamplePlace(nonce, item, min(items, waiting));
  uint tallies[TALLIES] = {nonce};
  uint4 stack[STACK_DEPTH];
  uint depth = 0;
  bool holds = item < waiting;
  uint4 fork = holds ? pool[waiting - 1 - item] : (uint4)0;
  const uint4 first = fork;
  if (holds) tallies[TAKEN_DIGEST] = DigestOfFork(key, fork);
  const bool takes_more = sample < 0 && waiting > items;
  // The odd side leads further, so taking it first soon makes work for the idle work-items.
  const bool spreads = waiting < items;
  if (sample >= 0) budget = min(budget, (uint)SAMPLE_TURNS);

  for (uint turn = 1; turn <= budget && depth < STACK_DEPTH - 1; ++turn) {
    if (!holds) {
      if (depth > 0) {
        fork = stack[--depth];
      } else {
        const uint place = takes_more ? items + atomic_inc(&summary->taken) : waiting;
        if (place >= waiting) break;
        fork = pool[waiting - 1 - place];
        tallies[TAKEN_DIGEST] += DigestOfFork(key, fork);
      }
      holds = true;
    }
    // Once the pool is empty, the other work-items wait for a share of this one's stack.
    if (turn % 512 == 0 && items + atomic_or(&summary->taken, 0) >= waiting) break;

    const uint tag = fork.w >> HIGH_BITS;
    const uint delay = tag >> 4;
    const uint4 value = (uint4)(fork.xyz, fork.w & ((1 << HIGH_BITS) - 1));
    const float size =
        (((float)value.w * 0x1p32f + (float)value.z) * 0x1p32f + (float)value.y) * 0x1p32f +
        (float)value.x;
    const Turn bounds = turns[delay];
    const bool too_wide = size >= as_float((127 + TOO_WIDE) << 23);
    const Wide wide = {upsample(value.y, value.x), upsample(value.w, value.z)};
    if (size < bounds.quadruple.w || too_wide || IsSampled(wide, delay, halvings)) {
      const uint place = atomic_inc(&summary->noted);
      if (place >= note_capacity) break;
      noted[place] = fork;
      tallies[NOTED_DIGEST] += DigestOfFork(key, fork);
      holds = size >= offshoot_sizes[delay] && !too_wide;
      if (!holds) continue;
    }
    ++tallies[FORKS];
    tallies[CHECKSUM] += fork.x * (2 * tag + 1);

    const ulong folded = value.x + value.y * LIMB_WEIGHT +
                         value.z * (LIMB_WEIGHT * LIMB_WEIGHT % FINE_MODULUS) +
                         value.w * (LIMB_WEIGHT * LIMB_WEIGHT * LIMB_WEIGHT % FINE_MODULUS);
    const uint residue = folded % FINE_MODULUS;
    const uint quadruple_gap =
        GapAt(4 * size, bounds.quadruple.y, GapAt(2 * size, bounds.quadruple.x, tag & 15));
    const bool keeps_quadruple = MayReturn(descents, 4 * size - 256, 4 * residue % MODULUS,
                                           quadruple_gap, bounds.quadruple.z);

    const uint doubles = residue % 9 == 2;
    const float scale = doubles ? 2 : 1;
    const float odd_size = (2 * size - 1) * 0x1.555556p-2f;
    const uint odd_gap = GapAt(scale * odd_size, doubles ? bounds.odd_side.y : bounds.odd_side.x,
                               GapAt(odd_size, bounds.odd_side.x, tag & 15) + doubles - 1);
    const bool keeps_odd_side =
        residue % 9 != 5 && MayReturn(descents, (2 * scale * size - (768 + scale)) * 0x1.555556p-2f,
                                      ((2 * residue - 1) / 3 << doubles) % MODULUS, odd_gap,
                                      doubles ? bounds.odd_side.w : bounds.odd_side.z);

    // p is a third of 2z - 1, and 2p a third of 4z - 2.
    const uint4 tripled = ShiftLimbs(value, 1 + doubles);
    uint borrowed = 1 + doubles;
    uint4 odd_side;
    odd_side.x = ThirdOfLimb(tripled.x, &borrowed);
    odd_side.y = ThirdOfLimb(tripled.y, &borrowed);
    odd_side.z = ThirdOfLimb(tripled.z, &borrowed);
    odd_side.w = ThirdOfLimb(tripled.w, &borrowed);
    odd_side = Pack(odd_side, delay + odd_step_delay + doubles, odd_gap);

    const uint4 quadruple = Pack(ShiftLimbs(value, 2), delay + 2, quadruple_gap);
    const bool takes_odd_side = spreads ? keeps_odd_side : !keeps_quadruple;
    if (keeps_quadruple && keeps_odd_side) stack[depth++] = spreads ? quadruple : odd_side;
    fork = takes_odd_side ? odd_side : quadruple;
    holds = keeps_quadruple || keeps_odd_side;
  }

  if (holds) stack[depth++] = fork;
  const uint place = depth > 0 ? atomic_add(&summary->poured, depth) : 0;
  for (uint i = 0; i < depth && place + depth <= items * STACK_DEPTH; ++i) {
    poured[place + i] = stack[i];
    tallies[POURED_DIGEST] += DigestOfFork(key, stack[i]);
  }
  tallies[SEAL] = tallies[CHECKSUM] * nonce + tallies[FORKS];
  for (uint i = 0; i < TALLIES; ++i) {
    if (tallies[i] != 0) atomic_add(&group[i], tallies[i]);
    if (sample >= 0) summary->samples[sample].tallies[i] = tallies[i];
  }
  if (sample >= 0) {
    summary->samples[sample].fork = first;
    summary->samples[sample].nonce = nonce;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) < TALLIES) {
    atomic_add(&summary->tallies[get_local_id(0)], group[get_local_id(0)]);
  }
}
