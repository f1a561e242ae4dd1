// `lanes` items write each query: a random leaf, plus noise.
kernel void generate_queries(global const double* centroids, uint first_leaf, uint leaves,
                             uint dimension, uint stride, uint noise, ulong leaf_stream,
                             ulong noise_stream, uint query_count, uint lanes,
                             global double* queries) {
  const size_t query = get_global_id(0) / lanes;
  if (query >= query_count) return;
  global const double* leaf = centroids + (first_leaf + draw(leaf_stream, query) % leaves) * stride;
  for (uint k = get_global_id(0) % lanes; k < stride; k += lanes) {
    const int offset = draw(noise_stream, query * dimension + k) % (2 * noise + 1);
    queries[query * stride + k] = k < dimension ? leaf[k] + (offset - (int)noise) : 0;
  }
}
