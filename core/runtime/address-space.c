/* Reserving address space. The first gigabyte is for tables and code that 32-bit addresses must
 * reach; the heap follows it. */
#include "runtime.h"

#include <errno.h>
#include <sys/mman.h>

#define LOW_START ((guintptr) 16 << 20)
#define HEAP_START ((guintptr) 1 << 30)
#define LOW_LIMIT ((guintptr) 2 << 30)
#define SEARCH_STEP ((guintptr) 16 << 20)
#define HUGE_PAGE_SIZE ((gsize) 2 << 20)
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
reserve_below (guintptr *next, guintptr limit, gsize size, gsize alignment)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  for (guintptr start = align_up (*next, alignment); start + size <= limit;
       start = align_up (start + SEARCH_STEP, alignment))
    {
      gpointer memory = mmap ((gpointer) start, size, PROT_READ | PROT_WRITE,
                              RESERVE_FLAGS | MAP_FIXED_NOREPLACE, -1, 0);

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
  gpointer memory = reserve_below (&next_low, LOW_LIMIT, size, HUGE_PAGE_SIZE);

  if (memory == NULL)
    petri_vm_fail ("Cannot reserve %" G_GSIZE_FORMAT " bytes of address space for %s", size,
                   purpose);
  return memory;
}

gpointer
petri_reserve_heap (gsize size, gsize alignment)
{
  /* The extra page lets tracing loops read past the last object. */
  return reserve_below (&next_heap, PETRI_HEAP_ADDRESS_LIMIT, size + 4096,
                        MAX (alignment, HUGE_PAGE_SIZE));
}

gpointer
petri_reserve (gsize size)
{
  gpointer memory = mmap (NULL, size, PROT_READ | PROT_WRITE, RESERVE_FLAGS, -1, 0);

  return memory != MAP_FAILED ? memory : NULL;
}
