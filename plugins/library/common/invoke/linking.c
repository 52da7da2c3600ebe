/* Links invokedynamic, signature-polymorphic calls and dynamic constants, by asking the library's
 * MethodHandleNatives. Every helper here returns a handle, or NULL on failure. */
#include "member-names.h"

#define NATIVES "java/lang/invoke/MethodHandleNatives"
#define OBJECT "Ljava/lang/Object;"
#define CLASS "Ljava/lang/Class;"
#define STRING "Ljava/lang/String;"
#define MEMBER_NAME "Ljava/lang/invoke/MemberName;"

PetriMethodHandleLayout petri_invoke_layout;

static PetriRef *
hold (PetriThread *thread, PetriRef object)
{
  return petri_has_exception (thread) ? NULL : petri_handle_new (thread, object);
}

static PetriValue
mirror_of (const PetriClass *klass)
{
  return PETRI_REF (petri_class_get_mirror (klass));
}

static gboolean
check_access (PetriThread *thread, PetriClass *caller, PetriRef mirror)
{
  return petri_check_class_access (thread, petri_version_get_class (caller),
                                   petri_class_from_mirror (mirror), FALSE);
}

static PetriRef *
make_method_type (PetriThread *thread, PetriClass *caller, const char *descriptor)
{
  static PetriKnownMethod find = { NATIVES, "findMethodHandleType",
                                   "(" CLASS "[" CLASS ")Ljava/lang/invoke/MethodType;" };
  PetriRef *parameters = hold (thread, petri_reflect_parameter_types (thread, caller, descriptor));

  if (parameters == NULL)
    return NULL;

  for (gint32 i = 0; i < petri_array_get_length (*parameters); i++)
    if (!check_access (thread, caller, petri_array_load (thread, *parameters, i)))
      return NULL;

  PetriRef result = petri_reflect_return_type (thread, caller, descriptor);
  if (result == PETRI_NULL || !check_access (thread, caller, result))
    return NULL;
  return hold (thread,
               petri_call_known (thread, &find,
                                 PETRI_ARGUMENTS (PETRI_REF (result), PETRI_REF (*parameters)))
                   .ref);
}

/* A MethodType or a Class, as the descriptor is a method's or a field's. */
static PetriRef *
make_type (PetriThread *thread, PetriClass *caller, const char *descriptor)
{
  return descriptor[0] == '(' ? make_method_type (thread, caller, descriptor)
                              : hold (thread, petri_reflect_type (thread, caller, descriptor));
}

/* The name and the type that every upcall takes. */
typedef struct
{
  PetriRef *name;
  PetriRef *type;
} Signature;

static gboolean
make_signature (PetriThread *thread, PetriClass *caller, const char *name, const char *descriptor,
                Signature *signature)
{
  signature->type = make_type (thread, caller, descriptor);
  signature->name =
      signature->type != NULL ? hold (thread, petri_string_intern_text (thread, name)) : NULL;
  return signature->name != NULL;
}

static gboolean
check_kind_of_owner (PetriThread *thread, PetriClass *owner, PetriConstantTag tag)
{
  return tag == PETRI_CONSTANT_FIELD
         || petri_class_is_interface (owner) == (tag == PETRI_CONSTANT_INTERFACE_METHOD)
         || petri_throw_violation (thread, PETRI_CLASS_CHANGE_ERROR,
                                   (PetriViolation){ PETRI_VIOLATION_KIND_OF_CLASS, owner });
}

