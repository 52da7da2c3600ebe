/* Marking with opportunistic evacuation. */
#include "trace.h"

#include <petri/toolkit/tracer.h>

static inline void
push_slot (PetriRef *slot, gpointer data)
{
  Trace *self = data;

  if (*slot != PETRI_NULL && !petri_bitmap_test (&self->marks, *slot))
    petri_stack_push (&self->slots, (guint64) slot);
}

static inline void
scan (Trace *self, PetriObject *object)
{
  const PetriHost *host = self->host;
  PetriStrength strength =
      host->shapes->shapes[petri_object_get_class_id (object)].flags & PETRI_SHAPE_STRENGTH_MASK;

  object->header |= UNLOGGED;
  petri_object_foreach_slot (host->shapes, object, push_slot, self);
  if (G_LIKELY (strength == PETRI_STRENGTH_STRONG))
    return;
  if (petri_reference_is_strong (host, object, strength))
    push_slot (petri_reference_get_referent (host, object), self);
  else
    petri_stack_push (&self->liveness.discovered.lists[strength],
                      petri_object_get_direct_ref (object));
}

/* Returns the copy, or @object itself once the free blocks have run out. */
static inline PetriObject *
try_to_evacuate (Trace *self, PetriObject *object, gsize size)
{
  if (size > petri_range_get_size (self->destination) && self->has_room)
    {
      self->destination = petri_blocks_take_for_evacuation (self->blocks);
      self->has_room = self->destination.start != NULL;
    }
  if (!self->has_room)
    return object;

  PetriObject *copy = memcpy (self->destination.start, object, size);
  self->destination.start += size;
  self->evacuated_bytes += size;
  object->header = petri_header_forwarded_to (object->header, petri_object_get_direct_ref (copy));
  return copy;
}

/* Updates @slot if its object has been evacuated. Returns whether the object has been reached. */
static inline gboolean
survives (PetriLiveness *liveness, PetriRef *slot)
{
  guint64 header = petri_direct_ref_get_object (*slot)->header;

  if (header & PETRI_HEADER_FORWARDED)
    *slot = petri_header_get_forwardee (header);
  return petri_bitmap_test (&((Trace *) liveness)->marks, *slot);
}

/* Returns the class of the object if this was the first visit to it, and else 0. */
static inline PetriClassId
trace_slot (Trace *self, PetriRef *slot)
{
  if (survives (&self->liveness, slot))
    return 0;

  PetriObject *object = petri_direct_ref_get_object (*slot);
  gsize size = petri_object_get_size (self->host->shapes, object);

  if (size <= PETRI_LARGEST_EVACUATED
      && (!self->is_full || petri_blocks_find (self->blocks, object)->is_evacuated))
    object = try_to_evacuate (self, object, size);
  *slot = petri_object_get_direct_ref (object);
  petri_bitmap_set (&self->marks, *slot);
  petri_blocks_mark_lines (self->blocks, object, size);
  self->marked_bytes += size;
  scan (self, object);
  return petri_object_get_class_id (object);
}

/* The host's own slot for the class object is updated later, as a weak root. */
static void
keep_class (Trace *self, PetriClassId id)
{
  while (!self->kept_classes[id])
    {
      PetriRef object = self->host->class_objects[id];

      self->kept_classes[id] = TRUE;
      id = object != PETRI_NULL ? trace_slot (self, &object) : 0;
    }
}

static void
drain (PetriLiveness *liveness)
{
  Trace *self = (Trace *) liveness;
  PetriBatch batch;

  while (!petri_stack_is_empty (&self->slots))
    {
      gsize marked_bytes = self->marked_bytes;

      for (batch.length = 0;
           batch.length < PETRI_BATCH_LENGTH && !petri_stack_is_empty (&self->slots);
           batch.length++)
        {
          batch.entries[batch.length] = petri_stack_pop (&self->slots);
          petri_prefetch_object (
              petri_direct_ref_get_object (*(PetriRef *) batch.entries[batch.length]), TRUE);
        }
      for (guint i = 0; i < batch.length; i++)
        {
          PetriClassId id = trace_slot (self, (PetriRef *) batch.entries[i]);

          if (self->is_full && G_UNLIKELY (!self->kept_classes[id]))
            keep_class (self, id);
        }
      if (marked_bytes / PETRI_BLOCK_SIZE != self->marked_bytes / PETRI_BLOCK_SIZE)
        self->host->count_work (PETRI_BLOCK_SIZE);
    }
}

