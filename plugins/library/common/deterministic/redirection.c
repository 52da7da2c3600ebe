/* Points a loaded library's imports at the replacements, by rewriting its global offset table. */
#include "deterministic/replacements.h"
#include <dlfcn.h>
#include <errno.h>
#include <petri/imports.h>
#include <processor.h>
#include <sys/syscall.h>
#include <unistd.h>

static gpointer find_replacement (const char *name);

/* libnio looks up the newer calls at run time, as foreign-function libraries do all of theirs.
 * Without statx () they use stat (). */
static gpointer
look_up (gpointer library, const char *name)
{
  gpointer replacement = find_replacement (name);

  if (replacement == NULL && !g_str_equal (name, "statx"))
    return dlsym (library, name);

  /* Another library's function of the same name is left alone. */
  gpointer usual = dlsym (RTLD_DEFAULT, name);
  gpointer found = dlsym (library, name);
  return found == usual ? replacement : found;
}

static gpointer
replace_dlsym (gpointer library, const char *name)
{
  return petri_addresses_fix_function (look_up (library, name));
}

/* A library makes a system call by number where the C library may be too old to have it. */
static long
replace_syscall (long number, long a, long b, long c, long d, long e, long f)
{
  static const struct
  {
    long number;
    const char *name;
  } calls[] = { { SYS_accept4, "accept4" },    { SYS_epoll_pwait2, "epoll_pwait2" },
                { SYS_fstat, "fstat" },        { SYS_getrandom, "getrandom" },
                { SYS_newfstatat, "fstatat" }, { SYS_recvmmsg, "recvmmsg" },
                PETRI_OWN_SYSTEM_CALLS };

  for (gsize i = 0; i < G_N_ELEMENTS (calls); i++)
    if (calls[i].number == number)
      return ((int (*) (long, long, long, long, long)) find_replacement (calls[i].name)) (a, b, c,
                                                                                          d, e);
  if (number != SYS_statx)
    return syscall (number, a, b, c, d, e, f);
  errno = ENOSYS;
  return -1;
}

static gpointer
find_replacement (const char *name)
{
  static const PetriReplacement own[] = { { "dlsym", replace_dlsym },
                                          { "syscall", replace_syscall },
                                          {} };
  const PetriReplacement *lists[] = { own,
                                      petri_address_replacements,
                                      petri_blocking_replacements,
                                      petri_file_replacements,
                                      petri_machine_replacements,
                                      petri_time_replacements,
                                      petri_waiting_replacements };

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (const PetriReplacement *entry = lists[i]; entry->name != NULL; entry++)
      if (g_str_equal (entry->name, name))
        return entry->function;
  return NULL;
}

static void
redirect (const PetriImport *import)
{
  if (!petri_relocation_is_import (import->relocation_type))
    return;
  if (g_str_has_prefix (import->name, "ffi_type_") && *import->slot != NULL)
    petri_import_redirect (import, petri_addresses_fix_type (*import->slot));
  else if (import->is_undefined && find_replacement (import->name) != NULL)
    petri_import_redirect (import, find_replacement (import->name));
}

gpointer
petri_deterministic_find_symbol (gpointer library, const char *name)
{
  return petri_scheduler_is_deterministic () ? replace_dlsym (library, name)
                                             : dlsym (library, name);
}

gpointer
petri_deterministic_open_library (const char *path)
{
  if (!petri_scheduler_is_deterministic ())
    return dlopen (path, RTLD_LAZY);

  gpointer library = petri_addresses_open_library (path);
  struct link_map *map = NULL;
  if (library == NULL || dlinfo (library, RTLD_DI_LINKMAP, &map) != 0)
    return library;
  petri_imports_foreach (map, redirect);
  return library;
}
