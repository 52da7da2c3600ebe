/* The errors that a class remembers: of a failed resolution, or of its initialiser. */
#include "loaders.h"
#include "openjdk17.h"

#define THROWABLE "java/lang/Throwable"

/* A chain of causes may be a cycle. */
#define MAX_CAUSES 32

static PetriKnownField cause = { THROWABLE, "cause" };

/* A backtrace is an array of objects only when it has classes that could unload. The elements that
 * the library makes from it name their classes, and do not hold them. */
static void
detach_one (PetriThread *thread, const PetriRef *error)
{
  static PetriKnownField backtrace = { THROWABLE, "backtrace" };
  static PetriKnownClass null_pointer = { "java/lang/NullPointerException" };
  static PetriKnownMethod get_message = { THROWABLE, "getMessage", "()Ljava/lang/String;" };
  static PetriKnownMethod make_elements = { THROWABLE, "getOurStackTrace",
                                            "()[Ljava/lang/StackTraceElement;" };
  PetriRef frames = petri_get_ref (thread, *error, &backtrace);

  if (frames == PETRI_NULL || petri_ref_get_class (frames)->element_type != PETRI_TYPE_REFERENCE)
    return;

  /* This one's message is worked out from the backtrace, when first asked for. */
  if (petri_is_instance (*error, &null_pointer))
    petri_call_known (thread, &get_message, PETRI_ARGUMENTS (PETRI_REF (*error)));
  if (!petri_has_exception (thread))
    petri_call_known (thread, &make_elements, PETRI_ARGUMENTS (PETRI_REF (*error)));
  if (petri_take_exception (thread) == PETRI_NULL)
    petri_set_ref (thread, *error, &backtrace, PETRI_NULL);
}

void
petri_error_detach (PetriThread *thread, PetriRef error)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *each = petri_handle_new (thread, error);

  for (guint i = 0; i < MAX_CAUSES && *each != PETRI_NULL; i++)
    {
      detach_one (thread, each);
      *each = petri_get_ref (thread, *each, &cause);
    }
}

void
petri_error_repeat (PetriThread *thread, PetriRef error)
{
  static PetriKnownField suppressed = { THROWABLE, "suppressedExceptions" };
  static PetriKnownField none_suppressed = { THROWABLE, "SUPPRESSED_SENTINEL" };
  static PetriKnownMethod fill = { THROWABLE, "fillInStackTrace", "()Ljava/lang/Throwable;" };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  gboolean has_cause = petri_get_ref (thread, error, &cause) != error;
  PetriRef *copy = petri_handle_new (thread, petri_heap_clone (thread, error));

  if (*copy == PETRI_NULL)
    return;
  if (!has_cause)
    petri_set_ref (thread, *copy, &cause, *copy);
  petri_set_ref (thread, *copy, &suppressed,
                 petri_get_ref (thread, petri_known_statics (&none_suppressed), &none_suppressed));
  petri_call_known (thread, &fill, PETRI_ARGUMENTS (PETRI_REF (*copy)));
  if (!petri_has_exception (thread))
    thread->exception = *copy;
}
