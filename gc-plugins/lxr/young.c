/* The pause: copies the nursery's survivors into the old space, depth first, and lists an increment
 * for every reference that it meets. It reads no count and no old object, so its length depends on
 * the roots, the logged slots and the survivors alone. */
#include "lxr.h"

/* Small objects are copied in whole chunks, which may run past their end. */
#define CHUNK_SIZE 32
#define PREFETCH_DISTANCE 512

/* Both stacks have room for this many entries whenever a slot is visited. */
#define HEADROOM (PETRI_SHAPE_MAP_SLOTS + 2)

typedef struct
{
  PetriLiveness liveness;
  PetriRootVisitor thread_roots;
  PetriRootVisitor table_roots;
  Lxr *lxr;
  gsize copied_bytes;
} Promotion;

#define GET_PROMOTION(pointer, member) \
  ((Promotion *) ((char *) (pointer) -offsetof (Promotion, member)))

/* The loop's variables, which the compiler keeps in registers. */
typedef struct
{
  PetriRef first_young;
  guint64 *unvisited;
  guint64 *increments;
} Loop;

static void
visit_later (Lxr *self, PetriRef *slot)
{
  if (*slot == PETRI_NULL)
    return;
  petri_stack_push (&self->unvisited, (guint64) slot);
  petri_stack_push (&self->unvisited, *slot);
}

static void
keep (PetriLiveness *liveness, PetriRef *slot)
{
  Lxr *self = ((Promotion *) liveness)->lxr;

  visit_later (self, slot);
  petri_stack_push (&self->pinned, (guint64) slot);
}

PETRI_TEMPLATE void
save_stacks (Lxr *self, const Loop *loop)
{
  self->unvisited.top = loop->unvisited;
  self->batch->increments.top = loop->increments;
}

PETRI_TEMPLATE void
load_stacks (Lxr *self, Loop *loop, gsize room)
{
  petri_stack_reserve (&self->unvisited, 2 * room);
  petri_stack_reserve (&self->batch->increments, room);
  loop->unvisited = self->unvisited.top;
  loop->increments = self->batch->increments.top;
}

/* Null, young and old values come in no order that a processor could predict, hence no branch. */
PETRI_TEMPLATE void
sort_value (Loop *loop, PetriRef *slot, PetriRef ref)
{
  gboolean is_young = ref >= loop->first_young;

  __builtin_prefetch (petri_ref_get_address (MAX (ref, loop->first_young)));
  loop->unvisited[0] = (guint64) slot;
  loop->unvisited[1] = ref;
  loop->unvisited += 2 * is_young;
  *loop->increments = ref;
  loop->increments += ref - 1 < loop->first_young - 1;
}

PETRI_TEMPLATE void
sort_slot (PetriRef *slot, gpointer loop)
{
  sort_value (loop, slot, *slot);
}

/* Only a trace may free a Reference, since one may have it on a list. */
static void
discover (Promotion *self, PetriObject *reference, PetriStrength strength)
{
  Lxr *lxr = self->lxr;
  PetriRef *referent = petri_reference_get_referent (lxr->plan.host, reference);
  PetriRef ref = petri_object_get_direct_ref (reference);

  petri_stack_push (&lxr->batch->increments, ref | PIN);
  if (!is_in_nursery (lxr, *referent)
      || petri_reference_is_strong (lxr->plan.host, reference, strength))
    keep (&self->liveness, referent);
  else
    petri_stack_push (&self->liveness.discovered.lists[strength], ref);
}

static G_GNUC_NO_INLINE void
scan_unusual (Promotion *self, PetriObject *object, PetriShape shape, gsize size)
{
  Lxr *lxr = self->lxr;
  Loop loop = { petri_address_get_ref (lxr->nursery.extent.start) };

  load_stacks (lxr, &loop, size / sizeof (PetriRef));
  petri_object_foreach_slot (lxr->plan.host->shapes, object, sort_slot, &loop);
  save_stacks (lxr, &loop);
  if (shape.flags & PETRI_SHAPE_STRENGTH_MASK)
    discover (self, object, shape.flags & PETRI_SHAPE_STRENGTH_MASK);
}

