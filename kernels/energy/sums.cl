// The terms of the energy, each computed as it is summed. An item adds TERMS_EACH of them, and from
// there on the sum is pairwise: within the work-group of GROUP items, and then over the groups'
// totals. The error so grows with the logarithm of the number of points.

enum Term { POTENTIAL, SQUARE, SPECTRAL_GRADIENT, AS_IT_IS };

real term_at(enum Term term, global const real* values, uint i, uint side) {
  if (term == AS_IT_IS) return values[i];
  const uint column = i % pairs_in_row(side);
  real2 pair = ((global const real2*)values)[i];
  if (term == POTENTIAL) pair = pair * pair - 1;
  const real squares = pair.x * pair.x + pair.y * pair.y;
  if (term != SPECTRAL_GRADIENT) return column == side / 2 ? 0 : squares;
  const real k_x = wavenumber(i / pairs_in_row(side), side);
  const real k_y = wavenumber(column, side);
  // The inner columns also stand for their conjugates, which are not stored.
  return (column == 0 || column == side / 2 ? 1 : 2) * (k_x * k_x + k_y * k_y) * squares;
}

void sum_terms(enum Term term, global const real* values, uint count, uint side, real weight,
               local real* sums, global real* totals) {
  const uint item = get_local_id(0);
  const uint first = get_group_id(0) * GROUP * TERMS_EACH + item;
  real sum = 0;
#pragma unroll 8
  for (uint step = 0; step < TERMS_EACH; ++step) {
    const uint i = first + step * GROUP;
    const real value = term_at(term, values, min(i, count - 1), side);
    sum += i < count ? value : 0;
  }
  sums[item] = sum;
  for (uint width = GROUP / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < width) sums[item] += sums[item + width];
  }
  if (item == 0) totals[get_group_id(0)] = weight * sums[0];
}

// Each group writes one weighted total, from totals[offset] on.
#define SUM_KERNEL(name, term)                                                    \
  kernel void name(global const real* values, uint count, uint side, real weight, \
                   global real* totals, uint offset) {                            \
    local real sums[GROUP];                                                       \
    sum_terms(term, values, count, side, weight, sums, totals + offset);          \
  }

SUM_KERNEL(sum_potential, POTENTIAL)
SUM_KERNEL(sum_squares, SQUARE)
SUM_KERNEL(sum_spectral_gradient, SPECTRAL_GRADIENT)
SUM_KERNEL(sum_totals, AS_IT_IS)
