// Runs every start of every kept residue down to 1: a table look-up and a multiplication for each
// K2 steps.

// A work-item whose path has ended waits for the rest of so many jumps. Then those that wait take
// their next starts together, and none waits for the whole of a neighbour's longer path.
#define JUMPS_IN_STEP 8

INLINE void TestProgression(const BatchArguments* batch, const Progression* progression,
                            uint shared_steps, global const Jump* jumps, global const uint* tails,
                            Sums* sums, global BatchSummary* summary, global Finding* findings) {
  SteppedProgression stepped = Unstepped(progression);
  StepProgression(&stepped, shared_steps);
  Wide x = stepped.value;
  uint steps = shared_steps;
  uint odd_steps = stepped.odd_steps;
  uint overflow = 0;
  for (uint index = 0; index < progression->length;) {
    for (uint turn = 0; turn < JUMPS_IN_STEP; ++turn) {
      if (overflow == 0 && (x.high != 0 || x.low >> K2 != 0)) {
        const Jump jump = jumps[x.low & ((1 << K2) - 1)];
        x = ShiftRight(x, K2);
        overflow = MultiplyAdd(&x, jump.factor, jump.value);
        steps += K2;
        odd_steps += OddStepsOf(jump);
      }
    }
    const bool arrived = x.high == 0 && x.low >> K2 == 0;
    if (arrived || overflow != 0 || steps > batch->step_budget) {
      const uint tail = arrived ? tails[x.low] : 0;
      steps += tail & 0xffff;
      odd_steps += tail >> 16;
      const uint delay = steps + batch->odd_weight * odd_steps;
      const Wide n = StartAt(batch, progression, index++);
      uint kinds = DEFERRED;
      if (overflow == 0 && steps <= batch->step_budget) {
        sums->count += 1;
        sums->checksum += n.low * (delay + 1);
        kinds = KindsOf(batch, n, steps, delay);
      }
      if (kinds != 0) AddFinding(batch, summary, findings, n, kinds, steps, odd_steps);
      stepped.value = Add(stepped.value, stepped.stride);
      x = stepped.value;
      steps = shared_steps;
      odd_steps = stepped.odd_steps;
      overflow = 0;
    }
  }
}

// `shared_steps` is k, or 0 where A is 0, since such a start may reach 1 within k steps.
KERNEL void Test(BatchArguments batch, uint shared_steps, uint list, global const uint* residues,
                 global const Jump* jumps, global const uint* tails, global BatchSummary* summary,
                 global Finding* findings) {
  local Totals totals;
  ClearTotals(&totals);
  barrier(CLK_LOCAL_MEM_FENCE);
  SignStage(&batch, summary, TEST_STAGE);

  const uint per_residue = ProgressionsPerResidue(&batch);
  const uint kept = summary->sieved[list];
  const uint units = kept > batch.sieved_capacity ? 0 : kept * per_residue;
  for (uint unit = get_global_id(0); unit < units; unit += get_global_size(0)) {
    const uint residue = residues[unit / per_residue];
    const uint index = unit % per_residue;
    const Progression progression = ProgressionOf(&batch, residue, index);
    const int sample_slot = SampleSlot(&batch, unit, units);
    SampleProgression(summary, sample_slot, residue, index, &progression);
    atomic_add(&totals.digest, DigestOfProgression(&batch, residue, index));
    Sums sums = {0, 0};
    TestProgression(&batch, &progression, shared_steps, jumps, tails, &sums, summary, findings);
    SampleSums(summary, sample_slot, progression.first, 0, sums);
    AddSums(&batch, &totals, sums);
    atomic_inc(&totals.units);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FlushTotals(&totals, &summary->tested);
}
