/* Room in the old space. Small objects fill the holes of one block after another. One that is
 * longer than a line has a cursor of its own, since skipping holes for its sake would waste them.
 * Large ones lie side by side in runs of free blocks. */
#include "lxr.h"

/* Dense blocks are filled before this share of the heap runs out, which large objects need. */
#define FREE_SHARE 8

/* How many blocks a search looks at for a hole that is long enough, before it takes a free one and
 * before it gives up. */
#define SHORT_SEARCH 8
#define LONG_SEARCH 1024

#define ALL_LINES (~(Lines) 0)

static guint
find_first_line (Lines lines)
{
  if ((guint64) lines != 0)
    return (guint) __builtin_ctzll ((guint64) lines);
  return lines != 0 ? 64 + (guint) __builtin_ctzll ((guint64) (lines >> 64))
                    : PETRI_LINES_PER_BLOCK;
}

/* Removes the first hole from @lines, which has one, and returns its length in lines. */
static guint
cut_hole (Lines *lines, guint *first)
{
  Lines carried = *lines + (*lines & -*lines);

  *first = find_first_line (*lines);
  *lines &= carried;
  return find_first_line (carried) - *first;
}

gsize
lxr_get_offered_bytes (const OldSpace *self, gsize index)
{
  BlockState state = self->states[index];

  if (state == BLOCK_FREE)
    return PETRI_BLOCK_SIZE;
  return state == BLOCK_SPARSE || state == BLOCK_DENSE
             ? count_line_bytes (self->blocks[index].free_lines)
             : 0;
}

/* The lock orders the writers, and readers need no more than a recent figure. */
static void
publish (_Atomic gsize *figure, gsize value)
{
  atomic_store_explicit (figure, value, memory_order_relaxed);
}

void
lxr_set_block_state (OldSpace *self, gsize index, BlockState state)
{
  gsize available = self->available - lxr_get_offered_bytes (self, index);

  self->totals[self->states[index]]--;
  self->totals[state]++;
  __atomic_store_n (&self->states[index], state, __ATOMIC_RELAXED);
  if (state == BLOCK_FREE)
    self->searched[BLOCK_FREE] = MIN (self->searched[BLOCK_FREE], index);
  publish (&self->available, available + lxr_get_offered_bytes (self, index));
  publish (&self->free_bytes, self->totals[BLOCK_FREE] * PETRI_BLOCK_SIZE);
}

void
lxr_set_free_lines (OldSpace *self, gsize index, Lines lines)
{
  Block *block = &self->blocks[index];
  gsize bytes = count_line_bytes (lines);
  guint first;

  lxr_set_block_state (self, index, BLOCK_FULL);
  block->free_lines = lines;
  for (block->longest_hole = 0; lines != 0;)
    {
      guint length = cut_hole (&lines, &first);
      block->longest_hole = (guint8) MAX (block->longest_hole, length);
    }
  if (bytes == PETRI_BLOCK_SIZE)
    lxr_set_block_state (self, index, BLOCK_FREE);
  else if (bytes > 0)
    lxr_set_block_state (self, index, bytes >= PETRI_BLOCK_SIZE / 2 ? BLOCK_SPARSE : BLOCK_DENSE);
}

void
lxr_set_old_capacity (OldSpace *self, gsize capacity)
{
  for (gsize i = self->capacity; i < capacity; i++)
    lxr_set_block_state (self, i, BLOCK_FREE);
  for (gsize i = capacity; i < self->capacity; i++)
    lxr_set_block_state (self, i, BLOCK_ABSENT);
  if (capacity < self->untouched
      && petri_range_release (get_block_range (self, capacity, self->untouched)))
    self->untouched = capacity;
  self->capacity = capacity;
}

/* Searching. Each of these returns the capacity if it finds nothing. */

static gsize
find_state (const OldSpace *self, BlockState state, gsize first)
{
  gsize capacity = self->capacity;
  const guint8 *found =
      first < capacity ? memchr (self->states + first, (int) state, capacity - first) : NULL;

  return found != NULL ? (gsize) (found - self->states) : capacity;
}

static gsize
count_free_blocks (const OldSpace *self, gsize first, gsize most)
{
  gsize count = 0;

  while (count < most && self->states[first + count] == BLOCK_FREE)
    count++;
  return count;
}

/* The lowest come first, so that the rest stay together. */
static gsize
find_free_run (OldSpace *self, gsize count)
{
  if (self->totals[BLOCK_FREE] < count)
    return self->capacity;

  gsize first = self->searched[BLOCK_FREE] =
      find_state (self, BLOCK_FREE, self->searched[BLOCK_FREE]);
  for (gsize run; first < self->capacity && (run = count_free_blocks (self, first, count)) < count;)
    first = find_state (self, BLOCK_FREE, first + run);
  return first;
}

/* The search goes round the heap, so that a block has long to empty before its turn comes again. */
static gsize
find_hole (OldSpace *self, BlockState state, gsize size, gsize tries)
{
  for (tries = MIN (tries, self->totals[state]); tries > 0; tries--)
    {
      gsize index = find_state (self, state, self->searched[state]);

      if (index == self->capacity)
        index = find_state (self, state, 0);
      self->searched[state] = index + 1;
      if (self->blocks[index].longest_hole * PETRI_LINE_SIZE >= size)
        return index;
    }
  return self->capacity;
}

