/* Card marking and scanning.
 *
 * A scan does not parse the objects on a card. It first looks for words whose values could be
 * references to the targets, and only for those asks the object whether they are slots. */
#include <petri/toolkit/cards.h>
#include <petri/toolkit/filter.h>

#define CARDS_WORD 0
#define CACHE_LINE 64
#define SLOTS_PER_MASK 64
#define CARDS_PER_GROUP PETRI_VECTOR_BYTES
#define CARDS_PER_HELPING 1024

/* After this many cards with no object's start, the last long object is worth a try. */
#define LONG_SEARCH 64

/* How many dirty cards are on their way from memory while one is scanned. */
#define PREFETCH_DISTANCE 6

void
petri_card_table_init (PetriCardTable *self, PetriRange heap)
{
  self->size = ((gsize) heap.end >> PETRI_CARD_SHIFT) + 1;

  /* At a low address, a compiled card mark is a shift and a store. */
  self->cards = petri_table_new_for_heap (heap, PETRI_CARD_SHIFT, self->size, heap.start);
}

void
petri_card_table_clear (PetriCardTable *self)
{
  petri_table_free (self->cards, self->size);
}

void
petri_card_table_set_range (const PetriCardTable *self, PetriRange range, guint8 value)
{
  guint8 *first = petri_card_table_get_card (self, range.start);

  if (range.start < range.end)
    memset (first, value, (gsize) (petri_card_table_get_card (self, range.end - 1) + 1 - first));
}

static void
dirty_slots (PetriMutator *mutator, PetriObject *object, PetriRef *slots, gsize count)
{
  PetriCardTable table = { .cards = (guint8 *) mutator->words[CARDS_WORD] };

  /* Most ranges lie on one card or two, and are not worth a call. */
  if (count - 1 < PETRI_CARD_SIZE / sizeof (PetriRef))
    *petri_card_table_get_card (&table, slots) =
        *petri_card_table_get_card (&table, slots + count - 1) = PETRI_CARD_DIRTY;
  else
    petri_card_table_set_range (&table, (PetriRange){ (char *) slots, (char *) (slots + count) },
                                PETRI_CARD_DIRTY);
}

PetriBarrier
petri_card_table_get_barrier (const PetriCardTable *self)
{
  return (PetriBarrier){ .action = PETRI_ACTION_SET_TABLE,
                         .operand = PETRI_OPERAND_SLOT,
                         .table = { .base = self->cards, .shift = PETRI_CARD_SHIFT },
                         .value = PETRI_CARD_DIRTY,
                         .range = dirty_slots,
                         .skip_on_fresh_object = TRUE };
}

void
petri_card_table_attach (const PetriCardTable *self, PetriMutator *mutator)
{
  mutator->words[CARDS_WORD] = (guintptr) self->cards;
}

/* Remembers how far a search for an object's start has come, so that a long array is searched
 * once and not once for each of its cards. */
typedef struct
{
  gsize word;     /* of the bitmap */
  PetriRef start; /* the last one before that word */
} StartMemo;

static gboolean
reaches (const PetriCardScan *self, PetriRef ref, const char *address)
{
  const PetriObject *object = petri_direct_ref_get_object (ref);

  return ref != PETRI_NULL && (const char *) object < address
         && petri_bitmap_test (self->starts, ref)
         && (const char *) object + petri_object_get_size (self->host->shapes, object) > address;
}

/* The last object that starts before @card. */
static PetriRef
find_start_before (PetriCardScan *self, const char *card, StartMemo *memo)
{
  const guint64 *words = self->starts->words;
  gsize word = petri_address_get_ref (card) / PETRI_BITMAP_WORD_BITS;
  gsize previous = word;

  for (; previous > memo->word && words[previous - 1] == 0; previous--)
    if (word - previous == LONG_SEARCH)
      {
        PetriRef guess = __atomic_load_n (&self->long_object, __ATOMIC_RELAXED);

        if (reaches (self, guess, card))
          return (*memo = (StartMemo){ word, guess }).start;
      }
  if (previous > memo->word)
    memo->start = (PetriRef) (previous * PETRI_BITMAP_WORD_BITS - 1
                              - (gsize) __builtin_clzll (words[previous - 1]));
  if (word - previous > LONG_SEARCH)
    __atomic_store_n (&self->long_object, memo->start, __ATOMIC_RELAXED);
  memo->word = word;
  return memo->start;
}

