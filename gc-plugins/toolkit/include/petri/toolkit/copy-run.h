/* Copying a run: objects of one class that lie side by side, as in a tree or a list that was built
 * in one go. The loop follows them depth first, so they stay together. Its branches are
 * predictable, which lets the processor run ahead. */
#pragma once

#include <petri/toolkit/copying.h>

/* A run is tried after this many objects of one class, and is a success if it is this long. */
#define PETRI_RUN_THRESHOLD 16

/* A jump of more than the reach is likely to miss the cache, so it must be earned by copying some
 * objects that were near. A few can be saved up. */
#define PETRI_RUN_REACH (2048 / PETRI_OBJECT_ALIGNMENT)
#define PETRI_RUN_JUMP_PRICE 256
#define PETRI_RUN_SAVED_JUMPS 16

#define PETRI_RUN_PREFETCH_DISTANCE 1024

/* What the objects of a run have in common. */
typedef struct
{
  guint64 header; /* the bits in PETRI_RUN_HEADER_MASK */
  gsize size;
  guint map;
  gboolean stays_young;
  char *cursor;
  char *limit;

  char *paid;     /* the copies below it have paid for jumps */
  PetriRef last;  /* copied */
  PetriRef *slot; /* comes next, or NULL */
  PetriRef ref;   /* in that slot */
} PetriRun;

#define PETRI_RUN_HEADER_MASK                                                               \
  (G_MAXUINT64 << PETRI_HEADER_CLASS_SHIFT | PETRI_HEADER_AGE_MASK | PETRI_HEADER_FORWARDED \
   | PETRI_HEADER_SELF_FORWARDED)

/* The first condemned slot of an object comes next, without a trip through the stack. */
PETRI_TEMPLATE void
petri_run_offer_slot (PetriRun *run, PetriCopying *self, const char *original, char *copy,
                      gsize offset)
{
  PetriRef value = *(const PetriRef *) (original + offset);

  if (!petri_ref_range_contains (self->condemned, value))
    return;
  if (run->slot != NULL)
    *self->top++ = (guint64) run->slot;
  run->slot = (PetriRef *) (copy + offset);
  run->ref = value;
}

PETRI_TEMPLATE gsize
petri_map_get_last_offset (guint map)
{
  return PETRI_FIELDS_OFFSET + (gsize) (31 - __builtin_clz (map)) * sizeof (PetriRef);
}

PETRI_TEMPLATE gboolean
petri_run_pay_for_jump (PetriRun *run)
{
  run->paid = MAX (run->paid, run->cursor - (gsize) PETRI_RUN_SAVED_JUMPS * PETRI_RUN_JUMP_PRICE)
              + PETRI_RUN_JUMP_PRICE;
  return run->paid <= run->cursor;
}

