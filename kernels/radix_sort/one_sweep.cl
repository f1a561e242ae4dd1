// Adinets and Merrill's Onesweep, for NVIDIA from Volta on. One read counts all four digits. Each
// pass then moves a key once, since a tile learns where its keys go by looking back at what earlier
// tiles have published: 36 bytes a key in all. portable.cl is its twin.
//
// It relies on a started work-group making progress while another waits for it. Tiles are numbered
// as they start, so none waits for one that has not.
//
// THREADS    items in a work-group, at least 256
// KEYS_EACH  keys that an item holds
// LOOK_BACK  earlier tiles read at once

#define DIGITS 256
#define PASSES 4
#define WARPS (THREADS / 32)
#define TILE (THREADS * KEYS_EACH)

// A tile publishes a word for each digit: at first 0, then OWN_COUNT plus its own count, and at
// last RUNNING_COUNT plus the count of all tiles up to and including it.
#define OWN_COUNT 1u
#define RUNNING_COUNT (OWN_COUNT + TILE + 1)

uint digit_of(uint key, uint pass) {
  uint digit;
  __asm__("prmt.b32 %0, %1, 0, %2;" : "=r"(digit) : "r"(key), "r"(0x4440 + pass));
  return digit;
}

uint value_of_lane(uint value, uint lane) {
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(lane));
  return value;
}

// The lanes of this warp in which a bit is as it is here. Ranking is bound by the logic unit, so
// the vote is inverted by the idle multiplier, with a -1 that the compiler cannot see through.
uint lanes_agreeing(uint bit) {
  uint lanes;
  __asm__ volatile(
      "{ .reg .pred p; setp.ne.u32 p, %1, 0;"
      "  vote.sync.ballot.b32 %0, p, -1; @!p mad.lo.s32 %0, %0, %2, %2; }"
      : "=r"(lanes)
      : "r"(bit), "r"(-(int)get_num_groups(1)));
  return lanes;
}

// The lanes that hold the same digit. With the match instruction, the sort takes twice as long.
uint lanes_with(uint digit) {
  uint lanes = lanes_agreeing(digit & 1);
  lanes &= lanes_agreeing(digit & 2);
#pragma unroll
  for (uint bit = 4; bit < DIGITS; bit <<= 2) {
    const uint low = lanes_agreeing(digit & bit);
    const uint high = lanes_agreeing(digit & 2 * bit);
    __asm__("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(lanes) : "r"(low), "r"(high));  // All three.
  }
  return lanes;
}

void sync_warp(void) { __asm__ volatile("bar.warp.sync -1;" : : : "memory"); }

void publish(global uint* word, uint value) {
  __asm__ volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(word), "r"(value));
}

uint peek(global const uint* word) {
  uint value;
  __asm__ volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(word));
  return value;
}

