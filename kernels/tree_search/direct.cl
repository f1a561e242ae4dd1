// Each item takes one query from the root to a leaf, by summing squared differences.

kernel void descend_directly(global const double* queries, uint first, uint end,
                             global const double* centroids, uint stride,
                             global const uint* branching, uint levels, global uint* nodes,
                             global double* distances) {
  const uint query = first + get_global_id(0);
  if (query >= end) return;
  global const double4* point = row_of(queries, query, stride);
  uint node = 0;
  double least = 0;
  for (uint level = 0, level_start = 0, width = 1; level < levels; ++level) {
    const uint first_child = node * branching[level];
    least = INFINITY;
    for (uint child = first_child; child < first_child + branching[level]; ++child) {
      global const double4* centroid = row_of(centroids, level_start + child, stride);
      double4 sum = 0;
      for (uint k = 0; k < stride / 4; ++k)
        sum += (point[k] - centroid[k]) * (point[k] - centroid[k]);
      if (total_of(sum) < least) {
        least = total_of(sum);
        node = child;
      }
    }
    width *= branching[level];
    level_start += width;
  }
  nodes[query] = node;
  distances[query] = least;
}
