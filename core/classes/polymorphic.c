/* Signature-polymorphic methods (JVMS 2.9.3). Engines implement the linkers among them; the class
 * library supplies an adapter for each call of the others. */
#include "classes-private.h"

#include <petri/symbols.h>

static const char *const linker_names[] = {
  [PETRI_LINKER_INVOKE_BASIC] = "invokeBasic",  [PETRI_LINKER_STATIC] = "linkToStatic",
  [PETRI_LINKER_SPECIAL] = "linkToSpecial",     [PETRI_LINKER_VIRTUAL] = "linkToVirtual",
  [PETRI_LINKER_INTERFACE] = "linkToInterface",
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

PetriMethod *
petri_get_linker_method (PetriClass *method_handle_class, PetriLinker linker,
                         const char *descriptor)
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

/* The declaration, if @name is a signature-polymorphic method's in @klass. */
PetriMethod *
petri_find_polymorphic_method (PetriClass *klass, const char *name)
{
  const guint16 flags = PETRI_ACC_NATIVE | PETRI_ACC_VARARGS;

  if (klass->loader != petri_boot_loader
      || !(g_str_equal (klass->name, "java/lang/invoke/MethodHandle")
           || g_str_equal (klass->name, "java/lang/invoke/VarHandle")))
    return NULL;

  PetriMethod *method = petri_class_get_declared_method (klass, petri_symbol_find (name), NULL);
  return method != NULL && (method->access & flags) == flags ? method : NULL;
}

gboolean
petri_call_set_adapter (PetriThread *thread, PetriClass *user, PetriMethod *adapter,
                        PetriRef appendix, PetriCall *call)
{
  if (adapter == NULL)
    return FALSE;
  *call = (PetriCall){ PETRI_CALL_STATIC, adapter, adapter->owner };
  return appendix == PETRI_NULL
         || (call->appendix = petri_class_keep (thread, user, appendix)) != NULL;
}

gboolean
petri_link_polymorphic_call (PetriThread *thread, PetriClass *user, PetriMethod *declared,
                             const char *descriptor, PetriCall *call)
{
  for (gsize linker = PETRI_LINKER_INVOKE_BASIC; linker < G_N_ELEMENTS (linker_names); linker++)
    if (g_str_equal (declared->name, linker_names[linker]))
      {
        call->method = petri_get_linker_method (declared->owner, linker, descriptor);
        call->kind = linker == PETRI_LINKER_INVOKE_BASIC ? PETRI_CALL_DIRECT : PETRI_CALL_STATIC;
        return TRUE;
      }

  if (user == NULL)
    return petri_throw (thread, "java/lang/NoSuchMethodError", "%s%s", declared->name, descriptor);

  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *appendix = petri_handle_new (thread, PETRI_NULL);
  PetriMethod *adapter = petri_vm.library->linking->link_polymorphic (
      thread, user, declared->owner, declared->name, descriptor, appendix);
  return petri_call_set_adapter (thread, user, adapter, *appendix, call);
}