PETRI_TEMPLATE PetriObject *
copy_object (Lxr *self, const PetriObject *object, gsize size)
{
  PetriRange *room = &self->old.small.room;
  char *copy = room->start;

  if (G_UNLIKELY (size > PETRI_LINE_SIZE || size + CHUNK_SIZE > petri_range_get_size (*room)))
    return memcpy (lxr_make_room (self, size), object, size);

  room->start += size;
  __builtin_prefetch (copy + PREFETCH_DISTANCE, 1);
  memcpy (copy, object, CHUNK_SIZE);
  for (gsize done = CHUNK_SIZE; done < size; done += CHUNK_SIZE)
    {
      memcpy (copy + done, (const char *) object + done, CHUNK_SIZE);
      __asm__(""); /* or the compiler makes a call of the loop */
    }
  return (PetriObject *) copy;
}

PETRI_TEMPLATE PetriRef
promote (Promotion *self, Loop *loop, const PetriShape *shapes, PetriObject *object)
{
  guint64 header = object->header;

  if (header & PETRI_HEADER_FORWARDED)
    return petri_header_get_forwardee (header);

  PetriShape shape = shapes[petri_header_get_class_id (header)];
  gsize size = petri_shape_get_size (shape, petri_peek_length (object));
  PetriObject *copy = copy_object (self->lxr, object, size);
  PetriRef *fields = petri_object_get_slot (copy, PETRI_FIELDS_OFFSET);
  const PetriRef *originals = petri_object_get_slot (object, PETRI_FIELDS_OFFSET);

  object->header = petri_header_forwarded_to (header, petri_object_get_direct_ref (copy));
  self->copied_bytes += size;
  if (G_LIKELY (shape.flags == 0))
    for (guint32 map = shape.reference_map; map != 0; map &= map - 1)
      sort_value (loop, fields + __builtin_ctz (map), originals[__builtin_ctz (map)]);
  else if (shape.flags == PETRI_SHAPE_REFERENCE_ARRAY
           && petri_object_get_length (copy) <= PETRI_SHAPE_MAP_SLOTS)
    for (gint i = petri_object_get_length (copy); i-- > 0;)
      sort_value (loop, (PetriRef *) petri_object_get_elements (copy) + i,
                  ((PetriRef *) petri_object_get_elements (object))[i]);
  else
    {
      save_stacks (self->lxr, loop);
      scan_unusual (self, copy, shape, size);
      load_stacks (self->lxr, loop, HEADROOM);
    }
  return petri_object_get_direct_ref (copy);
}

static void
drain (PetriLiveness *liveness)
{
  Promotion *self = (Promotion *) liveness;
  Lxr *lxr = self->lxr;
  const PetriShape *shapes = lxr->plan.host->shapes->shapes;
  const PetriStack *increments = &lxr->batch->increments;
  Loop loop = { petri_address_get_ref (lxr->nursery.extent.start) };

  for (load_stacks (lxr, &loop, HEADROOM); loop.unvisited > lxr->unvisited.base;)
    {
      PetriRef ref = (PetriRef) * --loop.unvisited;
      PetriRef *slot = (PetriRef *) *--loop.unvisited;

      /* A trace may be reading the slot. */
      if (ref >= loop.first_young)
        {
          ref = promote (self, &loop, shapes, petri_direct_ref_get_object (ref));
          __atomic_store_n (slot, ref, __ATOMIC_RELAXED);
        }
      *loop.increments++ = ref;
      if (G_UNLIKELY (lxr->unvisited.end - loop.unvisited < 2 * HEADROOM
                      || increments->end - loop.increments < HEADROOM))
        {
          save_stacks (lxr, &loop);
          load_stacks (lxr, &loop, HEADROOM);
        }
    }
  save_stacks (lxr, &loop);
}

