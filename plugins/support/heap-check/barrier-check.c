/* Finds what makes no sense in a barrier statement, before any code is derived from it. */
#include <petri/access.h>
#include <petri/heap-check.h>

typedef struct
{
  const PetriCollector *collector;
  PetriBarrierPoint point;
  guint filtered; /* bit N: an earlier filter may have ruled out null for operand N */
} Context;

/* Each of these returns what is wrong, or NULL. */

static const char *
check_operand (const Context *self, PetriOperand operand)
{
  if ((guint) operand > PETRI_OPERAND_VALUE)
    return "has an operand that is no PETRI_OPERAND_";
  if (operand == PETRI_OPERAND_OLD_VALUE && self->point != PETRI_BEFORE_STORE)
    return "uses PETRI_OPERAND_OLD_VALUE, which only before_store knows";
  return NULL;
}

static const char *
check_word (guint word)
{
  return word < PETRI_MUTATOR_WORDS ? NULL : "uses a .word beyond the thread's PETRI_MUTATOR_WORDS";
}

static const char *
check_shift (guint shift)
{
  return shift < 64 ? NULL : "has a .shift of 64 or more";
}

static const char *
check_table (const Context *self, const PetriSideTable *table)
{
  if (table->base == NULL && self->collector->attach_mutator == NULL)
    return "has no .table.base, and no attach_mutator () that could put one in a thread's word";
  return check_word (table->base == NULL ? table->word : 0) ?: check_shift (table->shift);
}

static const char *
check_header_filter (const Context *self, const PetriFilter *filter)
{
  gboolean may_be_null =
      filter->operand != PETRI_OPERAND_OBJECT || self->point == PETRI_ON_WEAK_READ;

  if (filter->operand == PETRI_OPERAND_SLOT)
    return "reads the header of PETRI_OPERAND_SLOT, which is no object";
  if (may_be_null && !(self->filtered >> filter->operand & 1))
    return "reads the header of what may be null: put PETRI_FILTER_NOT_NULL before it";
  return filter->value & ~filter->mask ? "can never pass: its .value has bits outside its .mask"
                                       : NULL;
}

static const char *
check_filter (const Context *self, const PetriFilter *filter)
{
  switch (filter->kind)
    {
    case PETRI_FILTER_WORD_SET:
      return check_word (filter->word);
    case PETRI_FILTER_HEADER_EQUALS:
      return check_header_filter (self, filter);
    case PETRI_FILTER_CROSSES:
      return check_operand (self, filter->other) ?: check_shift (filter->shift);
    case PETRI_FILTER_TABLE_EQUALS:
    case PETRI_FILTER_TABLE_DIFFERS:
      return filter->value > G_MAXUINT8 ? "compares a table's byte with a .value over 255"
                                        : check_table (self, &filter->table);
    case PETRI_FILTER_BIT_EQUALS:
      return filter->value > 1 ? "compares a table's bit with a .value over 1"
                               : check_table (self, &filter->table);
    case PETRI_FILTER_NOT_NULL:
    case PETRI_FILTER_BELOW:
    case PETRI_FILTER_AT_OR_ABOVE:
      return NULL;
    default:
      return "has a .kind that is no PETRI_FILTER_";
    }
}

static const char *
check_action (const Context *self, const PetriBarrier *barrier)
{
  switch (barrier->action)
    {
    case PETRI_ACTION_NONE:
      return barrier->filters[0].kind != PETRI_FILTER_END || barrier->function != NULL
                 ? "has filters or a .function, but no .action"
                 : NULL;
    case PETRI_ACTION_CALL:
      return barrier->function == NULL ? "has PETRI_ACTION_CALL, but no .function" : NULL;
    case PETRI_ACTION_SET_TABLE:
      return check_operand (self, barrier->operand) ?: check_table (self, &barrier->table);
    case PETRI_ACTION_PUSH:
      if (barrier->function == NULL)
        return "has PETRI_ACTION_PUSH, but no .function for when the buffer is full";
      if (barrier->operand < PETRI_OPERAND_OLD_VALUE)
        return "pushes an object or a slot, but only a value or an old value can be pushed";
      return check_operand (self, barrier->operand) ?: check_word (barrier->word + 1u);
    case PETRI_ACTION_LOG_SLOT:
      if (barrier->function == NULL)
        return "has PETRI_ACTION_LOG_SLOT, but no .function for when the buffer is full";
      if (self->point != PETRI_BEFORE_STORE)
        return "has PETRI_ACTION_LOG_SLOT, which needs the old value and so suits only "
               "before_store";
      return check_table (self, &barrier->table) ?: check_word (barrier->word + 1u);
    default:
      return "has an .action that is no PETRI_ACTION_";
    }
}

static gboolean
refuse (GError **error, const char *barrier, gint filter, const char *fault)
{
  g_autofree char *part = filter >= 0 ? g_strdup_printf (".filters[%d]", filter) : g_strdup ("");

  g_set_error (error, PETRI_HEAP_CHECK_ERROR, 0, "the collector's barriers.%s%s %s", barrier, part,
               fault);
  return FALSE;
}

static gboolean
check_barrier (Context context, const PetriBarrier *barrier, const char *name, GError **error)
{
  const char *fault = check_action (&context, barrier);

  if (fault != NULL)
    return refuse (error, name, -1, fault);
  for (gint i = 0; i <= PETRI_BARRIER_MAX_FILTERS; i++)
    {
      const PetriFilter *filter = &barrier->filters[i];

      if (filter->kind == PETRI_FILTER_END)
        continue;
      if (i == PETRI_BARRIER_MAX_FILTERS)
        fault = "is one more than PETRI_BARRIER_MAX_FILTERS";
      else if (i > 0 && filter[-1].kind == PETRI_FILTER_END)
        fault = "follows PETRI_FILTER_END, and so would be ignored";
      else
        fault = check_operand (&context, filter->operand) ?: check_filter (&context, filter);
      if (fault != NULL)
        return refuse (error, name, i, fault);
      if (filter->kind != PETRI_FILTER_WORD_SET && filter->kind != PETRI_FILTER_BELOW)
        context.filtered |= 1u << filter->operand;
    }
  return TRUE;
}

gboolean
petri_barriers_check (const PetriCollector *collector, GError **error)
{
  const PetriBarriers *self = &collector->barriers;

  return check_barrier ((Context){ collector, PETRI_BEFORE_STORE }, &self->before_store,
                        "before_store", error)
         && check_barrier ((Context){ collector, PETRI_AFTER_STORE }, &self->after_store,
                           "after_store", error)
         && check_barrier ((Context){ collector, PETRI_AFTER_LOAD }, &self->after_load,
                           "after_load", error)
         && check_barrier ((Context){ collector, PETRI_ON_WEAK_READ }, &self->on_weak_read,
                           "on_weak_read", error);
}
