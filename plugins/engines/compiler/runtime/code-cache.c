/* The code cache: first fit over a list of holes, which keeps live code close together. */
#include "runtime/code-cache.h"

#include <errno.h>
#include <petri/vm.h>
#include <sys/mman.h>

#define COMMIT_STEP ((gsize) 4 << 20)

typedef struct
{
  guint32 first;
  guint32 count;
} Hole;

PetriCodeCache petri_code_cache;

static GArray *holes;   /* in granules, by address; no two touch */
static gsize committed; /* bytes */

/* Returns whether the first @size bytes are committed, with their granules. */
static gboolean
commit (gsize size)
{
  static gsize committed_granules; /* in bytes */

  if (size <= committed)
    return TRUE;
  size = MIN ((size + COMMIT_STEP - 1) / COMMIT_STEP * COMMIT_STEP, petri_code_cache.size);
  if (!petri_vm_try_commit (petri_code_cache.granules, &committed_granules,
                            size / PETRI_CODE_GRANULE * sizeof (PetriGranule))
      || mprotect (petri_code_cache.start, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    return FALSE;
  committed = size;
  return TRUE;
}

void
petri_code_cache_start (gsize size)
{
  Hole all = { 0, size / PETRI_CODE_GRANULE };
  guint8 *start = petri_vm_reserve_low (size, "compiled code");
  PetriGranule *granules = petri_vm_reserve (
      (gsize) 1 << g_bit_storage (MAX (all.count * sizeof (PetriGranule), COMMIT_STEP)));

  /* Only for speed: a kernel may have no huge pages. */
  (void) madvise (start, size, MADV_HUGEPAGE);
  holes = g_array_new (FALSE, FALSE, sizeof (Hole));
  g_array_append_val (holes, all);
  petri_code_cache = (PetriCodeCache){ start, (gsize) all.count * PETRI_CODE_GRANULE, 0, granules };
  if (granules == NULL || !commit (1))
    petri_vm_fail ("cannot get executable memory (%s): run with -Xint", g_strerror (errno));
}

static guint32
count_granules (gsize size)
{
  return (size + PETRI_CODE_GRANULE - 1) / PETRI_CODE_GRANULE;
}

static void
set_owner (Hole range, gpointer owner)
{
  for (guint32 i = 0; i < range.count; i++)
    petri_code_cache.granules[range.first + i] = (PetriGranule){ owner };
}

guint8 *
petri_code_cache_allocate (gsize size, gpointer owner)
{
  guint32 count = count_granules (size);

  for (guint i = 0; i < holes->len; i++)
    {
      Hole *hole = &g_array_index (holes, Hole, i);
      Hole taken = { hole->first, count };

      if (hole->count < count)
        continue;
      if (!commit ((gsize) (taken.first + count) * PETRI_CODE_GRANULE))
        return NULL;
      *hole = (Hole){ hole->first + count, hole->count - count };
      if (hole->count == 0)
        g_array_remove_index (holes, i);
      set_owner (taken, owner);
      petri_code_cache.used += (gsize) count * PETRI_CODE_GRANULE;
      return petri_code_cache.start + (gsize) taken.first * PETRI_CODE_GRANULE;
    }
  return NULL;
}

static void
join_with_next (guint index)
{
  Hole *hole = &g_array_index (holes, Hole, index);

  if (index + 1 < holes->len && hole->first + hole->count == hole[1].first)
    {
      hole->count += hole[1].count;
      g_array_remove_index (holes, index + 1);
    }
}

void
petri_code_cache_free (guint8 *start, gsize size)
{
  Hole freed = { (start - petri_code_cache.start) / PETRI_CODE_GRANULE, count_granules (size) };
  guint index = 0;

  set_owner (freed, NULL);
  if (petri_code_cache.never_reuses)
    return;
  petri_code_cache.used -= (gsize) freed.count * PETRI_CODE_GRANULE;
  while (index < holes->len && g_array_index (holes, Hole, index).first < freed.first)
    index++;
  g_array_insert_val (holes, index, freed);
  join_with_next (index);
  if (index > 0)
    join_with_next (index - 1);
}
