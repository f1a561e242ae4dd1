// One stable 8-bit pass for any device: count, scan (common/scan.cl), scatter. Each work-group of
// GROUP items owns one chunk of the keys, and no group waits for another. Moves 12 bytes a key.
//
// The table is digit-major, so its prefix sums are where each group's keys of each digit begin.
// On a CPU, GROUP is 1 and a chunk is walked in order.

#define DIGITS 256
#define MASK_WORDS ((GROUP + 31) / 32)

uint table_index(uint digit) { return digit * get_num_groups(0) + get_group_id(0); }

kernel void count_digits(global const uint* keys, uint n, uint chunk, uint shift,
                         global uint* table) {
  local uint counts[DIGITS];
  const uint item = get_local_id(0);
  for (uint digit = item; digit < DIGITS; digit += GROUP) counts[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint begin = get_group_id(0) * chunk;
  const uint end = min(begin + chunk, n);
  for (uint i = begin + item; i < end; i += GROUP) {
    const uint digit = (keys[i] >> shift) % DIGITS;
#if GROUP == 1
    ++counts[digit];
#else
    atomic_inc(&counts[digit]);
#endif
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint digit = item; digit < DIGITS; digit += GROUP) table[table_index(digit)] = counts[digit];
}

// The group places GROUP keys at once. Each item sets its bit in its digit's mask, and the bits
// below its own are the equal digits that go first.
void place_together(uint key, uint digit, bool present, local uint* next, local uint* masks,
                    global uint* out) {
  const uint own_word = get_local_id(0) / 32;
  const uint own_bit = 1u << (get_local_id(0) % 32);
  if (present) atomic_or(&masks[own_word * DIGITS + digit], own_bit);
  barrier(CLK_LOCAL_MEM_FENCE);

  uint ahead = 0;
  uint equal = 0;
  for (uint word = 0; word < MASK_WORDS; ++word) {
    const uint mask = masks[word * DIGITS + digit];
    if (word == own_word) ahead = equal + popcount(mask & (own_bit - 1));
    equal += popcount(mask);
  }
  const uint place = next[digit] + ahead;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (present) out[place] = key;
  if (present && ahead + 1 == equal) {
    next[digit] = place + 1;
    for (uint word = 0; word < MASK_WORDS; ++word) masks[word * DIGITS + digit] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void scatter_digits(global const uint* keys, uint n, uint chunk, uint shift,
                           global const uint* table, global uint* out) {
  local uint next[DIGITS];
  local uint masks[MASK_WORDS * DIGITS];
  const uint item = get_local_id(0);
  for (uint digit = item; digit < DIGITS; digit += GROUP) next[digit] = table[table_index(digit)];
  for (uint i = item; i < MASK_WORDS * DIGITS; i += GROUP) masks[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint begin = get_group_id(0) * chunk;
  const uint end = min(begin + chunk, n);
  for (uint first = begin; first < end; first += GROUP) {
    const uint key = keys[min(first + item, end - 1)];
    const uint digit = (key >> shift) % DIGITS;
#if GROUP == 1
    out[next[digit]++] = key;
#else
    place_together(key, digit, first + item < end, next, masks, out);
#endif
  }
}
