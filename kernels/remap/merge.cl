// Hash2: each mesh is put in order by scattering its cells to the bins of their low edges and
// closing the gaps, and then the two are merged.
//
// CHUNK  bins that an item compacts
// RUN    targets that an item merges

#define NO_CELL 0xFFFFFFFFu

// `table` is filled with NO_CELL.
kernel void mark_low_edges(global const double2* cells, uint n, double2 grid, global uint* table) {
  const uint i = get_global_id(0);
  if (i < n) table[bins_of(cells[i], grid).x] = i;
}

kernel void count_marks(global const uint* table, uint table_size, global uint* counts) {
  const uint begin = get_global_id(0) * CHUNK;
  if (begin >= table_size) return;
  uint count = 0;
  for (uint bin = begin; bin < min(begin + CHUNK, table_size); ++bin)
    count += table[bin] != NO_CELL;
  counts[get_global_id(0)] = count;
}

kernel void compact_marks(global const uint* table, uint table_size, global const uint* starts,
                          global uint* order) {
  const uint begin = get_global_id(0) * CHUNK;
  if (begin >= table_size) return;
  uint next = starts[get_global_id(0)];
  for (uint bin = begin; bin < min(begin + CHUNK, table_size); ++bin) {
    if (table[bin] != NO_CELL) order[next++] = table[bin];
  }
}

// The position of the first source that ends after `x`.
uint first_source_past(global const double2* sources, global const uint* order, uint n, double x) {
  uint low = 0;
  for (uint high = n; low < high;) {
    const uint middle = (low + high) / 2;
    if (sources[order[middle]].y > x) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

kernel void merge_meshes(global const double2* sources, global const double* masses,
                         global const uint* source_order, uint source_count,
                         global const double2* targets, global const uint* target_order,
                         uint target_count, global double* received) {
  const uint begin = get_global_id(0) * RUN;
  if (begin >= target_count) return;
  uint next =
      first_source_past(sources, source_order, source_count, targets[target_order[begin]].x);
  for (uint position = begin; position < min(begin + RUN, target_count); ++position) {
    const uint t = target_order[position];
    const double2 target = targets[t];
    double sum = 0;
    for (; next < source_count; ++next) {
      const uint s = source_order[next];
      sum += mass_passed(sources[s], masses[s], target);
      if (sources[s].y > target.y) break;
    }
    received[t] = sum;
  }
}