static PetriRef *
make_method_handle (PetriThread *thread, PetriClass *caller, guint index)
{
  static PetriKnownMethod link = { NATIVES, "linkMethodHandleConstant",
                                   "(" CLASS "I" CLASS STRING OBJECT
                                   ")Ljava/lang/invoke/MethodHandle;" };
  PetriMemberReference member = petri_pool_get_member (caller, index);
  PetriClass *owner = petri_resolve_class (thread, caller, member.class_index);
  Signature signature;

  if (owner == NULL || !check_kind_of_owner (thread, owner, member.referent_tag)
      || !petri_member_check_reference (thread, caller, owner, member)
      || !make_signature (thread, caller, member.name, member.descriptor, &signature))
    return NULL;
  return hold (thread, petri_call_known (
                           thread, &link,
                           PETRI_ARGUMENTS (mirror_of (caller), PETRI_INT (member.reference_kind),
                                            mirror_of (owner), PETRI_REF (*signature.name),
                                            PETRI_REF (*signature.type)))
                           .ref);
}

/* Any loadable constant, boxed if it is a number. */
static PetriRef
load_constant (PetriThread *thread, PetriClass *caller, guint index)
{
  static const PetriType number_types[] = { [PETRI_CONSTANT_INTEGER] = PETRI_TYPE_INT,
                                            [PETRI_CONSTANT_FLOAT] = PETRI_TYPE_FLOAT,
                                            [PETRI_CONSTANT_LONG] = PETRI_TYPE_LONG,
                                            [PETRI_CONSTANT_DOUBLE] = PETRI_TYPE_DOUBLE };
  PetriConstantTag tag = petri_pool_get_tag (caller, index);

  if (tag <= PETRI_CONSTANT_DOUBLE)
    return petri_box (thread, number_types[tag], petri_pool_get_number (caller, index));

  const PetriRef *slot = petri_resolve_constant (thread, caller, index);
  return slot != NULL ? *slot : PETRI_NULL;
}

/* The library takes null for no static arguments, a lone one as it is, or an Object[]. */
static PetriRef *
make_static_arguments (PetriThread *thread, PetriClass *caller, PetriBootstrapMethod bootstrap)
{
  if (bootstrap.argument_count == 0)
    return hold (thread, PETRI_NULL);

  PetriRef *array = petri_new_object_array_handle (thread, bootstrap.argument_count);
  if (array == NULL)
    return NULL;
  for (gsize i = 0; i < bootstrap.argument_count; i++)
    if (!petri_fill_element (
            thread, array, i,
            load_constant (thread, caller, petri_read_u16 (bootstrap.arguments + 2 * i))))
      return NULL;

  PetriRef first = petri_array_load (thread, *array, 0);
  if (bootstrap.argument_count == 1 && first != PETRI_NULL
      && !petri_class_is_array (petri_ref_get_class (first)))
    *array = first;
  return array;
}

/* @appendix_box is NULL for a dynamic constant. */
static PetriRef *
run_bootstrap (PetriThread *thread, PetriClass *caller, guint index, const PetriRef *appendix_box)
{
  PetriMemberReference site = petri_pool_get_member (caller, index);
  PetriBootstrapMethod bootstrap = petri_pool_get_bootstrap_method (caller, site.class_index);
  Signature signature;

  /* A dynamic constant may be among its own arguments. */
  if (!petri_check_stack (thread))
    return NULL;

  PetriRef *handle = hold (thread, load_constant (thread, caller, bootstrap.method_handle_index));
  if (handle == NULL || !make_signature (thread, caller, site.name, site.descriptor, &signature))
    return NULL;

  PetriRef *static_arguments = make_static_arguments (thread, caller, bootstrap);
  if (static_arguments == NULL)
    return NULL;
  PetriBootstrap call = { caller,           index,       handle, signature.name, signature.type,
                          static_arguments, appendix_box };
  return hold (thread, petri_jdk_run_bootstrap (thread, call));
}

