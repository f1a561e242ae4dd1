// What all remap variants share. A cell is (low, high); a grid is (origin, 1 / unit), and numbers
// the unit-wide bins from the origin. All of the arithmetic is exact.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// The first bin that a cell covers, and the one after its last.
uint2 bins_of(double2 cell, double2 grid) { return convert_uint2((cell - grid.x) * grid.y); }

double mass_passed(double2 source, double mass, double2 target) {
  const double overlap = min(source.y, target.y) - max(source.x, target.x);
  return overlap > 0 ? overlap * (mass / (source.y - source.x)) : 0;
}

// `edges` and `densities` are in order along the line, and `order` shuffles them.
kernel void generate_cells(global const uint* edges, global const uint* order, uint n, double2 grid,
                           global double2* cells) {
  const uint i = get_global_id(0);
  if (i < n) cells[i] = grid.x + convert_double2(vload2(0, edges + order[i])) / grid.y;
}

kernel void generate_masses(global const uint* edges, global const uint* order, uint n,
                            global const uchar* densities, global double* masses) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  const uint position = order[i];
  masses[i] = (edges[position + 1] - edges[position]) * densities[position];
}
