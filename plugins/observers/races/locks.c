/* Ordinarily no turn ends under a GMutex, so nobody ever waits for one. A switch point may lie
 * under any, and whoever wants it then must give up the turn instead of blocking. */
#include "races.h"

#include <dlfcn.h>
#include <petri/imports.h>
#include <pthread.h>

#define RETRY_NANOSECONDS 50000

#define DEFINE_LOCK(name, Type, is_taken) \
  static int name (Type *mutex)           \
  {                                       \
    while (!(is_taken))                   \
      races_sleep (RETRY_NANOSECONDS);    \
    return 0;                             \
  }

DEFINE_LOCK (lock, GMutex, g_mutex_trylock (mutex))
DEFINE_LOCK (lock_recursively, GRecMutex, g_rec_mutex_trylock (mutex))
DEFINE_LOCK (lock_posix, pthread_mutex_t, pthread_mutex_trylock (mutex) == 0)

static void
redirect_glib (const PetriImport *import)
{
  if (import->is_undefined && g_str_equal (import->name, "g_mutex_lock"))
    petri_import_redirect (import, lock);
  else if (import->is_undefined && g_str_equal (import->name, "g_rec_mutex_lock"))
    petri_import_redirect (import, lock_recursively);
}

static void
redirect_posix (const PetriImport *import)
{
  if (g_str_equal (import->name, "pthread_mutex_lock"))
    petri_import_redirect (import, lock_posix);
}

static const struct link_map *
find_object (gconstpointer address)
{
  struct dl_find_object object;

  if (_dl_find_object ((gpointer) address, &object) != 0)
    petri_vm_fail ("races.provoke cannot find a plugin's code");
  return object.dlfo_link_map;
}

void
races_make_own_locks_cooperative (gconstpointer plugin)
{
  petri_imports_foreach (find_object (plugin), redirect_posix);
}

void
races_make_locks_cooperative (gconstpointer scheduler)
{
  for (const struct link_map *map = _r_debug.r_map; map != NULL; map = map->l_next)
    /* Only the kernel's own object has no file, and it imports nothing. */
    if (map != find_object (scheduler) && strchr (map->l_name, '/') != NULL)
      petri_imports_foreach (map, redirect_glib);
}
