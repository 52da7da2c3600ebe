/* What an agent may ask about a method's code: its bytes, its lines and its variables. */
#include "facts.h"
#include <petri/bytecode.h>

#define LINE_ENTRY_SIZE 4
#define VARIABLE_ENTRY_SIZE 10

#define REQUIRE_NOT_NATIVE(method) \
  PETRI_JVMTI_REQUIRE (!((method)->access & PETRI_ACC_NATIVE), NATIVE_METHOD)

/* An abstract method's is empty. */
static PetriCode
get_code (PetriMethod *method)
{
  const PetriCode *code = petri_method_get_code (method);

  return code != NULL ? *code : (PetriCode){ 0 };
}

static jvmtiError
get_max_locals (jvmtiEnv *env, jmethodID id, jint *count)
{
  PETRI_JVMTI_ENTER_METHOD (self, thread, method);
  REQUIRE_NOT_NATIVE (method);
  PETRI_JVMTI_ANSWER (count, get_code (method).max_locals);
}

static jvmtiError
get_arguments_size (jvmtiEnv *env, jmethodID id, jint *count)
{
  PETRI_JVMTI_ENTER_METHOD (self, thread, method);
  REQUIRE_NOT_NATIVE (method);
  PETRI_JVMTI_ANSWER (count, method->argument_slots);
}

static jvmtiError
get_method_location (jvmtiEnv *env, jmethodID id, jlocation *first, jlocation *last)
{
  PETRI_JVMTI_ENTER_METHOD (self, thread, method);
  REQUIRE_NOT_NATIVE (method);
  PETRI_JVMTI_REQUIRE (first != NULL && last != NULL, NULL_POINTER);
  *last = (jlocation) get_code (method).length - 1;
  *first = MIN (0, *last);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
get_bytecodes (jvmtiEnv *env, jmethodID id, jint *length, unsigned char **bytes)
{
  PETRI_JVMTI_ENTER_METHOD (self, thread, method);
  PETRI_JVMTI_NEED (self, can_get_bytecodes);
  REQUIRE_NOT_NATIVE (method);
  PETRI_JVMTI_REQUIRE (length != NULL && bytes != NULL, NULL_POINTER);
  PetriCode code = get_code (method);

  *length = (jint) code.length;
  *bytes = g_memdup2 (code.bytes, code.length);
  return JVMTI_ERROR_NONE;
}

/* The entries of all the code's tables called @name, since there may be several; NULL for none. */
static GPtrArray *
list_entries (PetriMethod *method, const char *name, guint entry_size)
{
  PetriReader reader = petri_method_open_code_attributes (method);
  GPtrArray *entries = NULL;

  for (guint count = petri_reader_u16 (&reader); count > 0 && !reader.failed; count--)
    {
      PetriBytes its_name =
          petri_pool_get_utf8 (petri_method_get_version (method), petri_reader_u16 (&reader));
      PetriBytes table = petri_reader_take (&reader, petri_reader_u32 (&reader));

      if (!petri_bytes_equal_text (its_name, name))
        continue;
      entries = entries ?: g_ptr_array_new ();
      for (guint at = sizeof (guint16); at + entry_size <= table.length; at += entry_size)
        g_ptr_array_add (entries, (gpointer) (table.data + at));
    }
  return entries;
}

static jvmtiError
get_line_number_table (jvmtiEnv *env, jmethodID id, jint *count, jvmtiLineNumberEntry **table)
{
  PETRI_JVMTI_ENTER_METHOD (self, thread, method);
  PETRI_JVMTI_NEED (self, can_get_line_numbers);
  REQUIRE_NOT_NATIVE (method);
  PETRI_JVMTI_REQUIRE (count != NULL && table != NULL, NULL_POINTER);
  g_autoptr (GPtrArray) entries = list_entries (method, "LineNumberTable", LINE_ENTRY_SIZE);

  PETRI_JVMTI_REQUIRE (entries != NULL && entries->len > 0, ABSENT_INFORMATION);
  *count = (jint) entries->len;
  *table = g_new (jvmtiLineNumberEntry, entries->len);
  for (guint i = 0; i < entries->len; i++)
    {
      const guint8 *entry = entries->pdata[i];

      (*table)[i] = (jvmtiLineNumberEntry){ petri_read_u16 (entry), petri_read_u16 (entry + 2) };
    }
  return JVMTI_ERROR_NONE;
}

/* An entry has the start, the length, the name, the type and the slot, in two bytes each. Its
 * generic type is in the entry of another table that differs only in the type. */
static jvmtiLocalVariableEntry
describe_variable (PetriClass *owner, const guint8 *entry, const GPtrArray *generics)
{
  jvmtiLocalVariableEntry variable = {
    .start_location = petri_read_u16 (entry),
    .length = petri_read_u16 (entry + 2),
    .name = petri_jvmti_dup_attribute_text (owner, (PetriBytes){ entry + 4, 2 }),
    .signature = petri_jvmti_dup_attribute_text (owner, (PetriBytes){ entry + 6, 2 }),
    .slot = petri_read_u16 (entry + 8),
  };

  for (guint i = 0; generics != NULL && i < generics->len && !variable.generic_signature; i++)
    {
      const guint8 *other = generics->pdata[i];

      if (memcmp (other, entry, 6) == 0 && petri_read_u16 (other + 8) == variable.slot)
        variable.generic_signature =
            petri_jvmti_dup_attribute_text (owner, (PetriBytes){ other + 6, 2 });
    }
  return variable;
}

static jvmtiError
get_local_variable_table (jvmtiEnv *env, jmethodID id, jint *count, jvmtiLocalVariableEntry **table)
{
  PETRI_JVMTI_ENTER_METHOD (self, thread, method);
  PETRI_JVMTI_NEED (self, can_access_local_variables);
  REQUIRE_NOT_NATIVE (method);
  PETRI_JVMTI_REQUIRE (count != NULL && table != NULL, NULL_POINTER);
  g_autoptr (GPtrArray) entries = list_entries (method, "LocalVariableTable", VARIABLE_ENTRY_SIZE);
  g_autoptr (GPtrArray) generics =
      list_entries (method, "LocalVariableTypeTable", VARIABLE_ENTRY_SIZE);

  /* Compilers leave an empty table out, so the other methods tell whether one was asked for. */
  gboolean is_known = entries != NULL;
  for (guint i = 0; !is_known && i < method->owner->method_count; i++)
    is_known =
        petri_method_get_code_attribute (&method->owner->methods[i], "LocalVariableTable").data
        != NULL;
  PETRI_JVMTI_REQUIRE (is_known, ABSENT_INFORMATION);

  *count = entries != NULL ? (jint) entries->len : 0;
  *table = g_new (jvmtiLocalVariableEntry, *count);
  for (jint i = 0; i < *count; i++)
    (*table)[i] =
        describe_variable (petri_method_get_version (method), entries->pdata[i], generics);
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  table->GetMaxLocals = get_max_locals;
  table->GetArgumentsSize = get_arguments_size;
  table->GetMethodLocation = get_method_location;
  table->GetBytecodes = get_bytecodes;
  table->GetLineNumberTable = get_line_number_table;
  table->GetLocalVariableTable = get_local_variable_table;
}

const PetriJvmtiArea petri_jvmti_code_area = {
  start, { .named = { .can_get_bytecodes = 1, .can_get_line_numbers = 1 } }
};
