/* Root tables. Each is an array of slots that never moves, with a list of those that are newly
 * set or hold young objects, so that a young collection's cost does not grow with the tables. */
#include "private.h"

#define TABLE_CAPACITY ((gsize) 3 << 23)
#define CLASS_OBJECTS (PETRI_TABLE_NATIVE + 1)
#define TABLE_COUNT (CLASS_OBJECTS + 1)

typedef struct
{
  GMutex mutex;
  PetriRef *slots;
  gsize committed;   /* bytes of slots */
  guint32 length;    /* slots from here on have never been used */
  GArray *free;      /* indices */
  GArray *young;     /* indices */
  guint8 *is_listed; /* by index: whether it is in .young */
} Table;

static const PetriRoots table_roots[TABLE_COUNT] = {
  [PETRI_TABLE_GLOBAL] = PETRI_ROOTS_GLOBAL | PETRI_ROOTS_ONLY_BARE,
  [PETRI_TABLE_CLASSES] = PETRI_ROOTS_CLASSES | PETRI_ROOTS_ONLY_BARE,
  [PETRI_TABLE_WEAK] = PETRI_ROOTS_WEAK,
  [PETRI_TABLE_NATIVE] = PETRI_ROOTS_GLOBAL,
  [CLASS_OBJECTS] = PETRI_ROOTS_CLASSES | PETRI_ROOTS_ONLY_BARE,
};

static Table tables[TABLE_COUNT];
PetriRef *petri_class_objects;

void
petri_roots_start (void)
{
  gsize total = CLASS_OBJECTS * TABLE_CAPACITY + PETRI_CLASS_ID_LIMIT;
  PetriRef *slots = petri_vm_reserve_low (total * sizeof (PetriRef), "the root tables");

  for (guint i = 0; i < TABLE_COUNT; i++)
    {
      tables[i].slots = slots + i * TABLE_CAPACITY;
      tables[i].free = g_array_new (FALSE, FALSE, sizeof (guint32));
      tables[i].young = g_array_new (FALSE, FALSE, sizeof (guint32));
    }
  petri_class_objects = tables[CLASS_OBJECTS].slots;
}

static Table *
table_of (const PetriRef *slot)
{
  return &tables[(gsize) (slot - tables[0].slots) / TABLE_CAPACITY];
}

static gboolean
is_young (PetriRef ref)
{
  PetriCollector *collector = petri_heap.collector;

  return ref != PETRI_NULL && collector->is_young != NULL && collector->is_young (collector, ref);
}

static void
table_grow (Table *self, guint32 length)
{
  gsize old_length = self->committed / sizeof (PetriRef);

  petri_vm_commit (self->slots, &self->committed, length * sizeof (PetriRef), "the root tables");
  self->is_listed = g_realloc (self->is_listed, self->committed / sizeof (PetriRef));
  memset (self->is_listed + old_length, FALSE, self->committed / sizeof (PetriRef) - old_length);
}

/* Takes the mutex held. */
static void
table_store (Table *self, guint32 index, PetriRef value)
{
  PetriCollector *collector = petri_heap.collector;

  if (index >= self->committed / sizeof (PetriRef))
    table_grow (self, index + 1);
  if (collector->before_root_store != NULL)
    collector->before_root_store (collector, (PetriMutator *) petri_current_thread,
                                  &self->slots[index], table_roots[self - tables]);
  __atomic_store_n (&self->slots[index], value, __ATOMIC_RELEASE);
  __atomic_store_n (&self->length, MAX (self->length, index + 1), __ATOMIC_RELEASE);
  if (!self->is_listed[index] && value != PETRI_NULL && collector->is_young != NULL)
    {
      self->is_listed[index] = TRUE;
      g_array_append_val (self->young, index);
    }
}

PetriRef *
petri_root_new (PetriTableKind kind, PetriRef value)
{
  Table *table = &tables[kind];
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&table->mutex);
  guint32 index = table->length;

  if (table->free->len > 0)
    {
      index = g_array_index (table->free, guint32, table->free->len - 1);
      g_array_set_size (table->free, table->free->len - 1);
    }
  else if (index == TABLE_CAPACITY)
    petri_vm_fail ("There are more than %" G_GSIZE_FORMAT " %s", TABLE_CAPACITY,
                   kind == PETRI_TABLE_WEAK ? "interned strings and weak JNI references"
                                            : "constants or global JNI references");
  table_store (table, index, value);
  return &table->slots[index];
}

static Table *
release (const PetriRef *root)
{
  if (petri_heap.root_lost != NULL && (table_roots[table_of (root) - tables] & PETRI_ROOTS_GLOBAL))
    petri_heap.root_lost (*root);
  return table_of (root);
}

void
petri_root_set (PetriRef *root, PetriRef value)
{
  Table *table = release (root);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&table->mutex);

  table_store (table, (guint32) (root - table->slots), value);
}

void
petri_root_free (PetriRef *root)
{
  Table *table = release (root);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&table->mutex);
  guint32 index = (guint32) (root - table->slots);

  table_store (table, index, PETRI_NULL);
  g_array_append_val (table->free, index);
}

static gboolean
table_visit (Table *self, gboolean only_young, gsize first, gsize count, PetriRootVisitor *visitor)
{
  gsize length = only_young ? self->young->len : __atomic_load_n (&self->length, __ATOMIC_ACQUIRE);

  count = MIN (count, length - MIN (first, length));
  if (!only_young)
    petri_visit_slots (visitor, self->slots + first, count);
  else
    for (gsize i = first; i < first + count; i++)
      petri_visit_slots (visitor, &self->slots[g_array_index (self->young, guint32, i)], 1);
  return count > 0;
}

gboolean
petri_roots_visit_tables (PetriRoots roots, gsize first, gsize count, PetriRootVisitor *visitor)
{
  gboolean only_young = (roots & PETRI_ROOTS_ONLY_YOUNG) && petri_heap.collector->is_young != NULL;
  gboolean found = FALSE;

  for (guint i = 0; i < TABLE_COUNT; i++)
    if ((roots & table_roots[i] & PETRI_ROOTS_ALL)
        && !(roots & ~table_roots[i] & PETRI_ROOTS_ONLY_BARE))
      found |= table_visit (&tables[i], only_young, first, count, visitor);
  if (found && (roots & PETRI_ROOTS_CLASSES) && petri_heap_get_pause () != NULL)
    g_atomic_int_set (&petri_heap.may_unload, TRUE);
  return found;
}

static void
table_age (Table *self)
{
  guint32 *indices = (guint32 *) self->young->data;
  guint kept = 0;

  for (guint i = 0; i < self->young->len; i++)
    if (is_young (self->slots[indices[i]]))
      indices[kept++] = indices[i];
    else
      self->is_listed[indices[i]] = FALSE;
  g_array_set_size (self->young, kept);
}

void
petri_roots_age (void)
{
  for (guint i = 0; i < TABLE_COUNT; i++)
    table_age (&tables[i]);
}
