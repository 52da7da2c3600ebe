/* Where fields go, and the shapes that tell collectors of it. */
#include "classes-private.h"

#define MAX_OBJECT_SIZE (G_MAXUINT16 * 8)
#define CACHE_LINE 64

/* Takes the gap of this size, or else splits the next larger place in two. So no space is lost,
 * whatever the order of the fields, and a subclass fills what its superclass left. */
static guint32
take_place (PetriFieldSpace *space, guint size)
{
  if (size == 8)
    {
      space->end += 8;
      return space->end - 8;
    }

  guint32 *gap = &space->gaps[size / 2];
  guint32 offset = *gap;
  *gap = 0;
  if (offset == 0)
    {
      offset = take_place (space, size * 2);
      *gap = offset + size;
    }
  return offset;
}

static gboolean
is_static (const PetriField *field)
{
  return (field->access & PETRI_ACC_STATIC) != 0;
}

static gboolean
is_strong_slot (const PetriField *field)
{
  return field->type == PETRI_TYPE_REFERENCE && !(field->marks & PETRI_MARK_REFERENT);
}

/* References come first, where the shape's map and the collectors' vector loops reach them. */
static void
place_fields (PetriClass *klass, gboolean statics, PetriMarks contended, PetriFieldSpace *space)
{
  for (int references = TRUE; references >= FALSE; references--)
    for (PetriField *field = klass->fields; field < klass->fields + klass->field_count; field++)
      if (is_static (field) == statics && (field->type == PETRI_TYPE_REFERENCE) == references
          && (field->marks & PETRI_MARK_CONTENDED) == contended)
        field->offset = take_place (space, petri_type_get_size (field->type));
}

/* Contended fields come last, with a line's padding on each side. */
static void
place_instance_fields (PetriClass *klass, PetriFieldSpace *space)
{
  place_fields (klass, FALSE, 0, space);

  PetriFieldSpace apart = { space->end + CACHE_LINE };
  place_fields (klass, FALSE, PETRI_MARK_CONTENDED, &apart);
  if (apart.end > space->end + CACHE_LINE)
    space->end = apart.end + CACHE_LINE;
}

/* Adds the class's own fields to @shape and to the @inherited further slots, which may be NULL. */
static void
install_shape (PetriClass *klass, gboolean statics, PetriShape shape, const guint32 *inherited)
{
  PetriClassId id = statics ? petri_class_get_record (klass)->holder_id : klass->id;
  GArray *further = g_array_new (TRUE, FALSE, sizeof (guint32));

  for (; inherited != NULL && *inherited != 0; inherited++)
    g_array_append_val (further, *inherited);
  for (PetriField *field = klass->fields; field < klass->fields + klass->field_count; field++)
    if (is_static (field) == statics && is_strong_slot (field))
      {
        guint slot = (field->offset - PETRI_FIELDS_OFFSET) / sizeof (PetriRef);
        if (slot < PETRI_SHAPE_MAP_SLOTS)
          shape.reference_map |= 1U << slot;
        else
          g_array_append_val (further, field->offset);
      }

  /* These outlive the class, until its id is released. */
  if (further->len > 0)
    shape.flags |= PETRI_SHAPE_HAS_FURTHER_SLOTS;
  petri_shapes.further_slots[id] = (const guint32 *) g_array_free (further, further->len == 0);
  petri_shapes.shapes[id] = shape;
}

/* Gives the class its ids and shapes. A statics holder's first slot holds the mirror, so that
 * whoever has the holder keeps the class. */
gboolean
petri_class_lay_out (PetriThread *thread, PetriClass *self)
{
  PetriClassRecord *record = petri_class_get_record (self);
  const PetriFieldSpace empty = { PETRI_FIELDS_OFFSET };
  PetriFieldSpace statics = empty;
  gboolean has_statics = FALSE;

  record->field_space =
      self->super != NULL ? petri_class_get_record (self->super)->field_space : empty;
  place_instance_fields (self, &record->field_space);
  self->instance_size = record->field_space.end;

  take_place (&statics, sizeof (PetriRef));
  place_fields (self, TRUE, 0, &statics);
  for (guint i = 0; i < self->field_count; i++)
    has_statics |= is_static (&self->fields[i]);

  if (MAX (self->instance_size, statics.end) > MAX_OBJECT_SIZE)
    return petri_throw (thread, PETRI_LINKAGE_ERROR, "The fields of %s take more than %d bytes",
                        self->name, MAX_OBJECT_SIZE);
  if (!petri_class_assign_ids (thread, self, has_statics))
    return FALSE;

  PetriClassId super_id = self->super != NULL ? self->super->id : 0;
  PetriShape shape = petri_shapes.shapes[super_id];
  shape.base_words = self->instance_size / 8;
  shape.flags |= petri_vm.library->loading->get_strength (self);
  install_shape (self, FALSE, shape, petri_shapes.further_slots[super_id]);
  if (has_statics)
    {
      install_shape (self, TRUE, (PetriShape){ 1, statics.end / 8 }, NULL);
      self->statics = &petri_class_objects[record->holder_id];
    }
  return TRUE;
}
