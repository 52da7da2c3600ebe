/* Leaf functions that sort numbers with Highway's vectorised quicksort.
 *
 * They stand for the step in which the library looks for ordered runs to merge, and may report that
 * it has sorted the part. By then it has set aside NaN and negative zero. A part that starts with
 * long runs is left to it, and so is one that would hold up a pause: its pieces come back here. */
#include "intrinsics/blocks.h"
#include "intrinsics/leaves.h"

#define SHORTEST 64
#define LONGEST (256 * 1024)

/* Of the first SHORTEST elements. Random ones turn at two in three. */
#define FEWEST_TURNS 8

/* Highway is C++, so these are hwy::Sorter and its members by their names in the Itanium ABI. */
typedef struct
{
  gpointer buffer;
} Sorter;

void sorter_init (Sorter *self) __asm__("_ZN3hwy6SorterC1Ev");
void sorter_clear (Sorter *self) __asm__("_ZN3hwy6Sorter6DeleteEv");
void sorter_sort_ints (const Sorter *self, gint32 *keys,
                       gsize count) __asm__("_ZNK3hwy6SorterclEPimNS_13SortAscendingE");
void sorter_sort_longs (const Sorter *self, gint64 *keys,
                        gsize count) __asm__("_ZNK3hwy6SorterclEPlmNS_13SortAscendingE");

INLINE gint64
get_key (gconstpointer keys, gsize size, gsize index)
{
  return size == 4 ? ((const gint32 *) keys)[index] : ((const gint64 *) keys)[index];
}

INLINE gboolean
looks_shuffled (gconstpointer keys, gsize size)
{
  guint turns = 0;

  for (gsize i = 2; i < SHORTEST; i++)
    turns += (get_key (keys, size, i - 2) <= get_key (keys, size, i - 1))
             != (get_key (keys, size, i - 1) <= get_key (keys, size, i));
  return turns >= FEWEST_TURNS;
}

/* Floating-point numbers are sorted by their bits, which leaves the negative ones backwards. */
INLINE void
reverse_negatives (char *keys, gsize size, gsize count)
{
  gsize end = 0;

  while (end < count && get_key (keys, size, end) < 0)
    end++;
  for (gsize start = 0; start + 1 < end; start++, end--)
    {
      char first[sizeof (gint64)];

      memcpy (first, keys + start * size, size);
      memcpy (keys + start * size, keys + (end - 1) * size, size);
      memcpy (keys + (end - 1) * size, first, size);
    }
}

/* (the task of a parallel sort, array, start, count) */
INLINE gboolean
sort (const PetriValue *arguments, gsize size, gboolean is_floating, PetriValue *result)
{
  gint32 count = arguments[3].i;
  gpointer keys = get_elements (arguments[1].ref, arguments[2].i, count, size);
  Sorter sorter;

  if (keys == NULL || count < SHORTEST || count > LONGEST || !looks_shuffled (keys, size))
    return FALSE;
  sorter_init (&sorter);
  if (size == 4)
    sorter_sort_ints (&sorter, keys, count);
  else
    sorter_sort_longs (&sorter, keys, count);
  sorter_clear (&sorter);
  petri_vectors_clear_upper_halves ();
  if (is_floating)
    reverse_negatives (keys, size, count);
  return give (result, TRUE);
}

LEAF (sort_ints)
{
  return sort (arguments, 4, FALSE, result);
}

LEAF (sort_longs)
{
  return sort (arguments, 8, FALSE, result);
}

LEAF (sort_floats)
{
  return sort (arguments, 4, TRUE, result);
}

LEAF (sort_doubles)
{
  return sort (arguments, 8, TRUE, result);
}

#define DESCRIPTOR(letter) "(Ljava/util/DualPivotQuicksort$Sorter;[" letter "II)Z"

static const PetriLeafMethod leaves[] = {
  { "tryMergeRuns", DESCRIPTOR ("I"), sort_ints, TRUE, PETRI_TYPE_INT },
  { "tryMergeRuns", DESCRIPTOR ("J"), sort_longs, TRUE, PETRI_TYPE_LONG },
  { "tryMergeRuns", DESCRIPTOR ("F"), sort_floats, TRUE, PETRI_TYPE_FLOAT },
  { "tryMergeRuns", DESCRIPTOR ("D"), sort_doubles, TRUE, PETRI_TYPE_DOUBLE },
  { 0 },
};

const PetriLeafMethod *
petri_accelerator_find_leaves (PetriClass *klass)
{
  return leaves;
}
