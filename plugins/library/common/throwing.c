/* Makes the exceptions that the VM throws, also when the heap or the stack is full. */
#include "throwing.h"
#include "common.h"
#include "parts.h"

/* Each of the first few OutOfMemoryErrors gives up some ballast, to make room for its stack trace.
 * Later ones are shared and have none, as in HotSpot. */
#define BALLAST_COUNT 4
#define BALLAST_PIECES 16
#define BALLAST_PIECE_SIZE 240

#define MAX_DESCRIBED_CAUSES 8

#define THROWABLE "java/lang/Throwable"
static PetriKnownField throwable_message = { THROWABLE, "detailMessage" };
static PetriKnownField throwable_cause = { THROWABLE, "cause" };
static PetriKnownField throwable_stack_trace = { THROWABLE, "stackTrace" };
static PetriKnownField throwable_suppressed = { THROWABLE, "suppressedExceptions" };
static PetriKnownField unassigned_stack = { THROWABLE, "UNASSIGNED_STACK" };
static PetriKnownField suppressed_sentinel = { THROWABLE, "SUPPRESSED_SENTINEL" };

static PetriKnownClass out_of_memory_error = { "java/lang/OutOfMemoryError" };
static PetriKnownClass stack_overflow_error = { "java/lang/StackOverflowError" };

static GMutex lock;
static PetriRef *ballast[BALLAST_COUNT];
static guint ballast_left;
static GHashTable *shared_errors; /* roots, by message */
static PetriRef *last_resort;

static __thread gboolean is_making_out_of_memory;

static PetriMethod *
find_constructor (PetriClass *klass, const char *descriptor)
{
  PetriMethod *method = petri_class_find_method (klass, "<init>", descriptor);

  return method != NULL && method->owner == klass ? method : NULL;
}

gboolean
petri_throwing_throw (PetriThread *thread, PetriClass *klass, const char *message, PetriRef cause)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *cause_handle = petri_handle_new (thread, cause);
  PetriMethod *wrapper = message == NULL && cause != PETRI_NULL
                             ? find_constructor (klass, "(Ljava/lang/Throwable;)V")
                             : NULL;
  const char *descriptor = message != NULL ? "(Ljava/lang/String;)V" : "()V";
  PetriMethod *constructor = wrapper != NULL ? wrapper : find_constructor (klass, descriptor);

  if (constructor == NULL)
    return petri_throw (thread, "java/lang/NoSuchMethodError", "%s.<init>%s", klass->name,
                        descriptor);
  if (!petri_class_initialise (thread, klass, "new"))
    return FALSE;

  PetriRef *exception = petri_handle_new (thread, petri_heap_new_instance (thread, klass));
  if (*exception == PETRI_NULL)
    return FALSE;
  PetriRef argument = wrapper != NULL ? *cause_handle : petri_string_new (thread, message);
  if (!petri_has_exception (thread))
    petri_call (thread, constructor, PETRI_ARGUMENTS ({ .ref = *exception }, { .ref = argument }));
  if (petri_has_exception (thread))
    return FALSE;

  if (wrapper == NULL && *cause_handle != PETRI_NULL)
    petri_set_ref (thread, *exception, &throwable_cause, *cause_handle);
  thread->exception = *exception;
  return TRUE;
}

void
petri_throwing_throw_named (PetriThread *thread, const char *class_name, const char *message,
                            PetriRef cause)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *cause_handle = petri_handle_new (thread, cause);

  if (last_resort == NULL)
    petri_vm_fail ("the class library cannot start: %s: %s", class_name,
                   message != NULL ? message : "(no message)");

  thread->exception = PETRI_NULL;
  PetriClass *klass = petri_loader_require (thread, petri_boot_loader, class_name);
  if (klass != NULL)
    petri_throwing_throw (thread, klass, message, *cause_handle);
}

/* With no constructor run, it takes neither a stack trace nor suppressed exceptions, and so can be
 * thrown many times. */
static PetriRef
new_bare_error (PetriThread *thread, PetriKnownClass *klass, const char *message)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *text = petri_handle_new (thread, petri_string_new (thread, message));
  PetriRef error = petri_has_exception (thread) ? PETRI_NULL : petri_known_new (thread, klass);

  if (error != PETRI_NULL)
    petri_set_ref (thread, error, &throwable_message, *text);
  return error;
}