// `counts` holds DIGITS zeros for each pass.
kernel void count_all_digits(global const uint* keys, uint n, global uint* counts) {
  local uint own[PASSES * DIGITS];
  for (uint i = get_local_id(0); i < PASSES * DIGITS; i += THREADS) own[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 2
  for (uint i = get_global_id(0); i < n / 4; i += get_global_size(0)) {
    const uint4 four = ((global const uint4*)keys)[i];
#pragma unroll
    for (uint pass = 0; pass < PASSES; ++pass) {
      atomic_inc(&own[pass * DIGITS + digit_of(four.x, pass)]);
      atomic_inc(&own[pass * DIGITS + digit_of(four.y, pass)]);
      atomic_inc(&own[pass * DIGITS + digit_of(four.z, pass)]);
      atomic_inc(&own[pass * DIGITS + digit_of(four.w, pass)]);
    }
  }
  if (get_global_id(0) < n % 4) {
    const uint key = keys[n - 1 - get_global_id(0)];
    for (uint pass = 0; pass < PASSES; ++pass)
      atomic_inc(&own[pass * DIGITS + digit_of(key, pass)]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = get_local_id(0); i < PASSES * DIGITS; i += THREADS) atomic_add(&counts[i], own[i]);
}

// How many keys of one digit the tiles before `tile` hold. `words` is that digit's of tile 0.
uint count_before(global const uint* words, int tile) {
  uint count = 0;
  while (tile > 0) {
    uint seen[LOOK_BACK];
#pragma unroll
    for (int i = 0; i < LOOK_BACK; ++i) seen[i] = peek(words + max(tile - 1 - i, 0) * DIGITS);
#pragma unroll
    for (int i = 0; i < LOOK_BACK; ++i) {
      if (seen[i] == 0) break;
      if (seen[i] >= RUNNING_COUNT) return count + seen[i] - RUNNING_COUNT;
      count += seen[i] - OWN_COUNT;
      --tile;
    }
  }
  return count;
}

uint sum_through_lane(uint value, uint lane) {
#pragma unroll
  for (uint distance = 1; distance < 32; distance <<= 1) {
    const uint below = value_of_lane(value, lane - distance);
    if (lane >= distance) value += below;
  }
  return value;
}

// Turns each warp's counts into where its keys of each digit begin in the sorted tile. Item d
// passes the tile's count of digit d, and is told where that digit begins.
uint place_digits(uint count, local uint* next, local uint* warp_totals) {
  const uint item = get_local_id(0);
  const uint through = sum_through_lane(count, item % 32);
  if (item % 32 == 31) warp_totals[item / 32] = through;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint begin = through - count;
  if (item < DIGITS) {
#pragma unroll
    for (uint warp = 0; warp < DIGITS / 32; ++warp)
      begin += warp < item / 32 ? warp_totals[warp] : 0;
    uint place = begin;
#pragma unroll
    for (uint warp = 0; warp < WARPS; ++warp) {
      const uint held = next[warp * DIGITS + item];
      next[warp * DIGITS + item] = place;
      place += held;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return begin;
}

// Equal digits go in lane order, and the highest lane moves the counter past them all.
uint claim_place(uint digit, uint lane, local uint* warp_next) {
  const uint equal = lanes_with(digit);
  const uint ahead = popcount(equal & ((1u << lane) - 1));
  const uint place = warp_next[digit] + ahead;
  sync_warp();
  if (equal <= (2u << lane) - 1) warp_next[digit] = place + 1;
  sync_warp();
  return place;
}

// `starts` is the scanned result of count_all_digits. `published` is zeroed, and has for each pass
// a row that numbers the tiles and then a row for each tile.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void sweep(
    global const uint* restrict in, uint n, uint pass, global const uint* restrict starts,
    global uint* published, global uint* restrict out) {
  local uint next[WARPS * DIGITS];
  local uint sorted[TILE];
  local uint tile_to_out[DIGITS];
  local uint warp_totals[WARPS];
  local uint ticket;
  const uint item = get_local_id(0);
  const uint lane = item % 32;
  local uint* warp_next = next + item / 32 * DIGITS;
  published += pass * (get_num_groups(0) + 1) * DIGITS;
  global uint* words = published + DIGITS + item;

  if (item == 0) ticket = atomic_inc(published);
#pragma unroll
  for (uint digit = 0; digit < DIGITS; digit += 32) warp_next[digit + lane] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint tile = ticket;
  const uint present = min(n - tile * TILE, (uint)TILE);

  // The last tile is padded with the greatest key, which stays at its end.
  uint keys[KEYS_EACH];
  const uint first = item / 32 * 32 * KEYS_EACH + lane;
  in += tile * TILE + first;
  if (present == TILE) {
#pragma unroll
    for (uint i = 0; i < KEYS_EACH; ++i) keys[i] = in[32 * i];
  } else {
#pragma unroll
    for (uint i = 0; i < KEYS_EACH; ++i) keys[i] = first + 32 * i < present ? in[32 * i] : ~0u;
  }
#pragma unroll
  for (uint i = 0; i < KEYS_EACH; ++i) atomic_inc(&warp_next[digit_of(keys[i], pass)]);
  barrier(CLK_LOCAL_MEM_FENCE);

  // Counts go out before the keys are ranked, so that later tiles seldom wait.
  uint count = 0;
  if (item < DIGITS) {
#pragma unroll
    for (uint warp = 0; warp < WARPS; ++warp) count += next[warp * DIGITS + item];
    publish(words + tile * DIGITS, (tile == 0 ? RUNNING_COUNT : OWN_COUNT) + count);
  }
  const uint begin = place_digits(count, next, warp_totals);

#pragma unroll
  for (uint i = 0; i < KEYS_EACH; ++i) {
    sorted[claim_place(digit_of(keys[i], pass), lane, warp_next)] = keys[i];
  }

  if (item < DIGITS) {
    const uint digit_start = starts[pass * DIGITS + item] - pass * n;
    const uint before = count_before(words, tile);
    publish(words + tile * DIGITS, RUNNING_COUNT + before + count);
    tile_to_out[item] = digit_start + before - begin;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (uint i = 0; i < KEYS_EACH; ++i) {
    const uint place = i * THREADS + item;
    const uint key = sorted[place];
    const uint to = tile_to_out[digit_of(key, pass)] + place;
    if (place < present) out[to] = key;
  }
}
