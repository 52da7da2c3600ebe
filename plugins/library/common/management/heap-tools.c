/* How Java code asks for heap dumps and graphs: HotSpotDiagnosticMXBean, and petri.Heap. The
 * observers that do the work are loaded at the first request. */
#include "management.h"

#include <petri/heap-tools.h>
#include <petri/registry.h>

gconstpointer
petri_management_load_observer (const char *name, GError **error)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  const PetriPlugin *plugin = petri_registry_load (PETRI_PLUGIN_OBSERVER, name, error);

  return plugin != NULL ? plugin->interface : NULL;
}

/* A file's name is in standard UTF-8, unlike the VM's own text. */
static char *
dup_file_name (PetriThread *thread, PetriRef string, GError **error)
{
  gint32 length = petri_string_get_length (thread, string);
  g_autofree gunichar2 *chars = g_new0 (gunichar2, length + 1);

  petri_string_get_chars (thread, string, 0, length, chars);
  return g_utf16_to_utf8 (chars, length, NULL, NULL, error);
}

static PetriValue
throw_if_failed (PetriThread *thread, const GError *error)
{
  return error != NULL ? PETRI_THROW ("java/io/IOException", "%s", error->message) : PETRI_VOID;
}

/* @arguments are the file, and whether to collect first. */
static PetriValue
dump (PetriThread *thread, const PetriValue *arguments)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *file = dup_file_name (thread, arguments[0].ref, &error);
  const PetriHeapDumpInterface *dumper =
      file != NULL ? petri_management_load_observer ("heap-dump", &error) : NULL;

  if (dumper == NULL)
    return throw_if_failed (thread, error);
  if (arguments[1].i)
    petri_heap_collect (thread, PETRI_REQUEST_METADATA, "Heap Dump Initiated GC");
  dumper->dump (thread, file, &error);
  return throw_if_failed (thread, error);
}

PETRI_NATIVE (dump_for_bean)
{
  return petri_require_object (thread, arguments[1].ref) ? dump (thread, arguments + 1)
                                                         : PETRI_VOID;
}

PETRI_NATIVES (diagnostic, "com/sun/management/internal/HotSpotDiagnostic",
               { "dumpHeap0", dump_for_bean });

PETRI_NATIVE (dump_heap)
{
  return dump (thread, arguments);
}

/* (String view, String file, Object[] roots) */
PETRI_NATIVE (draw_heap)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *view = petri_string_dup_text (thread, arguments[0].ref);
  g_autofree char *file = dup_file_name (thread, arguments[1].ref, &error);
  const PetriGraphInterface *graph =
      file != NULL ? petri_management_load_observer ("graph", &error) : NULL;

  if (graph != NULL)
    graph->draw_heap (thread, &(PetriGraphRequest){ file, view, &arguments[2].ref }, &error);
  return throw_if_failed (thread, error);
}

PETRI_NATIVE (get_size)
{
  return PETRI_LONG (
      petri_object_get_size (&petri_shapes, petri_ref_get_object (arguments[0].ref)));
}

PETRI_NATIVE (get_age)
{
  return PETRI_INT (
      petri_header_get_age (petri_object_get_header (petri_ref_get_object (arguments[0].ref))));
}

PETRI_NATIVE (get_space)
{
  PetriCollector *collector = petri_heap.collector;
  guint space = 0;

  if (collector->locate != NULL)
    {
      petri_world_stop (thread);
      space = collector->locate (collector, arguments[0].ref).space;
      petri_world_resume ();
    }
  return PETRI_REF (petri_string_intern_text (thread, petri_pools_measure ().pools[space].name));
}

PETRI_NATIVES (heap, "petri/Heap", { "dumpHeap", dump_heap }, { "drawHeap", draw_heap },
               { "getSize", get_size }, { "getAge", get_age }, { "getSpace", get_space });
