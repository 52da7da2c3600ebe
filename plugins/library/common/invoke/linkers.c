/* The signature-polymorphic methods that engines implement, which the library calls linkers. Each
 * name and descriptor has a method of its own. */
#include "member-names.h"

/* linkToNative is an ordinary native method, whose body the library supplies. */
static const char *const linker_names[] = {
  [PETRI_LINKER_NONE] = "linkToNative",     [PETRI_LINKER_INVOKE_BASIC] = "invokeBasic",
  [PETRI_LINKER_STATIC] = "linkToStatic",   [PETRI_LINKER_SPECIAL] = "linkToSpecial",
  [PETRI_LINKER_VIRTUAL] = "linkToVirtual", [PETRI_LINKER_INTERFACE] = "linkToInterface",
};

static GMutex lock;
static GHashTable *linkers[G_N_ELEMENTS (linker_names)]; /* by descriptor */

static PetriMethod *
new_linker_method (PetriClass *owner, PetriLinker linker, const char *descriptor)
{
  PetriMethod *method = PETRI_CLASS_NEW (owner, PetriMethod, 1);

  *method = (PetriMethod){
    .entry = petri_vm.engine->initial_entry,
    .owner = owner,
    .name = petri_symbol_intern (linker_names[linker]),
    .table_index = PETRI_NO_TABLE_INDEX,
    .access = PETRI_ACC_NATIVE | PETRI_ACC_SYNTHETIC | PETRI_ACC_FINAL
              | (linker != PETRI_LINKER_INVOKE_BASIC ? PETRI_ACC_STATIC : 0),
    .marks = PETRI_MARK_HIDDEN,
    .linker = linker,
  };
  petri_method_set_descriptor (method, petri_symbol_intern (descriptor));
  return method;
}

static PetriMethod *
get_linker_method (PetriClass *method_handle_class, PetriLinker linker, const char *descriptor)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (linkers[linker] == NULL)
    linkers[linker] = g_hash_table_new (g_str_hash, g_str_equal);

  PetriMethod *method = g_hash_table_lookup (linkers[linker], descriptor);
  if (method == NULL)
    {
      method = new_linker_method (method_handle_class, linker, descriptor);
      g_hash_table_insert (linkers[linker], (gpointer) method->descriptor, method);
    }
  return method;
}

PetriMethod *
petri_find_linker_method (PetriClass *owner, const char *name, const char *descriptor)
{
  for (gsize linker = 0; linker < G_N_ELEMENTS (linker_names); linker++)
    if (g_str_equal (name, linker_names[linker]))
      return get_linker_method (owner, linker, descriptor);
  return NULL;
}
