/* Reserving and committing address space. The first gigabyte is for tables and code that 32-bit
 * addresses must reach; the heap follows it. */
#include "private.h"

#include <errno.h>
#include <sys/mman.h>

#define LOW_START ((guintptr) 16 << 20)
#define HEAP_START ((guintptr) 1 << 30)
#define LOW_LIMIT ((guintptr) 2 << 30)
#define SEARCH_STEP ((guintptr) 16 << 20)
#define HUGE_PAGE_SIZE ((gsize) 2 << 20)
#define SMALLEST_COMMIT ((gsize) 64 << 10)
#define RESERVE_FLAGS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

static GMutex mutex;
static guintptr next_low = LOW_START;
static guintptr next_heap = HEAP_START;

static guintptr
align_up (guintptr value, gsize alignment)
{
  return (value + alignment - 1) / alignment * alignment;
}

/* Takes the first free place from *@next on, and advances it. */
static gpointer
reserve_below (guintptr *next, guintptr limit, gsize size, gsize alignment, int protection)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  for (guintptr start = align_up (*next, alignment); start + size <= limit;
       start = align_up (start + SEARCH_STEP, alignment))
    {
      gpointer memory =
          mmap ((gpointer) start, size, protection, RESERVE_FLAGS | MAP_FIXED_NOREPLACE, -1, 0);

      if (memory != MAP_FAILED)
        {
          *next = start + size;
          return memory;
        }
      if (errno != EEXIST)
        break;
    }
  return NULL;
}

gpointer
petri_vm_reserve_low (gsize size, const char *purpose)
{
  gpointer memory = reserve_below (&next_low, LOW_LIMIT, size, HUGE_PAGE_SIZE, PROT_READ);

  if (memory == NULL)
    petri_vm_fail ("Cannot reserve %" G_GSIZE_FORMAT " bytes of address space for %s", size,
                   purpose);
  return memory;
}

static gpointer
reserve_heap (gsize size, gsize alignment, int protection)
{
  /* The extra page lets tracing loops read past the last object. */
  return reserve_below (&next_heap, PETRI_HEAP_ADDRESS_LIMIT, size + 4096,
                        MAX (alignment, HUGE_PAGE_SIZE), protection);
}

gpointer
petri_reserve_heap (gsize size, gsize alignment)
{
  return reserve_heap (size, alignment, PROT_READ | PROT_WRITE);
}

gpointer
petri_reserve_uncommitted_heap (gsize size, gsize alignment)
{
  return reserve_heap (size, alignment, PROT_READ);
}

gpointer
petri_vm_reserve (gsize size)
{
  gpointer memory = mmap (NULL, size, PROT_READ, RESERVE_FLAGS, -1, 0);

  return memory != MAP_FAILED ? memory : NULL;
}

gboolean
petri_vm_try_commit (gpointer start, gsize *committed, gsize needed)
{
  if (needed <= *committed)
    return TRUE;

  gsize size = (gsize) 1 << g_bit_storage (MAX (needed, SMALLEST_COMMIT) - 1);
  if (mprotect (start, size, PROT_READ | PROT_WRITE) != 0)
    return FALSE;
  *committed = size;
  return TRUE;
}

void
petri_vm_commit (gpointer start, gsize *committed, gsize needed, const char *purpose)
{
  if (!petri_vm_try_commit (start, committed, needed))
    petri_vm_fail ("The system refuses memory for %s (%s): see ulimit -d", purpose,
                   g_strerror (errno));
}

void
petri_vm_unmap (gpointer start, gsize size)
{
  if (munmap (start, size) != 0)
    petri_vm_fail ("Cannot unmap %zu bytes at %p: %s", size, start, g_strerror (errno));
}
