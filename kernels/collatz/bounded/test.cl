// Takes the progressions of each kept residue through the passes. A work-item takes one bundle of
// them through all the passes, so its neighbours are in the same pass. Few starts of a low class
// get far, and a work-item would mostly wait for a neighbour that has more. So there a bundle pools
// a window's progressions, which evens them out.
//
// Defined by the host:
//   POOLED_CLASSES  how many classes have such bundles; in the others a bundle is one progression

typedef struct {
  uint class_index;
  uint residue;
  uint index;  // Of its first progression, among the residue's.
  uint unit;   // The same, among the batch's.
  uint size;
} Bundle;

INLINE uint Filed(const BatchArguments* batch, global const BatchSummary* summary,
                  int class_index) {
  return min(summary->sieved[class_index], batch->residue_capacity);
}

INLINE uint BundleSize(const BatchArguments* batch, int class_index) {
  return class_index < POOLED_CLASSES ? batch->remainders : 1;
}

INLINE uint BundlesIn(const BatchArguments* batch, global const BatchSummary* summary,
                      int class_index) {
  return Filed(batch, summary, class_index) *
         (class_index < POOLED_CLASSES ? batch->windows : ProgressionsPerResidue(batch));
}

INLINE uint BundleCount(const BatchArguments* batch, global const BatchSummary* summary) {
  uint count = 0;
  for (int i = 0; i < CLASSES; ++i) count += BundlesIn(batch, summary, i);
  return count;
}

// The highest class has the longest work, so it goes first.
INLINE Bundle BundleAt(const BatchArguments* batch, global const BatchSummary* summary,
                       global const uint* residues, uint number) {
  const uint per_residue = ProgressionsPerResidue(batch);
  uint units_before = 0;
  int class_index = CLASSES - 1;
  for (; class_index > 0 && number >= BundlesIn(batch, summary, class_index); --class_index) {
    number -= BundlesIn(batch, summary, class_index);
    units_before += Filed(batch, summary, class_index) * per_residue;
  }
  const uint size = BundleSize(batch, class_index);
  const uint unit = number * size;
  const Bundle bundle = {class_index,
                         residues[class_index * batch->residue_capacity + unit / per_residue],
                         unit % per_residue, units_before + unit, size};
  return bundle;
}

// Of the sample of the bundle's progression number i, or -1.
INLINE int BundleSampleSlot(const BatchArguments* batch, global const BatchSummary* summary,
                            const Bundle* bundle, uint i) {
  uint residues = 0;
  for (int c = 0; c < CLASSES; ++c) residues += Filed(batch, summary, c);
  return SampleSlot(batch, bundle->unit + i, residues * ProgressionsPerResidue(batch));
}

// Where the bundle's progression number i begins.
INLINE uint FirstOffset(const BatchArguments* batch, const Bundle* bundle, uint i) {
  return FirstA(batch, batch->first_b + bundle->residue, bundle->index % batch->remainders + i);
}

INLINE Wide StartAtOffset(const BatchArguments* batch, const Bundle* bundle, uint offset) {
  const uint a = bundle->index / batch->remainders * (9 * WINDOW) + offset;
  return StartOf(batch, a, batch->first_b + bundle->residue);
}

// Returns whether any of its progressions is sampled.
INLINE bool AccountFor(const BatchArguments* batch, const Bundle* bundle, local Totals* totals,
                       global BatchSummary* summary) {
  bool sampled = false;
  uint digest = 0;
  for (uint i = 0; i < bundle->size; ++i) {
    const uint index = bundle->index + i;
    digest += DigestOfProgression(batch, bundle->residue, index);
    const int slot = BundleSampleSlot(batch, summary, bundle, i);
    if (slot < 0) continue;
    const Progression progression = ProgressionOf(batch, bundle->residue, index);
    SampleProgression(batch, summary, slot, bundle->residue, index, &progression);
    sampled = true;
  }
  atomic_add(&totals->digest, digest);
  return sampled;
}

INLINE void NoteCameThrough(const BatchArguments* batch, const Bundle* bundle, const ushort* kept,
                            uint count, global BatchSummary* summary) {
  for (uint i = 0; i < bundle->size; ++i) {
    const int slot = BundleSampleSlot(batch, summary, bundle, i);
    if (slot < 0) continue;
    global ProgressionSample* sample = &summary->progression_samples[slot];
    const uint first = FirstOffset(batch, bundle, i) + 9 * sample->watched;
    for (uint j = 0; j < count; ++j) {
      const uint bit = (kept[j] - first) / 9;
      if (bit < SAMPLE_WINDOW && kept[j] == first + 9 * bit) {
        sample->came_through[bit / 32] |= 1u << bit % 32;
      }
    }
  }
}

