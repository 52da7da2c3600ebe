/* Reserving and committing the heap and its side tables.
 *
 * Reserved memory reads as zero and costs nothing. Committed memory may be written, and so counts
 * against ulimit -d and a strict overcommit policy, touched or not.
 *
 * Invariant: where the heap is committed, so is that part of each side table. */
#include <petri/toolkit/memory.h>

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* The unit of committing. A smaller one would split huge pages. */
#define CHUNK_SIZE PETRI_HUGE_PAGE_SIZE
#define HEAP_CHUNKS (PETRI_HEAP_ADDRESS_LIMIT / CHUNK_SIZE)
#define MAP_FLAGS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* The heap leaves this much of ulimit -d to malloc (), so that a program can outlive its
 * OutOfMemoryError. */
#define NATIVE_HEADROOM (32 * PETRI_MB)

/* A side table this small is committed whole, which saves system calls. */
#define SMALL_TABLE (16 * PETRI_MB)

/* Loops over a side table may write a little past the entry of the last address. */
#define TABLE_OVERRUN 64

/* A first touch costs far more on a huge page, and the TLB can hold all of a smaller heap's tables.
 */
#define SMALLEST_HEAP_FOR_HUGE_TABLES (512 * PETRI_MB)

#define SIDE_TABLE_COUNTER "side_table_bytes"

typedef struct
{
  char *start;
  gsize size;
  guint shift;       /* for a side table: from an address to its entry's offset */
  guint8 *is_absent; /* by chunk: reserved, and not yet committed */
} Reservation;

static GMutex lock;
static guint8 absent_heap_chunks[HEAP_CHUNKS];
static const Reservation heap = { NULL, PETRI_HEAP_ADDRESS_LIMIT, 0, absent_heap_chunks };
static GSList *side_tables; /* of Reservation */
static gboolean has_data_limit;
static const PetriHost *heap_host; /* that reserved the heap */
static gboolean pre_touches;

static G_NORETURN void
fail_for_table (gsize size)
{
  g_printerr ("petri: the system refuses %zu KB for a collector's table (%s): see ulimit -d\n",
              size / PETRI_KB, g_strerror (errno));
  _exit (1);
}

