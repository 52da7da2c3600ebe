/* Who is calling: the stack as caller-sensitive methods and the security manager see it. */
#include "stack.h"

#define CONTEXT "java/security/AccessControlContext"

/* The locals of AccessController.executePrivileged (action, context, caller). */
#define CONTEXT_LOCAL 1
#define CALLER_LOCAL 2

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

static gboolean
is_boot_method (const PetriMethod *method, const char *class_name, const char *name)
{
  return method->owner->loader == petri_boot_loader && g_str_equal (method->name, name)
         && g_str_equal (method->owner->name, class_name);
}

/* Reflection and method handles only pass a call on, and do not count as its caller. */
static gboolean
passes_call_on (const PetriMethod *method)
{
  return (method->marks & PETRI_MARK_LAMBDA_FORM) || method->linker != PETRI_LINKER_NONE
         || ((method->marks & PETRI_MARK_CALLER_SENSITIVE)
             && is_boot_method (method, "java/lang/reflect/Method", "invoke"))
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
  else if (!passes_call_on (frame->method))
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

static gboolean
add_context_class (const PetriFrame *frame, gpointer classes)
{
  if (!passes_call_on (frame->method) && !(frame->method->access & PETRI_ACC_NATIVE))
    g_ptr_array_add (classes, frame->method->owner);
  return TRUE;
}

PETRI_NATIVE (get_class_context)
{
  g_autoptr (GPtrArray) classes = g_ptr_array_new ();

  petri_vm.engine->walk_frames (thread, add_context_class, classes);
  return PETRI_REF (petri_reflect_classes (thread, (PetriClass **) classes->pdata, classes->len));
}

PETRI_NATIVES (security_manager, "java/lang/SecurityManager",
               { "getClassContext", get_class_context });

/* The protection domains on the stack, down to the newest doPrivileged (). They are gathered as
 * consecutive handles. */
typedef struct
{
  PetriThread *thread;
  PetriRef *privileged_context;
  PetriRef *domains;
  gsize domain_count;
  gboolean is_privileged;
} Domains;

static void
add_domain (Domains *self, PetriRef mirror)
{
  PetriRef domain = petri_get_ref (self->thread, mirror, &petri_mirror_protection_domain);

  for (gsize i = 0; i < self->domain_count; i++)
    if (self->domains[i] == domain)
      return;
  if (domain != PETRI_NULL)
    {
      petri_handle_new (self->thread, domain);
      self->domain_count++;
    }
}

static gboolean
is_privileged_frame (const PetriFrame *frame)
{
  return is_boot_method (frame->method, "java/security/AccessController", "executePrivileged");
}

static gboolean
add_frame_domain (const PetriFrame *frame, gpointer data)
{
  Domains *self = data;

  add_domain (self, petri_class_get_mirror (frame->method->owner));
  self->is_privileged = is_privileged_frame (frame);
  return !self->is_privileged;
}

static gboolean
stop_after_privileged_frame (const PetriFrame *frame, gpointer data)
{
  Domains *self = data;

  if (self->is_privileged)
    return FALSE;
  self->is_privileged = is_privileged_frame (frame);
  return TRUE;
}

static void
read_privileged_local (gint local, PetriRef ref, gpointer data)
{
  Domains *self = data;

  if (self->is_privileged && local == CONTEXT_LOCAL)
    *self->privileged_context = ref;
  else if (self->is_privileged && local == CALLER_LOCAL && ref != PETRI_NULL)
    add_domain (self, ref);
}

static PetriRef
make_domain_array (PetriThread *thread, const Domains *domains)
{
  static PetriKnownClass domain_class = { "java/security/ProtectionDomain" };

  if (domains->domain_count == 0)
    return PETRI_NULL;

  PetriRef array = petri_known_new_array (thread, &domain_class, (gint32) domains->domain_count);
  for (gsize i = 0; array != PETRI_NULL && i < domains->domain_count; i++)
    petri_array_store (thread, array, (gint32) i, domains->domains[i]);
  return array;
}

PETRI_NATIVE (get_stack_context)
{
  static PetriKnownClass context_class = { CONTEXT };
  static PetriKnownField domain_array = { CONTEXT, "context" },
                         privileged_context = { CONTEXT, "privilegedContext" },
                         is_privileged = { CONTEXT, "isPrivileged" },
                         is_authorized = { CONTEXT, "isAuthorized" };
  Domains found = { thread, petri_handle_new (thread, PETRI_NULL) };

  found.domains = thread->handle_top;
  petri_vm.engine->walk_frames (thread, add_frame_domain, &found);
  if (found.is_privileged)
    {
      found.is_privileged = FALSE;
      petri_vm.engine->walk_frame_refs (thread, stop_after_privileged_frame, read_privileged_local,
                                        &found);
      if (found.domain_count == 0 && *found.privileged_context == PETRI_NULL)
        return PETRI_VOID;
    }

  PetriRef *context = petri_new_instance_handle (thread, &context_class);
  if (context == NULL
      || !petri_fill_field (thread, context, &domain_array, make_domain_array (thread, &found)))
    return PETRI_VOID;
  petri_set_ref (thread, *context, &privileged_context, *found.privileged_context);
  PETRI_FIELD (guint8, *context, &is_privileged) = (guint8) found.is_privileged;
  PETRI_FIELD (guint8, *context, &is_authorized) = TRUE;
  return PETRI_REF (*context);
}

PETRI_NATIVE (get_inherited_context)
{
  static PetriKnownField inherited = { "java/lang/Thread", "inheritedAccessControlContext" };

  return PETRI_REF (petri_get_ref (thread, thread->object, &inherited));
}

PETRI_NATIVES (access_controller, "java/security/AccessController",
               { "getStackAccessControlContext", get_stack_context },
               { "getInheritedAccessControlContext", get_inherited_context },
               { "ensureMaterializedForStackWalk", petri_native_nothing });
