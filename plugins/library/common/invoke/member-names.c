/* The natives of MethodHandleNatives, most of which resolve and describe MemberNames. */
#include "member-names.h"

#define MEMBER_NAME "java/lang/invoke/MemberName"
#define METHOD_HANDLE "java/lang/invoke/MethodHandle"
#define METHOD_TYPE "java/lang/invoke/MethodType"

/* MemberName.flags, above the modifiers. */
#define IS_METHOD 0x10000
#define IS_CONSTRUCTOR 0x20000
#define IS_FIELD 0x40000
#define IS_CALLER_SENSITIVE 0x100000
#define IS_TRUSTED_FINAL 0x200000
#define KIND_SHIFT 24

/* The lookup mode of publicLookup (), whose lookup class has no bearing on the result. */
#define UNCONDITIONAL_LOOKUP 0x20

PETRI_INJECT (member_name, MEMBER_NAME, { "target", "J" });

PetriKnownField petri_member_name_target = { MEMBER_NAME, "target" };
static PetriKnownField member_class = { MEMBER_NAME, "clazz" };
static PetriKnownField member_name = { MEMBER_NAME, "name" };
static PetriKnownField member_type = { MEMBER_NAME, "type" };
static PetriKnownField member_flags = { MEMBER_NAME, "flags" };

static const guint8 call_opcodes[16] = {
  [PETRI_REF_INVOKE_VIRTUAL] = PETRI_OP_INVOKEVIRTUAL,
  [PETRI_REF_INVOKE_STATIC] = PETRI_OP_INVOKESTATIC,
  [PETRI_REF_INVOKE_SPECIAL] = PETRI_OP_INVOKESPECIAL,
  [PETRI_REF_NEW_INVOKE_SPECIAL] = PETRI_OP_INVOKESPECIAL,
  [PETRI_REF_INVOKE_INTERFACE] = PETRI_OP_INVOKEINTERFACE,
};

static gboolean
is_field (PetriRef self)
{
  return (PETRI_FIELD (gint32, self, &member_flags) & IS_FIELD) != 0;
}

static PetriReferenceKind
get_kind (PetriRef self)
{
  return PETRI_FIELD (gint32, self, &member_flags) >> KIND_SHIFT & 0xf;
}

static PetriField *
get_field (PetriRef self)
{
  return PETRI_FIELD (PetriField *, self, &petri_member_name_target);
}

static void
fill (PetriThread *thread, PetriRef self, const PetriClass *klass, gpointer target, guint32 flags)
{
  petri_set_ref (thread, self, &member_class, petri_class_get_mirror (klass));
  PETRI_FIELD (gpointer, self, &petri_member_name_target) = target;
  PETRI_FIELD (guint32, self, &member_flags) = flags;
}

static PetriReferenceKind
choose_kind (const PetriMethod *method, const PetriClass *named_class, gboolean dispatches)
{
  if (method->access & PETRI_ACC_STATIC)
    return PETRI_REF_INVOKE_STATIC;
  if (!dispatches || method->name[0] == '<'
      || (method->access & (PETRI_ACC_PRIVATE | PETRI_ACC_FINAL))
      || (method->owner->access & PETRI_ACC_FINAL))
    return PETRI_REF_INVOKE_SPECIAL;
  if (petri_class_is_interface (method->owner) && petri_class_is_interface (named_class))
    return PETRI_REF_INVOKE_INTERFACE;
  return PETRI_REF_INVOKE_VIRTUAL;
}

static void
set_method (PetriThread *thread, PetriRef self, PetriMethod *method, PetriClass *named_class,
            gboolean dispatches)
{
  PetriReferenceKind kind = choose_kind (method, named_class, dispatches);
  guint32 flags = (method->access & PETRI_METHOD_MODIFIERS) | kind << KIND_SHIFT
                  | (g_str_equal (method->name, "<init>") ? IS_CONSTRUCTOR : IS_METHOD)
                  | (method->marks & PETRI_MARK_CALLER_SENSITIVE ? IS_CALLER_SENSITIVE : 0);

  /* The library takes a virtual method to be a class's, even one inherited from an interface. */
  gboolean is_inherited =
      kind == PETRI_REF_INVOKE_VIRTUAL && petri_class_is_interface (method->owner);
  fill (thread, self, is_inherited ? named_class : method->owner, method, flags);
}

void
petri_member_name_set_method (PetriThread *thread, PetriRef self, PetriMethod *method)
{
  set_method (thread, self, method, method->owner, TRUE);
}

static void
set_field (PetriThread *thread, PetriRef self, PetriField *field, gboolean is_setter)
{
  guint32 kind = field->access & PETRI_ACC_STATIC ? PETRI_REF_GET_STATIC : PETRI_REF_GET_FIELD;

  if (is_setter)
    kind += PETRI_REF_PUT_FIELD - PETRI_REF_GET_FIELD;
  fill (thread, self, field->owner, field,
        (field->access & PETRI_FIELD_MODIFIERS) | IS_FIELD | kind << KIND_SHIFT
            | (petri_field_is_trusted_final (field) ? IS_TRUSTED_FINAL : 0));
}

