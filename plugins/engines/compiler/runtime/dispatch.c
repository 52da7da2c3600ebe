/* Patching calls, and filling dispatch tables. Other threads run the calls meanwhile, so each
 * change is one store. */
#include "runtime/dispatch.h"

#include "runtime/stubs.h"

#include <petri/vm.h>

/* Probing stops at a vacant entry, so some must remain. */
#define MIN_VACANCIES 4

PetriDispatchTables petri_dispatch_tables;

static GHashTable *classes_with_tables;
static gsize committed_distances; /* in bytes */

static gsize
get_table_size (guint length)
{
  return sizeof (PetriDispatchTable) + length * sizeof (guint32);
}

static PetriDispatchTable *
get_table (const PetriClass *klass)
{
  return (PetriDispatchTable *) ((char *) petri_dispatch_tables.empty
                                 + petri_dispatch_tables.distances[klass->id]);
}

static void
clear_table (PetriDispatchTable *table, guint length)
{
  *table = (PetriDispatchTable){ 0 };
  for (guint i = 0; i < length; i++)
    table->targets[i] = GPOINTER_TO_UINT (petri_stubs.resolve);
}

/* The empty table is the first thing in the code cache, so that no distance is negative. */
void
petri_dispatch_reserve (void)
{
  petri_dispatch_tables.empty = (PetriDispatchTable *) petri_code_cache_allocate (
      get_table_size (PETRI_MAX_TABLE_INDEX), NULL);
  petri_dispatch_tables.distances =
      petri_vm_reserve_low (PETRI_CLASS_ID_LIMIT * sizeof (gint32), "dispatch tables");
  classes_with_tables = g_hash_table_new (NULL, NULL);
}

void
petri_dispatch_start (void)
{
  clear_table (petri_dispatch_tables.empty, PETRI_MAX_TABLE_INDEX);
}

guint32
petri_dispatch_get_selector (PetriMethod *interface_method)
{
  static guint32 last_selector;
  PetriMethodRecord *record = petri_method_get_record (interface_method);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_code_lock);

  if (record->selector == 0)
    record->selector = ++last_selector;
  return record->selector;
}

/* NULL when the code cache is full. */
static PetriDispatchTable *
make_table (const PetriClass *klass)
{
  if (petri_dispatch_tables.distances[klass->id] != 0)
    return get_table (klass);
  if (!petri_vm_try_commit (petri_dispatch_tables.distances, &committed_distances,
                            (klass->id + 1) * sizeof (gint32)))
    return NULL;

  guint8 *table = petri_code_cache_allocate (get_table_size (klass->vtable_length), NULL);
  if (table == NULL)
    return NULL;
  clear_table ((PetriDispatchTable *) table, klass->vtable_length);
  g_atomic_int_set (&petri_dispatch_tables.distances[klass->id],
                    table - (guint8 *) petri_dispatch_tables.empty);
  g_hash_table_add (classes_with_tables, (gpointer) klass);
  return (PetriDispatchTable *) table;
}

static void
set_interface_entry (PetriInterfaceEntry *entry, guint32 selector, gconstpointer target)
{
  __atomic_store_n ((guint64 *) entry, (guint64) target << 32 | selector, __ATOMIC_RELEASE);
}

static guint
count_vacancies (const PetriDispatchTable *table)
{
  guint count = 0;

  for (guint i = 0; i < PETRI_INTERFACE_ENTRIES; i++)
    count += table->interface[i].selector == 0;
  return count;
}

/* In a crowded table, a selector displaces another. */
static PetriInterfaceEntry *
find_interface_entry (PetriDispatchTable *table, guint32 selector)
{
  gboolean has_room = count_vacancies (table) > MIN_VACANCIES;

  for (guint32 i = selector;; i++)
    {
      PetriInterfaceEntry *entry = &table->interface[i % PETRI_INTERFACE_ENTRIES];

      if (entry->selector == selector || (entry->selector == 0 && has_room))
        return entry;
      if (entry->selector == 0)
        return i == selector ? NULL : &table->interface[selector % PETRI_INTERFACE_ENTRIES];
    }
}

static void
link_in_table (const PetriSite *site, const PetriClass *receiver, PetriCompiledCode *callee)
{
  PetriMethod *named = site->subject;
  PetriDispatchTable *table = make_table (receiver);

  if (table == NULL)
    return;
  callee->is_in_tables = TRUE;
  if (site->kind == PETRI_SITE_VIRTUAL_CALL)
    {
      g_atomic_int_set (&table->targets[named->table_index], GPOINTER_TO_UINT (callee->start));
      return;
    }

  guint32 selector = petri_method_get_record (named)->selector;
  PetriInterfaceEntry *entry = find_interface_entry (table, selector);
  if (entry != NULL)
    set_interface_entry (entry, selector, callee->start);
}

static PetriCompiledCode *
get_callee (const guint8 *return_address)
{
  return petri_code_cache_find (petri_target_get_callee (return_address));
}

guint8 *
petri_dispatch_link (PetriCompiledCode *caller, const PetriSite *site, const PetriClass *receiver,
                     const PetriMethodRecord *record)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_code_lock);
  PetriCompiledCode *callee = record->code;
  guint8 *return_address = caller->start + site->offset;

  if (callee == NULL)
    return NULL;
  if (site->kind != PETRI_SITE_DIRECT_CALL)
    link_in_table (site, receiver, callee);
  else if (get_callee (return_address) == NULL)
    {
      if (callee->callers == NULL)
        callee->callers = g_ptr_array_new ();
      g_ptr_array_add (callee->callers, return_address);
      petri_target_set_callee (return_address, callee->start);
    }
  return callee->start;
}

static void
unlink_in_table (gpointer key, gpointer value, gpointer data)
{
  const PetriClass *klass = key;
  const PetriCompiledCode *callee = data;
  PetriDispatchTable *table = get_table (klass);
  guint32 target = GPOINTER_TO_UINT (callee->start);

  if (!petri_class_is_subtype (klass, callee->method->owner))
    return;
  for (guint i = 0; i < klass->vtable_length; i++)
    if (table->targets[i] == target)
      g_atomic_int_set (&table->targets[i], GPOINTER_TO_UINT (petri_stubs.resolve));
  for (guint i = 0; i < PETRI_INTERFACE_ENTRIES; i++)
    if (table->interface[i].target == target)
      set_interface_entry (&table->interface[i], table->interface[i].selector, petri_stubs.resolve);
}

void
petri_dispatch_unlink (PetriCompiledCode *callee)
{
  for (guint i = 0; callee->callers != NULL && i < callee->callers->len; i++)
    petri_target_set_callee (callee->callers->pdata[i], petri_stubs.resolve);
  g_clear_pointer (&callee->callers, g_ptr_array_unref);
  if (callee->is_in_tables)
    g_hash_table_foreach (classes_with_tables, unlink_in_table, callee);
}

void
petri_dispatch_forget_caller (const PetriCompiledCode *caller)
{
  for (guint i = 0; i < caller->site_count; i++)
    {
      guint8 *return_address = caller->start + caller->sites[i].offset;
      PetriCompiledCode *callee =
          caller->sites[i].kind == PETRI_SITE_DIRECT_CALL ? get_callee (return_address) : NULL;

      if (callee != NULL)
        g_ptr_array_remove_fast (callee->callers, return_address);
    }
}

void
petri_dispatch_forget_class (const PetriClass *klass)
{
  if (!g_hash_table_remove (classes_with_tables, klass))
    return;
  petri_code_cache_free ((guint8 *) get_table (klass), get_table_size (klass->vtable_length));
  petri_dispatch_tables.distances[klass->id] = 0;
}
