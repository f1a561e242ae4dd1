// A field of side N is N rows of N/2 + 1 pairs, so that it is transformed in place. In space, a
// pair is two neighbouring points and the last of a row is unused; in the spectrum, it is one
// complex coefficient. x runs down the rows.

#if FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real2;
#else
typedef float real;
typedef float2 real2;
#endif

uint pairs_in_row(uint side) { return side / 2 + 1; }

// The signed wavenumber at an index of the spectrum. The Nyquist mode has no derivative.
real wavenumber(uint index, uint side) {
  return index == side / 2 ? 0 : (int)index - (index > side / 2 ? (int)side : 0);
}

// A mode is (p, q, amplitude, phase), as in common/benchmark/energy.h. Every angle is a whole
// number of steps of the table of `cosines`, so none is rounded.
kernel void generate_field(global const int4* modes, uint mode_count, global const real* cosines,
                           uint steps, uint side, global real2* field) {
  const uint i = get_global_id(0);
  if (i >= side * pairs_in_row(side)) return;
  const uint x = i / pairs_in_row(side) * (steps / side);
  const uint2 y = (i % pairs_in_row(side) * 2 + (uint2)(0, 1)) * (steps / side);
  real2 sum = 0;
  for (uint m = 0; m < mode_count; ++m) {
    const uint4 mode = as_uint4(modes[m]);
    const uint2 angle = (mode.x * x + mode.y * y + mode.w * (steps / PHASE_STEPS)) & (steps - 1);
    sum += (real)mode.z * (real2)(cosines[angle.x], cosines[angle.y]);
  }
  field[i] = sum / AMPLITUDE_STEPS;
}

// Turns the spectrum of u into that of u_x, and writes that of u_y, scaled for the way back.
kernel void differentiate(global real2* spectrum, uint side, global real2* along_y) {
  const uint i = get_global_id(0);
  if (i >= side * pairs_in_row(side)) return;
  const real2 times_i = (real2)(-spectrum[i].y, spectrum[i].x) / ((real)side * side);
  spectrum[i] = wavenumber(i / pairs_in_row(side), side) * times_i;
  along_y[i] = wavenumber(i % pairs_in_row(side), side) * times_i;
}
