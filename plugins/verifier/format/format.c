/* The format of a class and its members (JVMS 4.1, 4.5 and 4.6). */
#include "format.h"
#include "format-private.h"

#define VISIBILITY (PETRI_ACC_PUBLIC | PETRI_ACC_PRIVATE | PETRI_ACC_PROTECTED)

/* What must be unique: a member, or with no descriptor, an interface. */
typedef struct
{
  PetriBytes name;
  PetriBytes descriptor;
} Identity;

gboolean
petri_format_fail (PetriFormat *self, const char *format, ...)
{
  if (self->fault != NULL)
    return FALSE;

  va_list arguments;
  va_start (arguments, format);
  g_autofree char *fault = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  self->fault = g_strdup_printf ("%s in class file %s", fault, self->name);
  return FALSE;
}

gboolean
petri_format_is_sound (PetriFormat *self, const PetriReader *reader)
{
  if (reader->failed && self->fault == NULL)
    self->fault = g_strdup ("Truncated class file");
  return !reader->failed;
}

static gboolean
is_interface (const PetriFormat *self)
{
  return (self->access & PETRI_ACC_INTERFACE) != 0;
}

/* Flags that had no meaning before @version were not forbidden either. */
static guint
since (const PetriFormat *self, guint version, guint flags)
{
  return self->version >= version ? flags : 0;
}

static gboolean
are_legal_class_flags (const PetriFormat *self, guint access)
{
  if (access & PETRI_ACC_INTERFACE)
    return ((access & PETRI_ACC_ABSTRACT) || self->version < PETRI_JAVA_6)
           && !(access
                & (PETRI_ACC_FINAL | since (self, PETRI_JAVA_5, PETRI_ACC_SUPER | PETRI_ACC_ENUM)));
  return !(access & since (self, PETRI_JAVA_5, PETRI_ACC_ANNOTATION))
         && !((access & PETRI_ACC_ABSTRACT) && (access & PETRI_ACC_FINAL));
}

gboolean
petri_format_check_class_flags (PetriFormat *self, guint access)
{
  self->is_module = (access & since (self, PETRI_JAVA_9, PETRI_ACC_MODULE)) != 0;
  return (!self->is_module && are_legal_class_flags (self, access))
         || petri_format_fail (self, "Illegal class modifiers 0x%X", access);
}

static gboolean
has_one_visibility (guint access)
{
  return __builtin_popcount (access & VISIBILITY) <= 1;
}

static gboolean
are_legal_field_flags (const PetriFormat *self, guint access)
{
  const guint constant = PETRI_ACC_PUBLIC | PETRI_ACC_STATIC | PETRI_ACC_FINAL;

  if (is_interface (self)
      && ((access & constant) != constant
          || (access & (PETRI_ACC_TRANSIENT | since (self, PETRI_JAVA_5, PETRI_ACC_ENUM)))))
    return FALSE;
  return has_one_visibility (access)
         && !((access & PETRI_ACC_FINAL) && (access & PETRI_ACC_VOLATILE));
}

static gboolean
are_legal_method_flags (const PetriFormat *self, guint access, gboolean is_constructor)
{
  guint forbidden = 0;

  if (access & PETRI_ACC_ABSTRACT)
    forbidden |= PETRI_ACC_PRIVATE | PETRI_ACC_STATIC | PETRI_ACC_FINAL | PETRI_ACC_NATIVE
                 | (since (self, PETRI_JAVA_5, PETRI_ACC_SYNCHRONIZED | PETRI_ACC_STRICT)
                    & ~since (self, PETRI_JAVA_17, PETRI_ACC_STRICT));
  if (is_constructor)
    forbidden |= PETRI_ACC_STATIC | PETRI_ACC_FINAL | PETRI_ACC_SYNCHRONIZED | PETRI_ACC_NATIVE
                 | PETRI_ACC_ABSTRACT | since (self, PETRI_JAVA_5, PETRI_ACC_BRIDGE);
  if (is_interface (self))
    {
      forbidden |= PETRI_ACC_PROTECTED | PETRI_ACC_FINAL | PETRI_ACC_NATIVE
                   | since (self, PETRI_JAVA_5, PETRI_ACC_SYNCHRONIZED);
      if (is_constructor || !(access & VISIBILITY)
          || (self->version < PETRI_JAVA_8 && !(access & PETRI_ACC_ABSTRACT)))
        return FALSE;
    }
  return has_one_visibility (access) && !(access & forbidden);
}

static gboolean
check_field (PetriFormat *self, guint name, guint descriptor)
{
  return petri_format_check_text (self, name, PETRI_FORM_FIELD_NAME)
         && petri_format_check_text (self, descriptor, PETRI_FORM_FIELD_DESCRIPTOR)
         && (are_legal_field_flags (self, self->member_access)
             || petri_format_fail (self, "Illegal field modifiers 0x%X", self->member_access));
}