/* Page sizes change only the speed, and some kernels offer no choice. */
static void
advise_page_size (gpointer start, gsize size, gboolean huge)
{
  (void) madvise (start, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

static void
unmap (gpointer start, gsize size)
{
  if (munmap (start, size) != 0)
    g_error ("cannot unmap %zu bytes at %p: %s", size, start, g_strerror (errno));
}

/* Whether ulimit -d allows @size bytes more, and the headroom. Only trying can tell. */
static gboolean
can_afford (gsize size)
{
  if (!has_data_limit)
    return TRUE;

  gpointer trial = mmap (NULL, size + NATIVE_HEADROOM, PROT_READ | PROT_WRITE, MAP_FLAGS, -1, 0);
  if (trial != MAP_FAILED)
    unmap (trial, size + NATIVE_HEADROOM);
  return trial != MAP_FAILED;
}

/* Narrows the offsets from *@start to *@end to whole chunks that begin and end with an absent one.
 * Returns whether any is left. */
static gboolean
find_absent (const Reservation *self, gsize *start, gsize *end)
{
  *start = petri_align_down (*start, CHUNK_SIZE);
  *end = MIN (petri_align_up (*end, CHUNK_SIZE), self->size);
  while (*start < *end && !self->is_absent[*start / CHUNK_SIZE])
    *start += CHUNK_SIZE;
  while (*start < *end && !self->is_absent[*end / CHUNK_SIZE - 1])
    *end -= CHUNK_SIZE;
  return *start < *end;
}

static gboolean
commit (const Reservation *self, gsize start, gsize end)
{
  if (!find_absent (self, &start, &end))
    return TRUE;
  if (mprotect ((char *) ((gsize) self->start + start), end - start, PROT_READ | PROT_WRITE) != 0)
    return FALSE;
  memset (&self->is_absent[start / CHUNK_SIZE], FALSE, (end - start) / CHUNK_SIZE);
  return TRUE;
}

static gboolean
commit_entries (const Reservation *table, gsize start, gsize end)
{
  return commit (table, start >> table->shift, (end >> table->shift) + TABLE_OVERRUN);
}

static gboolean
commit_heap (gsize start, gsize end)
{
  if (!find_absent (&heap, &start, &end))
    return TRUE;

  /* Side tables take less than an eighth more. */
  if (!can_afford ((end - start) / 8 * 9))
    return FALSE;
  for (GSList *link = side_tables; link != NULL; link = link->next)
    if (!commit_entries (link->data, start, end))
      return FALSE;
  return commit (&heap, start, end);
}

/* The heap. */

/* Or an OutOfMemoryError far below -Xmx would be a riddle. */
static void
note_refusal (void)
{
  static gboolean has_noted;

  if (!has_noted)
    g_printerr ("petri: note: the heap cannot grow to heap.max-size (-Xmx), since the system "
                "refuses more memory: see ulimit -d\n");
  has_noted = TRUE;
}

/* Others may be writing the same bytes, and that is no race. */
__attribute__ ((no_sanitize_thread)) void
petri_range_back (PetriRange range)
{
  gsize page_size = (gsize) sysconf (_SC_PAGESIZE);

  /* A write that changes nothing. */
  for (char *page = range.start; page < range.end; page += page_size)
    __atomic_compare_exchange_n (page, &(char){ 0 }, 0, FALSE, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

char *
petri_range_commit (PetriRange range)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gsize done = (gsize) range.start;

  /* After a refusal it asks for half as much, down to one chunk. */
  for (gsize step = petri_range_get_size (range); done < (gsize) range.end;)
    {
      gsize end = MIN (petri_align_up (done + step, CHUNK_SIZE), (gsize) range.end);

      if (commit_heap (done, end))
        done = end;
      else if (end - done > CHUNK_SIZE)
        step /= 2;
      else
        {
          note_refusal ();
          break;
        }
    }
  if (pre_touches)
    petri_range_back ((PetriRange){ range.start, (char *) done });
  return (char *) done;
}

static PetriRange
adopt_heap (const PetriHost *host, char *start, gsize size, gboolean is_absent, GError **error)
{
  if (start == NULL)
    {
      g_set_error (error, PETRI_TOOLKIT_ERROR, 0,
                   "cannot reserve %zu MB for the heap: lower heap.max-size (-Xmx)",
                   size / PETRI_MB);
      return (PetriRange){ 0 };
    }
  pre_touches = host->settings->get_boolean ("heap.pre-touch");
  heap_host = host;
  host->declare_counter (SIDE_TABLE_COUNTER, PETRI_COUNTER_LEVEL);
  advise_page_size (start, size, TRUE);
  memset (&absent_heap_chunks[(gsize) start / CHUNK_SIZE], is_absent,
          petri_align_up (size, CHUNK_SIZE) / CHUNK_SIZE);
  return (PetriRange){ start, start + size };
}

PetriRange
petri_range_reserve (const PetriHost *host, gsize size, GError **error)
{
  return adopt_heap (host, host->reserve_heap (size, CHUNK_SIZE), size, FALSE, error);
}

PetriRange
petri_range_reserve_uncommitted (const PetriHost *host, gsize size, GError **error)
{
  struct rlimit limit;

  has_data_limit = getrlimit (RLIMIT_DATA, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
  if (!can_afford (MIN (size, host->initial_size) / 8 * 9))
    {
      g_set_error (error, PETRI_TOOLKIT_ERROR, 0,
                   "the system refuses the heap's first %zu MB: lower heap.initial-size (-Xms), or "
                   "raise ulimit -d",
                   host->initial_size / PETRI_MB);
      return (PetriRange){ 0 };
    }
  return adopt_heap (host,
                     host->reserve_uncommitted_heap (petri_align_up (size, CHUNK_SIZE), CHUNK_SIZE),
                     size, TRUE, error);
}

static gboolean
drop_pages (gpointer start, gsize size)
{
  return madvise (start, size, MADV_DONTNEED) == 0;
}

gboolean
petri_range_release (PetriRange range)
{
  return !pre_touches && drop_pages (range.start, petri_range_get_size (range));
}

/* Tables. */

/* Linux puts a mapping on a huge-page boundary when its size is a multiple of one. */
static gsize
get_mapped_size (gsize size)
{
  return petri_align_up (size + 1, CHUNK_SIZE);
}

static gpointer
map_table (gpointer below, gsize size, int protection, gboolean huge_pages)
{
  size = get_mapped_size (size);

  gpointer table = mmap ((gpointer) ((gsize) below - MIN (size, (gsize) below)), size, protection,
                         MAP_FLAGS, -1, 0);
  if (table == MAP_FAILED)
    fail_for_table (size);
  advise_page_size (table, size, huge_pages);
  return table;
}

gpointer
petri_table_new (gsize size, gboolean huge_pages)
{
  return map_table (NULL, size, PROT_READ | PROT_WRITE, huge_pages);
}

gpointer
petri_table_new_below (gpointer address, gsize size)
{
  return map_table (address, size, PROT_READ | PROT_WRITE, FALSE);
}

gpointer
petri_table_new_uncommitted (gsize size, gboolean huge_pages)
{
  return map_table (NULL, size, PROT_READ, huge_pages);
}

gsize
petri_table_commit (gpointer table, gsize size)
{
  if (mprotect (table, get_mapped_size (size), PROT_READ | PROT_WRITE) != 0)
    fail_for_table (size);
  return get_mapped_size (size);
}

/* Catches up with the parts of @range that were committed before the table was made. */
static gboolean
commit_present_entries (const Reservation *table, PetriRange range)
{
  for (gsize start = (gsize) range.start, end; start < (gsize) range.end; start = end + CHUNK_SIZE)
    {
      for (end = start; end < (gsize) range.end && !absent_heap_chunks[end / CHUNK_SIZE];)
        end = petri_align_up (end + 1, CHUNK_SIZE);
      if (end > start && !commit_entries (table, start, end))
        return FALSE;
      end = petri_align_down (end, CHUNK_SIZE);
    }
  return commit_entries (table, 0, 0);
}

gpointer
petri_table_new_for_heap (PetriRange range, guint shift, gsize size, gpointer below)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gsize start = (gsize) range.start;
  gsize end = (gsize) range.end;

  /* Some collectors reserve more addresses than they may fill. */
  if (heap_host != NULL)
    petri_counter_add (heap_host->declare_counter (SIDE_TABLE_COUNTER, PETRI_COUNTER_LEVEL),
                       MIN (end - start, heap_host->maximum_size) >> shift);
  if (size <= SMALL_TABLE || !find_absent (&heap, &start, &end))
    return petri_table_new_below (below, size);

  Reservation *table = g_new (Reservation, 1);
  gsize chunk_count = get_mapped_size (size) / CHUNK_SIZE;
  *table = (Reservation){ map_table (below, size, PROT_READ, FALSE), get_mapped_size (size), shift,
                          memset (g_malloc (chunk_count), TRUE, chunk_count) };
  side_tables = g_slist_prepend (side_tables, table);
  if (!commit_present_entries (table, range))
    fail_for_table (size);
  return table->start;
}

void
petri_table_expect_random_use (gpointer table, gsize size, const PetriHost *host)
{
  if (host->initial_size >= SMALLEST_HEAP_FOR_HUGE_TABLES)
    advise_page_size (table, get_mapped_size (size), TRUE);
}

void
petri_table_zero (gpointer table, gsize size)
{
  if (!drop_pages (table, size))
    memset (table, 0, size);
}

void
petri_table_free (gpointer table, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (GSList *link = side_tables; link != NULL; link = link->next)
    {
      Reservation *listed = link->data;

      if (listed->start != table)
        continue;
      side_tables = g_slist_delete_link (side_tables, link);
      g_free (listed->is_absent);
      g_free (listed);
      break;
    }
  unmap (table, get_mapped_size (size));
}
