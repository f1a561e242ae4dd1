kernel void generate_keys(global uint* keys, uint n, ulong stream) {
  const uint i = get_global_id(0);
  if (i < n) keys[i] = draw(stream, i) >> 32;
}
