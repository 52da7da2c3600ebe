/* How large the heap is, and how many threads collect it. The defaults are HotSpot's. */
#include "private.h"

#include <unistd.h>

#define MB ((gsize) 1 << 20)
#define SMALLEST_HEAP (2 * MB)
#define LARGEST_DEFAULT_HEAP (30720 * MB)
#define DETERMINISTIC_MEMORY (8192 * MB)

static gsize
get_machine_memory (void)
{
  g_autofree char *container_limit = NULL;

  if (petri_scheduler_is_deterministic ())
    return DETERMINISTIC_MEMORY;

  gsize memory = (gsize) sysconf (_SC_PHYS_PAGES) * (gsize) sysconf (_SC_PAGESIZE);
  if (g_file_get_contents ("/sys/fs/cgroup/memory.max", &container_limit, NULL, NULL)
      && g_ascii_isdigit (container_limit[0]))
    memory = MIN (memory, g_ascii_strtoull (container_limit, NULL, 10));
  return memory;
}

static gsize
get_size (const char *name)
{
  return (gsize) petri_settings.get_number (name);
}

static gboolean
refuse_sizes (GError **error, const char *name, const char *relation)
{
  g_set_error (error, PETRI_VM_ERROR, 0, "%s: %s = %s %s heap.max-size = %s (%s); change one",
               petri_settings.get_origin (name), name, petri_settings.get_text (name), relation,
               petri_settings.get_text ("heap.max-size"),
               petri_settings.get_origin ("heap.max-size"));
  return FALSE;
}

static guint
choose_worker_count (void)
{
  guint processors = petri_scheduler_get_processor_count ();

  if (petri_settings.is_set ("heap.workers"))
    return (guint) petri_settings.get_number ("heap.workers");
  return processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8;
}

gboolean
petri_heap_choose_sizes (PetriHost *host, GError **error)
{
  gsize initial = get_size ("heap.initial-size");
  gsize maximum = get_size ("heap.max-size");
  gsize young = get_size ("heap.young");
  gsize memory = initial == 0 || maximum == 0 ? get_machine_memory () : 0;

  if (maximum != 0 && initial > maximum)
    return refuse_sizes (error, "heap.initial-size", "is larger than");
  if (maximum != 0 && young >= maximum)
    return refuse_sizes (error, "heap.young", "leaves no old generation within");

  if (maximum == 0)
    maximum = MAX (initial, MIN (MAX (memory / 4, young * 2), LARGEST_DEFAULT_HEAP));
  if (initial == 0)
    initial = MIN (MAX (memory / 64, young + young / 2), maximum);

  host->maximum_size = (MAX (maximum, SMALLEST_HEAP) + MB - 1) / MB * MB;
  host->initial_size = (MAX (initial, SMALLEST_HEAP) + MB - 1) / MB * MB;
  host->worker_count = choose_worker_count ();
  return TRUE;
}
