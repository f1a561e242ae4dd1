// One level of the descent on the fp64 matrix units of NVIDIA's Hopper and later. matrix.cl is its
// twin. One instruction multiplies a block of 16 children by a block of 8 queries over a step of 8
// coordinates. Operands go straight from memory to registers, and the L1 cache does the sharing.
//
// STRIDE        doubles in a row
// CHILD_BLOCKS  blocks of children that a warp multiplies at once
// QUERY_BLOCKS  blocks of queries, likewise
// SPLITS        warps in a team, which share their queries and split the children
// TEAMS         teams in a work-group
// UNROLL        steps whose loads are in flight together
//
// Lane 4r + c holds coordinates 2c and 2c + 1 of a step: of query r, and of children r and r + 8.
// It receives the products of those children with queries 2c and 2c + 1.

#define STEPS (STRIDE / 8)
#define TEAM_QUERIES (8 * QUERY_BLOCKS)
#define TILE (TEAMS * TEAM_QUERIES)

typedef struct {
  double score;  // The squared distance, less the query's squared norm.
  uint child;
} Choice;

Choice better_of(Choice a, Choice b) {
  return b.score < a.score || (b.score == a.score && b.child < a.child) ? b : a;
}

uint swap_word(uint word, uint lane_bit) {
  __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane_bit));
  return word;
}

double swap_double(double value, uint lane_bit) {
  const uint2 words = as_uint2(value);
  return as_double((uint2)(swap_word(words.x, lane_bit), swap_word(words.y, lane_bit)));
}

// Rows are read in short pieces, so the hint fetches what the next steps will want.
double2 load_query_step(global const double2* from) {
  double x, y;
  __asm__("ld.global.nc.L2::256B.v2.f64 {%0, %1}, [%2];" : "=d"(x), "=d"(y) : "l"(from));
  return (double2)(x, y);
}

void multiply_add(double2 even, double2 odd, double2 query, double* sums) {
  __asm__ volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(even.x), "d"(even.y), "d"(odd.x), "d"(odd.y), "d"(query.x), "d"(query.y));
}

uint blocks_of(uint branching) { return (branching + 15) / 16; }

// Lays a level out as the lanes will read it: by parent, block, step, coordinate's parity and lane.
// A parent's last block is filled up with its last child.
kernel void pack_children(global const double* centroids, uint level_start, uint branching,
                          ulong count, global double2* packed) {
  const size_t i = get_global_id(0);
  if (i >= count) return;
  const uint lane = i % 32;
  const uint coordinate = i / 64 % STEPS * 8 + lane % 4 * 2 + i / 32 % 2;
  const uint block = i / 64 / STEPS;
  const uint child = block % blocks_of(branching) * 16 + lane / 4;
  const size_t first = level_start + block / blocks_of(branching) * branching;
  packed[i] = (double2)(centroids[(first + min(child, branching - 1)) * STRIDE + coordinate],
                        centroids[(first + min(child + 8, branching - 1)) * STRIDE + coordinate]);
}

// Tries CHILD_BLOCKS blocks of one parent's children against the warp's queries. Also leaves this
// lane's share of each query's squared norm in `own_norms`.
void try_blocks(global const double2* const* rows, global const double2* restrict packed,
                global const double* restrict norms, uint first_block, uint branching,
                Choice best[QUERY_BLOCKS][2], double* own_norms) {
  const uint lane = get_local_id(0) % 32;
  double products[CHILD_BLOCKS][QUERY_BLOCKS][4] = {{{0}}};
  uint blocks[CHILD_BLOCKS];
#pragma unroll
  for (uint m = 0; m < CHILD_BLOCKS; ++m)
    blocks[m] = min(first_block + m, blocks_of(branching) - 1);
#pragma unroll
  for (uint n = 0; n < QUERY_BLOCKS; ++n) own_norms[n] = 0;

#pragma unroll UNROLL
  for (uint step = 0; step < STEPS; ++step) {
    double2 parts[QUERY_BLOCKS];
#pragma unroll
    for (uint n = 0; n < QUERY_BLOCKS; ++n) {
      parts[n] = load_query_step(rows[n] + 4 * step);
      own_norms[n] = fma(parts[n].x, parts[n].x, fma(parts[n].y, parts[n].y, own_norms[n]));
    }
#pragma unroll
    for (uint m = 0; m < CHILD_BLOCKS; ++m) {
      global const double2* children = packed + (blocks[m] * STEPS * 64 + lane) + step * 64;
      const double2 even = children[0];
      const double2 odd = children[32];
#pragma unroll
      for (uint n = 0; n < QUERY_BLOCKS; ++n) multiply_add(even, odd, parts[n], products[m][n]);
    }
  }

#pragma unroll
  for (uint row = 0; row < 2 * CHILD_BLOCKS; ++row) {
    const uint child = min(blocks[row / 2] * 16 + row % 2 * 8 + lane / 4, branching - 1);
    const double norm = norms[child];
#pragma unroll
    for (uint i = 0; i < 2 * QUERY_BLOCKS; ++i) {
      const Choice choice = {norm - 2 * products[row / 2][i / 2][row % 2 * 2 + i % 2], child};
      if (choice.score < best[i / 2][i % 2].score) best[i / 2][i % 2] = choice;
    }
  }
}

