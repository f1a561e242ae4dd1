// One level of the descent as a matrix product, for any device: |q - c|² = |q|² + |c|² - 2 q·c.
// An item multiplies a tile of TILE queries by two children at a time.

kernel void measure_centroids(global const double* centroids, uint count, uint stride,
                              global double* norms) {
  const uint i = get_global_id(0);
  if (i < count) norms[i] = squared_norm(row_of(centroids, i, stride), stride);
}

kernel void step_by_product(global const double* queries, uint query_count,
                            global const uint* order, uint first_tile, uint end_tile,
                            global const double* centroids, global const double* norms, uint stride,
                            uint level_start, uint branching, global uint* nodes,
                            global double* distances) {
  const uint tile = first_tile + get_global_id(0);
  if (tile >= end_tile) return;
  uint members[TILE];
  for (uint i = 0; i < TILE; ++i) {
    members[i] = query_in(tile * TILE + i, order, query_count, level_start == 0);
    if (members[i] == NO_QUERY) members[i] = members[0];  // Done twice, to the same end.
  }
  if (members[0] == NO_QUERY) return;
  const uint first = level_start + (level_start == 0 ? 0 : nodes[members[0]] * branching);
  const uint last = first + branching - 1;

  double least[TILE];
  uint nearest[TILE];
  for (uint i = 0; i < TILE; ++i) least[i] = INFINITY;
  for (uint child = first; child <= last; child += 2) {
    const uint pair[2] = {child, min(child + 1, last)};
    double4 products[TILE][2] = {{0}};
    for (uint k = 0; k < stride / 4; ++k) {
#pragma unroll
      for (uint i = 0; i < TILE; ++i) {
        const double4 part = row_of(queries, members[i], stride)[k];
        products[i][0] += part * row_of(centroids, pair[0], stride)[k];
        products[i][1] += part * row_of(centroids, pair[1], stride)[k];
      }
    }
#pragma unroll
    for (uint at = 0; at < 2 * TILE; ++at) {
      const double score = norms[pair[at % 2]] - 2 * total_of(products[at / 2][at % 2]);
      if (score < least[at / 2]) {
        least[at / 2] = score;
        nearest[at / 2] = pair[at % 2];
      }
    }
  }

  for (uint i = 0; i < TILE; ++i) {
    nodes[members[i]] = nearest[i] - level_start;
    distances[members[i]] = least[i] + squared_norm(row_of(queries, members[i], stride), stride);
  }
}
