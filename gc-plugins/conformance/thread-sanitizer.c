/* What ThreadSanitizer needs to know to check a collector. In other builds this file is empty. */
#include <petri/plugin.h>

#ifdef __SANITIZE_THREAD__
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

/* Wide loads take in their neighbours' words, and then ignore them. A concurrent marker also reads
 * slots this way, and any value that a slot has held will do for it. Backing a page
 * writes to it, but changes nothing. */
PETRI_EXPORT const char *
__tsan_default_suppressions (void)
{
  return "race:petri_copy_half_block\n"
         "race:petri_filter_slots\n"
         "race:petri_append_values\n"
         "race:petri_peek_length\n"
         "race:petri_range_back\n";
}

/* A suppression can match only a stack that the sanitizer still remembers. */
PETRI_EXPORT const char *
__tsan_default_options (void)
{
  return "history_size=7";
}

/* GLib's locks are futexes that the sanitizer cannot see, so these stand in front of them. */
static void (*real_lock) (GMutex *mutex);
static void (*real_unlock) (GMutex *mutex);
static void (*real_wait) (GCond *condition, GMutex *mutex);

static void
find_real_functions (void)
{
  if (real_lock != NULL)
    return;
  real_unlock = dlsym (RTLD_NEXT, "g_mutex_unlock");
  real_wait = dlsym (RTLD_NEXT, "g_cond_wait");
  real_lock = dlsym (RTLD_NEXT, "g_mutex_lock");
}

PETRI_EXPORT void
g_mutex_lock (GMutex *mutex)
{
  find_real_functions ();
  real_lock (mutex);
  __tsan_acquire (mutex);
}

PETRI_EXPORT void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  real_unlock (mutex);
}

PETRI_EXPORT void
g_cond_wait (GCond *condition, GMutex *mutex)
{
  __tsan_release (mutex);
  real_wait (condition, mutex);
  __tsan_acquire (mutex);
}
#endif