static gboolean
is_unusual_slot (const PetriHost *host, const PetriObject *object, PetriShape shape, gsize offset)
{
  if ((shape.flags & PETRI_SHAPE_STRENGTH_MASK)
      && offset == host->reference_layout->referent_offset)
    return TRUE;
  if (!(shape.flags & PETRI_SHAPE_HAS_FURTHER_SLOTS))
    return FALSE;

  const guint32 *further = host->shapes->further_slots[petri_object_get_class_id (object)];
  while (*further != 0 && *further != offset)
    further++;
  return *further != 0;
}

PETRI_TEMPLATE gboolean
is_slot (const PetriHost *host, const PetriObject *object, const PetriRef *word)
{
  PetriShape shape = host->shapes->shapes[petri_object_get_class_id (object)];
  gsize offset = (gsize) ((const char *) word - (const char *) object);
  gsize field = (offset - PETRI_FIELDS_OFFSET) / sizeof (PetriRef);
  gsize element = (offset - PETRI_ARRAY_ELEMENTS_OFFSET) / sizeof (PetriRef);
  guint is_field =
      (guint) ((guint64) shape.reference_map >> MIN (field, PETRI_SHAPE_MAP_SLOTS)) & 1;
  guint is_element =
      (shape.flags == PETRI_SHAPE_REFERENCE_ARRAY) & (element < petri_peek_length (object));

  return (is_field | is_element) || is_unusual_slot (host, object, shape, offset);
}

PETRI_TEMPLATE guint64
find_candidates (const PetriRef *words, PetriRefRange targets, gboolean vectors)
{
  guint64 candidates = 0;

#pragma GCC unroll 8
  for (guint i = 0; i < SLOTS_PER_MASK; i += PETRI_FILTER_WIDTH)
    candidates |= (guint64) petri_filter_slots (words + i, 0xff, targets, vectors) << i;
  return candidates;
}

PETRI_TEMPLATE void
scan_card (PetriCardScan *self, const char *card, const char *end, StartMemo *memo,
           PetriStack *stack, gboolean vectors)
{
  const PetriRef *words = (const PetriRef *) card;
  unsigned __int128 candidates =
      (unsigned __int128) find_candidates (words + SLOTS_PER_MASK, self->targets, vectors)
          << SLOTS_PER_MASK
      | find_candidates (words, self->targets, vectors);

  if (candidates == 0)
    return;

  PetriRef first = petri_address_get_ref (card);
  guint64 starts = *petri_bitmap_get_word (self->starts, first);
  PetriRef overhanging = find_start_before (self, card, memo);

  /* A scan beside the program may meet a new start, whose memory was zeroed before it was set. */
  __atomic_thread_fence (__ATOMIC_ACQUIRE);
  petri_stack_reserve (stack, PETRI_CARD_SIZE / sizeof (PetriRef));
  guint64 *top = stack->top;
  for (; candidates != 0; candidates &= candidates - 1)
    {
      guint64 low = (guint64) candidates;
      guint64 high = (guint64) (candidates >> SLOTS_PER_MASK);
      guint index =
          (guint) __builtin_ctzll (low != 0 ? low : high) + (low != 0 ? 0 : SLOTS_PER_MASK);
      guint64 before = starts << (PETRI_BITMAP_WORD_BITS - 1 - index / 2);
      PetriRef nearest = first + index / 2 - (guint) __builtin_clzll (before | 1);
      PetriRef holder = before != 0 ? nearest : overhanging;

      if ((const char *) (words + index) < end && holder != PETRI_NULL
          && is_slot (self->host, petri_direct_ref_get_object (holder), words + index))
        *top++ = (guint64) (words + index);
    }
  stack->top = top;
}

