/* Reference processing, in the order of strength that java.lang.ref lays down. */
#include <petri/toolkit/references.h>

#include <petri/toolkit/roots.h>

#define PREFETCH_DISTANCE 16
#define BATCH_SIZE 512

/* What a reference counts for, in bytes of work. */
#define WORK_PER_REFERENCE 32

typedef struct
{
  const PetriHost *host;
  PetriLiveness *liveness;
  PetriStrength strength; /* of the list that the workers are going through */
  gsize batch_size;
  PetriRef batch[BATCH_SIZE]; /* on their way to the host */
} Processor;

static PetriObject *
find_object (const PetriLiveness *liveness, guint64 ref)
{
  const PetriRef *handles = liveness->handle_table;
  return petri_direct_ref_get_object (handles != NULL ? handles[ref] : (PetriRef) ref);
}

static PetriRef *
get_referent (const Processor *self, guint64 reference)
{
  return petri_reference_get_referent (self->host, find_object (self->liveness, reference));
}

static void
flush (Processor *self)
{
  if (self->batch_size > 0)
    self->host->enqueue_references (self->batch, self->batch_size);
  self->batch_size = 0;
}

static void
enqueue (Processor *self, guint64 reference)
{
  self->batch[self->batch_size++] = (PetriRef) reference;
  if (self->batch_size == BATCH_SIZE)
    flush (self);
}

/* Returns whether the referent is dead. All but final references lose it, and only once: a
 * concurrent trace may have met a reference twice. */
static gboolean
judge (const Processor *self, PetriRef *referent)
{
  if (__atomic_load_n (referent, __ATOMIC_RELAXED) == PETRI_NULL
      || self->liveness->survives (self->liveness, referent))
    return FALSE;
  return self->strength == PETRI_STRENGTH_FINAL
         || __atomic_exchange_n (referent, PETRI_NULL, __ATOMIC_RELAXED) != PETRI_NULL;
}

/* Makes null the entries whose referents survive. */
static gboolean
judge_batch (gpointer data, guint worker, guint part)
{
  const Processor *self = data;
  const PetriStack *list = &self->liveness->discovered.lists[self->strength];
  gsize first = (gsize) part * BATCH_SIZE;
  gsize end = MIN (first + BATCH_SIZE, petri_stack_get_size (list));

  if (first >= end)
    return FALSE;
  for (guint64 *entry = list->base + first; entry < list->base + end; entry++)
    {
      if (list->base + end - entry > 2 * PREFETCH_DISTANCE)
        {
          __builtin_prefetch (get_referent (self, entry[2 * PREFETCH_DISTANCE]));
          __builtin_prefetch (find_object (
              self->liveness,
              __atomic_load_n (get_referent (self, entry[PREFETCH_DISTANCE]), __ATOMIC_RELAXED)));
        }
      if (!judge (self, get_referent (self, *entry)))
        *entry = PETRI_NULL;
    }
  self->host->count_work ((end - first) * WORK_PER_REFERENCE);
  return TRUE;
}

/* Leaves in the list only the references whose referents have not been reached. */
static PetriStack *
drop_survivors (Processor *self, PetriStrength strength)
{
  PetriStack *list = &self->liveness->discovered.lists[strength];
  guint64 *kept = list->base;

  self->strength = strength;
  if (self->liveness->gang != NULL && petri_stack_get_size (list) > BATCH_SIZE)
    petri_gang_foreach (self->liveness->gang, judge_batch, self);
  else
    for (guint part = 0; judge_batch (self, 0, part);)
      part++;
  for (const guint64 *entry = list->base; entry < list->top; entry++)
    if (*entry != PETRI_NULL)
      *kept++ = *entry;
  list->top = kept;
  return list;
}

static void
clear_dead_referents (Processor *self, PetriStrength strength)
{
  PetriStack *list = drop_survivors (self, strength);

  for (const guint64 *entry = list->base; entry < list->top; entry++)
    enqueue (self, *entry);
  list->top = list->base;
}

gsize
petri_keep_recent_soft_referents (const PetriHost *host, PetriLiveness *liveness, PetriStack *list,
                                  gsize first)
{
  guint64 *undecided = list->base + first;

  for (const guint64 *entry = undecided; entry < list->top; entry++)
    {
      PetriObject *reference = find_object (liveness, *entry);

      if (host->keeps_soft_referent (reference))
        liveness->keep (liveness, petri_reference_get_referent (host, reference));
      else
        *undecided++ = *entry;
    }
  list->top = undecided;
  return petri_stack_get_size (list);
}

/* What one soft reference keeps may hold further ones. */
static void
trace_recent_soft_referents (Processor *self)
{
  PetriStack *list = &self->liveness->discovered.lists[PETRI_STRENGTH_SOFT];

  for (gsize undecided = 0; undecided < petri_stack_get_size (list);)
    {
      undecided = petri_keep_recent_soft_referents (self->host, self->liveness, list, undecided);
      self->liveness->drain (self->liveness);
    }
}

/* All are judged before any is revived, so objects that hold one another are finalized together. */
static gboolean
revive_finalizable (Processor *self)
{
  PetriStack *list = drop_survivors (self, PETRI_STRENGTH_FINAL);

  if (petri_stack_is_empty (list))
    return FALSE;

  while (!petri_stack_is_empty (list))
    {
      guint64 ref = petri_stack_pop (list);
      PetriObject *reference = find_object (self->liveness, ref);

      if (petri_reference_is_strong (self->host, reference, PETRI_STRENGTH_FINAL))
        continue;
      *petri_object_get_slot (reference, self->host->reference_layout->next_offset) =
          (PetriRef) ref;
      self->liveness->keep (self->liveness, get_referent (self, ref));
      enqueue (self, ref);
    }
  self->liveness->drain (self->liveness);
  return TRUE;
}

static void
visit_weak_root (gpointer data, guint worker, PetriRef *slot)
{
  PetriLiveness *liveness = data;

  if (!liveness->survives (liveness, slot))
    *slot = PETRI_NULL;
}

void
petri_process_references (const PetriHost *host, PetriLiveness *liveness, gboolean clear_soft,
                          PetriRoots weak_roots)
{
  Processor self = { .host = host, .liveness = liveness };

  do
    {
      if (!clear_soft)
        trace_recent_soft_referents (&self);
      clear_dead_referents (&self, PETRI_STRENGTH_SOFT);
      clear_dead_referents (&self, PETRI_STRENGTH_WEAK);
    }
  while (revive_finalizable (&self));

  clear_dead_referents (&self, PETRI_STRENGTH_PHANTOM);
  flush (&self);
  petri_roots_visit (host, liveness->gang, weak_roots,
                     (PetriRootTask){ visit_weak_root, .data = liveness });
}

void
petri_discovered_move (PetriDiscovered *self, PetriDiscovered *other)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->lists); i++)
    petri_stack_move (&self->lists[i], &other->lists[i], petri_stack_get_size (&self->lists[i]));
}

void
petri_discovered_clear (PetriDiscovered *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->lists); i++)
    petri_stack_clear (&self->lists[i]);
}
