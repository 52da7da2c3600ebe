/* The class-file parser. It stays within the file and checks what it reads itself; the full format
 * checks, which trusted classes are spared, are the verifier's. */
#include "classes-private.h"

#include <petri/symbols.h>

#define MAGIC 0xcafebabe

/* Those that JVMS 4.1 assigns to a class. The other bits are to be ignored. */
#define CLASS_FLAGS 0x7631

static guint32
get_offset (const PetriClass *klass, const PetriReader *reader)
{
  return (guint32) (reader->next - petri_class_get_file (klass).data);
}

/* Where the type at @descriptor ends, or NULL if there is none. */
static const char *
skip_type (const char *descriptor)
{
  while (*descriptor == '[')
    descriptor++;
  switch (*descriptor)
    {
    case 'L':
      descriptor = strchr (descriptor, ';');
      return descriptor != NULL ? descriptor + 1 : NULL;
    case 'Z':
    case 'B':
    case 'C':
    case 'S':
    case 'I':
    case 'J':
    case 'F':
    case 'D':
      return descriptor + 1;
    default:
      return NULL;
    }
}

gboolean
petri_method_set_descriptor (PetriMethod *self, const char *descriptor)
{
  /* A linker takes a receiver beside any method type's parameters. */
  const guint max_slots = PETRI_MAX_ARGUMENT_SLOTS + (self->linker != PETRI_LINKER_NONE);
  PetriType types[PETRI_MAX_ARGUMENT_SLOTS + 2];
  guint count = 0;
  guint slots = self->access & PETRI_ACC_STATIC ? 0 : 1;
  const char *next = descriptor;

  if (*next++ != '(')
    return FALSE;
  while (*next != ')')
    {
      types[count] = petri_descriptor_get_type (next);
      slots += petri_type_get_slots (types[count++]);
      next = skip_type (next);
      if (next == NULL || slots > max_slots)
        return FALSE;
    }
  self->descriptor = descriptor;
  self->argument_slots = slots;
  self->return_type = petri_descriptor_get_type (next + 1);
  types[count++] = 0;
  self->parameter_types = memcpy (count <= sizeof self->few_parameter_types
                                      ? self->few_parameter_types
                                      : PETRI_CLASS_NEW (self->owner, PetriType, count),
                                  types, count);
  return self->return_type == PETRI_TYPE_VOID || skip_type (next + 1) != NULL;
}

static guint
count_injected (const PetriInjectedField *fields)
{
  guint count = 0;

  while (fields != NULL && fields[count].name != NULL)
    count++;
  return count;
}

static void
inject_fields (PetriClass *klass, const PetriInjectedField *fields)
{
  for (; fields != NULL && fields->name != NULL; fields++)
    klass->fields[klass->field_count++] = (PetriField){
      .owner = klass,
      .name = petri_symbol_intern (fields->name),
      .descriptor = petri_symbol_intern (fields->descriptor),
      .access = PETRI_ACC_PRIVATE | PETRI_ACC_SYNTHETIC,
      .marks = PETRI_MARK_INJECTED,
      .type = petri_descriptor_get_type (fields->descriptor),
    };
}

static gboolean
parse_field (PetriClass *klass, PetriReader *reader, PetriField *field)
{
  field->owner = klass;
  field->access = petri_reader_u16 (reader);
  field->name = petri_pool_get_symbol (klass, petri_reader_u16 (reader));
  field->descriptor = petri_pool_get_symbol (klass, petri_reader_u16 (reader));
  field->attributes_offset = get_offset (klass, reader);
  petri_attributes_skip (reader);
  if (field->name == NULL || field->descriptor == NULL || skip_type (field->descriptor) == NULL)
    return FALSE;
  field->type = petri_descriptor_get_type (field->descriptor);
  return TRUE;
}

static gboolean
parse_fields (PetriClass *klass, PetriReader *reader)
{
  const PetriInjectedField *from_core = NULL;
  const PetriInjectedField *from_library = NULL;
  guint count = petri_reader_u16 (reader);

  if (klass->loader == petri_boot_loader && !(klass->flags & PETRI_CLASS_HIDDEN))
    {
      from_core = petri_mirrors_get_injected_fields (klass->name);
      from_library = petri_vm.library->loading->get_injected_fields (klass->name);
    }
  klass->fields = PETRI_CLASS_NEW (
      klass, PetriField, count + count_injected (from_core) + count_injected (from_library));
  for (; klass->field_count < count; klass->field_count++)
    if (!parse_field (klass, reader, &klass->fields[klass->field_count]))
      return FALSE;
  inject_fields (klass, from_core);
  inject_fields (klass, from_library);
  return TRUE;
}