/* Looks at one group, or the @count cards that are left: other workers may be dirtying the next. */
PETRI_TEMPLATE guint32
find_dirty (const guint8 *cards, gsize count, gboolean vectors)
{
  guint32 dirty = 0;

  if (vectors && G_LIKELY (count >= CARDS_PER_GROUP))
    return petri_find_nonzero_bytes_with_vectors (cards);
  for (guint i = 0; i < MIN (count, CARDS_PER_GROUP); i++)
    dirty |= (guint32) (cards[i] != PETRI_CARD_CLEAN) << i;
  return dirty;
}

/* Lists and cleans the dirty ones among @count cards from number @first. */
PETRI_TEMPLATE guint
take_dirty_cards (const PetriCardScan *self, gsize first, gsize count, guint32 *numbers,
                  gboolean vectors)
{
  guint8 *cards = self->table->cards;
  guint found = 0;

  for (gsize group = first; group < first + count; group += CARDS_PER_GROUP)
    for (guint32 dirty = find_dirty (cards + group, first + count - group, vectors); dirty != 0;
         dirty &= dirty - 1)
      numbers[found++] = (guint32) (group + (gsize) __builtin_ctz (dirty));
  if (found > 0)
    memset (cards + first, PETRI_CARD_CLEAN, count);
  for (guint i = 0; i < found && self->record != NULL; i++)
    self->record->cards[numbers[i]] = PETRI_CARD_DIRTY;
  return found;
}

static inline const char *
get_card_address (guint32 number)
{
  return (const char *) ((gsize) number << PETRI_CARD_SHIFT);
}

PETRI_TEMPLATE void
scan_range (PetriCardScan *self, PetriRange range, PetriStack *stack, gboolean vectors)
{
  gsize end = petri_align_up ((gsize) range.end, PETRI_CARD_SIZE) >> PETRI_CARD_SHIFT;
  StartMemo memo = { .word = self->starts->first_word };
  guint32 numbers[CARDS_PER_HELPING];

  for (gsize first = (gsize) range.start >> PETRI_CARD_SHIFT; first < end;
       first += CARDS_PER_HELPING)
    {
      guint count =
          take_dirty_cards (self, first, MIN (end - first, CARDS_PER_HELPING), numbers, vectors);

      for (guint i = 0; count > 0 && i < count + PREFETCH_DISTANCE; i++)
        {
          if (i < count)
#pragma GCC unroll 8
            for (gsize line = 0; line < PETRI_CARD_SIZE; line += CACHE_LINE)
              __builtin_prefetch (get_card_address (numbers[i]) + line);
          if (i >= PREFETCH_DISTANCE)
            scan_card (self, get_card_address (numbers[i - PREFETCH_DISTANCE]), range.end, &memo,
                       stack, vectors);
        }
    }
}

PETRI_VECTOR_CODE static void
scan_range_with_vectors (PetriCardScan *self, PetriRange range, PetriStack *stack)
{
  scan_range (self, range, stack, TRUE);
}

void
petri_card_scan_range (PetriCardScan *self, PetriRange range, PetriStack *stack)
{
  if (self->has_vectors)
    scan_range_with_vectors (self, range, stack);
  else
    scan_range (self, range, stack, FALSE);
}

static gboolean
produce (PetriWorkSource *source, PetriWorker *worker)
{
  PetriCardScan *self = (PetriCardScan *) source;
  gsize size = CARDS_PER_HELPING * PETRI_CARD_SIZE;
  char *start = __atomic_fetch_add (&self->range.start, size, __ATOMIC_RELAXED);

  if (start >= self->range.end)
    return FALSE;
  petri_card_scan_range (self, (PetriRange){ start, MIN (start + size, self->range.end) },
                         &worker->stack);
  return TRUE;
}

void
petri_card_scan_init (PetriCardScan *self, const PetriHost *host, const PetriCardTable *table,
                      const PetriBitmap *starts)
{
  *self = (PetriCardScan){ .source.produce = produce,
                           .host = host,
                           .table = table,
                           .starts = starts,
                           .has_vectors = petri_cpu_has_vectors () };
}
