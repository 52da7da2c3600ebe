/* One bit for each 8 bytes of heap, indexed by direct reference. */
#pragma once

#include <petri/toolkit/memory.h>

#define PETRI_BITMAP_WORD_BITS 64

typedef struct
{
  guint64 *words; /* from address zero; what lies below the heap is never backed */
  gsize size;
  gsize first_word; /* of the heap */
} PetriBitmap;

void petri_bitmap_init (PetriBitmap *self, PetriRange heap);
void petri_bitmap_clear (PetriBitmap *self);

/* Sets or unsets the bits of @range. Other threads may be changing the bits around it. */
void petri_bitmap_set_range (PetriBitmap *self, PetriRange range);
void petri_bitmap_unset_range (PetriBitmap *self, PetriRange range);

/* Unsets the bits of @range that @other lacks. Other threads may be changing the bits around it. */
void petri_bitmap_intersect (PetriBitmap *self, const PetriBitmap *other, PetriRange range);

/* The bytes of @range whose bits are set. */
gsize petri_bitmap_count_bytes (const PetriBitmap *self, PetriRange range);

/* Calls @func on the object at each set bit of @range, for a bitmap of objects' starts. */
void petri_bitmap_walk (const PetriBitmap *self, PetriRange range, PetriObjectFunc func,
                        gpointer data);

static inline guint64 *
petri_bitmap_get_word (const PetriBitmap *self, PetriRef ref)
{
  return &self->words[ref / PETRI_BITMAP_WORD_BITS];
}

static inline guint64
petri_bitmap_get_bit (PetriRef ref)
{
  return G_GUINT64_CONSTANT (1) << (ref % PETRI_BITMAP_WORD_BITS);
}

static inline gboolean
petri_bitmap_test (const PetriBitmap *self, PetriRef ref)
{
  return (__atomic_load_n (petri_bitmap_get_word (self, ref), __ATOMIC_RELAXED)
          & petri_bitmap_get_bit (ref))
         != 0;
}

static inline void
petri_bitmap_set (const PetriBitmap *self, PetriRef ref)
{
  *petri_bitmap_get_word (self, ref) |= petri_bitmap_get_bit (ref);
}

/* The relaxed accesses keep the compiler from joining two words into a vector, which is slow to
 * read back. */
PETRI_TEMPLATE void
petri_bitmap_or_word (guint64 *word, guint64 bits, gboolean shared)
{
  if (!shared)
    __atomic_store_n (word, *word | bits, __ATOMIC_RELAXED);
  else if (bits != 0)
    __atomic_fetch_or (word, bits, __ATOMIC_RELAXED);
}

/* Sets the bit of @first + N for each bit N of @bits. */
PETRI_TEMPLATE void
petri_bitmap_set_bits (const PetriBitmap *self, PetriRef first, guint64 bits, gboolean shared)
{
  guint64 *words = petri_bitmap_get_word (self, first);
  guint shift = first % PETRI_BITMAP_WORD_BITS;

  petri_bitmap_or_word (&words[0], bits << shift, shared);
  petri_bitmap_or_word (&words[1], bits >> 1 >> (PETRI_BITMAP_WORD_BITS - 1 - shift), shared);
}

/* Returns whether this call set the bit. */
static inline gboolean
petri_bitmap_set_atomically (const PetriBitmap *self, PetriRef ref)
{
  guint64 bit = petri_bitmap_get_bit (ref);
  return (__atomic_fetch_or (petri_bitmap_get_word (self, ref), bit, __ATOMIC_RELAXED) & bit) == 0;
}

/* The first address of @range whose bit is @value, or its end. */
static inline char *
petri_bitmap_find (const PetriBitmap *self, PetriRange range, gboolean value)
{
  guint64 flip = value ? 0 : G_MAXUINT64;
  gsize index = (gsize) range.start >> PETRI_REF_SHIFT;
  gsize end = (gsize) range.end >> PETRI_REF_SHIFT;

  while (index < end)
    {
      guint64 word =
          __atomic_load_n (&self->words[index / PETRI_BITMAP_WORD_BITS], __ATOMIC_RELAXED);
      guint64 bits = (word ^ flip) >> (index % PETRI_BITMAP_WORD_BITS);

      if (bits != 0)
        {
          index += (gsize) __builtin_ctzll (bits);
          break;
        }
      index = petri_align_up (index + 1, PETRI_BITMAP_WORD_BITS);
    }
  return (char *) (MIN (index, end) << PETRI_REF_SHIFT);
}

/* The first stretch of @range whose bits are all @value; empty when there is none. */
static inline PetriRange
petri_bitmap_find_run (const PetriBitmap *self, PetriRange range, gboolean value)
{
  range.start = petri_bitmap_find (self, range, value);
  return (PetriRange){ range.start, petri_bitmap_find (self, range, !value) };
}
