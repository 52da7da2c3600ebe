/* Finding free lines. The counts show the lines on which objects start. Of those objects, only the
 * last before a gap can reach into it, so a sweep reads one header for each hole. */
#include "lxr.h"

#define REFS_PER_LINE (PETRI_LINE_SIZE / PETRI_OBJECT_ALIGNMENT)
#define BLOCKS_PER_STEP 16
#define LOOKS_PER_STEP 4096

G_STATIC_ASSERT (REFS_PER_LINE == 2 * COUNTS_PER_WORD);

void
lxr_note_extent (OldSpace *self, const PetriObject *object, gsize size, gboolean is_alive)
{
  gsize last = get_block_index (self, (const char *) object + size - 1);

  for (gsize i = get_block_index (self, object) + 1; i <= last; i++)
    {
      self->blocks[i].entering = is_alive ? petri_object_get_direct_ref (object) : PETRI_NULL;
      self->blocks[i].is_dirty = TRUE;
    }
}

/* @words are the two that hold the counts of the line at @line. */
static PetriRef
find_last_object (const guint64 *words, PetriRef line)
{
  guint word = words[1] != 0;

  return line + word * COUNTS_PER_WORD
         + (PetriRef) (63 - __builtin_clzll (words[word])) / COUNT_BITS;
}

/* Of the block at @start, which the object may begin before or end after. */
static Lines
get_lines (const PetriShapeTable *shapes, PetriRef ref, const char *start)
{
  const char *object = petri_ref_get_address (ref);
  const char *end = object + petri_object_get_size (shapes, (const PetriObject *) object);
  gsize first = (gsize) (MAX (object, start) - start) / PETRI_LINE_SIZE;
  gsize last = MIN ((gsize) (end - 1 - start), PETRI_BLOCK_SIZE - 1) / PETRI_LINE_SIZE;

  return ((Lines) 2 << last) - ((Lines) 1 << first);
}

static Lines
find_free_lines (const Lxr *self, gsize index)
{
  const char *start = get_block_range (&self->old, index, index).start;
  PetriRef line = petri_address_get_ref (start);
  const guint64 *words = get_count_word (&self->old, line);
  PetriRef reaching[PETRI_LINES_PER_BLOCK / 2 + 1] = { self->old.blocks[index].entering };
  guint count = reaching[0] != PETRI_NULL;
  guint64 halves[2] = { 0 };

  for (guint i = 0; i < PETRI_LINES_PER_BLOCK; i++)
    halves[i / 64] |= (guint64) ((words[2 * i] | words[2 * i + 1]) != 0) << i % 64;

  Lines used = (Lines) halves[1] << 64 | halves[0];
  Lines before_gaps = used & ~used >> 1;
  for (guint half = 0; half < 2; half++)
    for (guint64 bits = (guint64) (before_gaps >> 64 * half); bits != 0; bits &= bits - 1)
      {
        gsize i = 64 * half + (guint) __builtin_ctzll (bits);

        reaching[count] = find_last_object (words + 2 * i, line + (PetriRef) (i * REFS_PER_LINE));
        __builtin_prefetch (petri_ref_get_address (reaching[count++]));
      }
  for (guint i = 0; i < count; i++)
    used |= get_lines (self->plan.host->shapes, reaching[i], start);
  return ~used;
}

static gboolean
can_be_swept (const OldSpace *self, gsize index)
{
  BlockState state = get_block_state (self, index);

  return has_holes (state) || state == BLOCK_FULL;
}

/* A pause may take the block meanwhile, for the lines that it had before. */
void
lxr_sweep_block (Lxr *self, gsize index)
{
  if (!can_be_swept (&self->old, index))
    return;

  Lines lines = find_free_lines (self, index);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->old.blocks[index].is_dirty = FALSE;
  if (can_be_swept (&self->old, index))
    lxr_set_free_lines (&self->old, index, lines);
}

void
lxr_sweep_some (Lxr *self)
{
  Counting *counting = &self->counting;
  guint swept = 0;

  if (!counting->is_sweeping)
    counting->next_swept = counting->unswept_bytes = counting->unswept_large_bytes = 0;

  gsize end = MIN (counting->next_swept + LOOKS_PER_STEP, self->old.high_water);
  for (; counting->next_swept < end && swept < BLOCKS_PER_STEP; counting->next_swept++)
    if (self->old.blocks[counting->next_swept].is_dirty)
      {
        lxr_sweep_block (self, counting->next_swept);
        swept++;
      }
  counting->is_sweeping = counting->next_swept < self->old.high_water;
  self->plan.host->count_work ((swept + 1) * PETRI_KB);
}
