/* Address arithmetic, side-table memory, and the choice of machine code for the hot loops. */
#pragma once

#include <petri/collector.h>
#include <petri/toolkit/x86-64/targets.h>

#define PETRI_TOOLKIT_ERROR (g_quark_from_static_string ("petri-toolkit-error"))

#define PETRI_KB ((gsize) 1024)
#define PETRI_MB (1024 * PETRI_KB)
#define PETRI_HUGE_PAGE_SIZE (2 * PETRI_MB)

/* Spaces start and end on multiples of this, so no two share a word of any side table. */
#define PETRI_SPACE_ALIGNMENT (64 * PETRI_KB)

/* A loop that is written once, and specialised by the constant arguments of each caller. */
#define PETRI_TEMPLATE static inline __attribute__ ((always_inline))

/* Whether code marked PETRI_VECTOR_CODE may run. PETRI_PORTABLE in the environment says no. */
gboolean petri_cpu_has_vectors (void);

static inline gsize
petri_align_down (gsize value, gsize alignment)
{
  return value & ~(alignment - 1);
}

static inline gsize
petri_align_up (gsize value, gsize alignment)
{
  return petri_align_down (value + alignment - 1, alignment);
}

static inline gsize
petri_range_get_size (PetriRange range)
{
  return (gsize) (range.end - range.start);
}

static inline gboolean
petri_range_contains (PetriRange range, gconstpointer address)
{
  return (gsize) ((const char *) address - range.start) < petri_range_get_size (range);
}

static inline PetriRef
petri_address_get_ref (gconstpointer address)
{
  return petri_object_get_direct_ref (address);
}

static inline char *
petri_ref_get_address (PetriRef ref)
{
  return (char *) petri_direct_ref_get_object (ref);
}

/* The direct references into a range of addresses. Null is never among them. */
typedef struct
{
  PetriRef first;
  guint32 count;
} PetriRefRange;

static inline PetriRefRange
petri_range_get_refs (PetriRange range)
{
  return (PetriRefRange){ petri_address_get_ref (range.start),
                          (guint32) (petri_range_get_size (range) >> PETRI_REF_SHIFT) };
}

static inline gboolean
petri_ref_range_contains (PetriRefRange range, PetriRef ref)
{
  return ref - range.first < range.count;
}

/* Reserves @size bytes of heap on huge pages, all committed. On failure the range is empty. */
PetriRange petri_range_reserve (const PetriHost *host, gsize size, GError **error);

/* The same, but a part may be written only after petri_range_commit (). Until then it reads as
 * zero, and does not count against the process's limits. A PetriSpace commits its own capacity. */
PetriRange petri_range_reserve_uncommitted (const PetriHost *host, gsize size, GError **error);

/* Commits @range of the heap for good, with its entries in the side tables. Returns where the
 * committed part ends: short of the range's end if the system refused more. */
char *petri_range_commit (PetriRange range);

/* Has the system back the pages of @range now, so that a pause need not wait for it. It changes no
 * byte, so other threads may be using them. */
void petri_range_back (PetriRange range);

/* Gives the system back the pages of @range, which stays committed. Returns whether it is now all
 * zero. It is not under heap.pre-touch, or if the program has locked its memory. */
G_GNUC_WARN_UNUSED_RESULT gboolean petri_range_release (PetriRange range);

/* Zeroed memory that is backed on first touch. Huge pages suit a table that pauses fill densely. */
gpointer petri_table_new (gsize size, gboolean huge_pages);
void petri_table_zero (gpointer table, gsize size);
void petri_table_free (gpointer table, gsize size);

/* The same on small pages, just below @address if that place is free. */
gpointer petri_table_new_below (gpointer address, gsize size);

/* A side table, committed along with the heap's @range. The entry for an address lies at the
 * offset address >> @shift; that of null may be written too. @below is as above, or NULL. */
gpointer petri_table_new_for_heap (PetriRange range, guint shift, gsize size, gpointer below);

/* A table that reads as zero. Committing makes at least its first @size bytes writable, and returns
 * how many are; it ends the VM if the system refuses. */
gpointer petri_table_new_uncommitted (gsize size, gboolean huge_pages);
gsize petri_table_commit (gpointer table, gsize size);

/* Puts a table on huge pages if the heap starts large enough for that to pay. */
void petri_table_expect_random_use (gpointer table, gsize size, const PetriHost *host);

/* Plugs @range, of any size, with fillers. */
void petri_range_fill (PetriRange range);

/* Calls @func on the objects that lie side by side in @range, leaving out fillers. */
void petri_range_walk (PetriRange range, const PetriShapeTable *shapes, PetriObjectFunc func,
                       gpointer data);