static gboolean
parse_method (PetriClass *klass, PetriReader *reader, PetriMethod *method)
{
  method->entry = petri_vm.engine->initial_entry;
  method->owner = klass;
  method->table_index = PETRI_NO_TABLE_INDEX;
  method->access = petri_reader_u16 (reader);
  method->name = petri_pool_get_symbol (klass, petri_reader_u16 (reader));
  const char *descriptor = petri_pool_get_symbol (klass, petri_reader_u16 (reader));
  method->attributes_offset = get_offset (klass, reader);
  petri_attributes_skip (reader);

  /* An initialiser's other flags mean nothing. */
  if (method->name == petri_symbols.initialiser)
    method->access = PETRI_ACC_STATIC | (method->access & PETRI_ACC_STRICT);
  return method->name != NULL && descriptor != NULL
         && petri_method_set_descriptor (method, descriptor);
}

static gboolean
parse_methods (PetriClass *klass, PetriReader *reader)
{
  guint count = petri_reader_u16 (reader);

  klass->methods = PETRI_CLASS_NEW (klass, PetriMethod, count);
  for (; klass->method_count < count; klass->method_count++)
    if (!parse_method (klass, reader, &klass->methods[klass->method_count]))
      return FALSE;
  petri_class_index_methods (klass);
  return TRUE;
}

static gboolean
parse_body (PetriClass *klass, PetriReader *reader)
{
  PetriClassRecord *record = petri_class_get_record (klass);

  if (!petri_pool_parse (klass, reader))
    return FALSE;
  klass->access = petri_reader_u16 (reader) & CLASS_FLAGS;
  if (petri_class_is_interface (klass))
    klass->access |= PETRI_ACC_ABSTRACT; /* old compilers left it out */
  record->this_index = petri_reader_u16 (reader);
  klass->name = petri_pool_get_class_name (klass, record->this_index);
  if (klass->name == NULL || klass->name[0] == '[')
    return FALSE;
  record->resolved[record->this_index] = klass;

  record->supertypes_offset = get_offset (klass, reader);
  petri_reader_take (reader, 2);
  petri_reader_take (reader, 2 * petri_reader_u16 (reader));
  if (!parse_fields (klass, reader) || !parse_methods (klass, reader))
    return FALSE;
  record->attributes_offset = get_offset (klass, reader);
  petri_attributes_skip (reader);
  return !reader->failed && petri_reader_get_remaining (reader) == 0;
}

/* Fills in all that the file alone tells. @expected_name, which may be NULL, is for messages. */
gboolean
petri_class_parse (PetriThread *thread, PetriClass *self, const char *expected_name)
{
  const char *name = expected_name != NULL ? expected_name : "<Unknown>";
  PetriReader reader = petri_reader_open (petri_class_get_file (self));
  guint32 magic = petri_reader_u32 (&reader);

  self->minor_version = petri_reader_u16 (&reader);
  self->major_version = petri_reader_u16 (&reader);
  if (reader.failed)
    return petri_throw (thread, PETRI_CLASS_FORMAT_ERROR, "Truncated class file");
  if (magic != MAGIC)
    return petri_throw (thread, PETRI_CLASS_FORMAT_ERROR,
                        "Incompatible magic value %u in class file %s", magic, name);
  if (!petri_vm.library->loading->check_version (thread, name, self->major_version,
                                                 self->minor_version))
    return FALSE;

  const PetriVerifier *verifier = petri_get_verifier (self->loader);
  if (verifier != NULL && !verifier->check_format (thread, petri_class_get_file (self), name))
    return FALSE;

  if (parse_body (self, &reader))
    return TRUE;
  if (reader.failed)
    return petri_throw (thread, PETRI_CLASS_FORMAT_ERROR, "Truncated class file");
  return petri_throw (thread, PETRI_CLASS_FORMAT_ERROR,
                      "Malformed data before offset %u in class file %s",
                      get_offset (self, &reader), name);
}