static gboolean
survives (PetriLiveness *liveness, PetriRef *slot)
{
  Lxr *self = ((Promotion *) liveness)->lxr;

  if (is_in_nursery (self, *slot))
    {
      guint64 header = petri_direct_ref_get_object (*slot)->header;

      if (!(header & PETRI_HEADER_FORWARDED))
        return FALSE;
      *slot = petri_header_get_forwardee (header);
    }
  petri_stack_push (&self->batch->increments, *slot | PIN);
  return TRUE;
}

static void
visit_thread_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  Lxr *self = GET_PROMOTION (visitor, thread_roots)->lxr;

  visit_later (self, slot);
  petri_stack_push (&self->roots, (guint64) slot);
}

static void
visit_table_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  keep (&GET_PROMOTION (visitor, table_roots)->liveness, slot);
}

/* Threads change their roots with no barrier. So each pause counts them all, and takes back what
 * the one before counted. The tables are too long for that. */
static void
visit_roots (Promotion *self)
{
  Lxr *lxr = self->lxr;
  const PetriHost *host = lxr->plan.host;

  petri_stack_move (&lxr->roots, &lxr->batch->decrements, petri_stack_get_size (&lxr->roots));
  host->visit_roots (PETRI_ROOTS_THREADS, &self->thread_roots);
  host->visit_roots (PETRI_ROOTS_GLOBAL | PETRI_ROOTS_CLASSES | PETRI_ROOTS_ONLY_YOUNG,
                     &self->table_roots);
}

static void
sort_logged_slots (Lxr *self)
{
  const PetriStack *logged = &self->batch->slots;
  Loop loop = { petri_address_get_ref (self->nursery.extent.start) };

  lxr_gather_logs (self);
  load_stacks (self, &loop, petri_stack_get_size (logged) + 1);
  for (const guint64 *slot = logged->base, *end = logged->top; slot < end; slot++)
    sort_slot ((PetriRef *) *slot, &loop);
  save_stacks (self, &loop);
}

/* The roots now hold their objects' lasting addresses. */
static void
settle_roots (Lxr *self)
{
  for (guint64 *root = self->roots.base; root < self->roots.top; root++)
    *root = *(PetriRef *) *root;
  while (!petri_stack_is_empty (&self->pinned))
    {
      PetriRef ref = *(PetriRef *) petri_stack_pop (&self->pinned);

      if (ref != PETRI_NULL)
        petri_stack_push (&self->batch->increments, ref | PIN);
    }
}

void
lxr_collect_young (Lxr *self, PetriPause *pause)
{
  const PetriHost *host = self->plan.host;
  Promotion promotion = {
    { survives, keep, drain, self->discovered }, { visit_thread_root }, { visit_table_root }, self
  };
  gint64 start = host->now ();
  gint64 time = start;

  visit_roots (&promotion);
  sort_logged_slots (self);
  host->count_work (petri_stack_get_size (&self->batch->slots) * sizeof (PetriLoggedSlot));
  petri_report_phase (host, "Scan roots", &time);
  gint64 root_time = time - start;

  drain (&promotion.liveness);
  host->count_work (promotion.copied_bytes);
  petri_report_phase (host, "Promote survivors", &time);

  petri_process_references (host, &promotion.liveness, FALSE,
                            PETRI_ROOTS_WEAK | PETRI_ROOTS_ONLY_YOUNG);
  self->discovered = promotion.liveness.discovered;
  settle_roots (self);
  lxr_record_promotions (self);
  petri_report_phase (host, "Process references", &time);

  pause->copied_bytes = pause->promoted_bytes = promotion.copied_bytes;
  self->policy.promoted_bytes = promotion.copied_bytes;
  lxr_learn_from_pause (self, self->nursery.used, root_time, time - start - root_time);
}
