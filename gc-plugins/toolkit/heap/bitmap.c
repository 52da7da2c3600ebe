/* Operations on whole ranges of a bitmap. */
#include <petri/toolkit/bitmap.h>

#define BYTES_PER_WORD ((gsize) PETRI_BITMAP_WORD_BITS * PETRI_OBJECT_ALIGNMENT)
#define BYTE_SHIFT (PETRI_REF_SHIFT + 3)

/* A range of bits: part of the word .first, the whole words between, and part of the word .last. */
typedef struct
{
  gsize first;
  gsize last;
  guint64 first_mask;
  guint64 last_mask; /* zero when the range lies within one word */
} Span;

static Span
get_span (PetriRange range)
{
  PetriRef first = petri_address_get_ref (range.start);
  PetriRef end = petri_address_get_ref (range.end);
  Span span = { (gsize) range.start / BYTES_PER_WORD, (gsize) range.end / BYTES_PER_WORD,
                ~(petri_bitmap_get_bit (first) - 1), petri_bitmap_get_bit (end) - 1 };

  if (span.first == span.last)
    return (Span){ span.first, span.first + 1, span.first_mask & span.last_mask, 0 };
  return span;
}

void
petri_bitmap_init (PetriBitmap *self, PetriRange heap)
{
  self->size = ((gsize) heap.end / BYTES_PER_WORD + 2) * sizeof (guint64);
  self->words = petri_table_new_for_heap (heap, BYTE_SHIFT, self->size, NULL);
  self->first_word = (gsize) heap.start / BYTES_PER_WORD;
}

void
petri_bitmap_clear (PetriBitmap *self)
{
  petri_table_free (self->words, self->size);
}

static void
unset_bits (PetriBitmap *self, gsize index, guint64 bits)
{
  if (bits != 0)
    __atomic_fetch_and (&self->words[index], ~bits, __ATOMIC_RELAXED);
}

void
petri_bitmap_set_range (PetriBitmap *self, PetriRange range)
{
  Span span = get_span (range);

  petri_bitmap_or_word (&self->words[span.first], span.first_mask, TRUE);
  memset (&self->words[span.first + 1], 0xff, (span.last - span.first - 1) * sizeof (guint64));
  petri_bitmap_or_word (&self->words[span.last], span.last_mask, TRUE);
}

void
petri_bitmap_unset_range (PetriBitmap *self, PetriRange range)
{
  Span span = get_span (range);

  unset_bits (self, span.first, span.first_mask);
  memset (&self->words[span.first + 1], 0, (span.last - span.first - 1) * sizeof (guint64));
  unset_bits (self, span.last, span.last_mask);
}

void
petri_bitmap_intersect (PetriBitmap *self, const PetriBitmap *other, PetriRange range)
{
  Span span = get_span (range);

  unset_bits (self, span.first, span.first_mask & ~other->words[span.first]);
  for (gsize i = span.first + 1; i < span.last; i++)
    __atomic_store_n (&self->words[i], self->words[i] & other->words[i], __ATOMIC_RELAXED);
  unset_bits (self, span.last, span.last_mask & ~other->words[span.last]);
}

PETRI_POPCOUNT_CODE static gsize
count_bits (const guint64 *words, Span span)
{
  gsize count = (gsize) __builtin_popcountll (words[span.first] & span.first_mask);

  for (gsize i = span.first + 1; i < span.last; i++)
    count += (gsize) __builtin_popcountll (words[i]);
  return count + (gsize) __builtin_popcountll (words[span.last] & span.last_mask);
}

gsize
petri_bitmap_count_bytes (const PetriBitmap *self, PetriRange range)
{
  return count_bits (self->words, get_span (range)) * PETRI_OBJECT_ALIGNMENT;
}

void
petri_bitmap_walk (const PetriBitmap *self, PetriRange range, PetriObjectFunc func, gpointer data)
{
  for (; (range.start = petri_bitmap_find (self, range, TRUE)) < range.end;
       range.start += PETRI_OBJECT_ALIGNMENT)
    func (petri_address_get_ref (range.start), (PetriObject *) range.start, data);
}