INLINE void AddSurvivors(const BatchArguments* batch, const Bundle* bundle, const ushort* kept,
                         uint count, global BatchSummary* summary, global Wide* survivors) {
  if (count == 0) return;
  const uint slot = atomic_add(&summary->survivors, count);
  uint digest = 0;
  for (uint i = 0; i < count && slot + i < batch->survivor_capacity; ++i) {
    const Wide n = StartAtOffset(batch, bundle, kept[i]);
    survivors[slot + i] = n;
    digest += DigestOfStart(batch->nonce, n);
  }
  atomic_add(&summary->survivor_digest, digest);
}

INLINE void TestBundle(const BatchArguments* batch, const Bundle* bundle, bool sampled,
                       local const Tables* tables, const Reach* reach, global const uint* vectors,
                       global BatchSummary* summary, global Wide* survivors) {
  const SteppedProgression stepped = AfterKSteps(tables, StartAtOffset(batch, bundle, 0), batch->k);
  const OrbitFamily family = FamilyOf(&stepped, CEILING && bundle->class_index == ALOFT_CLASS);
  // No start has a wider value.
  const ulong widest = ValueAt(&stepped, min(batch->a_count, 9u * WINDOW)).high;
  const bool narrow = reach->narrow && widest >> 30 == 0;
  const bool wide = widest >> 62 == 0;
  ushort kept[KEPT_CAPACITY + SIFT_WIDTH];
  BitReader reader;
  int offset = 0;
  int end = 0;
  uint begun = 0;
  do {
    uint count = 0;
    do {
      if (offset >= end) {
        offset = FirstOffset(batch, bundle, begun);
        end = offset + 9 * ProgressionOf(batch, bundle->residue, bundle->index + begun++).length;
        reader = ReaderOf(&family, offset,
                          vectors + VectorOffset(bundle->class_index, reach->look_ahead),
                          VectorBits(bundle->class_index, reach->look_ahead));
        offset = NextOffset(&reader);
      }
      if (offset < end)
        count = FirstSift(tables, reach, &family, &reader, &offset, end, kept, count);
    } while (count < KEPT_CAPACITY && begun < bundle->size);
    if (SECOND_SIFT > 0) count = SecondSift(tables, reach, &family, kept, count);
    // Hardly any progression has a start that lasts to the end. So a sampled one is first followed
    // part of the way, by the same instructions, and shows the host what is left there.
    for (uint jumps = sampled ? reach->sampled : reach->jumps;; jumps = reach->jumps) {
      if (narrow) {
        count = Follow(tables, &family, jumps, NARROW_BITS, kept, count);
      } else if (wide) {
        count = Follow(tables, &family, jumps, WIDE_BITS, kept, count);
      }
      if (sampled) NoteCameThrough(batch, bundle, kept, count, summary);
      if (jumps == reach->jumps) break;
    }
    AddSurvivors(batch, bundle, kept, count, summary, survivors);
  } while (offset < end || begun < bundle->size);
}

KERNEL void Test(BatchArguments batch, global const uint* residues, global const uint* jumps,
                 global const Course* course, global const uint* vectors, Reach reach,
                 global BatchSummary* summary, global Wide* survivors) {
  local Tables tables;
  local Totals totals;
  ClearTotals(&totals);
  // The grid is only a guess, so a work-group may have nothing to do.
  if (get_global_id(0) - get_local_id(0) < BundleCount(&batch, summary)) {
    LoadTables(&tables, jumps, course);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  SignStage(&batch, summary, TEST_STAGE);

  for (uint number = get_global_id(0); number < BundleCount(&batch, summary);
       number += get_global_size(0)) {
    const Bundle bundle = BundleAt(&batch, summary, residues, number);
    const bool sampled = AccountFor(&batch, &bundle, &totals, summary);
    TestBundle(&batch, &bundle, sampled, &tables, &reach, vectors, summary, survivors);
    atomic_add(&totals.units, bundle.size);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FlushTotals(&totals, &summary->tested);
}
