// A spatial hash whose bins hold masses, not indices. A source writes its mass per bin, which the
// job keeps to a byte and above zero, and only to its first bin of a zeroed table, so a zero means
// "as in the bin before". That leaves one random write for a source and one short read for a
// target, in a table that is small enough to stay largely in cache.
//
// PTX  whether the device takes NVIDIA's hints, which keep the cells from evicting the table

double2 read_cell_once(global const double2* from) {
#if PTX
  double low, high;
  __asm__("ld.global.cs.v2.f64 {%0, %1}, [%2];" : "=d"(low), "=d"(high) : "l"(from));
  return (double2)(low, high);
#else
  return *from;
#endif
}

double read_mass_once(global const double* from) {
#if PTX
  double mass;
  __asm__("ld.global.cs.f64 %0, [%1];" : "=d"(mass) : "l"(from));
  return mass;
#else
  return *from;
#endif
}

void write_mass_once(global double* to, double mass) {
#if PTX
  __asm__ volatile("st.global.cs.f64 [%0], %1;" : : "l"(to), "d"(mass));
#else
  *to = mass;
#endif
}

kernel void mark_densities(global const double2* sources, global const double* masses, uint n,
                           double2 grid, global uchar* table) {
  const uint s = get_global_id(0);
  if (s >= n) return;
  const uint2 bins = bins_of(read_cell_once(sources + s), grid);
  table[bins.x] = convert_uint(read_mass_once(masses + s)) / (bins.y - bins.x);
}

// A target walks its bins downwards, and on to the mark of the source that covers the lowest.
kernel void gather_densities(global const uchar* restrict table, uint table_size,
                             global const double2* targets, uint n, double2 grid,
                             global double* received) {
  const uint t = get_global_id(0);
  if (t >= n) return;
  const uint2 bins = min(bins_of(read_cell_once(targets + t), grid), (uint2)table_size);
  uint sum = 0;
  uint waiting = 0;  // The target's bins whose mark is still to come.
  for (uint bin = bins.y; bin > bins.x || (waiting > 0 && bin > 0);) {
    const uint density = table[--bin];
    waiting += bin >= bins.x;
    sum += waiting * density;
    if (density != 0) waiting = 0;
  }
  write_mass_once(received + t, sum);
}