/* Unpacks what the library answered for a call: a static method, and perhaps its appendix. */
static gboolean
accept_invoker (PetriThread *thread, PetriClass *caller, const PetriRef *member_name,
                const PetriRef *appendix_box, PetriCall *call)
{
  if (member_name == NULL)
    return FALSE;

  PetriMethod *invoker = petri_member_name_get_method (*member_name);
  if (!(invoker->owner->flags & PETRI_CLASS_PERMANENT)
      && petri_class_keep (thread, caller, petri_class_get_mirror (invoker->owner)) == NULL)
    return FALSE;

  PetriRef appendix = petri_array_load (thread, *appendix_box, 0);
  *call = (PetriCall){ PETRI_CALL_STATIC, invoker, invoker->owner };
  return appendix == PETRI_NULL
         || (call->appendix = petri_class_keep (thread, caller, appendix)) != NULL;
}

gboolean
petri_invoke_link_call_site (PetriThread *thread, PetriClass *caller, guint index, PetriCall *call)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *box = petri_new_object_array_handle (thread, 1);

  return box != NULL
         && accept_invoker (thread, caller, run_bootstrap (thread, caller, index, box), box, call);
}

static gboolean
link_adapter (PetriThread *thread, PetriClass *caller, PetriClass *owner, const char *name,
              const char *descriptor, PetriCall *call)
{
  static PetriKnownMethod link = { NATIVES, "linkMethod",
                                   "(" CLASS "I" CLASS STRING OBJECT "[" OBJECT ")" MEMBER_NAME };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *box = petri_new_object_array_handle (thread, 1);
  Signature signature;

  if (box == NULL || !make_signature (thread, caller, name, descriptor, &signature))
    return FALSE;

  PetriValue invoker = petri_call_known (
      thread, &link,
      PETRI_ARGUMENTS (mirror_of (caller), PETRI_INT (PETRI_REF_INVOKE_VIRTUAL), mirror_of (owner),
                       PETRI_REF (*signature.name), PETRI_REF (*signature.type), PETRI_REF (*box)));
  return accept_invoker (thread, caller, hold (thread, invoker.ref), box, call);
}

gboolean
petri_invoke_link_polymorphic (PetriThread *thread, PetriClass *caller, const char *descriptor,
                               PetriCall *call)
{
  const PetriMethod *declared = call->method;
  PetriMethod *linker = petri_find_linker_method (declared->owner, declared->name, descriptor);

  if (linker != NULL)
    {
      call->method = linker;
      call->kind = linker->access & PETRI_ACC_STATIC ? PETRI_CALL_STATIC : PETRI_CALL_DIRECT;
      return TRUE;
    }
  if (caller == NULL)
    return petri_throw (thread, "java/lang/NoSuchMethodError", "%s%s", declared->name, descriptor);
  return link_adapter (thread, caller, declared->owner, declared->name, descriptor, call);
}

gboolean
petri_invoke_link_constant (PetriThread *thread, PetriClass *caller, guint index, PetriRef *result)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriConstantTag tag = petri_pool_get_tag (caller, index);
  const PetriRef *constant;

  if (tag == PETRI_CONSTANT_METHOD_TYPE)
    constant = make_method_type (thread, caller, petri_pool_get_text (caller, index));
  else if (tag == PETRI_CONSTANT_METHOD_HANDLE)
    constant = make_method_handle (thread, caller, index);
  else
    constant = run_bootstrap (thread, caller, index, NULL);

  if (constant != NULL)
    *result = *constant;
  return constant != NULL;
}

gboolean
petri_invoke_start (PetriThread *thread)
{
  static PetriKnownClass lambda_form = { "java/lang/invoke/LambdaForm" };
  static PetriKnownClass member_name = { "java/lang/invoke/MemberName" };
  static PetriKnownField form = { "java/lang/invoke/MethodHandle", "form" };
  static PetriKnownField vmentry = { "java/lang/invoke/LambdaForm", "vmentry" };

  if (!petri_known_class (thread, &lambda_form) || !petri_known_class (thread, &member_name))
    return FALSE;
  petri_invoke_layout =
      (PetriMethodHandleLayout){ petri_known_offset (&form), petri_known_offset (&vmentry),
                                 petri_known_offset (&petri_member_name_target) };
  return TRUE;
}
