/* Recognises the shape of the collector's store barriers. */
#include "store-barrier.h"

PetriStorePlan petri_store_plan;

static const PetriAccessRule *const rule = &petri_access_rules[PETRI_ACCESS_STORE];

static gboolean
is_holder (PetriOperand operand)
{
  return operand == PETRI_OPERAND_OBJECT || operand == PETRI_OPERAND_SLOT;
}

static gboolean
tests_object_header (const PetriFilter *filter)
{
  return filter->kind == PETRI_FILTER_HEADER_EQUALS && filter->operand == PETRI_OPERAND_OBJECT;
}

static void
plan_before (PetriStorePlan *self, const PetriBarrier *barrier)
{
  if (barrier == NULL)
    return;

  self->before = PETRI_BEFORE_ALWAYS;
  self->before_limit = G_MAXSIZE;
  for (const PetriFilter *filter = barrier->filters;
       filter->kind != PETRI_FILTER_END && self->before == PETRI_BEFORE_ALWAYS; filter++)
    if (filter->kind == PETRI_FILTER_WORD_SET)
      {
        self->before = PETRI_BEFORE_IF_WORD_SET;
        self->before_word = filter->word;
      }
    else if (tests_object_header (filter))
      {
        self->before = PETRI_BEFORE_IF_HEADER;
        self->before_header = (PetriHeaderTest){ filter->mask, filter->value };
      }
    else if (filter->kind == PETRI_FILTER_BELOW && filter->operand == PETRI_OPERAND_OBJECT)
      self->before_limit = filter->value;
    else if (filter->kind == PETRI_FILTER_BIT_EQUALS && filter->operand == PETRI_OPERAND_SLOT)
      {
        self->before = PETRI_BEFORE_IF_BIT;
        self->before_bit = *filter;
      }
}

static gboolean
absorb_crossing (PetriStorePlan *self, const PetriFilter *filter)
{
  gboolean value_is_first = filter->operand == PETRI_OPERAND_VALUE;
  PetriOperand source = value_is_first ? filter->other : filter->operand;

  if (self->crossing_shift != 0 || filter->shift == 0 || !is_holder (source)
      || (!value_is_first && filter->other != PETRI_OPERAND_VALUE))
    return FALSE;
  self->object_crosses = source == PETRI_OPERAND_OBJECT;
  self->crossing_shift = filter->shift;
  return TRUE;
}

/* Returns FALSE if the plan cannot express @filter. */
static gboolean
absorb_filter (PetriStorePlan *self, const PetriFilter *filter)
{
  PetriAddressRange *range = &self->ranges[filter->operand];

  if (filter->operand == PETRI_OPERAND_OLD_VALUE)
    return FALSE;
  if (filter->kind == PETRI_FILTER_NOT_NULL)
    range->lowest = MAX (range->lowest, 1);
  else if (filter->kind == PETRI_FILTER_AT_OR_ABOVE)
    range->lowest = MAX (range->lowest, filter->value);
  else if (filter->kind == PETRI_FILTER_BELOW && filter->value > 0)
    range->highest = MIN (range->highest, filter->value - 1);
  else if (tests_object_header (filter) && self->after_header.mask == 0)
    self->after_header = (PetriHeaderTest){ filter->mask, filter->value };
  else
    return filter->kind == PETRI_FILTER_CROSSES && absorb_crossing (self, filter);
  return TRUE;
}

static void
plan_after (PetriStorePlan *self, const PetriBarrier *barrier)
{
  if (barrier == NULL)
    return;

  gboolean is_whole = barrier->action == PETRI_ACTION_SET_TABLE && barrier->table.base != NULL
                      && is_holder (barrier->operand);
  for (guint i = 0; i < G_N_ELEMENTS (self->ranges); i++)
    self->ranges[i].highest = G_MAXSIZE;
  for (const PetriFilter *filter = barrier->filters; filter->kind != PETRI_FILTER_END; filter++)
    is_whole &= absorb_filter (self, filter);

  self->after = !is_whole                                      ? PETRI_AFTER_FILTERED_STATEMENT
                : barrier->filters[0].kind == PETRI_FILTER_END ? PETRI_AFTER_CARD
                                                               : PETRI_AFTER_FILTERED_CARD;
  self->marks_object = barrier->operand == PETRI_OPERAND_OBJECT;
  self->cards = barrier->table.base;
  self->card_shift = barrier->table.shift;
  self->card_value = barrier->value;
}

void
petri_store_plan_init (void)
{
  plan_before (&petri_store_plan, petri_barriers_find (&petri_heap.barriers, rule->before_write));
  plan_after (&petri_store_plan, petri_barriers_find (&petri_heap.barriers, rule->after_write));

  /* The plan's filters take a reference for an address. */
  if (petri_heap.barriers.handle_table != NULL && petri_store_plan.after > PETRI_AFTER_CARD)
    petri_store_plan.before = PETRI_BEFORE_ALWAYS;
}

void
petri_store_with_barriers (PetriThread *thread, PetriObject *object, PetriRef *slot, PetriRef value)
{
  petri_access_write (PETRI_ACCESS_STORE, &petri_heap.barriers, &thread->mutator, object, slot,
                      value);
}

void
petri_run_barrier_after_store (PetriThread *thread, PetriObject *object, PetriRef *slot,
                               PetriRef value)
{
  PetriAccess access = { &thread->mutator, object, slot, .value = value };

  petri_barriers_run (&petri_heap.barriers, rule->after_write, &access);
}
