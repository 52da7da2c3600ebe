/* Each thread's log of overwritten references. */
#include <petri/toolkit/snapshot.h>

/* The mutator's words. Word 0 is the card table's. */
#define CURSOR_WORD 1
#define LIMIT_WORD 2
#define ACTIVE_WORD 3
#define SNAPSHOT_WORD 4

#define LOG_LENGTH 1024

/* What is left of a log stays null, which marks nothing. */
static PetriRef *
take_log (PetriMutator *mutator)
{
  PetriRef *end = (PetriRef *) mutator->words[LIMIT_WORD];

  mutator->words[CURSOR_WORD] = mutator->words[LIMIT_WORD] = 0;
  return end != NULL ? end - LOG_LENGTH : NULL;
}

void
petri_snapshot_flush (PetriMutator *mutator, gpointer data)
{
  PetriSnapshot *self = data;
  PetriRef *log = take_log (mutator);

  if (log == NULL)
    return;
  g_mutex_lock (&self->lock);
  g_ptr_array_add (self->full_logs, log);
  g_mutex_unlock (&self->lock);
}

void
petri_snapshot_log (PetriMutator *mutator, PetriRef ref)
{
  guintptr *words = mutator->words;

  if (words[CURSOR_WORD] == words[LIMIT_WORD])
    {
      petri_snapshot_flush (mutator, (gpointer) words[SNAPSHOT_WORD]);
      words[CURSOR_WORD] = (guintptr) g_new0 (PetriRef, LOG_LENGTH);
      words[LIMIT_WORD] = words[CURSOR_WORD] + LOG_LENGTH * sizeof (PetriRef);
    }
  *(PetriRef *) words[CURSOR_WORD] = ref;
  words[CURSOR_WORD] += sizeof (PetriRef);
}

static void
append_old_value (PetriAccess *access)
{
  petri_snapshot_log (access->mutator, access->old_value);
}

static void
append_value (PetriAccess *access)
{
  petri_snapshot_log (access->mutator, access->value);
}

static void
append_old_values (PetriMutator *mutator, PetriObject *object, PetriRef *slots, gsize count)
{
  for (gsize i = 0; mutator->words[ACTIVE_WORD] && i < count; i++)
    if (slots[i] != PETRI_NULL)
      petri_snapshot_log (mutator, slots[i]);
}

static PetriBarrier
state_logging (PetriOperand operand, void (*when_full) (PetriAccess *access))
{
  return (PetriBarrier){ .filters = { { .kind = PETRI_FILTER_WORD_SET, .word = ACTIVE_WORD },
                                      { .kind = PETRI_FILTER_NOT_NULL, .operand = operand } },
                         .action = PETRI_ACTION_PUSH,
                         .operand = operand,
                         .word = CURSOR_WORD,
                         .function = when_full };
}

void
petri_snapshot_init (PetriSnapshot *self, const PetriHost *host, PetriBarriers *barriers)
{
  *self = (PetriSnapshot){ .host = host, .full_logs = g_ptr_array_new_with_free_func (g_free) };
  g_mutex_init (&self->lock);

  barriers->before_store = state_logging (PETRI_OPERAND_OLD_VALUE, append_old_value);
  barriers->before_store.range = append_old_values;
  barriers->before_store.skip_on_fresh_object = TRUE;
  barriers->on_weak_read = state_logging (PETRI_OPERAND_VALUE, append_value);
}

void
petri_snapshot_clear (PetriSnapshot *self)
{
  g_ptr_array_unref (self->full_logs);
  g_mutex_clear (&self->lock);
}

void
petri_snapshot_attach (PetriSnapshot *self, PetriMutator *mutator)
{
  mutator->words[SNAPSHOT_WORD] = (guintptr) self;
  mutator->words[ACTIVE_WORD] = (guintptr) self->is_active;
}

void
petri_snapshot_detach (PetriSnapshot *self, PetriMutator *mutator)
{
  petri_snapshot_flush (mutator, self);
}

static void
reset_mutator (PetriMutator *mutator, gpointer self)
{
  g_free (take_log (mutator));
  petri_snapshot_attach (self, mutator);
}

void
petri_snapshot_set_active (PetriSnapshot *self, gboolean is_active)
{
  self->is_active = is_active;
  self->host->foreach_mutator (reset_mutator, self);
  g_ptr_array_set_size (self->full_logs, 0);
}

typedef struct
{
  PetriRootVisitor visitor;
  PetriMutator *mutator;
  const PetriHost *host;
  PetriClassId last_class;
} StackLogger;

static void
log_slot (PetriRootVisitor *visitor, PetriRef *slot)
{
  petri_snapshot_log (((StackLogger *) visitor)->mutator, *slot);
}

static void
log_class (PetriRootVisitor *visitor, PetriClassId id)
{
  StackLogger *self = (StackLogger *) visitor;

  if (id != self->last_class)
    petri_snapshot_log (self->mutator,
                        __atomic_load_n (&self->host->class_objects[id], __ATOMIC_ACQUIRE));
  self->last_class = id;
}

static void
log_stack (PetriMutator *mutator, gpointer data)
{
  PetriSnapshot *self = data;

  self->host->visit_stack (mutator,
                           &(StackLogger){ { log_slot, log_class }, mutator, self->host }.visitor);
  petri_snapshot_flush (mutator, self);
}

/* Even these are only logged, since a mark may be the first touch of its page. */
void
petri_snapshot_defer_roots (PetriSnapshot *self)
{
  PetriMutator scribe = { 0 };
  StackLogger logger = { { log_slot, log_class }, &scribe, self->host };

  petri_snapshot_attach (self, &scribe);
  for (guint chunk = 0; self->host->visit_root_chunk (PETRI_ROOTS_THREADS, chunk, &logger.visitor);)
    chunk++;
  petri_snapshot_flush (&scribe, self);
  self->host->defer_stacks (log_stack, self);
}

void
petri_snapshot_log_root (PetriSnapshot *self, PetriMutator *mutator, const PetriRef *slot,
                         PetriRoots roots)
{
  PetriRef old_value = __atomic_load_n (slot, __ATOMIC_RELAXED);

  if (self->is_active && mutator != NULL && (roots & PETRI_ROOTS_GLOBAL) && old_value != PETRI_NULL)
    petri_snapshot_log (mutator, old_value);
}

gboolean
petri_snapshot_mark_log (PetriSnapshot *self, PetriMarker *marker)
{
  g_mutex_lock (&self->lock);
  g_autofree PetriRef *log =
      self->full_logs->len > 0 ? g_ptr_array_steal_index (self->full_logs, self->full_logs->len - 1)
                               : NULL;
  g_mutex_unlock (&self->lock);

  for (guint i = 0; log != NULL && i < LOG_LENGTH; i++)
    petri_marker_mark (marker, log[i]);
  return log != NULL;
}

void
petri_snapshot_mark_all_logs (PetriSnapshot *self, PetriMarker *marker)
{
  self->host->foreach_mutator (petri_snapshot_flush, self);
  while (petri_snapshot_mark_log (self, marker))
    continue;
}

void
petri_snapshot_finish_marking (PetriSnapshot *self, PetriMarker *marker)
{
  petri_snapshot_mark_all_logs (self, marker);
  petri_marker_finish (marker, FALSE);
  petri_snapshot_set_active (self, FALSE);
}
