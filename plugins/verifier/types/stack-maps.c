/* Reading a method's StackMapTable (JVMS 4.7.4). */
#include "checker-private.h"

/* The first frame type of each kind. */
enum
{
  SAME = 0,
  ONE_ITEM = 64,
  RESERVED = 128,
  ONE_ITEM_EXTENDED = 247,
  CHOP = 248,
  SAME_EXTENDED = 251,
  FULL = 255,
};

static void
fail_format (PetriChecker *self, const char *fault)
{
  g_autofree char *message = g_strconcat ("StackMapTable format error: ", fault, NULL);
  petri_checker_fail_format (self, message);
}

static PetriVType
read_type (PetriChecker *self, PetriReader *reader)
{
  guint kind = petri_reader_u8 (reader);

  if (kind < PETRI_V_NAMED)
    return kind;

  guint operand = petri_reader_u16 (reader);
  if (kind == PETRI_V_NAMED && petri_pool_get_tag (self->klass, operand) == PETRI_CONSTANT_CLASS)
    return petri_checker_get_pool_type (self, operand);
  if (kind == PETRI_V_UNINITIALISED && operand < self->code->length
      && self->offsets[operand].length != 0 && self->code->bytes[operand] == PETRI_OP_NEW)
    return petri_vtype_make (kind, operand);
  fail_format (self, "bad verification type");
  return PETRI_V_TOP;
}

static const PetriMapLocal *
append_local (PetriChecker *self, const PetriMapLocal *previous, PetriVType type)
{
  guint slot = previous != NULL ? previous->slot + petri_vtype_get_width (previous->type) : 0;

  if (slot + petri_vtype_get_width (type) > self->code->max_locals)
    {
      fail_format (self, "bad type array size");
      return previous;
    }

  PetriMapLocal *local = petri_scratch_allocate (&self->method_scratch, sizeof (PetriMapLocal));
  *local = (PetriMapLocal){ previous, type, slot,
                            type == PETRI_V_UNINITIALISED_THIS
                                || (previous != NULL && previous->has_uninitialised_this) };
  return local;
}

static const PetriMapLocal *
read_locals (PetriChecker *self, PetriReader *reader, guint frame_type, const PetriMapLocal *locals)
{
  guint count = frame_type > SAME_EXTENDED ? frame_type - SAME_EXTENDED : 0;

  if (frame_type == FULL)
    {
      locals = NULL;
      count = petri_reader_u16 (reader);
    }
  for (; count > 0 && !reader->failed; count--)
    locals = append_local (self, locals, read_type (self, reader));

  for (guint chop = frame_type; chop >= CHOP && chop < SAME_EXTENDED; chop++)
    if (locals != NULL)
      locals = locals->previous;
    else
      fail_format (self, "bad chop");
  return locals;
}

/* The stack is built in the current frame, which is not yet in use. */
static const PetriStackMap *
finish_map (PetriChecker *self, PetriReader *reader, const PetriMapLocal *locals, guint item_count)
{
  self->depth = 0;
  for (; item_count > 0 && !reader->failed; item_count--)
    {
      PetriVType type = read_type (self, reader);
      if (self->depth + petri_vtype_get_width (type) > self->code->max_stack)
        fail_format (self, "bad type array size");
      petri_checker_push (self, type);
    }

  gsize stack_size = self->depth * sizeof (PetriVType);
  PetriStackMap *map =
      petri_scratch_allocate (&self->method_scratch, sizeof (PetriStackMap) + stack_size);
  map->locals = locals;
  map->depth = self->depth;
  memcpy (map->stack, self->stack, stack_size);
  return map;
}

static const PetriMapLocal *
get_arguments (PetriChecker *self)
{
  const PetriMethod *method = self->method;
  const PetriSignature *signature = petri_checker_get_signature (self, method->descriptor);
  const PetriMapLocal *locals = NULL;

  if (!(method->access & PETRI_ACC_STATIC))
    locals = append_local (self, locals,
                           method->name[0] == '<' && self->klass->super != NULL
                               ? PETRI_V_UNINITIALISED_THIS
                               : self->this_type);
  for (guint i = 0; i < signature->argument_count; i++)
    locals = append_local (self, locals, signature->arguments[i]);
  return locals;
}

const PetriStackMap *
petri_checker_read_stack_maps (PetriChecker *self)
{
  PetriBytes table = petri_method_get_code_attribute (self->method, "StackMapTable");
  PetriReader reader = petri_reader_open (table);
  const PetriMapLocal *locals = get_arguments (self);
  const PetriStackMap *entry = finish_map (self, &reader, locals, 0);
  guint offset = 0;

  for (guint count = table.length > 0 ? petri_reader_u16 (&reader) : 0;
       count > 0 && !self->has_failed && !reader.failed; count--, offset++)
    {
      guint type = petri_reader_u8 (&reader);
      if (type >= RESERVED && type < ONE_ITEM_EXTENDED)
        fail_format (self, "reserved frame type");
      offset += type < RESERVED ? type % ONE_ITEM : petri_reader_u16 (&reader);
      locals = read_locals (self, &reader, type, locals);

      guint item_count =
          type == FULL ? petri_reader_u16 (&reader) : type >= ONE_ITEM && type < CHOP;
      const PetriStackMap *map = finish_map (self, &reader, locals, item_count);
      if (offset < self->code->length && self->offsets[offset].length != 0)
        self->offsets[offset].map = map;
      else if (!reader.failed)
        petri_checker_fail (self, "StackMapTable error: bad offset");
    }
  if (reader.failed || petri_reader_get_remaining (&reader) > 0)
    fail_format (self, "wrong attribute size");
  return entry;
}
