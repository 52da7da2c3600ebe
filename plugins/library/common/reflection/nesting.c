/* How classes relate in source code: inner and enclosing classes, nests and sealed hierarchies. */
#include "reflection.h"

#define VISIBILITY (PETRI_ACC_PUBLIC | PETRI_ACC_PRIVATE | PETRI_ACC_PROTECTED)

/* An entry of the InnerClasses attribute. */
typedef struct
{
  guint16 inner_index;
  guint16 outer_index;
  guint16 name_index;
  guint16 access;
} InnerClass;

static PetriReader
list_inner_classes (PetriClass *klass)
{
  PetriReader entries = petri_reader_open (petri_class_get_attribute (klass, "InnerClasses"));

  petri_reader_u16 (&entries);
  return entries;
}

static gboolean
take_inner_class (PetriReader *entries, InnerClass *entry)
{
  if (petri_reader_get_remaining (entries) == 0)
    return FALSE;
  entry->inner_index = petri_reader_u16 (entries);
  entry->outer_index = petri_reader_u16 (entries);
  entry->name_index = petri_reader_u16 (entries);
  entry->access = petri_reader_u16 (entries);
  return TRUE;
}

static gboolean
names_class (PetriClass *pool, guint index, const PetriClass *klass)
{
  return petri_pool_find_text (pool, index, PETRI_CONSTANT_CLASS) == klass->name;
}

/* What @holder's attribute says of @inner. */
static gboolean
find_inner_class (PetriClass *holder, const PetriClass *inner, InnerClass *entry)
{
  PetriReader entries = list_inner_classes (holder);

  while (take_inner_class (&entries, entry))
    if (names_class (holder, entry->inner_index, inner))
      return TRUE;
  return FALSE;
}

static guint
compute_modifiers (PetriClass *klass)
{
  PetriClass *element = petri_class_get_element_class (klass);
  InnerClass entry;

  if (petri_class_is_primitive (element))
    return PETRI_ACC_PUBLIC | PETRI_ACC_ABSTRACT | PETRI_ACC_FINAL;

  guint access = find_inner_class (element, element, &entry) ? entry.access : element->access;
  if (element != klass)
    return (access & VISIBILITY) | PETRI_ACC_ABSTRACT | PETRI_ACC_FINAL;
  return access & PETRI_CLASS_MODIFIERS & ~PETRI_ACC_SUPER;
}

/* Class.isEnum () asks often, and the answer takes a search. */
guint
petri_reflect_modifiers (PetriClass *klass)
{
  if (klass->modifiers == 0)
    klass->modifiers = compute_modifiers (klass) | PETRI_MODIFIERS_KNOWN;
  return klass->modifiers & ~PETRI_MODIFIERS_KNOWN;
}

PETRI_NATIVE (get_modifiers)
{
  return PETRI_INT (petri_reflect_modifiers (petri_class_from_mirror (arguments[0].ref)));
}

PETRI_NATIVE (get_declaring_class)
{
  PetriClass *klass = petri_class_get_version (petri_class_from_mirror (arguments[0].ref));
  InnerClass entry;

  if (!find_inner_class (klass, klass, &entry) || entry.outer_index == 0)
    return PETRI_VOID;

  PetriClass *outer = petri_resolve_class (thread, klass, entry.outer_index);
  PetriClass *newest = outer != NULL ? petri_class_get_version (outer) : NULL;
  if (outer == NULL || (klass->flags & PETRI_CLASS_HIDDEN)
      || (find_inner_class (newest, klass, &entry)
          && names_class (newest, entry.outer_index, outer)))
    return PETRI_REF (petri_mirror_or_null (outer));

  g_autofree char *outer_name = petri_class_dup_java_name (outer);
  g_autofree char *inner_name = petri_class_dup_java_name (klass);
  return PETRI_THROW ("java/lang/IncompatibleClassChangeError",
                      "%s and %s disagree on InnerClasses attribute", outer_name, inner_name);
}

PETRI_NATIVE (get_simple_binary_name)
{
  PetriClass *klass = petri_class_get_version (petri_class_from_mirror (arguments[0].ref));
  InnerClass entry;

  if (!find_inner_class (klass, klass, &entry))
    return PETRI_VOID;
  return PETRI_REF (petri_string_intern_text (
      thread, petri_pool_find_text (klass, entry.name_index, PETRI_CONSTANT_UTF8)));
}

static PetriValue
reflect_list (PetriThread *thread, const GPtrArray *classes)
{
  return PETRI_REF (petri_reflect_classes (thread, (PetriClass **) classes->pdata, classes->len));
}

PETRI_NATIVE (get_declared_classes)
{
  PetriClass *klass = petri_class_get_version (petri_class_from_mirror (arguments[0].ref));
  PetriReader entries = list_inner_classes (klass);
  g_autoptr (GPtrArray) members = g_ptr_array_new ();
  InnerClass entry;

  while (take_inner_class (&entries, &entry))
    if (names_class (klass, entry.outer_index, klass))
      {
        PetriClass *inner = petri_resolve_class (thread, klass, entry.inner_index);

        if (inner == NULL)
          return PETRI_VOID;
        g_ptr_array_add (members, inner);
      }
  return reflect_list (thread, members);
}

