/* jdk.internal.reflect.ConstantPool, through which the library parses annotations. Each native
 * gets the pool object, the mirror of the pool's class, and an index. */
#include "agents.h"
#include "reflection.h"

#define POOL "jdk/internal/reflect/ConstantPool"
#define TAG(name) (1u << PETRI_CONSTANT_##name)
#define METHOD_TAGS (TAG (METHOD) | TAG (INTERFACE_METHOD))
#define MEMBER_TAGS (METHOD_TAGS | TAG (FIELD))

typedef struct
{
  PetriClass *klass;
  guint index;
} Entry;

static gboolean
find_entry (PetriThread *thread, const PetriValue *arguments, guint32 tags, Entry *entry)
{
  *entry = (Entry){ petri_class_from_mirror (arguments[1].ref), (guint) arguments[2].i };
  if (entry->klass->version != NULL)
    petri_agent_hooks.find_annotation_constant (&entry->klass, &entry->index);
  if (entry->index == 0 || entry->index >= petri_pool_get_count (entry->klass))
    return petri_throw (thread, "java/lang/IllegalArgumentException",
                        "Constant pool index out of bounds");
  return (tags >> petri_pool_get_tag (entry->klass, entry->index) & 1)
         || petri_throw (thread, "java/lang/IllegalArgumentException",
                         "Wrong type at constant pool index");
}

PETRI_NATIVE (get_size)
{
  return PETRI_INT (petri_pool_get_count (petri_class_from_mirror (arguments[1].ref)));
}

PETRI_NATIVE (get_tag)
{
  Entry entry;

  if (!find_entry (thread, arguments, G_MAXUINT32, &entry))
    return PETRI_VOID;
  return PETRI_INT (petri_pool_get_tag (entry.klass, entry.index));
}

static PetriValue
get_number (PetriThread *thread, const PetriValue *arguments, guint32 tag)
{
  Entry entry;

  return find_entry (thread, arguments, tag, &entry)
             ? petri_pool_get_number (entry.klass, entry.index)
             : PETRI_VOID;
}

PETRI_NATIVE (get_int)
{
  return get_number (thread, arguments, TAG (INTEGER));
}

PETRI_NATIVE (get_long)
{
  return get_number (thread, arguments, TAG (LONG));
}

PETRI_NATIVE (get_float)
{
  return get_number (thread, arguments, TAG (FLOAT));
}

PETRI_NATIVE (get_double)
{
  return get_number (thread, arguments, TAG (DOUBLE));
}

static PetriValue
get_text (PetriThread *thread, const PetriValue *arguments, guint32 tag)
{
  Entry entry;

  if (!find_entry (thread, arguments, tag, &entry))
    return PETRI_VOID;
  return PETRI_REF (
      petri_string_intern_text (thread, petri_pool_get_text (entry.klass, entry.index)));
}

PETRI_NATIVE (get_string)
{
  return get_text (thread, arguments, TAG (STRING));
}

PETRI_NATIVE (get_utf8)
{
  return get_text (thread, arguments, TAG (UTF8));
}

/* Each getter of a class or a member has a twin, "...IfLoaded0", that loads nothing. */
static PetriClass *
find_class (PetriThread *thread, const PetriMethod *getter, PetriClass *klass, guint index)
{
  if (!g_str_has_suffix (getter->name, "IfLoaded0"))
    return petri_resolve_class (thread, klass, index);
  return petri_loader_find_loaded (klass->loader, petri_pool_get_text (klass, index));
}

PETRI_NATIVE (get_class)
{
  Entry entry;

  if (!find_entry (thread, arguments, TAG (CLASS), &entry))
    return PETRI_VOID;
  return PETRI_REF (petri_mirror_or_null (find_class (thread, method, entry.klass, entry.index)));
}

static PetriValue
get_member (PetriThread *thread, const PetriMethod *getter, const PetriValue *arguments,
            guint32 tags)
{
  Entry entry;

  if (!find_entry (thread, arguments, tags, &entry))
    return PETRI_VOID;

  PetriMemberReference member = petri_pool_get_member (entry.klass, entry.index);
  PetriClass *owner = find_class (thread, getter, entry.klass, member.class_index);
  if (owner == NULL)
    return PETRI_VOID;

  PetriField *field = petri_class_find_field (owner, member.name, member.descriptor);
  PetriMethod *method = petri_class_find_method (owner, member.name, member.descriptor);
  if (field != NULL)
    return PETRI_REF (petri_reflect_field (thread, field));
  if (method != NULL)
    return PETRI_REF (petri_reflect_method (thread, method));
  return PETRI_THROW ("java/lang/RuntimeException", "Unable to look up %s in target class",
                      member.name);
}

