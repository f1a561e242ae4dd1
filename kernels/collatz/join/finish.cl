// The end of the test stage. Takes each survivor from its start again: first by jumps on 128 bits,
// and then by the exact rules. Runs those that are alive down to 1.

// A step by which the start is out, or 0 if the jumps do not show one.
INLINE uint StepThatEnds(Wide n, local const Jumps* jumps, global const Hurdle* course,
                         uint last_step) {
  Wide y = Add(n, Widen(1));
  int level = 0;
  bool flagged = false;
  for (uint s = 0; s + JUMP_STEPS <= last_step; s += JUMP_STEPS) {
    const Hurdle hurdle = course[s];
    const uint jump = jumps->entries[y.low % JUMP_COUNT];
    flagged |= CEILING && level > hurdle.ceiling;
    if (Clearance(jump, level, flagged ? hurdle.flyer_bar : hurdle.bar) < 0) return s + JUMP_STEPS;
    if (TakeJump(jumps, jump, JUMP_STEPS, &y) != 0) break;
    level += LevelOf(OddStepsOf(jump));
  }
  return 0;
}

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

KERNEL void Finish(BatchArguments batch, global const JoinBatch* join, global const Wide* survivors,
                   global const uint* jump_table, global const Hurdle* course,
                   global const Rules* rules, global BatchSummary* summary,
                   global Finding* findings) {
  local Jumps jumps;
  local Totals totals;
  const uint last_step = join->last_step;
  const uint units = summary->survivors > batch.survivor_capacity ? 0 : summary->survivors;
  ClearTotals(&totals);
  if (get_global_id(0) - get_local_id(0) < units) LoadJumps(&jumps, jump_table);
  barrier(CLK_LOCAL_MEM_FENCE);
  SignStage(&batch, summary, FINISH_STAGE);

  Tally own = {0, 0};
  for (uint unit = get_global_id(0); unit < units; unit += get_global_size(0)) {
    const Wide n = survivors[unit];
    uint out_step = StepThatEnds(n, &jumps, course, last_step);
    Sums sums = {0, 0};
    if (out_step == 0) {
      const Ending ending = EndingOf(n, batch.step_budget, rules, last_step);
      uint kinds = DEFERRED;
      if (ending.path.phase == OUT) {
        out_step = ending.path.steps;
        kinds = 0;
      } else if (!ending.deferred) {
        const uint delay = ending.steps_to_one + batch.odd_weight * ending.odd_steps_to_one;
        sums.count = 1;
        sums.checksum = n.low * (delay + 1);
        kinds = KindsOf(&batch, n, ending.steps_to_one, delay);
        AddSums(&batch, &totals, sums);
      }
      if (kinds != 0) {
        AddFinding(&batch, summary, findings, n, kinds, ending.steps_to_one,
                   ending.odd_steps_to_one);
      }
    }
    SampleSums(summary, SampleSlot(&batch, unit, units), n, out_step, sums);
    Count(&own, DigestOfStart(batch.nonce, n));
  }
  atomic_add(&totals.units, own.count);
  atomic_add(&totals.digest, own.digest);
  barrier(CLK_LOCAL_MEM_FENCE);
  FlushTotals(&totals, &summary->finished);
}
