/* A collector that frees nothing, and checks that the whole VM obeys its barrier statement.
 *
 * At each System.gc () it compares every slot with what it held the time before, and prints how
 * many have changed and how many of those the barrier missed.
 *
 * Its read barriers forward: an array of STALE_LENGTH references stands for its first element, as
 * an object's old copy does for the new. One of WEAKLY_STALE_LENGTH does so only on a weak read. */
#include <petri/class.h>
#include <petri/registry.h>
#include <petri/toolkit/plan.h>
#include <stdio.h>
#include <sys/mman.h>

#define STALE_LENGTH 77
#define WEAKLY_STALE_LENGTH 78
#define CARD_SHIFT 3
#define CARD_TABLE_SIZE (PETRI_HEAP_ADDRESS_LIMIT >> CARD_SHIFT)
#define REGION_SHIFT 12
#define DIRTY 1
#define UNLOGGED (G_GUINT64_CONSTANT (1) << PETRI_HEADER_COLLECTOR_SHIFT)
#define BUFFER_LENGTH 16

enum
{
  WORD_MARKING,
  WORD_CURSOR,
  WORD_LIMIT,
};

typedef struct
{
  const char *name;
  void (*state) (PetriBarriers *barriers);
  gboolean (*has_recorded) (PetriObject *object, PetriRef *slot, PetriRef old_value);
} Scheme;

static const PetriHost *host;
static const Scheme *scheme;
static guint8 *cards;

static GMutex lock;
static GHashTable *old_values; /* by slot, as of the last audit */
static GHashTable *recorded;   /* references: overwritten values, or logged objects */
static guint changed_count;
static guint missed_count;

static gboolean
is_recorded (PetriRef ref)
{
  return g_hash_table_contains (recorded, GUINT_TO_POINTER (ref));
}

static void
record (PetriRef ref)
{
  g_mutex_lock (&lock);
  g_hash_table_add (recorded, GUINT_TO_POINTER (ref));
  g_mutex_unlock (&lock);
}

/* Card marking. */

static void
state_cards (PetriBarriers *barriers)
{
  barriers->after_store = (PetriBarrier){ .action = PETRI_ACTION_SET_TABLE,
                                          .operand = PETRI_OPERAND_SLOT,
                                          .table = { .base = cards, .shift = CARD_SHIFT },
                                          .value = DIRTY };
}

static gboolean
card_is_dirty (PetriObject *object, PetriRef *slot, PetriRef old_value)
{
  return cards[(guintptr) slot >> CARD_SHIFT] == DIRTY;
}

static void
dirty_range (PetriMutator *mutator, PetriObject *object, PetriRef *slots, gsize count)
{
  for (gsize i = 0; i < count; i++)
    cards[(guintptr) &slots[i] >> CARD_SHIFT] = DIRTY;
}

static void
state_ranges (PetriBarriers *barriers)
{
  state_cards (barriers);
  barriers->after_store.range = dirty_range;
}

static void
state_filtered_cards (PetriBarriers *barriers)
{
  state_cards (barriers);
  barriers->after_store.filters[0] = (PetriFilter){ PETRI_FILTER_NOT_NULL, PETRI_OPERAND_VALUE };
  barriers->after_store.filters[1] = (PetriFilter){ PETRI_FILTER_CROSSES, PETRI_OPERAND_SLOT,
                                                    PETRI_OPERAND_VALUE, .shift = REGION_SHIFT };
}

static gboolean
card_is_dirty_if_crossing (PetriObject *object, PetriRef *slot, PetriRef old_value)
{
  guintptr target = (guintptr) petri_direct_ref_get_object (*slot);

  return target == 0 || (target ^ (guintptr) slot) >> REGION_SHIFT == 0
         || card_is_dirty (object, slot, old_value);
}

/* Snapshot at the beginning. */

static void
drain_buffer (PetriMutator *mutator, gpointer data)
{
  PetriRef *start = (PetriRef *) mutator->words[WORD_LIMIT] - BUFFER_LENGTH;

  for (const PetriRef *entry = start; entry < (PetriRef *) mutator->words[WORD_CURSOR]; entry++)
    record (*entry);
  mutator->words[WORD_CURSOR] = (guintptr) start;
}

static void
overflow_buffer (PetriAccess *access)
{
  drain_buffer (access->mutator, NULL);
  record (access->old_value);
}

static void
attach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  PetriRef *buffer = g_new (PetriRef, BUFFER_LENGTH);

  mutator->words[WORD_MARKING] = TRUE;
  mutator->words[WORD_CURSOR] = (guintptr) buffer;
  mutator->words[WORD_LIMIT] = (guintptr) (buffer + BUFFER_LENGTH);
}

static void
detach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  drain_buffer (mutator, NULL);
  g_free ((gpointer) mutator->words[WORD_CURSOR]);
}

static void
state_snapshot (PetriBarriers *barriers)
{
  barriers->before_store = (PetriBarrier){
    .filters = { { PETRI_FILTER_WORD_SET, .word = WORD_MARKING },
                 { PETRI_FILTER_NOT_NULL, PETRI_OPERAND_OLD_VALUE } },
    .action = PETRI_ACTION_PUSH,
    .operand = PETRI_OPERAND_OLD_VALUE,
    .word = WORD_CURSOR,
    .function = overflow_buffer,
  };
}

static gboolean
old_value_is_recorded (PetriObject *object, PetriRef *slot, PetriRef old_value)
{
  return old_value == PETRI_NULL || is_recorded (old_value);
}

/* Object logging: each audit sets a bit in every header, and the first store clears it. */

