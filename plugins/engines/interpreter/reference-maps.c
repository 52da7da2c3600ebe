/* Which slots of a frame hold references.
 *
 * This is liveness that counts only uses as a reference. The verifier has made sure that a slot
 * which may yet be used so holds a reference on every path, so no types need working out, and a
 * dead local is no root. Under a debugger, though, each local that holds a reference is one. */
#include "translation.h"

static const struct
{
  char slots[4];
  PetriFlow flow;
} operations[PETRI_OPERATION_COUNT] = {
#define PETRI_OPERATION(name, slots, flow) { slots, PETRI_FLOW_##flow },
#include "operations.def"
#undef PETRI_OPERATION
};

typedef struct
{
  const PetriTranslation *translation;
  const PetriCode *code; /* NULL without bytecode */
  gsize words;
  guint64 *maps; /* before each unit; that of a call's second unit is for during the call */
  guint64 *live; /* the one being made */
  const PetriLocalTypes *types; /* NULL unless dead locals are kept */
} Analysis;

static void
add_slot (Analysis *self, guint slot)
{
  self->live[slot / 64] |= G_GUINT64_CONSTANT (1) << slot % 64;
}

/* Returns whether it was live. */
static gboolean
remove_slot (Analysis *self, guint slot)
{
  guint64 bit = self->live[slot / 64] & G_GUINT64_CONSTANT (1) << slot % 64;

  self->live[slot / 64] ^= bit;
  return bit != 0;
}

static guint64 *
get_map (const Analysis *self, const PetriInstruction *instruction)
{
  return self->maps + (instruction - self->translation->code) * self->words;
}

static void
add_successor (Analysis *self, const PetriInstruction *successor)
{
  const guint64 *map = get_map (self, successor);

  for (gsize i = 0; i < self->words; i++)
    self->live[i] |= map[i];
}

static void
add_successors (Analysis *self, const PetriInstruction *instruction, PetriFlow flow)
{
  const PetriTranslation *translation = self->translation;

  if (flow == PETRI_FLOW_NEXT || flow == PETRI_FLOW_ARGUMENTS || flow == PETRI_FLOW_BRANCH)
    add_successor (self, instruction + 1);
  if (flow == PETRI_FLOW_WIDE || flow == PETRI_FLOW_CALL)
    add_successor (self, instruction + 2);
  if (flow == PETRI_FLOW_BRANCH || flow == PETRI_FLOW_JUMP)
    add_successor (self, petri_instruction_jump (instruction, instruction->immediate));
  if (flow == PETRI_FLOW_SWITCH)
    for (gint32 i = 0; i <= instruction->immediate; i++)
      add_successor (self,
                     petri_instruction_jump (instruction, petri_switch_get_jumps (instruction)[i]));
  if (flow == PETRI_FLOW_SUBROUTINE)
    for (guint unit = 0; unit < translation->unit_count; unit++)
      if (translation->sites[unit].operation == PETRI_DO_ENTER_SUBROUTINE
          && translation->code[unit].b == instruction->b)
        add_successor (self, translation->code + unit + 1);
}

/* A handler keeps locals alive. Its one operand, the exception, is put there on the way in. */
static void
add_handlers (Analysis *self, guint bci)
{
  const PetriTranslation *translation = self->translation;
  gboolean operand_is_live = remove_slot (self, translation->stack_base);

  for (guint i = 0; self->code != NULL && i < self->code->handler_count; i++)
    if (bci >= self->code->handlers[i].start && bci < self->code->handlers[i].end)
      add_successor (self, translation->code + translation->handler_units[i]);
  remove_slot (self, translation->stack_base);
  if (operand_is_live)
    add_slot (self, translation->stack_base);
}

static void
add_constant_roots (Analysis *self)
{
  const PetriTranslation *translation = self->translation;

  if (translation->method->access & PETRI_ACC_SYNCHRONIZED)
    add_slot (self, translation->local_count);
  for (guint slot = 0; translation->has_subroutines && slot < translation->local_count; slot++)
    add_slot (self, slot);
}

static void
add_typed_locals (Analysis *self, guint bci)
{
  const PetriType *types = petri_local_types_get (self->types, bci);

  for (guint local = 0; types[local] != 0; local++)
    if (types[local] == PETRI_TYPE_REFERENCE)
      add_slot (self, local);
}

