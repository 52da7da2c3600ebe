/* Stack maps and deoptimisation records. A variable has one slot for life, so each frame state is
 * written down once, and a site adds only what is in registers there. */
#include "backend/metadata.h"

#include <stdlib.h>
#include <string.h>

struct PetriMetadata
{
  PetriLir *lir;
  PetriSite *sites;
  guint32 site_count;
  guint16 *words;
  guint32 word_count;
  PetriInlinedFrame *scopes;
  guint32 scope_count;
  PetriValueSource *values;
  guint32 value_count;
  guint16 *value_numbers; /* by node */
  guint32 first_mark;     /* a state's mark, less this, is its scope */
};

PetriMetadata *
petri_metadata_new (PetriLir *lir)
{
  PetriMetadata *self = petri_arena_new (lir->arena, PetriMetadata, 1);

  self->lir = lir;
  self->value_numbers = petri_arena_new (lir->arena, guint16, lir->graph->node_count);
  petri_arena_append (lir->arena, self->scopes, self->scope_count, (PetriInlinedFrame){ 0 });
  petri_arena_append (lir->arena, self->values, self->value_count, (PetriValueSource){ 0 });
  return self;
}

static void
add_word (PetriMetadata *self, guint16 word)
{
  petri_arena_append (self->lir->arena, self->words, self->word_count, word);
}

static void
add_record (PetriMetadata *self, gconstpointer record, gsize size)
{
  for (gsize i = 0; i < size / sizeof (guint16); i++)
    add_word (self, ((const guint16 *) record)[i]);
}

static guint16
describe_value (PetriMetadata *self, const PetriNode *node)
{
  if (node == NULL)
    return 0;
  if (self->value_numbers[node->id] != 0)
    return self->value_numbers[node->id];
  if (self->value_count > G_MAXUINT16)
    petri_graph_give_up (self->lir->graph, "it has too many values");

  PetriVariable *variable = self->lir->by_node[node->id];
  PetriValueSource source = { PETRI_VALUE_CONSTANT, node->type, .bits = node->bits };
  if (variable != NULL)
    {
      source = (PetriValueSource){ PETRI_VALUE_VARIABLE, node->type, .slot = variable->slot };
      variable->description = self->value_count;
    }
  else if (node->op == PETRI_IR_OBJECT)
    source = (PetriValueSource){ PETRI_VALUE_ROOT, node->type, .root = node->root };
  else if (node->op == PETRI_IR_VIRTUAL)
    source.kind = PETRI_VALUE_VIRTUAL;

  self->value_numbers[node->id] = self->value_count;
  petri_arena_append (self->lir->arena, self->values, self->value_count, source);
  return self->value_numbers[node->id];
}

static guint32
describe_state (PetriMetadata *self, PetriState *state)
{
  PetriGraph *graph = self->lir->graph;

  if (state == NULL)
    return 0;
  if (self->scope_count == 1)
    self->first_mark = graph->last_mark;
  if (state->mark > self->first_mark)
    return state->mark - self->first_mark;

  guint32 caller = describe_state (self, state->caller);
  PetriInlinedFrame scope = { state->method,      caller,
                              self->word_count,   state->bci,
                              state->local_count, state->stack_count,
                              state->lock_count,  state->resume };
  for (guint i = 0; i < petri_state_get_size (state); i++)
    add_word (self, describe_value (self, state->values[i]));
  petri_arena_append (self->lir->arena, self->scopes, self->scope_count, scope);
  state->mark = petri_graph_new_mark (graph);
  return state->mark - self->first_mark;
}

/* A reference may be in a register and in its slot, and then the collector must update both. */
static void
describe_references (PetriMetadata *self, const PetriLirInstruction *instruction, PetriSite *site)
{
  const PetriRegisterFile *registers = instruction->registers;
  guint32 length = self->word_count;

  add_word (self, 0);
  for (const PetriVariableList *item = instruction->references; item != NULL; item = item->next)
    {
      PetriRegister number = registers != NULL
                                 ? petri_register_file_find (registers, item->variable)
                                 : PETRI_NO_REGISTER;

      if (number != PETRI_NO_REGISTER)
        site->reference_registers |= PETRI_REGISTER_BIT (number);
      if (number == PETRI_NO_REGISTER || item->variable->is_stored_at_definition
          || !petri_register_file_is_unsaved (registers, number))
        add_word (self, item->variable->slot);
    }
  self->words[length] = self->word_count - length - 1;
}

static void
describe_registers (PetriMetadata *self, const PetriRegisterFile *registers)
{
  guint32 length = self->word_count;

  add_word (self, 0);
  for (PetriRegisterSet rest = registers != NULL ? registers->unsaved : 0; rest != 0;)
    {
      PetriRegister number = petri_registers_take (&rest);
      const PetriVariable *variable = registers->holders[number];

      if (variable->description == 0 || variable->is_stored_at_definition)
        continue;
      add_word (self, variable->description);
      add_word (self, number);
      self->words[length]++;
    }
}

static void
describe_object (PetriMetadata *self, const PetriVirtualObject *object)
{
  PetriVirtualRecord record = { describe_value (self, object->identity), object->klass,
                                object->length, object->field_count };

  add_record (self, &record, sizeof record);
  for (guint i = 0; i < object->field_count; i++)
    {
      PetriVirtualField field = { object->fields[i].offset, object->fields[i].type,
                                  describe_value (self, object->values[i]) };
      add_record (self, &field, sizeof field);
    }
}

PetriSite *
petri_metadata_add_site (PetriMetadata *self, const PetriLirInstruction *instruction,
                         PetriSiteKind kind, PetriLabel label)
{
  PetriState *state = instruction->state;
  PetriSite site = { .offset = label,
                     .scope = describe_state (self, state),
                     .kind = kind,
                     .result = instruction->node->type,
                     .catches = state->catches != 0 };

  /* The registers are listed by value, so these need their numbers first. */
  for (guint i = 0; i < state->object_count; i++)
    for (guint field = 0; field < state->objects[i].field_count; field++)
      describe_value (self, state->objects[i].values[field]);

  site.words = self->word_count;
  describe_references (self, instruction, &site);
  describe_registers (self, instruction->registers);
  add_word (self, state->object_count);
  for (guint i = 0; i < state->object_count; i++)
    describe_object (self, &state->objects[i]);

  petri_arena_append (self->lir->arena, self->sites, self->site_count, site);
  return &self->sites[self->site_count - 1];
}

static int
compare_sites (const void *a, const void *b)
{
  return (int) ((const PetriSite *) a)->offset - (int) ((const PetriSite *) b)->offset;
}

void
petri_metadata_finish (PetriMetadata *self, const PetriAssembler *assembler,
                       PetriCompiledCode *code)
{
  for (guint i = 0; i < self->site_count; i++)
    {
      PetriSite *site = &self->sites[i];

      site->offset =
          petri_assembler_get_offset (assembler, site->offset) + (site->kind == PETRI_SITE_FAULT);
      site->handler = petri_assembler_get_offset (assembler, site->handler);
    }
  if (self->site_count > 0)
    qsort (self->sites, self->site_count, sizeof (PetriSite), compare_sites);

  code->site_count = self->site_count;
  code->sites = g_memdup2 (self->sites, self->site_count * sizeof (PetriSite));
  code->words = g_memdup2 (self->words, self->word_count * sizeof (guint16));
  code->scopes = g_memdup2 (self->scopes, self->scope_count * sizeof (PetriInlinedFrame));
  code->value_count = self->value_count;
  code->values = g_memdup2 (self->values, self->value_count * sizeof (PetriValueSource));
}