static void
log_object (PetriAccess *access)
{
  gpointer old_value = g_hash_table_lookup (old_values, access->slot);

  if (GPOINTER_TO_UINT (old_value) == *access->slot) /* the store is still to come */
    record (petri_object_get_direct_ref (access->object));
  __atomic_fetch_and (&access->object->header, ~UNLOGGED, __ATOMIC_RELAXED);
}

static void
state_logging (PetriBarriers *barriers)
{
  barriers->before_store = (PetriBarrier){
    .filters = { { PETRI_FILTER_HEADER_EQUALS, PETRI_OPERAND_OBJECT, .mask = UNLOGGED,
                   .value = UNLOGGED } },
    .action = PETRI_ACTION_CALL,
    .function = log_object,
  };
}

static gboolean
object_is_logged (PetriObject *object, PetriRef *slot, PetriRef old_value)
{
  return !(object->header & UNLOGGED) && is_recorded (petri_object_get_direct_ref (object));
}

/* Read barriers. */

static void
forward_if_length_is (PetriAccess *access, gint32 length)
{
  PetriObject *object = petri_direct_ref_get_object (access->value);

  if (petri_object_get_class_id (object) == petri_base_classes.object_array->id
      && petri_object_get_length (object) == length)
    access->value = *(PetriRef *) petri_object_get_elements (object);
}

static void
forward (PetriAccess *access)
{
  forward_if_length_is (access, STALE_LENGTH);
}

static void
forward_and_heal (PetriAccess *access)
{
  PetriRef stale = access->value;

  forward (access);
  __sync_bool_compare_and_swap (access->slot, stale, access->value);
}

static void
forward_weakly (PetriAccess *access)
{
  forward_if_length_is (access, WEAKLY_STALE_LENGTH);
  forward (access);
}

static PetriBarrier
state_read (void (*function) (PetriAccess *access))
{
  return (PetriBarrier){ .filters = { { PETRI_FILTER_NOT_NULL, PETRI_OPERAND_VALUE } },
                         .action = PETRI_ACTION_CALL,
                         .function = function };
}

static void
state_forwarding (PetriBarriers *barriers)
{
  state_cards (barriers);
  barriers->after_load = state_read (forward);
}

static void
state_healing (PetriBarriers *barriers)
{
  state_snapshot (barriers);
  barriers->after_load = state_read (forward_and_heal);
}

static void
state_nothing (PetriBarriers *barriers)
{
}

static const Scheme schemes[] = {
  { "cards", state_cards, card_is_dirty },
  { "filtered-cards", state_filtered_cards, card_is_dirty_if_crossing },
  { "snapshot", state_snapshot, old_value_is_recorded },
  { "logging", state_logging, object_is_logged },
  { "ranges", state_ranges, card_is_dirty },
  { "forwarding", state_forwarding, card_is_dirty },
  { "healing", state_healing, old_value_is_recorded },
  { "none", state_nothing, card_is_dirty }, /* to show that an audit can fail */
};

/* The audit. */

static void
audit_slot (PetriRef *slot, gpointer object)
{
  gpointer old_value;

  if (g_hash_table_lookup_extended (old_values, slot, NULL, &old_value)
      && GPOINTER_TO_UINT (old_value) != *slot)
    {
      changed_count++;
      missed_count += !scheme->has_recorded (object, slot, GPOINTER_TO_UINT (old_value));
    }
  g_hash_table_insert (old_values, slot, GUINT_TO_POINTER (*slot));
}

static void
audit_object (PetriRef ref, PetriObject *object, gpointer data)
{
  petri_object_foreach_slot (host->shapes, object, audit_slot, object);
  object->header |= UNLOGGED;
}

static void
collect (PetriCollector *collector, PetriMutator *mutator, PetriRequest request, const char *cause)
{
  PetriPause pause = { .kind = PETRI_PAUSE_FULL, .name = "Full", .cause = cause };

  if (request != PETRI_REQUEST_EXPLICIT || !host->stop_world (mutator, &pause))
    return;

  changed_count = missed_count = 0;
  host->foreach_mutator (drain_buffer, NULL);
  collector->walk (collector, audit_object, NULL);
  g_hash_table_remove_all (recorded);
  g_assert_no_errno (madvise (cards, CARD_TABLE_SIZE, MADV_DONTNEED));
  printf ("%u changed, %u missed\n", changed_count, missed_count);
  fflush (stdout);
  host->resume_world ();
}

static PetriCollector *
create (const PetriHost *given_host, GError **error)
{
  const PetriPlugin *none = petri_registry_load (PETRI_PLUGIN_COLLECTOR, "none", error);
  PetriCollector *self =
      none ? ((const PetriCollectorInterface *) none->interface)->create (given_host, error) : NULL;

  if (self == NULL)
    return NULL;

  host = given_host;
  old_values = g_hash_table_new (NULL, NULL);
  recorded = g_hash_table_new (NULL, NULL);
  cards = mmap (NULL, CARD_TABLE_SIZE, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  g_assert (cards != MAP_FAILED);

  scheme = schemes;
  while (!g_str_equal (scheme->name, host->settings->get_text ("auditor.barrier")))
    scheme++;
  scheme->state (&self->barriers);
  self->barriers.on_weak_read = state_read (forward_weakly);
  self->collect = collect;
  self->attach_mutator = attach_mutator;
  self->detach_mutator = detach_mutator;
  return self;
}

static const PetriSetting settings[] = {
  { "auditor.barrier", PETRI_SETTING_CHOICE, "cards", "The statement to audit",
    .choices = "cards filtered-cards snapshot logging ranges forwarding healing none" },
  { 0 },
};

PETRI_DEFINE_COLLECTOR ("auditor", create, settings, "Checks that barriers are obeyed")