static gsize
choose_block (OldSpace *self, gsize size)
{
  gsize none = self->capacity;
  gsize tries = self->totals[BLOCK_FREE] > 0 ? SHORT_SEARCH : LONG_SEARCH;
  gsize index = find_hole (self, BLOCK_SPARSE, size, tries);

  if (index == none && self->totals[BLOCK_FREE] <= none / FREE_SHARE)
    index = find_hole (self, BLOCK_DENSE, size, tries);
  return index != none ? index : find_free_run (self, 1);
}

/* Cursors. */

static void
record (Batch *batch, Cursor *cursor)
{
  if (cursor->unrecorded == cursor->room.start)
    return;
  petri_stack_push (&batch->promoted, (guint64) cursor->unrecorded);
  petri_stack_push (&batch->promoted, (guint64) cursor->room.start);
  cursor->unrecorded = cursor->room.start;
}

void
lxr_record_promotions (Lxr *self)
{
  record (self->batch, &self->old.small);
  record (self->batch, &self->old.medium);
}

static void
open_block (Lxr *self, Cursor *cursor, gsize index)
{
  OldSpace *old = &self->old;

  if (cursor->block != NULL)
    petri_stack_push (&self->batch->closed, (guint64) (cursor->block - old->blocks));
  cursor->block = &old->blocks[index];
  cursor->lines = old->states[index] == BLOCK_FREE ? ALL_LINES : cursor->block->free_lines;
  publish (&old->taken, old->taken + lxr_get_offered_bytes (old, index));
  publish (&old->high_water, MAX (old->high_water, index + 1));
  old->untouched = MAX (old->untouched, index + 1);
  lxr_set_block_state (old, index, BLOCK_OPEN);
}

/* These blocks were committed when the heap was sized. */
static void
overdraw (OldSpace *self, gsize size)
{
  gsize capacity = self->capacity + petri_align_up (size, PETRI_BLOCK_SIZE) / PETRI_BLOCK_SIZE;

  g_assert (capacity < self->block_count);
  lxr_set_old_capacity (self, capacity);
}

static void
open_next_block (Lxr *self, Cursor *cursor, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gsize index = choose_block (&self->old, size);

  if (index == self->old.capacity)
    overdraw (&self->old, size);
  open_block (self, cursor, index);
}

static void
go_to_next_hole (Lxr *self, Cursor *cursor, gsize size)
{
  guint first;

  record (self->batch, cursor);
  if (cursor->lines == 0)
    open_next_block (self, cursor, size);

  gsize index = (gsize) (cursor->block - self->old.blocks);
  char *start = get_block_range (&self->old, index, index).start;
  gsize length = cut_hole (&cursor->lines, &first);

  cursor->unrecorded = cursor->room.start = start + first * PETRI_LINE_SIZE;
  cursor->room.end = cursor->room.start + length * PETRI_LINE_SIZE;
}

gpointer
lxr_take_run (Lxr *self, gsize size)
{
  OldSpace *old = &self->old;
  Cursor *cursor = &old->large;
  gsize lacking = size - MIN (size, petri_range_get_size (cursor->room));
  gsize count = petri_align_up (lacking, PETRI_BLOCK_SIZE) / PETRI_BLOCK_SIZE;

  if (cursor->block == NULL
      || count_free_blocks (old, get_block_index (old, cursor->room.end), count) < count)
    {
      gsize first = find_free_run (old, petri_align_up (size, PETRI_BLOCK_SIZE) / PETRI_BLOCK_SIZE);

      if (first == old->capacity)
        return NULL;
      cursor->room = get_block_range (old, first, first);
    }
  for (; petri_range_get_size (cursor->room) < size; cursor->room.end += PETRI_BLOCK_SIZE)
    open_block (self, cursor, get_block_index (old, cursor->room.end));

  cursor->unrecorded = cursor->room.start;
  cursor->room.start += size;
  record (self->batch, cursor);
  return cursor->room.start - size;
}

gpointer
lxr_make_room (Lxr *self, gsize size)
{
  OldSpace *old = &self->old;

  if (size > PETRI_LARGEST_EVACUATED)
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
      gpointer room;

      while ((room = lxr_take_run (self, size)) == NULL)
        overdraw (old, PETRI_BLOCK_SIZE);
      return room;
    }

  Cursor *cursor = size > PETRI_LINE_SIZE ? &old->medium : &old->small;
  while (petri_range_get_size (cursor->room) < size)
    go_to_next_hole (self, cursor, size);
  cursor->room.start += size;
  return cursor->room.start - size;
}

void
lxr_init_old_space (OldSpace *self, PetriRange extent)
{
  self->start = extent.start;
  self->block_count = petri_range_get_size (extent) / PETRI_BLOCK_SIZE;
  self->blocks = g_new0 (Block, self->block_count);
  self->states = g_new0 (guint8, self->block_count);
  self->totals[BLOCK_ABSENT] = self->block_count;
  petri_metadata_init (&self->counts, extent, PETRI_REF_SHIFT, COUNT_BITS);
}

void
lxr_clear_old_space (OldSpace *self)
{
  g_free (self->blocks);
  g_free (self->states);
  petri_metadata_clear (&self->counts);
}
