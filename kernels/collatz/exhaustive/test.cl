// Runs every start of every kept residue down to 1: a table look-up and a multiplication for each
// K2 steps.

typedef struct {
  ulong count;
  ulong checksum;
} Sums;

// One loop serves all the starts, so that a work-item never waits for a neighbour's longer path.
INLINE void TestProgression(const Batch* batch, const Progression* progression, uint shared_steps,
                            global const Jump* jumps, global const uint* tails, Sums* sums,
                            global Tally* tally, global Finding* findings) {
  Line line = LineOf(progression);
  StepLine(&line, shared_steps);
  Wide x = line.value;
  uint steps = shared_steps;
  uint odd_steps = line.odd_steps;
  uint overflow = 0;
  for (uint index = 0; index < progression->length;) {
    if (x.high != 0 || x.low >> K2 != 0) {
      const Jump jump = jumps[x.low & ((1 << K2) - 1)];
      x = ShiftRight(x, K2);
      overflow = MultiplyAdd(&x, jump.factor, jump.value);
      steps += K2;
      odd_steps += OddStepsOf(jump);
    }
    const bool arrived = x.high == 0 && x.low >> K2 == 0;
    if (arrived || overflow != 0 || steps > batch->step_budget) {
      const uint tail = arrived ? tails[x.low] : 0;
      steps += tail & 0xffff;
      odd_steps += tail >> 16;
      const uint delay = steps + batch->odd_weight * odd_steps;
      const Wide n = StartAt(batch, progression, index++);
      const bool deferred = overflow != 0 || steps > batch->step_budget;
      if (!deferred) {
        sums->count += 1;
        sums->checksum += n.low * (delay + 1);
      }
      if (deferred || delay >= batch->min_delay) {
        Report(batch, tally, findings, n, deferred ? DEFERRED : HIT, steps, odd_steps);
      }
      line.value = Add(line.value, line.stride);
      x = line.value;
      steps = shared_steps;
      odd_steps = line.odd_steps;
      overflow = 0;
    }
  }
}

// `shared_steps` is k, or 0 where A is 0, since such a start may reach 1 within k steps.
KERNEL void Test(Batch batch, uint shared_steps, uint counter, global const uint* residues,
                 global const Jump* jumps, global const uint* tails, global Tally* tally,
                 global Finding* findings) {
  if (tally->residues[counter] > batch.residue_capacity) return;
  const uint per_residue = ProgressionsPerResidue(&batch);
  const uint units = tally->residues[counter] * per_residue;
  Sums sums = {0, 0};
  for (uint unit = get_global_id(0); unit < units; unit += get_global_size(0)) {
    const Progression progression =
        ProgressionOf(&batch, residues[unit / per_residue], unit % per_residue);
    TestProgression(&batch, &progression, shared_steps, jumps, tails, &sums, tally, findings);
  }
  AddToSum(tally->count, sums.count);
  AddToSum(tally->checksum, sums.checksum);
}
