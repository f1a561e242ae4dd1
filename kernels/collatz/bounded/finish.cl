// The end of the test stage: takes each survivor from its start again, by the exact rules, and
// runs those that are alive down to 1.

typedef struct {
  Path path;
  uint stair_phase;
  uint steps_to_one;  // 0 until it gets there.
  uint odd_steps_to_one;
  bool deferred;
} Ending;

// The rules go on through 1, so a path may have to go further than its delay.
INLINE Ending EndingOf(Wide x, uint step_budget, global const Rules* rules, uint last_step) {
  // The host takes 1, which is there in no steps.
  Ending ending = {PathAtStart(rules), NO_ODD_STEP_YET, 0, 0, x.high == 0 && x.low == 1};
  Path* path = &ending.path;
  while (!ending.deferred && path->phase != OUT &&
         (ending.steps_to_one == 0 || path->steps < last_step)) {
    if (x.high >> 63 != 0 || (ending.steps_to_one == 0 && path->steps >= step_budget)) {
      ending.deferred = true;
      break;
    }
    const uint odd = Step(&x);
    Extend(path, odd, rules, last_step);
#if CEILING
    if (path->steps <= last_step) {
      ending.stair_phase =
          NextPhase(rules->stair_need, ending.stair_phase, odd, path->steps, path->odd_steps);
      if (ending.stair_phase == OUT) path->phase = OUT;
    }
#endif
    if (ending.steps_to_one == 0 && x.high == 0 && x.low == 1) {
      ending.steps_to_one = path->steps;
      ending.odd_steps_to_one = path->odd_steps;
    }
  }
  return ending;
}

// `alive_kinds` is WITNESS if every start that is alive is to be reported.
KERNEL void Finish(BatchArguments batch, global const Wide* survivors, global const Rules* rules,
                   uint last_step, uint alive_kinds, global BatchSummary* summary,
                   global Finding* findings) {
  local Totals totals;
  ClearTotals(&totals);
  barrier(CLK_LOCAL_MEM_FENCE);
  SignStage(&batch, summary, FINISH_STAGE);

  const uint units = summary->survivors > batch.survivor_capacity ? 0 : summary->survivors;
  for (uint unit = get_global_id(0); unit < units; unit += get_global_size(0)) {
    const Wide n = survivors[unit];
    const Ending ending = EndingOf(n, batch.step_budget, rules, last_step);
    const bool out = ending.path.phase == OUT;
    uint kinds = out ? 0 : DEFERRED;
    Sums sums = {0, 0};
    if (!out && !ending.deferred) {
      const uint delay = ending.steps_to_one + batch.odd_weight * ending.odd_steps_to_one;
      sums.count = 1;
      sums.checksum = n.low * (delay + 1);
      kinds = alive_kinds | (delay >= batch.min_delay ? HIT : 0);
    }
    if (kinds != 0) {
      AddFinding(&batch, summary, findings, n, kinds, ending.steps_to_one, ending.odd_steps_to_one);
    }
    SampleSums(summary, SampleSlot(&batch, unit, units), n, out ? ending.path.steps : 0, sums);
    AddSums(&batch, &totals, sums);
    atomic_add(&totals.digest, DigestOfStart(batch.nonce, n));
    atomic_inc(&totals.units);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FlushTotals(&totals, &summary->finished);
}
