// Keyed digests, which add up in any order, and the hash that picks witnesses.
// worker/collatz/batch_checks.cc and common/collatz/sample.h mirror them.

INLINE uint Scramble(uint key, uint value) {
  const uint product = (key + value) * 0x9e3779b1u;
  const uint again = (product ^ product >> 15) * 0x9e3779b1u;
  return again ^ again >> 16;
}

INLINE uint DigestOfStart(uint key, Wide n) {
  return Scramble(Scramble(Scramble(key, n.low), n.low >> 32), n.high ^ n.high >> 32);
}

#define MOST_HALVINGS 64

INLINE bool IsSampled(Wide n, uint delay, uint halvings) {
  const ulong golden = 0x9e3779b97f4a7c15ul;
  const ulong seed =
      n.high * (golden * golden * golden) + delay * (golden * golden) + n.low * golden;
  ulong hash = seed;
  for (int i = 0; i < 4; ++i) {
    hash = hash << 32 | hash >> 32;
    hash = hash * hash + seed;
  }
  return halvings <= MOST_HALVINGS && hash <= (halvings < 64 ? ~0ul >> halvings : 0);
}
