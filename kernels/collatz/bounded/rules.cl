// The rules, one step at a time, as common/collatz/rules.cc defines them. The sieve and the last
// pass apply them exactly. The passes between may keep more starts, but never fewer.

// What the rules remember. A run of odd steps is doomed if two halvings after it put the start out.
#define NO_ODD_STEP_YET 0u
#define IN_RUN 1u
#define IN_DOOMED_RUN 2u
#define HALVED_ONCE 3u
#define DOOMED_AND_HALVED_ONCE 4u
#define HALVED_EVEN_TIMES 5u
#define HALVED_ODD_TIMES 6u
#define OUT 7u

typedef struct {
  uint steps;
  uint odd_steps;
  uint phase;
} Path;

INLINE uint PhaseAfterHalving(uint phase) {
  const uint table = NO_ODD_STEP_YET << 4 * NO_ODD_STEP_YET | HALVED_ONCE << 4 * IN_RUN |
                     DOOMED_AND_HALVED_ONCE << 4 * IN_DOOMED_RUN |
                     HALVED_EVEN_TIMES << 4 * HALVED_ONCE | OUT << 4 * DOOMED_AND_HALVED_ONCE |
                     HALVED_ODD_TIMES << 4 * HALVED_EVEN_TIMES |
                     HALVED_EVEN_TIMES << 4 * HALVED_ODD_TIMES;
  return table >> 4 * phase & 7;
}

INLINE Path PathAtStart(global const uint* need) {
  const Path path = {0, 0, need[0] > 0 ? OUT : NO_ODD_STEP_YET};
  return path;
}

// Adds a step to a path that is not out. Past `last_step`, no rule applies.
INLINE void Extend(Path* path, uint odd, global const uint* need, uint last_step) {
  const uint s = ++path->steps;
  const uint c = path->odd_steps += odd;
  if (s > last_step) return;
  const bool in_run = path->phase == IN_RUN || path->phase == IN_DOOMED_RUN;
  const uint after_odd = in_run ? path->phase : c <= need[s] ? IN_DOOMED_RUN : IN_RUN;
  const uint phase = odd ? after_odd : PhaseAfterHalving(path->phase);
  const bool out = c < need[s] || (phase == HALVED_EVEN_TIMES && c <= need[s - 1]);
  path->phase = out ? OUT : phase;
}

// Follows a value's low bits until the path is out or has `steps` steps.
INLINE void ExtendTo(Path* path, ulong* x, uint steps, global const uint* need, uint last_step) {
  while (path->phase != OUT && path->steps < steps) Extend(path, StepLow(x), need, last_step);
}