/* Copies the next object if it belongs to the run. @slot_count is 0 for any number of slots. */
PETRI_TEMPLATE gboolean
petri_run_step (PetriRun *run, PetriCopying *self, guint slot_count)
{
  char *original = petri_ref_get_address (run->ref);
  char *copy = run->cursor;

  if (copy > run->limit
      || (G_UNLIKELY (run->ref - run->last + PETRI_RUN_REACH > 2 * PETRI_RUN_REACH)
          && !petri_run_pay_for_jump (run)))
    return FALSE;

  guint64 header = petri_object_get_header ((PetriObject *) original);
  if ((header & PETRI_RUN_HEADER_MASK) != run->header)
    return FALSE;
  petri_copy_half_block (copy, original);
  if (run->size > PETRI_COPY_BLOCK / 2)
    petri_copy_half_block (copy + PETRI_COPY_BLOCK / 2, original + PETRI_COPY_BLOCK / 2);
  if (!petri_object_claim ((PetriObject *) original, header,
                           petri_header_forwarded_to (header, petri_address_get_ref (copy)),
                           self->shared))
    return FALSE;
  __builtin_prefetch (original + PETRI_RUN_PREFETCH_DISTANCE, 1);
  __builtin_prefetch (copy + PETRI_DESTINATION_PREFETCH_DISTANCE, 1);
  run->cursor += run->size;
  petri_copier_count_if_old (self->copier, self->worker, self->policy.by_region, run->ref,
                             run->size);
  if (run->stays_young)
    ((PetriObject *) copy)->header = header + (1u << PETRI_HEADER_AGE_SHIFT);
  if (self->policy.records_starts && (self->policy.records_all_starts || !run->stays_young))
    petri_bitmap_set (&self->copier->starts, petri_address_get_ref (copy));
  petri_copying_update (self, run->slot, petri_address_get_ref (copy));

  run->last = run->ref;
  run->slot = NULL;
  if (slot_count == 0)
    for (guint map = run->map; map != 0; map ^= 1u << (31 - __builtin_clz (map)))
      petri_run_offer_slot (run, self, original, copy, petri_map_get_last_offset (map));
  else
    petri_run_offer_slot (run, self, original, copy, petri_map_get_last_offset (run->map));
  if (slot_count == 2)
    petri_run_offer_slot (run, self, original, copy,
                          petri_map_get_last_offset (run->map & -run->map));
  return TRUE;
}

PETRI_TEMPLATE void
petri_run_follow (PetriRun *run, PetriCopying *self, guint slot_count)
{
  for (;;)
    {
      if (run->slot == NULL)
        {
          if (!petri_copying_has_slots (self) || (self->top[-1] & PETRI_COPIER_ARRAY_TAG))
            return;
          run->slot = (PetriRef *) *--self->top;
          run->ref = *run->slot;
        }
      if (petri_copying_passes_over (self, run->slot, run->ref))
        run->slot = NULL;
      else if (!petri_run_step (run, self, slot_count))
        break;
    }
  *self->top++ = (guint64) run->slot;
}

/* Goes on from the top of the stack while the objects have the class and age in @header. Returns
 * how many it copied. */
PETRI_TEMPLATE gint
petri_copy_run (PetriCopying self, guint64 header)
{
  PetriShape shape = self.copier->tracer.host->shapes->shapes[petri_header_get_class_id (header)];
  guint age = petri_header_get_age (header);
  PetriDestination destination = age < self.worker->threshold ? PETRI_TO_SURVIVOR : PETRI_TO_OLD;
  PetriCopyBuffer *buffer = &self.worker->buffers[destination];
  gsize size = petri_shape_get_size (shape, 0);

  if (!petri_shape_is_plain (shape) || shape.reference_map == 0 || size > PETRI_COPY_BLOCK
      || buffer->fast_limit == NULL)
    return 0;

  PetriRun run = { .header = header & PETRI_RUN_HEADER_MASK,
                   .size = size,
                   .map = shape.reference_map,
                   .stays_young = destination == PETRI_TO_SURVIVOR,
                   .cursor = buffer->cursor,
                   .limit =
                       MIN (buffer->fast_limit, buffer->cursor + PETRI_SLICE_LENGTH * size) - size,
                   .paid = buffer->cursor - (gsize) 3 * PETRI_RUN_JUMP_PRICE };
  guint rest = run.map & (run.map - 1);

  if (rest == 0)
    petri_run_follow (&run, &self, 1);
  else if ((rest & (rest - 1)) == 0)
    petri_run_follow (&run, &self, 2);
  else
    petri_run_follow (&run, &self, 0);

  guint bytes = (guint) (run.cursor - buffer->cursor);
  self.worker->bytes[destination][age] += bytes;
  buffer->cursor = run.cursor;
  petri_copying_save_stack (&self);
  return (gint) (bytes / (guint) size);
}

/* A run has a function to itself, so that its variables do not compete with the main loop's. */
typedef gint (*PetriRunFunc) (PetriCopyWorker *worker, PetriCopier *copier, guint64 header);
