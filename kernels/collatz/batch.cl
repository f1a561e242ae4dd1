// What both engines are asked. worker/collatz/device_types.h mirrors BatchArguments. A start is
// n = A·2^k + B.
//
// Defined by the host:
//   GROUP_SIZE  work-items in a work-group

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

typedef struct {
  // The range is from first_a·2^k + lo_b to (first_a + a_count)·2^k + hi_b.
  Wide first_a;
  ulong lo_b;
  ulong hi_b;
  ulong first_b;  // Residues are stored as offsets from this.
  uint a_count;
  uint k;
  uint first_mod9;    // first_a·2^k mod 9
  uint inverse_mod9;  // 2^-k mod 9
  uint remainders;    // 5 with the mod 9 rule, 9 without.
  uint windows;       // Of each progression.
  uint odd_weight;    // 1 if an odd step counts twice.
  uint min_delay;
  uint step_budget;
  uint sieved_capacity;  // Of residues or rows.
  uint survivor_capacity;
  uint finding_capacity;
  uint nonce;         // Keys the digests and picks the samples.
  uint sample_bits;   // A kernel takes at most 2^this samples.
  uint first_sample;  // Where it puts them.
  uint halvings;      // They leave the counted starts that are to be reported.
} BatchArguments;