Choice best_of_column(Choice choice) {
#pragma unroll
  for (uint bit = 4; bit < 32; bit <<= 1) {
    const Choice other = {swap_double(choice.score, bit), swap_word(choice.child, bit)};
    choice = better_of(choice, other);
  }
  return choice;
}

// A work-group takes one tile. The arguments are those of step_by_product, but for `packed`.
kernel __attribute__((reqd_work_group_size(32 * SPLITS * TEAMS, 1, 1))) void step_by_tensor(
    global const double* restrict queries, uint query_count, global const uint* restrict order,
    uint first_tile, global const double2* restrict packed, global const double* restrict norms,
    uint level_start, uint branching, global uint* nodes, global double* distances) {
  local Choice choices[SPLITS][TILE];
  local double query_norms[TILE];
  const uint item = get_local_id(0);
  const uint lane = item % 32;
  const uint split = item / 32 % SPLITS;
  const uint team_start = item / 32 / SPLITS * TEAM_QUERIES;
  const uint first_slot = (first_tile + get_group_id(0)) * TILE;
  const uint at_root = level_start == 0;
  const uint first_query = query_in(first_slot, order, query_count, at_root);
  if (first_query == NO_QUERY) return;
  const uint parent = at_root ? 0 : nodes[first_query];

  global const double2* rows[QUERY_BLOCKS];
  Choice best[QUERY_BLOCKS][2];
  double own_norms[QUERY_BLOCKS] = {0};
#pragma unroll
  for (uint n = 0; n < QUERY_BLOCKS; ++n) {
    const uint slot = first_slot + team_start + 8 * n + lane / 4;
    const uint query = query_in(slot, order, query_count, at_root);
    const size_t row = query == NO_QUERY ? first_query : query;
    rows[n] = (global const double2*)(queries + row * STRIDE) + lane % 4;
    best[n][0] = best[n][1] = (Choice){INFINITY, 0};
  }
  packed += (size_t)parent * blocks_of(branching) * STEPS * 64;
  norms += level_start + parent * branching;
  for (uint block = split * CHILD_BLOCKS; block < blocks_of(branching);
       block += SPLITS * CHILD_BLOCKS) {
    try_blocks(rows, packed, norms, block, branching, best, own_norms);
  }

#pragma unroll
  for (uint n = 0; n < QUERY_BLOCKS; ++n) {
    const double half_norm = own_norms[n] + swap_double(own_norms[n], 1);
    const double norm = half_norm + swap_double(half_norm, 2);
    if (split == 0 && lane % 4 == 0) query_norms[team_start + 8 * n + lane / 4] = norm;
#pragma unroll
    for (uint column = 0; column < 2; ++column) {
      const Choice choice = best_of_column(best[n][column]);
      if (lane < 4) choices[split][team_start + 8 * n + 2 * lane + column] = choice;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  const uint query =
      item < TILE ? query_in(first_slot + item, order, query_count, at_root) : NO_QUERY;
  if (query == NO_QUERY) return;
  Choice choice = choices[0][item];
  for (uint other = 1; other < SPLITS; ++other) choice = better_of(choice, choices[other][item]);
  nodes[query] = parent * branching + choice.child;
  distances[query] = query_norms[item] + choice.score;
}
