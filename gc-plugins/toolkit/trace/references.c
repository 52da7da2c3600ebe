/* Reference processing, in the order of strength that java.lang.ref lays down. */
#include <petri/toolkit/references.h>

#define PREFETCH_DISTANCE 16
#define BATCH_SIZE 512

typedef struct
{
  PetriRootVisitor weak_roots;
  const PetriHost *host;
  PetriLiveness *liveness;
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

/* Leaves in @list only the references whose referents have not been reached. */
static void
drop_survivors (Processor *self, PetriStack *list)
{
  guint64 *kept = list->base;

  for (guint64 *entry = list->base; entry < list->top; entry++)
    {
      if (list->top - entry > 2 * PREFETCH_DISTANCE)
        {
          __builtin_prefetch (get_referent (self, entry[2 * PREFETCH_DISTANCE]));
          __builtin_prefetch (
              find_object (self->liveness, *get_referent (self, entry[PREFETCH_DISTANCE])));
        }
      PetriRef *referent = get_referent (self, *entry);
      if (*referent != PETRI_NULL && !self->liveness->survives (self->liveness, referent))
        *kept++ = *entry;
    }
  list->top = kept;
}

static void
clear_dead_referents (Processor *self, PetriStrength strength)
{
  PetriStack *list = &self->liveness->discovered.lists[strength];

  drop_survivors (self, list);
  for (guint64 *entry = list->base; entry < list->top; entry++)
    {
      PetriRef *referent = get_referent (self, *entry);

      /* A concurrent trace may have met a reference twice. */
      if (*referent != PETRI_NULL)
        enqueue (self, *entry);
      *referent = PETRI_NULL;
    }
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
  PetriStack *list = &self->liveness->discovered.lists[PETRI_STRENGTH_FINAL];

  drop_survivors (self, list);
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
visit_weak_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  Processor *self = (Processor *) visitor;

  if (!self->liveness->survives (self->liveness, slot))
    *slot = PETRI_NULL;
}

void
petri_process_references (const PetriHost *host, PetriLiveness *liveness, gboolean clear_soft,
                          PetriRoots weak_roots)
{
  Processor self = { .weak_roots.visit = visit_weak_root, .host = host, .liveness = liveness };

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
  host->visit_roots (weak_roots, &self.weak_roots);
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
