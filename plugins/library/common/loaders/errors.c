/* The errors that a class remembers: of a failed resolution, or of its initialiser. */
#include "common.h"
#include "java-threads.h"
#include "loaders.h"
#include "parts.h"

#include <petri/compound-objects.h>

#define THROWABLE "java/lang/Throwable"
#define SUMMARY "java/lang/ExceptionInInitializerError"

/* A chain of causes may be a cycle. */
#define MAX_CAUSES 32

static PetriKnownClass summary_class = { SUMMARY };
static PetriKnownField cause = { THROWABLE, "cause" };
static PetriKnownField backtrace = { THROWABLE, "backtrace" };
static PetriKnownMethod make_elements = { THROWABLE, "getOurStackTrace",
                                          "()[Ljava/lang/StackTraceElement;" };

/* A backtrace is an array of objects only when it has classes that could unload. The elements that
 * the library makes from it name their classes, and do not hold them. */
static void
detach_one (PetriThread *thread, const PetriRef *error)
{
  static PetriKnownClass null_pointer = { "java/lang/NullPointerException" };
  static PetriKnownMethod get_message = { THROWABLE, "getMessage", "()Ljava/lang/String;" };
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

static PetriRef
make_summary (PetriThread *thread, PetriRef error)
{
  static PetriKnownField detail = { THROWABLE, "detailMessage" };
  PetriRef text = petri_get_ref (thread, error, &detail);
  g_autofree char *message = text != PETRI_NULL ? petri_string_dup_text (thread, text) : NULL;
  g_autofree char *type = petri_class_dup_java_name (petri_ref_get_class (error));
  g_autofree char *name = petri_java_thread_dup_name (thread, thread->object);

  petri_throw (thread, SUMMARY, "Exception %s%s%s [in thread \"%s\"]", type,
               message != NULL ? ": " : "", message != NULL ? message : "", name);

  PetriRef summary = petri_take_exception (thread);
  return petri_is_instance (summary, &summary_class) ? summary : PETRI_NULL;
}

PetriRef
petri_error_summarise (PetriThread *thread, PetriRef error)
{
  static PetriKnownField elements = { THROWABLE, "stackTrace" };

  if (thread->object == PETRI_NULL || !petri_modules_have_booted)
    return PETRI_NULL;

  g_auto (PetriScope) scope = petri_scope_open (thread);
  const PetriRef *original = petri_handle_new (thread, error);
  const PetriRef *summary = petri_handle_new (thread, make_summary (thread, error));
  PetriRef trace =
      petri_call_known (thread, &make_elements, PETRI_ARGUMENTS (PETRI_REF (*original))).ref;
  if (petri_take_exception (thread) != PETRI_NULL || *summary == PETRI_NULL)
    return PETRI_NULL;
  petri_set_ref (thread, *summary, &elements, trace);
  petri_set_ref (thread, *summary, &backtrace, PETRI_NULL);
  return *summary;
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