static gboolean
check_method (PetriFormat *self, guint name, guint descriptor)
{
  if (!petri_format_check_method_texts (self, name, descriptor))
    return FALSE;

  PetriBytes text = petri_format_get_text (self, name);
  guint access = self->member_access;
  if (petri_bytes_equal_text (text, "<clinit>"))
    {
      self->member_access = PETRI_ACC_STATIC;
      return (access & PETRI_ACC_STATIC) || self->version < PETRI_JAVA_7
             || petri_format_fail (self, "Method <clinit> is not static");
    }
  if (!(access & PETRI_ACC_STATIC) && self->argument_slots[descriptor] == PETRI_MAX_ARGUMENT_SLOTS)
    return petri_format_fail (self, "Too many arguments in method signature");
  return are_legal_method_flags (self, access, text.data[0] == '<')
         || petri_format_fail (self, "Method %.*s has illegal modifiers 0x%X", (int) text.length,
                               text.data, access);
}

static int
compare_bytes (PetriBytes first, PetriBytes second)
{
  if (first.length != second.length)
    return first.length < second.length ? -1 : 1;
  return first.data == second.data ? 0 : memcmp (first.data, second.data, first.length);
}

static int
compare_identities (gconstpointer first, gconstpointer second)
{
  const Identity *a = first;
  const Identity *b = second;
  int order = compare_bytes (a->name, b->name);

  return order != 0 ? order : compare_bytes (a->descriptor, b->descriptor);
}

static gboolean
check_unique (PetriFormat *self, Identity *identities, guint count, const char *kind)
{
  if (count > 1)
    qsort (identities, count, sizeof (Identity), compare_identities);
  for (guint i = 1; i < count; i++)
    if (compare_identities (&identities[i - 1], &identities[i]) == 0)
      return petri_format_fail (self, "Duplicate %s name \"%.*s\"", kind,
                                (int) identities[i].name.length, identities[i].name.data);
  return TRUE;
}

static gboolean
check_members (PetriFormat *self, PetriReader *reader, PetriPlace place)
{
  guint count = petri_reader_u16 (reader);
  g_autofree Identity *identities = g_new (Identity, count);

  for (guint i = 0; i < count; i++)
    {
      self->member_access = petri_reader_u16 (reader);
      guint name = petri_reader_u16 (reader);
      guint descriptor = self->descriptor_index = petri_reader_u16 (reader);
      if (!petri_format_is_sound (self, reader)
          || !(place == PETRI_IN_FIELD ? check_field : check_method) (self, name, descriptor)
          || !petri_format_check_attributes (self, reader, place))
        return FALSE;
      identities[i] = (Identity){ petri_format_get_text (self, name),
                                  petri_format_get_text (self, descriptor) };
    }
  return check_unique (self, identities, count, place == PETRI_IN_FIELD ? "field" : "method");
}

/* Reads the index of a class that is no array. */
static gboolean
read_class_name (PetriFormat *self, PetriReader *reader, const char *role, PetriBytes *name)
{
  guint index = petri_reader_u16 (reader);

  if (petri_format_get_tag (self, index) == PETRI_CONSTANT_CLASS)
    {
      *name = petri_format_get_text (self, index);
      if (name->data[0] != '[')
        return TRUE;
    }
  if (petri_format_is_sound (self, reader))
    petri_format_fail (self, "Invalid %s index %u", role, index);
  return FALSE;
}

static gboolean
check_interfaces (PetriFormat *self, PetriReader *reader)
{
  guint count = petri_reader_u16 (reader);
  g_autofree Identity *identities = g_new0 (Identity, count);

  for (guint i = 0; i < count; i++)
    if (!read_class_name (self, reader, "interface", &identities[i].name))
      return FALSE;
  return check_unique (self, identities, count, "interface");
}

static gboolean
check_header (PetriFormat *self, PetriReader *reader)
{
  PetriBytes name;
  PetriBytes super_name;

  self->access = petri_reader_u16 (reader);
  if (!petri_format_check_class_flags (self, self->access)
      || !read_class_name (self, reader, "this class", &name))
    return FALSE;
  if (petri_bytes_equal_text (name, "java/lang/Object"))
    {
      petri_reader_u16 (reader);
      return TRUE;
    }
  return read_class_name (self, reader, "superclass", &super_name)
         && (!is_interface (self) || petri_bytes_equal_text (super_name, "java/lang/Object")
             || petri_format_fail (self, "Interfaces must have java.lang.Object as superclass"));
}

static void
check_file (PetriFormat *self)
{
  PetriReader reader = petri_reader_open (self->file);

  petri_reader_take (&reader, 6);
  self->version = petri_reader_u16 (&reader);
  if (!petri_format_is_sound (self, &reader) || !petri_format_check_pool (self, &reader)
      || !check_header (self, &reader) || !check_interfaces (self, &reader)
      || !check_members (self, &reader, PETRI_IN_FIELD)
      || !check_members (self, &reader, PETRI_IN_METHOD)
      || !petri_format_check_attributes (self, &reader, PETRI_IN_CLASS))
    return;
  if (self->bootstraps_needed > self->bootstrap_count)
    petri_format_fail (self, "Missing bootstrap method %u", self->bootstraps_needed - 1);
  if (petri_reader_get_remaining (&reader) > 0)
    petri_format_fail (self, "Extra bytes at the end");
}

char *
petri_format_check (PetriBytes file, const char *name, gboolean *is_module)
{
  PetriFormat self = { .file = file, .name = name };

  check_file (&self);
  g_free (self.offsets);
  g_free (self.proven_forms);
  g_free (self.argument_slots);
  *is_module = self.is_module;
  return self.fault;
}
