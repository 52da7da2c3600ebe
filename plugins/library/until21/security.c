/* What the security manager needs: signers, and the protection domains on the stack. */
#include "stack/stack.h"

#include <petri/compound-objects.h>

#define CONTEXT "java/security/AccessControlContext"

/* The locals of AccessController.executePrivileged (action, context, caller). */
#define CONTEXT_LOCAL 1
#define CALLER_LOCAL 2

PETRI_INJECT (class, "java/lang/Class", { "protectionDomain", "Ljava/lang/Object;" },
              { "signers", "[Ljava/lang/Object;" });

static PetriKnownField signers_field = { "java/lang/Class", "signers" };

PETRI_NATIVE (get_signers)
{
  PetriRef signers = petri_get_ref (thread, arguments[0].ref, &signers_field);

  return signers != PETRI_NULL ? PETRI_REF (petri_heap_clone (thread, signers)) : PETRI_VOID;
}

PETRI_NATIVE (set_signers)
{
  PetriClass *klass = petri_class_from_mirror (arguments[0].ref);

  if (!petri_class_is_array (klass) && !petri_class_is_primitive (klass))
    petri_set_ref (thread, arguments[0].ref, &signers_field, arguments[1].ref);
  return PETRI_VOID;
}

PETRI_NATIVE (get_protection_domain)
{
  return PETRI_REF (petri_get_ref (thread, arguments[0].ref, &petri_jdk.protection_domain));
}

PETRI_NATIVES (class, "java/lang/Class", { "getSigners", get_signers },
               { "setSigners", set_signers }, { "getProtectionDomain0", get_protection_domain });

static gboolean
add_context_class (const PetriFrame *frame, gpointer classes)
{
  if (!petri_method_passes_call_on (frame->method) && !(frame->method->access & PETRI_ACC_NATIVE))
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
  PetriRef domain = petri_get_ref (self->thread, mirror, &petri_jdk.protection_domain);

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
  return petri_is_boot_method (frame->method, "java/security/AccessController",
                               "executePrivileged");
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
               { "getProtectionDomain", get_protection_domain },
               { "ensureMaterializedForStackWalk", petri_native_nothing });
