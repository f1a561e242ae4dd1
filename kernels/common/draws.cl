// The benchmark jobs' random numbers, as in common/benchmark/draws.h.

// Draw `i` of the stream with this key.
ulong draw(ulong stream, ulong i) {
  ulong z = stream + (i + 1) * 0x9E3779B97F4A7C15UL;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9UL;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EBUL;
  return z ^ (z >> 31);
}