/* The arguments of @call or, without one, those in the method's own frame. */
static void
add_arguments (Analysis *self, const char *descriptor, gboolean has_receiver,
               const PetriCallInstruction *call)
{
  descriptor++;
  for (guint slot = 0; has_receiver || *descriptor != ')'; has_receiver = FALSE)
    {
      PetriType type =
          has_receiver ? PETRI_TYPE_REFERENCE : petri_descriptor_read_type (&descriptor);

      if (type == PETRI_TYPE_REFERENCE)
        add_slot (self, call == NULL                    ? slot
                        : slot < PETRI_COPIED_ARGUMENTS ? call->arguments[slot]
                                                        : call->head.b + slot);
      slot += petri_type_get_slots (type);
    }
}

static void
add_uses (Analysis *self, const PetriInstruction *instruction, PetriSite site)
{
  PetriMethod *method = self->translation->method;
  const guint16 slots[] = { instruction->a, instruction->b, instruction->c };

  for (guint i = 0; i < G_N_ELEMENTS (slots); i++)
    if (operations[site.operation].slots[i] == 'R')
      add_slot (self, slots[i]);

  if (operations[site.operation].flow == PETRI_FLOW_ARGUMENTS)
    add_arguments (self, method->descriptor, !(method->access & PETRI_ACC_STATIC), NULL);
  else if (operations[site.operation].flow == PETRI_FLOW_CALL)
    {
      const guint8 *bytes = self->code->bytes + site.bci;

      add_arguments (self,
                     petri_pool_peek_descriptor (petri_method_get_version (method),
                                                 petri_read_u16 (bytes + 1)),
                     petri_opcode_has_receiver (bytes[0]), (gconstpointer) instruction);
    }
}

/* Returns whether the map before @unit has changed. */
static gboolean
update_map (Analysis *self, guint unit)
{
  const PetriInstruction *instruction = self->translation->code + unit;
  PetriSite site = self->translation->sites[unit];
  gsize size = self->words * sizeof (guint64);

  memset (self->live, 0, size);
  add_successors (self, instruction, operations[site.operation].flow);
  if (operations[site.operation].slots[0] == 'W' && remove_slot (self, instruction->a)
      && site.operation == PETRI_DO_MOVE)
    add_slot (self, instruction->b);
  if (unit >= self->translation->body_start)
    {
      add_handlers (self, site.bci);
      add_constant_roots (self);
      if (self->types != NULL)
        add_typed_locals (self, site.bci);
    }
  if (operations[site.operation].flow == PETRI_FLOW_CALL)
    memcpy (get_map (self, instruction + 1), self->live, size);
  add_uses (self, instruction, site);

  gboolean has_changed = memcmp (get_map (self, instruction), self->live, size) != 0;
  memcpy (get_map (self, instruction), self->live, size);
  return has_changed;
}

static guint64 *
compute_maps (const PetriTranslation *translation)
{
  PetriMethod *method = translation->method;
  Analysis self = { translation, method->linker ? NULL : petri_method_get_code (method),
                    petri_translation_get_map_words (translation) };
  g_autoptr (PetriLocalTypes) types =
      petri_is_debuggable && !method->linker ? petri_local_types_new (method) : NULL;
  gboolean has_changed = TRUE;

  self.types = types;

  /* One empty map follows the code, for a last instruction that never comes back. */
  self.maps = g_new0 (guint64, (translation->unit_count + 2) * self.words);
  self.live = self.maps + (translation->unit_count + 1) * self.words;
  while (has_changed)
    {
      has_changed = FALSE;
      for (guint unit = translation->unit_count; unit-- > 0;)
        if (translation->sites[unit].operation != PETRI_DO_DATA)
          has_changed |= update_map (&self, unit);
    }
  return self.maps;
}

const guint64 *
petri_position_get_reference_map (PetriPosition self)
{
  PetriTranslation *translation = petri_position_get_translation (self);

  if (g_atomic_pointer_get (&translation->reference_maps) == NULL)
    {
      guint64 *maps = compute_maps (translation);

      if (!g_atomic_pointer_compare_and_exchange (&translation->reference_maps, NULL, maps))
        g_free (maps);
    }
  return translation->reference_maps
         + (self.pc - translation->code) * petri_translation_get_map_words (translation);
}
