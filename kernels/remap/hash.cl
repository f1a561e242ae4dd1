// Hash1, a perfect spatial hash: sources write into every bin that they cover, and targets sum
// their bins. The mesh has no gaps, so the table needs no clearing. It ends where the sources do.

kernel void spread_indices(global const double2* sources, uint n, double2 grid,
                           global uint* table) {
  const uint s = get_global_id(0);
  if (s >= n) return;
  const uint2 bins = bins_of(sources[s], grid);
  for (uint bin = bins.x; bin < bins.y; ++bin) table[bin] = s;
}

kernel void gather_by_index(global const double2* sources, global const double* masses,
                            global const uint* table, uint table_size,
                            global const double2* targets, uint n, double2 grid,
                            global double* received) {
  const uint t = get_global_id(0);
  if (t >= n) return;
  const double2 target = targets[t];
  const uint2 bins = min(bins_of(target, grid), (uint2)table_size);
  double sum = 0;
  for (uint bin = bins.x; bin < bins.y;) {
    const uint s = table[bin];
    const double2 source = sources[s];
    sum += mass_passed(source, masses[s], target);
    bin = max(bin + 1, bins_of(source, grid).y);
  }
  received[t] = sum;
}
