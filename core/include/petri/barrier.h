/* Barriers as data. A collector states each barrier once, as filters and an action; every engine
 * and the runtime derive their code from the statement. No barrier may reach a safepoint. */
#pragma once

#include <petri/mutator.h>

/* One reference access. */
typedef struct
{
  PetriMutator *mutator;
  PetriObject *object; /* holds the slot; NULL for a read of a weak table */
  PetriRef *slot;
  PetriRef old_value; /* what a store replaces; known only to the barrier before it */
  PetriRef value;     /* stored or loaded; the function of a load barrier may change it */
} PetriAccess;

/* Each stands for an address; that of a null value is zero. */
typedef enum
{
  PETRI_OPERAND_OBJECT,
  PETRI_OPERAND_SLOT,
  PETRI_OPERAND_OLD_VALUE,
  PETRI_OPERAND_VALUE,
} PetriOperand;

/* One byte for each 2^shift bytes of heap: an address's entry is base[address >> shift]. In a table
 * of bits, it is bit number address >> shift, counting from the lowest of base[0]. */
typedef struct
{
  guint8 *base; /* NULL: each thread keeps the base in its word number .word */
  guint8 word;
  guint8 shift;
} PetriSideTable;

/* A filter lets the barrier go on only if... */
typedef enum
{
  PETRI_FILTER_END,
  PETRI_FILTER_NOT_NULL,      /* the operand is not null */
  PETRI_FILTER_WORD_SET,      /* the thread's word number .word is not zero */
  PETRI_FILTER_HEADER_EQUALS, /* the operand, never null here, has (header & .mask) == .value */
  PETRI_FILTER_CROSSES,       /* the operand and .other lie in different blocks of 2^.shift bytes */
  PETRI_FILTER_TABLE_EQUALS,  /* the operand's entry in .table is .value */
  PETRI_FILTER_TABLE_DIFFERS, /* it is not */
  PETRI_FILTER_BELOW,         /* the operand is below the address .value */
  PETRI_FILTER_AT_OR_ABOVE,   /* it is not */
  PETRI_FILTER_BIT_EQUALS,    /* the operand's entry in .table, a table of bits, is .value */
} PetriFilterKind;

typedef struct
{
  PetriFilterKind kind;
  PetriOperand operand;
  PetriOperand other;
  guint8 word;
  guint8 shift;
  guint64 mask;
  guint64 value;
  PetriSideTable table;
} PetriFilter;

typedef enum
{
  PETRI_ACTION_NONE,      /* there is no barrier */
  PETRI_ACTION_CALL,      /* call .function */
  PETRI_ACTION_SET_TABLE, /* set the operand's entry in .table to .value */
  /* Append the old value or the value, as a PetriRef, to a buffer whose cursor and limit are the
   * thread's words .word and .word + 1. When they are equal, call .function instead. */
  PETRI_ACTION_PUSH,
  /* Before a store: set the slot's bit in .table. The one thread that finds it clear appends a
   * PetriLoggedSlot to a buffer as above. When that is full, call .function instead. */
  PETRI_ACTION_LOG_SLOT,
} PetriActionKind;

typedef struct
{
  PetriRef *slot;
  PetriRef old_value;
} PetriLoggedSlot;

#define PETRI_BARRIER_MAX_FILTERS 6

typedef struct
{
  PetriFilter filters[PETRI_BARRIER_MAX_FILTERS + 1]; /* in order, up to PETRI_FILTER_END */

  PetriActionKind action;
  PetriOperand operand;
  PetriSideTable table;
  guint8 value;
  guint8 word;
  void (*function) (PetriAccess *access);

  /* Does a store barrier's work for @count adjacent slots at once, as in an array copy: before the
   * store they hold the old values, and after it the new. For after_load it heals them, so that
   * until the next safepoint they need no barrier. NULL runs the barrier slot by slot. */
  void (*range) (PetriMutator *mutator, PetriObject *object, PetriRef *slots, gsize count);

  /* Lets an engine leave a store barrier out when the object came from the inline allocation path
   * and no safepoint has passed since. */
  gboolean skip_on_fresh_object;
} PetriBarrier;

typedef struct
{
  PetriBarrier before_store; /* also before a compare-and-swap, with the expected value as old */
  PetriBarrier after_store;  /* also after a compare-and-swap that succeeded */
  PetriBarrier after_load;
  PetriBarrier on_weak_read; /* Reference.get, and every read of a weak table */

  /* NULL when references are direct. Otherwise a reference is an index into this table, which
   * never moves, and whose entries are direct references. Entry 0 is null. */
  const PetriRef *handle_table;
} PetriBarriers;

static inline PetriObject *
petri_barriers_get_object (const PetriBarriers *self, PetriRef ref)
{
  return petri_direct_ref_get_object (G_UNLIKELY (self->handle_table) ? self->handle_table[ref]
                                                                      : ref);
}

/* What follows is the meaning of a statement, in C. */

static inline guintptr
petri_access_get_operand (const PetriAccess *self, const PetriBarriers *barriers,
                          PetriOperand operand)
{
  switch (operand)
    {
    case PETRI_OPERAND_OBJECT:
      return (guintptr) self->object;
    case PETRI_OPERAND_SLOT:
      return (guintptr) self->slot;
    case PETRI_OPERAND_OLD_VALUE:
      return (guintptr) petri_barriers_get_object (barriers, self->old_value);
    default:
      return (guintptr) petri_barriers_get_object (barriers, self->value);
    }
}