PETRI_NATIVE (get_field)
{
  return get_member (thread, method, arguments, TAG (FIELD));
}

PETRI_NATIVE (get_method)
{
  return get_member (thread, method, arguments, METHOD_TAGS);
}

PETRI_NATIVE (get_class_index)
{
  Entry entry;

  if (!find_entry (thread, arguments, MEMBER_TAGS, &entry))
    return PETRI_VOID;
  return PETRI_INT (petri_pool_get_member (entry.klass, entry.index).class_index);
}

/* Core keeps a member's name and descriptor, so any entry that has both will do. */
PETRI_NATIVE (get_name_and_type_index)
{
  Entry entry;

  if (!find_entry (thread, arguments, MEMBER_TAGS | TAG (INVOKE_DYNAMIC), &entry))
    return PETRI_VOID;

  PetriMemberReference wanted = petri_pool_get_member (entry.klass, entry.index);
  for (guint index = 1;; index++)
    if (petri_pool_get_tag (entry.klass, index) == PETRI_CONSTANT_NAME_AND_TYPE)
      {
        PetriMemberReference found = petri_pool_get_member (entry.klass, index);

        if (found.name == wanted.name && found.descriptor == wanted.descriptor)
          return PETRI_INT (index);
      }
}

/* The class's name, if the entry has one, then the member's name and descriptor. */
static PetriValue
get_parts (PetriThread *thread, const PetriValue *arguments, guint32 tags)
{
  Entry entry;

  if (!find_entry (thread, arguments, tags, &entry))
    return PETRI_VOID;

  PetriMemberReference member = petri_pool_get_member (entry.klass, entry.index);
  gboolean has_class = tags == MEMBER_TAGS;
  const char *parts[] = { has_class ? petri_pool_get_text (entry.klass, member.class_index) : NULL,
                          member.name, member.descriptor, NULL };
  return PETRI_REF (petri_string_array_new (thread, parts + !has_class));
}

PETRI_NATIVE (get_member_parts)
{
  return get_parts (thread, arguments, MEMBER_TAGS);
}

PETRI_NATIVE (get_name_and_type)
{
  return get_parts (thread, arguments, TAG (NAME_AND_TYPE));
}

PETRI_NATIVES (pool, POOL, { "getSize0", get_size }, { "getTagAt0", get_tag },
               { "getIntAt0", get_int }, { "getLongAt0", get_long }, { "getFloatAt0", get_float },
               { "getDoubleAt0", get_double }, { "getStringAt0", get_string },
               { "getUTF8At0", get_utf8 }, { "getClassAt0", get_class },
               { "getClassAtIfLoaded0", get_class }, { "getFieldAt0", get_field },
               { "getFieldAtIfLoaded0", get_field }, { "getMethodAt0", get_method },
               { "getMethodAtIfLoaded0", get_method }, { "getClassRefIndexAt0", get_class_index },
               { "getNameAndTypeRefIndexAt0", get_name_and_type_index },
               { "getMemberRefInfoAt0", get_member_parts },
               { "getNameAndTypeRefInfoAt0", get_name_and_type });

PETRI_NATIVE (get_constant_pool)
{
  static PetriKnownClass pool_class = { POOL };
  static PetriKnownField pool_mirror = { POOL, "constantPoolOop" };
  PetriClass *klass = petri_class_from_mirror (arguments[0].ref);

  if (petri_class_is_array (klass) || petri_class_is_primitive (klass))
    return PETRI_VOID;

  PetriRef pool = petri_known_new (thread, &pool_class);
  if (pool != PETRI_NULL)
    petri_set_ref (thread, pool, &pool_mirror, arguments[0].ref);
  return PETRI_REF (pool);
}

PETRI_NATIVES (class, "java/lang/Class", { "getConstantPool", get_constant_pool });
