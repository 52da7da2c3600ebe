/* Who is calling: the stack as caller-sensitive methods and the security manager see it. */
#include "stack.h"

PetriVirtualStacks petri_virtual_stacks;

static gboolean
append_frame (const PetriFrame *frame, gpointer frames)
{
  if (frame->method->linker == PETRI_LINKER_NONE)
    g_array_append_vals (frames, frame, 1);
  return TRUE;
}

GArray *
petri_stack_list_frames (PetriThread *thread)
{
  GArray *frames = g_array_sized_new (FALSE, FALSE, sizeof (PetriFrame), 32);

  petri_vm.engine->walk_frames (thread, append_frame, frames);
  return frames;
}

gboolean
petri_is_boot_method (const PetriMethod *method, const char *class_name, const char *name)
{
  return method->owner->loader == petri_boot_loader && g_str_equal (method->name, name)
         && g_str_equal (method->owner->name, class_name);
}

/* Reflection and method handles only pass a call on, and do not count as its caller. */
gboolean
petri_method_passes_call_on (const PetriMethod *method)
{
  return (method->marks & PETRI_MARK_LAMBDA_FORM) || method->linker != PETRI_LINKER_NONE
         || ((method->marks & PETRI_MARK_CALLER_SENSITIVE)
             && petri_is_boot_method (method, "java/lang/reflect/Method", "invoke"))
         || ((method->owner->loader == petri_boot_loader
              || (method->owner->flags & PETRI_CLASS_UNCHECKED))
             && method->owner->super != petri_base_classes.object
             && petri_class_extends_boot_class (method->owner,
                                                "jdk/internal/reflect/MethodAccessorImpl"));
}

typedef struct
{
  guint frames_to_skip;
  PetriClass *found;
} Search;

static gboolean
find_caller (const PetriFrame *frame, gpointer data)
{
  Search *search = data;

  if (search->frames_to_skip > 0)
    search->frames_to_skip--;
  else if (!petri_method_passes_call_on (frame->method))
    search->found = frame->method->owner;
  return search->found == NULL;
}

PETRI_NATIVE (get_caller_class)
{
  /* This method, and the one that wants to know. */
  Search search = { .frames_to_skip = 2 };

  petri_vm.engine->walk_frames (thread, find_caller, &search);
  return PETRI_REF (petri_mirror_or_null (search.found));
}

PETRI_NATIVES (reflection, "jdk/internal/reflect/Reflection",
               { "getCallerClass", get_caller_class });

static gboolean
find_user_class (const PetriFrame *frame, gpointer data)
{
  PetriClass *klass = frame->method->owner;

  /* Reflection's generated accessors have loaders of their own. */
  if (klass->loader->is_privileged || (klass->flags & PETRI_CLASS_UNCHECKED))
    return TRUE;
  *(PetriClass **) data = klass;
  return FALSE;
}

PETRI_NATIVE (get_latest_user_loader)
{
  PetriClass *found = NULL;

  petri_vm.engine->walk_frames (thread, find_user_class, &found);
  return found != NULL ? PETRI_REF (petri_loader_get_object (found->loader)) : PETRI_VOID;
}

PETRI_NATIVES (vm, "jdk/internal/misc/VM", { "latestUserDefinedLoader0", get_latest_user_loader });
