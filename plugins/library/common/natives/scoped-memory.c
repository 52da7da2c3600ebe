/* Closing a memory segment that threads share. The class library marks the segment's scope as
 * closing, and frees the memory once no thread can still take it to be open. */
#include "common.h"

#define ACCESSOR "jdk/internal/misc/ScopedMemoryAccess"

typedef struct
{
  PetriRef scope;
  gboolean is_in_accessor; /* the frame being looked at */
  gboolean is_in_use;
} Search;

/* These methods check a scope and then use its memory. */
static gboolean
enter_frame (const PetriFrame *frame, gpointer data)
{
  Search *search = data;
  const char *name = frame->method->name;

  search->is_in_accessor =
      g_str_equal (frame->method->owner->name, ACCESSOR)
      && (g_str_has_suffix (name, "Internal") || g_str_has_suffix (name, "Scoped"));
  return !search->is_in_use;
}

static void
match_scope (gint local, PetriRef ref, gpointer data)
{
  Search *search = data;

  search->is_in_use |= search->is_in_accessor && ref == search->scope;
}

static void
search_thread (PetriThread *other, gpointer search)
{
  petri_vm.engine->walk_frame_refs (other, enter_frame, match_scope, search);
}

/* Compiled code may have checked the scope once, before a loop. */
static void
forget_checks (PetriThread *other, gpointer data)
{
  if (petri_vm.engine->forget_loads != NULL)
    petri_vm.engine->forget_loads (other);
}

PETRI_NATIVE (close_scope)
{
  for (;; petri_thread_yield (thread))
    {
      petri_world_stop (thread);
      Search search = { arguments[1].ref };
      petri_threads_foreach (search_thread, &search);
      if (!search.is_in_use)
        petri_threads_foreach (forget_checks, NULL);
      petri_world_resume ();
      if (!search.is_in_use)
        return PETRI_BOOLEAN (TRUE);
    }
}

PETRI_NATIVES (scoped, ACCESSOR, { "closeScope0", close_scope });