static inline guint8 *
petri_side_table_get_entry (const PetriSideTable *self, const PetriMutator *mutator,
                            guintptr address)
{
  guintptr base = self->base != NULL ? (guintptr) self->base : mutator->words[self->word];
  return (guint8 *) (base + (address >> self->shift));
}

/* The old value is read first: nobody stores into the slot until its bit is set. */
static inline void
petri_barrier_log_slot (const PetriBarrier *self, PetriMutator *mutator, PetriRef *slot)
{
  PetriLoggedSlot *entry = (PetriLoggedSlot *) mutator->words[self->word];
  guint8 *byte = petri_side_table_get_entry (&self->table, mutator, (guintptr) slot / 8);
  guint8 bit = (guint8) (1 << ((guintptr) slot >> self->table.shift) % 8);

  entry->slot = slot;
  entry->old_value = __atomic_load_n (slot, __ATOMIC_RELAXED);
  if (!(__atomic_fetch_or (byte, bit, __ATOMIC_ACQ_REL) & bit))
    mutator->words[self->word] += sizeof *entry;
}

static inline gboolean
petri_side_table_get_bit (const PetriSideTable *self, const PetriMutator *mutator, guintptr address)
{
  guint8 *byte = petri_side_table_get_entry (self, mutator, address / 8);
  return __atomic_load_n (byte, __ATOMIC_ACQUIRE) >> (address >> self->shift) % 8 & 1;
}

static inline gboolean
petri_filter_passes (const PetriFilter *self, const PetriBarriers *barriers,
                     const PetriAccess *access)
{
  guintptr address = petri_access_get_operand (access, barriers, self->operand);

  switch (self->kind)
    {
    case PETRI_FILTER_NOT_NULL:
      return address != 0;
    case PETRI_FILTER_WORD_SET:
      return access->mutator->words[self->word] != 0;
    case PETRI_FILTER_HEADER_EQUALS:
      return (petri_object_get_header ((PetriObject *) address) & self->mask) == self->value;
    case PETRI_FILTER_CROSSES:
      return (address ^ petri_access_get_operand (access, barriers, self->other)) >> self->shift
             != 0;
    case PETRI_FILTER_TABLE_EQUALS:
    case PETRI_FILTER_TABLE_DIFFERS:
      {
        guint8 *entry = petri_side_table_get_entry (&self->table, access->mutator, address);
        return (__atomic_load_n (entry, __ATOMIC_RELAXED) == self->value)
               == (self->kind == PETRI_FILTER_TABLE_EQUALS);
      }
    case PETRI_FILTER_BIT_EQUALS:
      return (guint64) petri_side_table_get_bit (&self->table, access->mutator, address)
             == self->value;
    case PETRI_FILTER_BELOW:
      return address < self->value;
    default:
      return address >= self->value;
    }
}

static inline void
petri_barrier_run (const PetriBarrier *self, const PetriBarriers *barriers, PetriAccess *access)
{
  guintptr *words = access->mutator->words;

  if (self->action == PETRI_ACTION_NONE)
    return;
  for (const PetriFilter *filter = self->filters; filter->kind != PETRI_FILTER_END; filter++)
    if (!petri_filter_passes (filter, barriers, access))
      return;

  if (self->action == PETRI_ACTION_SET_TABLE)
    {
      guintptr address = petri_access_get_operand (access, barriers, self->operand);
      __atomic_store_n (petri_side_table_get_entry (&self->table, access->mutator, address),
                        self->value, __ATOMIC_RELEASE);
    }
  else if (self->action == PETRI_ACTION_PUSH && words[self->word] != words[self->word + 1])
    {
      *(PetriRef *) words[self->word] =
          self->operand == PETRI_OPERAND_OLD_VALUE ? access->old_value : access->value;
      words[self->word] += sizeof (PetriRef);
    }
  else if (self->action == PETRI_ACTION_LOG_SLOT && words[self->word] != words[self->word + 1])
    petri_barrier_log_slot (self, access->mutator, access->slot);
  else
    self->function (access);
}

/* Stores @value into @slot of @object, between the two store barriers. */
static inline void
petri_barriers_store (const PetriBarriers *self, PetriMutator *mutator, PetriObject *object,
                      PetriRef *slot, PetriRef value)
{
  PetriAccess access = { .mutator = mutator, .object = object, .slot = slot, .value = value };

  if (self->before_store.action != PETRI_ACTION_NONE)
    {
      access.old_value = __atomic_load_n (slot, __ATOMIC_RELAXED);
      petri_barrier_run (&self->before_store, self, &access);
    }
  __atomic_store_n (slot, value, __ATOMIC_RELEASE);
  petri_barrier_run (&self->after_store, self, &access);
}

/* Loads @slot of @object through @barrier, which is after_load or on_weak_read. */
static inline PetriRef
petri_barriers_load (const PetriBarriers *self, const PetriBarrier *barrier, PetriMutator *mutator,
                     PetriObject *object, PetriRef *slot)
{
  PetriRef value = __atomic_load_n (slot, __ATOMIC_ACQUIRE);

  if (G_LIKELY (barrier->action == PETRI_ACTION_NONE))
    return value;

  PetriAccess access = { .mutator = mutator, .object = object, .slot = slot, .value = value };
  petri_barrier_run (barrier, self, &access);
  return access.value;
}