/* From a Field, Method or Constructor. */
PETRI_NATIVE (init)
{
  static PetriKnownClass field_class = { "java/lang/reflect/Field" };

  if (petri_is_instance (arguments[1].ref, &field_class))
    {
      set_field (thread, arguments[0].ref, petri_field_from_reflected (thread, arguments[1].ref),
                 FALSE);
      return PETRI_VOID;
    }

  PetriMethod *target = petri_method_from_reflected (thread, arguments[1].ref);
  if (petri_find_polymorphic_method (target->owner, target->name) == NULL)
    petri_member_name_set_method (thread, arguments[0].ref, target);
  return PETRI_VOID;
}

static void
fill_if_null (PetriThread *thread, const PetriRef *self, PetriKnownField *field, const char *text)
{
  if (!petri_has_exception (thread) && petri_get_ref (thread, *self, field) == PETRI_NULL)
    petri_fill_field (thread, self, field, petri_string_intern_text (thread, text));
}

/* Gives a resolved MemberName its name and type. The library accepts a descriptor as a type. */
PETRI_NATIVE (expand)
{
  const PetriRef *self = &arguments[0].ref;
  const PetriField *field = get_field (*self);
  const PetriMethod *target = petri_member_name_get_method (*self);
  gboolean names_field = is_field (*self);

  if (target == NULL)
    return PETRI_THROW ("java/lang/InternalError", "nothing to expand");
  fill_if_null (thread, self, &member_name, names_field ? field->name : target->name);
  fill_if_null (thread, self, &member_type, names_field ? field->descriptor : target->descriptor);
  return PETRI_VOID;
}

static void
append_descriptor (GString *text, PetriRef mirror)
{
  const PetriClass *klass = petri_class_from_mirror (mirror);

  if (petri_class_is_primitive (klass))
    g_string_append_c (text, klass->primitive_type);
  else if (petri_class_is_array (klass))
    g_string_append (text, klass->name);
  else
    g_string_append_c (g_string_append (g_string_append_c (text, 'L'), klass->name), ';');
}

/* @type is a Class, a MethodType or already a descriptor. */
static char *
dup_descriptor (PetriThread *thread, PetriRef type)
{
  static PetriKnownField return_type = { METHOD_TYPE, "rtype" };
  static PetriKnownField parameter_types = { METHOD_TYPE, "ptypes" };

  if (petri_ref_get_class (type) == petri_base_classes.string)
    return petri_string_dup_text (thread, type);

  GString *text = g_string_new (NULL);
  if (petri_ref_get_class (type) != petri_base_classes.class)
    {
      PetriRef parameters = petri_get_ref (thread, type, &parameter_types);

      g_string_append_c (text, '(');
      for (gint32 i = 0; i < petri_array_get_length (parameters); i++)
        append_descriptor (text, petri_array_load (thread, parameters, i));
      g_string_append_c (text, ')');
      type = petri_get_ref (thread, type, &return_type);
    }
  append_descriptor (text, type);
  return g_string_free (text, FALSE);
}

typedef struct
{
  const PetriRef *self;
  PetriClass *user; /* NULL for no checks */
  PetriClass *named_class;
  const char *name;
  const char *descriptor;
} Request;

/* The library itself checks access to a field, and whether it is static. */
static PetriField *
find_field (PetriThread *thread, PetriClass *klass, const char *name, const char *descriptor)
{
  PetriField *field = petri_class_find_field (klass, name, descriptor);

  if (field != NULL && !(field->marks & PETRI_MARK_INJECTED))
    return field;
  petri_throw (thread, "java/lang/NoSuchFieldError", "%s", name);
  return NULL;
}

static gboolean
resolve_field (PetriThread *thread, const Request *request)
{
  PetriField *field = find_field (thread, request->named_class, request->name, request->descriptor);

  if (field == NULL)
    return FALSE;
  set_field (thread, *request->self, field, get_kind (*request->self) >= PETRI_REF_PUT_FIELD);
  return TRUE;
}

/* Of the signature-polymorphic methods, only the linkers exist as methods. */
static gboolean
resolve_linker (PetriThread *thread, const Request *request)
{
  PetriMethod *linker =
      petri_find_linker_method (request->named_class, request->name, request->descriptor);

  if (linker == NULL)
    return petri_throw (thread, "java/lang/NoSuchMethodError", "method resolution failed");
  set_method (thread, *request->self, linker, request->named_class, FALSE);
  return TRUE;
}

static gboolean
resolve_method (PetriThread *thread, const Request *request)
{
  guint8 opcode = call_opcodes[get_kind (*request->self)];
  PetriCall call;

  if (petri_find_polymorphic_method (request->named_class, request->name) != NULL)
    return resolve_linker (thread, request);
  if (!petri_link_call (thread, request->user, request->named_class, request->name,
                        request->descriptor, opcode, &call))
    return FALSE;
  set_method (thread, *request->self, call.method, request->named_class,
              opcode != PETRI_OP_INVOKESPECIAL);
  return TRUE;
}

