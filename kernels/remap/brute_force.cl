// Every target against every source.

kernel void remap_all_pairs(global const double2* sources, global const double* masses,
                            uint source_count, global const double2* targets, uint first, uint end,
                            global double* received) {
  const uint t = first + get_global_id(0);
  if (t >= end) return;
  const double2 target = targets[t];
  double sum = 0;
  for (uint s = 0; s < source_count; ++s) sum += mass_passed(sources[s], masses[s], target);
  received[t] = sum;
}
