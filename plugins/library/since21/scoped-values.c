/* ScopedValue. A thread's bindings are in its Thread, and its carrier has a cache of their values.
 */
#include "stack/stack.h"
#include "threads.h"

/* The local of each runWith () that holds the bindings. */
#define BINDINGS_LOCAL 1

PETRI_NATIVE (get_cache)
{
  return PETRI_REF (thread->cache);
}

PETRI_NATIVE (set_cache)
{
  thread->cache = arguments[0].ref;
  return PETRI_VOID;
}

/* A scope may now end without restoring the bindings, so the library must look for them again. */
void
petri_jdk_note_exhaustion (PetriThread *thread)
{
  static PetriKnownField bindings = { PETRI_THREAD, "scopedValueBindings" };

  if (thread->object == PETRI_NULL)
    return;
  petri_set_ref (thread, thread->object, &bindings, PETRI_NULL);
  thread->cache = PETRI_NULL;
}

typedef struct
{
  gboolean is_in_scope; /* the frame being looked at */
  PetriRef bindings;
} Search;

static gboolean
enter_frame (const PetriFrame *frame, gpointer data)
{
  Search *search = data;

  search->is_in_scope =
      petri_is_boot_method (frame->method, PETRI_THREAD, "runWith")
      || petri_is_boot_method (frame->method, PETRI_VIRTUAL_THREAD, "runWith")
      || petri_is_boot_method (frame->method, "java/lang/ScopedValue$Carrier", "runWith");
  return search->bindings == PETRI_NULL;
}

static void
read_bindings (gint local, PetriRef ref, gpointer data)
{
  Search *search = data;

  if (search->is_in_scope && local == BINDINGS_LOCAL && search->bindings == PETRI_NULL)
    search->bindings = ref;
}

PETRI_NATIVE (find_bindings)
{
  Search search = {};

  petri_vm.engine->walk_frame_refs (thread, enter_frame, read_bindings, &search);
  return PETRI_REF (search.bindings);
}

/* An argument of any native call escapes, which is all that the last is for. */
PETRI_NATIVES (thread, PETRI_THREAD, { "scopedValueCache", get_cache },
               { "setScopedValueCache", set_cache }, { "findScopedValueBindings", find_bindings },
               { "ensureMaterializedForStackWalk", petri_native_nothing });
