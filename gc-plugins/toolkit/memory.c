/* Memory for heaps and side tables. */
#include <petri/toolkit/memory.h>

#include <errno.h>
#include <sys/mman.h>

#define LARGEST_FILLER (1024 * PETRI_MB)

/* A first touch costs far more on a huge page, and the TLB can hold all of a smaller heap's tables.
 */
#define SMALLEST_HEAP_FOR_HUGE_TABLES (512 * PETRI_MB)

gboolean
petri_cpu_has_vectors (void)
{
  return __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("bmi2")
         && g_getenv ("PETRI_PORTABLE") == NULL;
}

PetriRange
petri_range_reserve (const PetriHost *host, gsize size, GError **error)
{
  char *start = host->reserve_heap (size, PETRI_HUGE_PAGE_SIZE);

  if (start == NULL)
    {
      g_set_error (error, PETRI_TOOLKIT_ERROR, 0,
                   "cannot reserve %zu MB for the heap: lower heap.max-size (-Xmx)",
                   size / PETRI_MB);
      return (PetriRange){ 0 };
    }
  madvise (start, size, MADV_HUGEPAGE);
  return (PetriRange){ start, start + size };
}

/* Linux puts a mapping on a huge-page boundary when its size is a multiple of one. */
static gsize
get_mapped_size (gsize size)
{
  return petri_align_up (size + 1, PETRI_HUGE_PAGE_SIZE);
}

static gpointer
map_table (gpointer hint, gsize size, gboolean huge_pages)
{
  gpointer table = mmap (hint, get_mapped_size (size), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

  if (table == MAP_FAILED)
    g_error ("cannot map a collector's table of %zu bytes: %s", size, g_strerror (errno));
  madvise (table, get_mapped_size (size), huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  return table;
}

gpointer
petri_table_new (gsize size, gboolean huge_pages)
{
  return map_table (NULL, size, huge_pages);
}

gpointer
petri_table_new_below (gpointer address, gsize size)
{
  return map_table ((char *) address - MIN (get_mapped_size (size), (gsize) address), size, FALSE);
}

void
petri_table_expect_random_use (gpointer table, gsize size, const PetriHost *host)
{
  if (host->initial_size >= SMALLEST_HEAP_FOR_HUGE_TABLES)
    madvise (table, get_mapped_size (size), MADV_HUGEPAGE);
}

void
petri_table_free (gpointer table, gsize size)
{
  munmap (table, get_mapped_size (size));
}

void
petri_range_fill (PetriRange range)
{
  for (char *start = range.start; start < range.end; start += LARGEST_FILLER)
    petri_write_filler (start, MIN ((gsize) (range.end - start), LARGEST_FILLER));
}

void
petri_range_walk (PetriRange range, const PetriShapeTable *shapes, PetriObjectFunc func,
                  gpointer data)
{
  for (char *address = range.start; address < range.end;)
    {
      PetriObject *object = (PetriObject *) address;
      gsize size = petri_object_get_size (shapes, object);

      /* What has no size is no object. The heap checker must get to see it, to say so. */
      if (!petri_object_is_filler (object) || size == 0)
        func (petri_object_get_direct_ref (object), object, data);
      if (size == 0)
        return;
      address += size;
    }
}