/* The enclosing class, and the name and descriptor of the enclosing method if there is one. */
PETRI_NATIVE (get_enclosing_method)
{
  PetriClass *klass = petri_class_get_version (petri_class_from_mirror (arguments[0].ref));
  PetriReader attribute = petri_reader_open (petri_class_get_attribute (klass, "EnclosingMethod"));
  guint class_index = petri_reader_u16 (&attribute);
  guint method_index = petri_reader_u16 (&attribute);
  PetriMemberReference member = { 0 };

  if (class_index == 0)
    return PETRI_VOID;
  if (method_index != 0)
    member = petri_pool_get_member (klass, method_index);

  PetriRef *parts = petri_new_object_array_handle (thread, 3);
  gboolean filled =
      parts != NULL
      && petri_fill_element (
          thread, parts, 0, petri_mirror_or_null (petri_resolve_class (thread, klass, class_index)))
      && petri_fill_element (thread, parts, 1, petri_string_new (thread, member.name))
      && petri_fill_element (thread, parts, 2, petri_string_new (thread, member.descriptor));
  return filled ? PETRI_REF (*parts) : PETRI_VOID;
}

/* Adds to @classes those of the attribute's list that can be loaded. Only an error of the VM
 * itself is a failure. */
static gboolean
add_loadable (PetriThread *thread, PetriClass *klass, PetriBytes attribute, GPtrArray *classes)
{
  static PetriKnownClass vm_error = { "java/lang/VirtualMachineError" };
  PetriReader list = petri_reader_open (attribute);

  for (guint count = petri_reader_u16 (&list); count > 0; count--)
    {
      PetriClass *listed = petri_resolve_class (thread, klass, petri_reader_u16 (&list));

      if (listed != NULL)
        g_ptr_array_add (classes, listed);
      else if (petri_is_instance (thread->exception, &vm_error))
        return FALSE;
      else
        petri_take_exception (thread);
    }
  return TRUE;
}

PETRI_NATIVE (get_permitted_subclasses)
{
  PetriClass *klass = petri_class_from_mirror (arguments[0].ref);
  PetriBytes list = petri_class_get_attribute (klass, "PermittedSubclasses");
  g_autoptr (GPtrArray) permitted = g_ptr_array_new ();

  if (list.data == NULL || !add_loadable (thread, klass, list, permitted))
    return PETRI_VOID;
  return reflect_list (thread, permitted);
}

static PetriClass *
get_host_of_mirror (PetriThread *thread, PetriRef mirror)
{
  return petri_class_get_nest_host (thread, petri_class_from_mirror (mirror));
}

PETRI_NATIVE (get_nest_host)
{
  return PETRI_REF (petri_mirror_or_null (get_host_of_mirror (thread, arguments[0].ref)));
}

PETRI_NATIVE (get_nest_members)
{
  PetriClass *host = get_host_of_mirror (thread, arguments[0].ref);
  g_autoptr (GPtrArray) listed = g_ptr_array_new ();
  g_autoptr (GPtrArray) members = g_ptr_array_new ();

  if (host == NULL
      || !add_loadable (thread, host, petri_class_get_attribute (host, "NestMembers"), listed))
    return PETRI_VOID;

  g_ptr_array_add (members, host);
  for (guint i = 0; i < listed->len; i++)
    {
      PetriClass *claimed_host = petri_class_get_nest_host (thread, listed->pdata[i]);

      if (claimed_host == NULL)
        return PETRI_VOID;
      if (claimed_host == host)
        g_ptr_array_add (members, listed->pdata[i]);
    }
  return reflect_list (thread, members);
}

PETRI_NATIVES (class, "java/lang/Class", { "getModifiers", get_modifiers },
               { "getDeclaringClass0", get_declaring_class },
               { "getSimpleBinaryName0", get_simple_binary_name },
               { "getDeclaredClasses0", get_declared_classes },
               { "getEnclosingMethod0", get_enclosing_method },
               { "getPermittedSubclasses0", get_permitted_subclasses },
               { "getNestHost0", get_nest_host }, { "getNestMembers0", get_nest_members });

PETRI_NATIVE (are_nest_mates)
{
  PetriClass *host = get_host_of_mirror (thread, arguments[0].ref);

  return PETRI_BOOLEAN (host != NULL && host == get_host_of_mirror (thread, arguments[1].ref));
}

PETRI_NATIVE (get_class_access_flags)
{
  PetriClass *klass = petri_class_from_mirror (arguments[0].ref);

  return PETRI_INT (petri_class_is_primitive (klass) ? compute_modifiers (klass)
                                                     : klass->access & PETRI_CLASS_MODIFIERS);
}

PETRI_NATIVES (reflection, "jdk/internal/reflect/Reflection", { "areNestMates", are_nest_mates },
               { "getClassAccessFlags", get_class_access_flags });
PETRI_NATIVES (raw_flags, "java/lang/Class", { "getClassAccessFlagsRaw0", get_class_access_flags });