static void
keep (PetriLiveness *liveness, PetriRef *slot)
{
  push_slot (slot, liveness);
}

typedef struct
{
  PetriRootVisitor visitor;
  Trace *trace;
} RootVisitor;

static void
visit_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  push_slot (slot, ((RootVisitor *) visitor)->trace);
}

static void
visit_class (PetriRootVisitor *visitor, PetriClassId id)
{
  keep_class (((RootVisitor *) visitor)->trace, id);
}

static void
trace_from_roots (Trace *self, PetriRoots strong, PetriRoots weak, gboolean clear_soft)
{
  RootVisitor visitor = { { visit_root, self->is_full ? visit_class : NULL }, self };

  self->destination = (PetriRange){ 0 };
  self->has_room = TRUE;
  self->evacuated_bytes = self->marked_bytes = 0;
  self->host->visit_roots (strong, &visitor.visitor);
  drain (&self->liveness);
  petri_process_references (self->host, &self->liveness, clear_soft, weak);
}

void
trace_everything (Trace *self, gboolean clear_soft)
{
  self->is_full = TRUE;
  petri_bitmap_unset_range (&self->marks, petri_blocks_get_used_range (self->blocks));
  trace_from_roots (self, PETRI_ROOTS_STRONG, PETRI_ROOTS_WEAK | PETRI_ROOTS_CLASSES, clear_soft);
  petri_table_zero (self->kept_classes, PETRI_CLASS_ID_LIMIT);
}

void
trace_unlog_pieces (Trace *self, const PetriStack *logged)
{
  for (const guint64 *entry = logged->base; entry < logged->top; entry++)
    if (*entry >> 32 != WHOLE_OBJECT)
      petri_metadata_set (&self->logged_pieces,
                          get_piece (petri_direct_ref_get_object ((PetriRef) *entry), *entry >> 32),
                          FALSE);
}

static void
scan_logged (Trace *self, PetriObject *object, guint32 piece)
{
  if (piece == WHOLE_OBJECT)
    {
      scan (self, object);
      return;
    }

  const PetriRef *end = piece < get_last_piece (object)
                            ? get_piece (object, piece + 1)
                            : get_piece (object, 0) + petri_object_get_length (object);
  for (PetriRef *slot = get_piece (object, piece); slot < end; slot++)
    push_slot (slot, self);
}

void
trace_young (Trace *self, const PetriStack *logged)
{
  self->is_full = FALSE;
  for (const guint64 *entry = logged->base; entry < logged->top; entry++)
    scan_logged (self, petri_direct_ref_get_object ((PetriRef) *entry), *entry >> 32);
  trace_from_roots (self, PETRI_ROOTS_STRONG | PETRI_ROOTS_CLASSES | PETRI_ROOTS_ONLY_YOUNG,
                    PETRI_ROOTS_WEAK | PETRI_ROOTS_ONLY_YOUNG, FALSE);
}

void
trace_init (Trace *self, const PetriHost *host, PetriBlocks *blocks)
{
  *self = (Trace){ .liveness = { survives, keep, drain }, .host = host, .blocks = blocks };
  petri_bitmap_init (&self->marks, blocks->extent);
  petri_metadata_init (&self->logged_pieces, blocks->extent, PIECE_SHIFT, 1);
  self->kept_classes = petri_table_new (PETRI_CLASS_ID_LIMIT, FALSE);
}

void
trace_clear (Trace *self)
{
  petri_bitmap_clear (&self->marks);
  petri_metadata_clear (&self->logged_pieces);
  petri_table_free (self->kept_classes, PETRI_CLASS_ID_LIMIT);
  petri_stack_clear (&self->slots);
  petri_discovered_clear (&self->liveness.discovered);
}
