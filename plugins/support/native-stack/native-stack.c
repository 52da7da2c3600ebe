/* Names native frames. libbacktrace does not call malloc (), so it works on a damaged C heap. */
#include <petri/native-stack.h>

#include <backtrace.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define MAX_FRAMES 48

typedef struct
{
  int descriptor;
  const char *symbol; /* serves where there are no lines */
} Printing;

static void
ignore_error (gpointer data, const char *message, int code)
{
}

static void
note_symbol (gpointer data, uintptr_t address, const char *name, uintptr_t start, uintptr_t size)
{
  ((Printing *) data)->symbol = name;
}

static int
print_line (gpointer data, uintptr_t address, const char *file, int line, const char *function)
{
  const Printing *self = data;
  Dl_info object;

  function = function ?: self->symbol ?: "??";
  if (file != NULL)
    dprintf (self->descriptor, "  in %s, %s:%d\n", function, file, line);
  else if (dladdr ((gpointer) address, &object) != 0)
    dprintf (self->descriptor, "  in %s, %s+%#tx\n", function, basename (object.dli_fname),
             (char *) address - (char *) object.dli_fbase);
  else
    dprintf (self->descriptor, "  in generated code, at %p\n", (gpointer) address);
  return 0;
}

void
petri_native_code_print (int descriptor, gconstpointer instruction)
{
  static struct backtrace_state *state;
  Printing self = { descriptor };

  if (state == NULL && (state = backtrace_create_state (NULL, TRUE, ignore_error, NULL)) == NULL)
    return;
  backtrace_syminfo (state, (uintptr_t) instruction, note_symbol, ignore_error, &self);
  backtrace_pcinfo (state, (uintptr_t) instruction, print_line, ignore_error, &self);
}

void
petri_native_stack_print (int descriptor, int signal)
{
  gpointer frames[MAX_FRAMES];
  int count = backtrace (frames, MAX_FRAMES);
  int first = count - 1;
  struct sigaction action = { 0 };

  /* A handler returns to the C library's restorer, and the frames below that are the ones. */
  (void) sigaction (signal, NULL, &action);
  while (first > 0 && frames[first - 1] != (gpointer) action.sa_restorer)
    first--;

  /* A return address lies just after its call, perhaps on the next line. */
  for (int i = first; i < count; i++)
    petri_native_code_print (descriptor, (char *) frames[i] - (i > first));
}
