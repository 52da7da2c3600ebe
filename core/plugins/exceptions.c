/* Throwing from C. Making the exception object is the class library's part. */
#include <petri/events.h>
#include <petri/exceptions.h>
#include <petri/launcher.h>
#include <petri/vm.h>

G_GNUC_PRINTF (4, 0)
static void
throw_formatted (PetriThread *thread, const char *class_name, PetriRef cause, const char *format,
                 va_list arguments)
{
  g_autofree char *message = format != NULL ? g_strdup_vprintf (format, arguments) : NULL;

  thread->exception = PETRI_NULL;
  petri_vm.library->throw_new (thread, class_name, message, cause);
}

gboolean
petri_throw (PetriThread *thread, const char *class_name, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  throw_formatted (thread, class_name, PETRI_NULL, format, arguments);
  va_end (arguments);
  return FALSE;
}

gboolean
petri_throw_wrapping (PetriThread *thread, const char *class_name, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  throw_formatted (thread, class_name, thread->exception, format, arguments);
  va_end (arguments);
  return FALSE;
}

gboolean
petri_throw_out_of_memory (PetriThread *thread, const char *message)
{
  thread->exception = PETRI_NULL;
  petri_events_publish ((PetriEvent){ .kind = PETRI_EVENT_OUT_OF_MEMORY, .message = message });
  petri_launcher.out_of_memory (message);
  petri_vm.library->throw_out_of_memory (thread, message);
  return FALSE;
}

gboolean
petri_throw_stack_overflow (PetriThread *thread)
{
  thread->exception = PETRI_NULL;
  petri_vm.library->throw_stack_overflow (thread);
  return FALSE;
}

gboolean
petri_throw_mapping_fault (PetriThread *thread)
{
  thread->has_faulted = FALSE;
  return petri_throw (thread, "java/lang/InternalError",
                      "a fault occurred in an unsafe memory access operation");
}
