/* Cheney's copying algorithm. The copies that have not been scanned yet are its only work list. */
#pragma once

#include <petri/toolkit/references.h>
#include <petri/toolkit/space.h>

typedef struct
{
  PetriLiveness liveness;
  PetriRootVisitor root_visitor;
  const PetriHost *host;
  PetriRange condemned[2]; /* where objects must leave from */
  PetriSpace *to;
  char *scanned; /* the copies below it refer only to copies */
} Cheney;

static inline gboolean
cheney_is_condemned (const Cheney *self, PetriRef ref)
{
  return petri_range_contains (self->condemned[0], petri_ref_get_address (ref))
         || petri_range_contains (self->condemned[1], petri_ref_get_address (ref));
}

/* Whether the object in @slot needs no copying now. If it has moved, this updates the slot. */
static inline gboolean
cheney_survives (PetriLiveness *liveness, PetriRef *slot)
{
  if (!cheney_is_condemned ((Cheney *) liveness, *slot))
    return TRUE;

  guint64 header = petri_direct_ref_get_object (*slot)->header;
  if (header & PETRI_HEADER_FORWARDED)
    *slot = petri_header_get_forwardee (header);
  return (header & PETRI_HEADER_FORWARDED) != 0;
}

/* Points @slot at the copy of its object, making that copy on the first visit. */
static inline void
cheney_keep (PetriLiveness *liveness, PetriRef *slot)
{
  Cheney *self = (Cheney *) liveness;

  if (cheney_survives (liveness, slot))
    return;

  PetriObject *object = petri_direct_ref_get_object (*slot);
  gsize size = petri_object_get_size (self->host->shapes, object);
  PetriObject *copy = memcpy (self->to->top, object, size);

  petri_space_set_top (self->to, self->to->top + size);
  *slot = petri_object_get_direct_ref (copy);
  object->header = petri_header_forwarded_to (object->header, *slot);
}

static inline void
cheney_visit_slot (PetriRef *slot, gpointer data)
{
  cheney_keep (data, slot);
}

static inline void
cheney_visit_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  cheney_keep ((PetriLiveness *) ((char *) visitor - offsetof (Cheney, root_visitor)), slot);
}

/* Keeps what @object refers to. The referent of a java.lang.ref.Reference is judged at the end. */
static inline void
cheney_scan (Cheney *self, PetriObject *object)
{
  const PetriHost *host = self->host;
  PetriShape shape = host->shapes->shapes[petri_object_get_class_id (object)];
  PetriStrength strength = shape.flags & PETRI_SHAPE_STRENGTH_MASK;

  petri_object_foreach_slot (host->shapes, object, cheney_visit_slot, self);
  if (petri_reference_is_strong (host, object, strength))
    cheney_keep (&self->liveness, petri_reference_get_referent (host, object));
  else if (strength != PETRI_STRENGTH_STRONG)
    petri_stack_push (&self->liveness.discovered.lists[strength],
                      petri_object_get_direct_ref (object));
}

static inline void
cheney_drain (PetriLiveness *liveness)
{
  Cheney *self = (Cheney *) liveness;

  while (self->scanned < self->to->top)
    {
      PetriObject *object = (PetriObject *) self->scanned;

      self->scanned += petri_object_get_size (self->host->shapes, object);
      cheney_scan (self, object);
    }
}

/* Starts to copy out of two ranges, which may be empty, into @to, which must have room. */
static inline Cheney
cheney_begin (const PetriHost *host, PetriRange one, PetriRange other, PetriSpace *to)
{
  return (Cheney){ .liveness = { cheney_survives, cheney_keep, cheney_drain },
                   .root_visitor.visit = cheney_visit_root,
                   .host = host,
                   .condemned = { one, other },
                   .to = to,
                   .scanned = to->top };
}

/* Copies all that the roots reach, then settles references and weak roots. Returns how many bytes
 * that was. */
static inline gsize
cheney_finish (Cheney *self, gboolean clear_soft)
{
  const char *start = self->scanned;

  self->host->visit_roots (PETRI_ROOTS_STRONG | PETRI_ROOTS_CLASSES, &self->root_visitor);
  cheney_drain (&self->liveness);
  petri_process_references (self->host, &self->liveness, clear_soft, PETRI_ROOTS_WEAK);
  petri_discovered_clear (&self->liveness.discovered);
  self->host->count_work ((gsize) (self->scanned - start));
  return (gsize) (self->scanned - start);
}