gboolean
petri_member_check_reference (PetriThread *thread, PetriClass *user, PetriClass *named_class,
                              PetriMemberReference member)
{
  PetriCall call;

  if (member.referent_tag == PETRI_CONSTANT_FIELD)
    return find_field (thread, named_class, member.name, member.descriptor) != NULL;
  return petri_find_polymorphic_method (named_class, member.name) != NULL
         || petri_link_call (thread, user, named_class, member.name, member.descriptor,
                             call_opcodes[member.reference_kind], &call);
}

static gboolean
resolve_member (PetriThread *thread, const PetriRef *self, PetriClass *user)
{
  PetriRef mirror = petri_get_ref (thread, *self, &member_class);
  PetriRef type = petri_get_ref (thread, *self, &member_type);
  g_autofree char *name =
      petri_string_dup_text (thread, petri_get_ref (thread, *self, &member_name));

  if (mirror == PETRI_NULL || type == PETRI_NULL || name == NULL)
    return petri_throw (thread, "java/lang/IllegalArgumentException", "nothing to resolve");

  g_autofree char *descriptor = dup_descriptor (thread, type);
  Request request = { self, user, petri_class_from_mirror (mirror), name, descriptor };

  if (petri_class_is_primitive (request.named_class) || g_str_equal (name, "<clinit>"))
    return petri_throw (
        thread, is_field (*self) ? "java/lang/NoSuchFieldError" : "java/lang/NoSuchMethodError",
        "%s", name);
  return petri_class_link (thread, request.named_class)
         && (is_field (*self) ? resolve_field (thread, &request)
                              : resolve_method (thread, &request));
}

/* The arguments are the MemberName, the caller, the lookup mode, and whether to fail quietly. */
PETRI_NATIVE (resolve)
{
  static PetriKnownClass linkage_error = { "java/lang/LinkageError" };
  gboolean is_checked = arguments[1].ref != PETRI_NULL && !(arguments[2].i & UNCONDITIONAL_LOOKUP);

  if (petri_member_name_get_method (arguments[0].ref) != NULL
      || resolve_member (thread, &arguments[0].ref,
                         is_checked ? petri_class_from_mirror (arguments[1].ref) : NULL))
    return PETRI_REF (arguments[0].ref);
  if (arguments[3].i && petri_is_instance (thread->exception, &linkage_error))
    petri_take_exception (thread);
  return PETRI_VOID;
}

PETRI_NATIVE (get_field_offset)
{
  return PETRI_LONG (get_field (arguments[0].ref)->offset);
}

PETRI_NATIVE (get_static_field_base)
{
  return PETRI_REF (*get_field (arguments[0].ref)->owner->statics);
}

/* For the library's assertions: an index that is negative unless there is dispatch or a field,
 * and the field's class or the MemberName. */
PETRI_NATIVE (get_member_vm_info)
{
  const PetriRef *self = &arguments[0].ref;
  PetriReferenceKind kind = get_kind (*self);
  gint64 index = -1;

  if (is_field (*self))
    index = get_field (*self)->offset;
  else if (kind == PETRI_REF_INVOKE_VIRTUAL || kind == PETRI_REF_INVOKE_INTERFACE)
    index = MAX (petri_member_name_get_method (*self)->table_index, 0);

  PetriRef *info = petri_new_object_array_handle (thread, 2);
  if (info == NULL
      || !petri_fill_element (thread, info, 0,
                              petri_box (thread, PETRI_TYPE_LONG, PETRI_LONG (index))))
    return PETRI_VOID;
  petri_array_store (thread, *info, 1,
                     is_field (*self) ? petri_get_ref (thread, *self, &member_class) : *self);
  return PETRI_REF (*info);
}

PETRI_NATIVE (set_call_site_target)
{
  static PetriKnownField target = { "java/lang/invoke/CallSite", "target" };

  petri_set_ref (thread, arguments[0].ref, &target, arguments[1].ref);
  __atomic_thread_fence (__ATOMIC_SEQ_CST);
  if (petri_vm.engine->call_site_changed != NULL)
    petri_vm.engine->call_site_changed (thread, arguments[0].ref);
  return PETRI_VOID;
}

PETRI_NATIVES (natives, "java/lang/invoke/MethodHandleNatives", { "init", init },
               { "expand", expand }, { "resolve", resolve },
               { "objectFieldOffset", get_field_offset }, { "staticFieldOffset", get_field_offset },
               { "staticFieldBase", get_static_field_base },
               { "getMemberVMInfo", get_member_vm_info },
               { "setCallSiteTargetNormal", set_call_site_target },
               { "setCallSiteTargetVolatile", set_call_site_target },
               { "clearCallSiteContext", petri_native_nothing },
               { "getNamedCon", petri_native_nothing });

PETRI_NATIVE (refuse_reflective_call)
{
  return PETRI_THROW ("java/lang/UnsupportedOperationException",
                      "MethodHandle.%s cannot be invoked reflectively", method->name);
}

PETRI_NATIVES (method_handle, METHOD_HANDLE, { "invoke", refuse_reflective_call },
               { "invokeExact", refuse_reflective_call });
