/* Unsafe's work on blocks of memory, and the limit vm.max-native-memory. */
#include "common.h"
#include "natives/unsafe.h"
#include <malloc.h>

static gint64 allocated_bytes;

static gint64
get_limit (void)
{
  static gint64 limit;

  if (limit == 0)
    limit = petri_settings.get_number ("vm.max-native-memory") ?: G_MAXINT64;
  return limit;
}

static void
count_bytes (gint64 change)
{
  __atomic_add_fetch (&allocated_bytes, change, __ATOMIC_RELAXED);
}

/* Zero tells Unsafe to throw OutOfMemoryError. */
static PetriValue
resize (gpointer block, gint64 size)
{
  gint64 former_size = (gint64) malloc_usable_size (block);

  /* Programs also free blocks that native code allocated, which can make the count negative. */
  gint64 allocated = __atomic_load_n (&allocated_bytes, __ATOMIC_RELAXED);

  if (size - former_size > get_limit () - MAX (allocated, 0))
    return PETRI_LONG (0);

  gpointer resized = realloc (block, size);
  if (resized != NULL)
    count_bytes ((gint64) malloc_usable_size (resized) - former_size);
  return PETRI_LONG (resized);
}

PETRI_NATIVE (allocate_memory)
{
  return resize (NULL, arguments[1].j);
}

PETRI_NATIVE (reallocate_memory)
{
  return resize (GSIZE_TO_POINTER (arguments[1].j), arguments[3].j);
}

PETRI_NATIVE (free_memory)
{
  gpointer block = GSIZE_TO_POINTER (arguments[1].j);

  count_bytes (-(gint64) malloc_usable_size (block));
  free (block);
  return PETRI_VOID;
}

PETRI_UNSAFE_ACCESS (set_memory)
{
  memset (petri_unsafe_get_address (arguments + 1), arguments[6].i, arguments[4].j);
  return PETRI_VOID;
}

PETRI_UNSAFE_ACCESS_IF (copy_memory, TRUE)
{
  memmove (petri_unsafe_get_address (arguments + 4), petri_unsafe_get_address (arguments + 1),
           arguments[7].j);
  return PETRI_VOID;
}

static inline void
swap_elements (guint8 *bytes, gsize size, gsize element_size)
{
  for (guint8 *element = bytes; element < bytes + size; element += element_size)
    {
      guint64 value = 0;

      memcpy (&value, element, element_size);
      value = GUINT64_SWAP_LE_BE (value) >> (64 - 8 * element_size);
      memcpy (element, &value, element_size);
    }
}

/* Each constant size gets a loop of its own. */
PETRI_UNSAFE_ACCESS_IF (copy_swap_memory, TRUE)
{
  guint8 *bytes = petri_unsafe_get_address (arguments + 4);
  gsize size = arguments[7].j;

  copy_memory_directly (arguments);
  if (arguments[9].j == 2)
    swap_elements (bytes, size, 2);
  else if (arguments[9].j == 4)
    swap_elements (bytes, size, 4);
  else
    swap_elements (bytes, size, 8);
  return PETRI_VOID;
}

PETRI_NATIVE (get_load_average)
{
  if (petri_scheduler_is_deterministic ())
    return PETRI_INT (-1);
  return PETRI_INT (getloadavg (petri_array_get_elements (arguments[1].ref), arguments[2].i));
}

PETRI_NATIVE (get_uncompressed_object)
{
  return PETRI_THROW ("java/lang/UnsupportedOperationException",
                      "Petri does not turn addresses into objects");
}

/* Writing back cache lines is reported as unavailable, so those three are never called. */
PETRI_NATIVES (memory, PETRI_UNSAFE, { "allocateMemory0", allocate_memory },
               { "reallocateMemory0", reallocate_memory }, { "freeMemory0", free_memory },
               { "setMemory0", set_memory }, { "copyMemory0", copy_memory },
               { "copySwapMemory0", copy_swap_memory }, { "getLoadAverage0", get_load_average },
               { "getUncompressedObject", get_uncompressed_object },
               { "writeback0", petri_native_nothing },
               { "writebackPreSync0", petri_native_nothing },
               { "writebackPostSync0", petri_native_nothing });
