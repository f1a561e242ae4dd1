// A kD-tree of the sources. On a line, splitting at medians is sorting, so the tree is implicit in
// the sorted low edges: the middle of a range is its node, and the two sides are its subtrees.

kernel void list_low_edges(global const double2* sources, uint n, double2 grid,
                           global uint* splits) {
  const uint s = get_global_id(0);
  if (s < n) splits[s] = bins_of(sources[s], grid).x;
}

// Descends to the node of the last source that begins at or before `bin`.
uint node_at(global const uint* splits, uint n, uint bin) {
  uint first = 0;
  for (uint size = n; size > 1; size -= size / 2) {
    if (splits[first + size / 2] <= bin) first += size / 2;
  }
  return first;
}

kernel void attach_sources(global const double2* sources, uint n, double2 grid,
                           global const uint* splits, global uint* source_of_node) {
  const uint s = get_global_id(0);
  if (s < n) source_of_node[node_at(splits, n, bins_of(sources[s], grid).x)] = s;
}

kernel void query_tree(global const double2* sources, global const double* masses,
                       global const uint* splits, global const uint* source_of_node,
                       uint source_count, global const double2* targets, uint target_count,
                       double2 grid, global double* received) {
  const uint t = get_global_id(0);
  if (t >= target_count) return;
  const double2 target = targets[t];
  const uint2 bins = bins_of(target, grid);
  double sum = 0;
  for (uint node = node_at(splits, source_count, bins.x);
       node < source_count && splits[node] < bins.y; ++node) {
    const uint s = source_of_node[node];
    sum += mass_passed(sources[s], masses[s], target);
  }
  received[t] = sum;
}
