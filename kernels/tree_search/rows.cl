// Queries and centroids are rows of `stride` doubles: the coordinates, then zeros up to a multiple
// of 16. The centroids of all levels are in one table, level after level. Every value is an
// integer, and so is every sum, so no order of summation rounds.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define NO_QUERY 0xFFFFFFFFu

global const double4* row_of(global const double* rows, uint index, uint stride) {
  return (global const double4*)(rows + (size_t)index * stride);
}

double total_of(double4 parts) { return parts.x + parts.y + parts.z + parts.w; }

double squared_norm(global const double4* row, uint stride) {
  double4 sum = 0;
  for (uint k = 0; k < stride / 4; ++k) sum += row[k] * row[k];
  return total_of(sum);
}

// The matrix kernels take queries in slots, a tile of which all stand at one node. `order` says
// which query is in each slot; at the root, the queries are in their own order.
uint query_in(uint slot, global const uint* order, uint query_count, uint at_root) {
  if (at_root) return slot < query_count ? slot : NO_QUERY;
  return order[slot];
}
