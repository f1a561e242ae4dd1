// Keyed digests, which add up in any order. worker/collatz/batch_checks.cc mirrors them.

INLINE uint Scramble(uint key, uint value) {
  const uint product = (key + value) * 0x9e3779b1u;
  const uint again = (product ^ product >> 15) * 0x9e3779b1u;
  return again ^ again >> 16;
}

INLINE uint DigestOfStart(uint key, Wide n) {
  return Scramble(Scramble(Scramble(key, n.low), n.low >> 32), n.high ^ n.high >> 32);
}
