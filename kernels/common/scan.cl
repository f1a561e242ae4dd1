// Exclusive prefix sums of a table of counts, in place, by one work-group of GROUP items.

uint round_up(uint count, uint multiple) { return (count + multiple - 1) / multiple * multiple; }

// Each count is first rounded up to a `multiple`.
kernel void scan(global uint* counts, uint size, uint multiple) {
  local uint totals[GROUP];
  const uint item = get_local_id(0);
  const uint share = (size + GROUP - 1) / GROUP;
  const uint begin = min(item * share, size);
  const uint end = min(begin + share, size);

  uint total = 0;
  for (uint i = begin; i < end; ++i) total += round_up(counts[i], multiple);
  totals[item] = total;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint sum = 0;
  for (uint other = 0; other < item; ++other) sum += totals[other];
  for (uint i = begin; i < end; ++i) {
    const uint count = round_up(counts[i], multiple);
    counts[i] = sum;
    sum += count;
  }
}
