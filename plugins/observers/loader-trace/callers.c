/* Who made a request, and why: read from the thread's stack. */
#include "trace.h"

#include <petri/bytecode.h>
#include <petri/debug-info.h>
#include <petri/vm.h>

#define SERVICE_LOADER "java/util/ServiceLoader"

/* Classes, with their nested ones, and packages that only pass a request on. So does any loader. */
static const char *const go_betweens[] = {
  "java/lang/Class",      "java/lang/ClassLoader",   "java/lang/CompoundEnumeration",
  SERVICE_LOADER,         "java/net/URLClassLoader", "java/security/AccessController",
  "jdk/internal/loader/", "jdk/internal/reflect/",   "java/lang/reflect/",
  "java/lang/invoke/",    "java/lang/System$",       "jdk/internal/misc/Unsafe",
};

typedef struct
{
  PetriFrame caller;
  PetriMethod *called; /* the go-between that it called, if any */
  gboolean wants_top;
  gboolean passes_driver_manager;
} Search;

static gboolean
is_part_of (const char *name, const char *whole)
{
  return g_str_has_prefix (name, whole)
         && (!g_ascii_isalpha (whole[strlen (whole) - 1])
             || !g_ascii_isalpha (name[strlen (whole)]));
}

static gboolean
is_go_between (const PetriClass *klass)
{
  if (klass->loader == petri_boot_loader)
    for (gsize i = 0; i < G_N_ELEMENTS (go_betweens); i++)
      if (is_part_of (klass->name, go_betweens[i]))
        return TRUE;
  return (klass->flags & PETRI_CLASS_HIDDEN)
         || petri_class_extends_boot_class (klass, "java/lang/ClassLoader");
}

static gboolean
visit_frame (const PetriFrame *frame, gpointer data)
{
  Search *search = data;
  gboolean passes = is_go_between (frame->method->owner)
                    || (search->passes_driver_manager
                        && g_str_has_prefix (frame->method->owner->name, "java/sql/DriverManager"));

  if ((search->wants_top && frame->bci >= 0) || !passes)
    {
      search->caller = *frame;
      return FALSE;
    }
  search->wants_top = FALSE;
  search->called = frame->method;
  return TRUE;
}

static char *
dup_method_name (const PetriMethod *method)
{
  g_autofree char *owner = petri_class_dup_java_name (method->owner);
  return g_strdup_printf ("%s.%s", owner, method->name);
}

static char *
dup_reason (const Search *search)
{
  if (search->called != NULL && g_str_has_prefix (search->called->owner->name, SERVICE_LOADER))
    return g_strdup ("java.util.ServiceLoader");
  if (search->called != NULL)
    return dup_method_name (search->called);
  if (search->caller.method == NULL || search->caller.bci < 0)
    return g_strdup ("native code");

  guint8 opcode = petri_method_get_code (search->caller.method)->bytes[search->caller.bci];
  return g_strdup_printf ("the instruction %s", petri_opcodes[opcode].mnemonic);
}

/* Fills in the caller, its @loader, and a request's reason unless it has one. */
void
petri_find_caller (PetriThread *thread, PetriEntry *entry, PetriLoader **loader)
{
  /* When the VM itself acts, it does so for the instruction at the top. */
  Search search = { .wants_top = entry->search == PETRI_SEARCH_REQUEST,
                    .passes_driver_manager = entry->search == PETRI_SEARCH_DRIVERS };

  petri_vm.engine->walk_frames (thread, visit_frame, &search);
  if (entry->reason == NULL && entry->kind == PETRI_ENTRY_REQUEST)
    entry->reason = dup_reason (&search);

  PetriMethod *method = search.caller.method;
  *loader = method != NULL ? method->owner->loader : NULL;
  if (method == NULL)
    return;

  g_autofree char *name = dup_method_name (method);
  gint line = search.caller.bci >= 0 ? petri_method_get_line (method, search.caller.bci) : -1;
  g_autofree char *caller = line >= 0 ? g_strdup_printf ("%s:%d", name, line) : g_strdup (name);
  entry->caller = g_utf8_make_valid (caller, -1);
}
