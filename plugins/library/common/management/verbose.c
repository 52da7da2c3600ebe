/* The beans' attribute Verbose: whether the unified log prints collections, or classes. */
#include "management.h"

#include <petri/gc-log.h>

static PetriValue
ask (const char *tags)
{
  const PetriGcLogInterface *log = petri_management_load_observer ("gc-log", NULL);

  return PETRI_LONG (log != NULL && log->is_printed (tags));
}

static void
configure (PetriThread *thread, const char *option)
{
  g_autoptr (GError) error = NULL;
  const PetriGcLogInterface *log = petri_management_load_observer ("gc-log", &error);

  if (log == NULL || !log->configure (thread, option, &error))
    petri_throw (thread, "java/lang/InternalError", "%s", error->message);
}

void
petri_management_log_collections (PetriThread *thread, gboolean is_on)
{
  configure (thread, is_on ? "gc" : "gc=off");
}

void
petri_management_log_classes (PetriThread *thread, gboolean is_on)
{
  configure (thread, is_on ? "class+load,class+unload" : "class+load=off,class+unload=off");
}

PETRI_NATIVE (get_verbose_gc)
{
  return ask ("gc");
}

PETRI_NATIVE (get_verbose_class)
{
  return ask ("class,load");
}

PETRI_NATIVE (set_verbose_gc)
{
  petri_management_log_collections (thread, arguments[1].i);
  return PETRI_VOID;
}

PETRI_NATIVE (set_verbose_class)
{
  petri_management_log_classes (thread, arguments[0].i);
  return PETRI_VOID;
}

PETRI_NATIVES (verbosity, "sun/management/VMManagementImpl", { "getVerboseGC", get_verbose_gc },
               { "getVerboseClass", get_verbose_class });
PETRI_NATIVES (memory, "sun/management/MemoryImpl", { "setVerboseGC", set_verbose_gc });
PETRI_NATIVES (loading, "sun/management/ClassLoadingImpl",
               { "setVerboseClass", set_verbose_class });
