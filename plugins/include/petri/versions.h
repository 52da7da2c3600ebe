/* Reading a class that may have been redefined: see PetriClass.version.
 *
 * A redefined class keeps its PetriMethods, which get the new bodies. Copies with the old ones, the
 * obsolete methods, become the .methods of the new version, in the class's own order. A version's
 * .fields are as its file has them. Nothing here reaches a safepoint. */
#pragma once

#include <petri/class.h>

/* What has the newest file and constant pool. */
static inline PetriClass *
petri_class_get_version (const PetriClass *self)
{
  return self->version != NULL ? self->version : (PetriClass *) self;
}

/* The class of which @self is a version, or @self if it is a class or NULL. */
static inline PetriClass *
petri_version_get_class (const PetriClass *self)
{
  return self != NULL ? petri_classes[self->id] : NULL;
}

/* The field as the newest file describes it, for its attributes. Its owner is that version. */
static inline PetriField *
petri_field_get_newest (const PetriField *self)
{
  return &petri_class_get_version (self->owner)->fields[self - self->owner->fields];
}

/* What has the body that @self had when the VM had made @epoch redefinitions. */
static inline PetriMethod *
petri_method_get_at_epoch (PetriMethod *self, guint32 epoch)
{
  PetriMethod *found = self;

  if (!(self->marks & PETRI_MARK_OBSOLETE))
    for (const PetriClass *version = self->owner->version;
         version != NULL && version->epoch > epoch; version = version->version)
      found = &version->methods[self - self->owner->methods];
  return found;
}