/* Does the work of Throwable's constructor, running no Java code. */
static PetriRef
new_traced_error (PetriThread *thread, PetriKnownClass *klass, const char *message)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *error = petri_handle_new (thread, new_bare_error (thread, klass, message));
  if (*error == PETRI_NULL)
    return PETRI_NULL;

  PetriRef statics = *petri_base_classes.throwable->statics;
  petri_set_ref (thread, *error, &throwable_cause, *error);
  petri_set_ref (thread, *error, &throwable_stack_trace,
                 petri_get_ref (thread, statics, &unassigned_stack));
  petri_set_ref (thread, *error, &throwable_suppressed,
                 petri_get_ref (thread, statics, &suppressed_sentinel));
  petri_backtrace_fill (thread, *error);
  return *error;
}

void
petri_throwing_stack_overflow (PetriThread *thread)
{
  if (last_resort == NULL)
    petri_vm_fail ("the stack is too small for the class library to start: raise -Xss");

  petri_jdk_note_exhaustion (thread);
  thread->exception = PETRI_NULL;
  PetriRef error = new_traced_error (thread, &stack_overflow_error, NULL);
  if (error != PETRI_NULL)
    thread->exception = error;
}

static gboolean
drop_ballast (void)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  if (ballast_left == 0)
    return FALSE;
  petri_root_free (ballast[--ballast_left]);
  return TRUE;
}

/* The root of the shared error with this message, made if there is room; otherwise NULL. */
static PetriRef *
get_shared_error (PetriThread *thread, const char *message)
{
  g_mutex_lock (&lock);
  PetriRef *root = g_hash_table_lookup (shared_errors, message);
  g_mutex_unlock (&lock);
  if (root != NULL)
    return root;

  PetriRef error = new_bare_error (thread, &out_of_memory_error, message);
  if (error == PETRI_NULL)
    return NULL;
  root = petri_root_new (PETRI_TABLE_GLOBAL, error);
  g_mutex_lock (&lock);
  g_hash_table_insert (shared_errors, g_strdup (message), root);
  g_mutex_unlock (&lock);
  return root;
}

void
petri_throwing_out_of_memory (PetriThread *thread, const char *message)
{
  if (last_resort == NULL)
    petri_vm_fail ("the class library cannot start: java.lang.OutOfMemoryError: %s", message);
  if (is_making_out_of_memory)
    {
      thread->exception = *last_resort;
      return;
    }

  is_making_out_of_memory = TRUE;
  petri_jdk_note_exhaustion (thread);
  thread->exception = PETRI_NULL;
  gboolean has_room = drop_ballast ();
  const PetriRef *shared = get_shared_error (thread, message);
  PetriRef error = shared != NULL && has_room
                       ? new_traced_error (thread, &out_of_memory_error, message)
                       : PETRI_NULL;
  thread->exception = error != PETRI_NULL ? error : shared != NULL ? *shared : *last_resort;
  is_making_out_of_memory = FALSE;
}

/* In pieces, for the collectors that can run out of handles as well as bytes. */
static void
add_ballast (PetriThread *thread)
{
  PetriRef *pieces = petri_root_new (
      PETRI_TABLE_GLOBAL,
      petri_heap_new_array (thread, petri_base_classes.object_array, BALLAST_PIECES));

  for (gint32 i = 0; i < BALLAST_PIECES; i++)
    {
      PetriRef piece = petri_new_primitive_array (thread, PETRI_TYPE_BYTE, BALLAST_PIECE_SIZE);
      petri_array_store (thread, *pieces, i, piece);
    }
  ballast[ballast_left++] = pieces;
}

/* Until last_resort is set, any exception from the VM ends the run, so none needs checking for. */
gboolean
petri_throwing_prepare (PetriThread *thread)
{
  if (petri_known_class_initialise (thread, &stack_overflow_error) == NULL)
    return FALSE;
  while (ballast_left < BALLAST_COUNT)
    add_ballast (thread);
  shared_errors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  last_resort = get_shared_error (thread, "Java heap space");
  return last_resort != NULL;
}

char *
petri_throwing_describe (PetriThread *thread, PetriRef throwable)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < MAX_DESCRIBED_CAUSES && throwable != PETRI_NULL; i++)
    {
      g_autofree char *name = petri_class_dup_java_name (petri_ref_get_class (throwable));
      g_autofree char *message =
          petri_string_dup_text (thread, petri_get_ref (thread, throwable, &throwable_message));
      PetriRef cause = petri_get_ref (thread, throwable, &throwable_cause);

      g_string_append_printf (text, "%s%s", i > 0 ? "; caused by " : "", name);
      if (message != NULL)
        g_string_append_printf (text, ": %s", message);
      throwable = cause != throwable ? cause : PETRI_NULL;
    }
  return g_string_free (text, FALSE);
}
