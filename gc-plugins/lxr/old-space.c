/* Room in the old space. Small objects fill the holes of one block after another. One that is
 * longer than a line has a cursor of its own, since skipping holes for its sake would waste them.
 *
 * Large and huge objects may cross blocks, and never move. Each kind keeps to blocks of its own for
 * as long as it can: a few smaller objects in every long hole would leave it no room at all. */
#include "lxr.h"

/* Long objects need free blocks. So dense ones are filled before this share of the heap runs out,
 * or three times that if all new objects are long. */
#define FREE_SHARE 8
#define SHORTEST_LONG (8 * PETRI_LINE_SIZE)

/* This share, at the end of the heap, is used last. So a growing table finds a long run there. */
#define WILDERNESS_SHARE 16

/* How many blocks a search looks at for a hole that is long enough, before it takes a free one,
 * the same for a large object, and before it gives up. */
#define SHORT_SEARCH 8
#define LARGE_SEARCH 64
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

  if (is_free (state))
    return PETRI_BLOCK_SIZE;
  return has_holes (state) ? count_line_bytes (self->blocks[index].free_lines) : 0;
}

gsize
lxr_get_usable_bytes (const OldSpace *self)
{
  gsize available = self->available;
  gsize free = MIN (self->free_bytes, available);
  gsize wilderness = MIN (free, self->capacity / WILDERNESS_SHARE * PETRI_BLOCK_SIZE);

  return available - (gsize) ((double) (available - free + wilderness) * self->long_share);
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
  if (is_free (state))
    self->searched[state] = MIN (self->searched[state], index);
  publish (&self->available, available + lxr_get_offered_bytes (self, index));
  publish (&self->free_bytes,
           (self->totals[BLOCK_FREE] + self->totals[BLOCK_VACATED]) * PETRI_BLOCK_SIZE);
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
    lxr_set_block_state (self, index, block->use == BLOCK_HUGE ? BLOCK_VACATED : BLOCK_FREE);
  else if (bytes > 0 && block->use != 0)
    lxr_set_block_state (self, index, block->use);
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
count_blocks (gsize size)
{
  return petri_align_up (size, PETRI_BLOCK_SIZE) / PETRI_BLOCK_SIZE;
}

static gsize
count_free_blocks (const OldSpace *self, gsize first, gsize most)
{
  gsize count = 0;

  while (count < most && is_free (self->states[first + count]))
    count++;
  return count;
}

/* A run that starts with a block in @state. The lowest come first, so that the rest stay together.
 */
static gsize
find_free_run (OldSpace *self, BlockState state, gsize count)
{
  if (self->totals[state] == 0 || self->free_bytes < count * PETRI_BLOCK_SIZE)
    return self->capacity;

  gsize first = self->searched[state] = find_state (self, state, self->searched[state]);
  for (gsize run; first < self->capacity && (run = count_free_blocks (self, first, count)) < count;)
    first = find_state (self, state, first + run);
  return first;
}

/* The free bytes from the start of block @first on, or at least @wanted of them. */
static gsize
measure_run (const OldSpace *self, gsize first, gsize wanted)
{
  gsize count = count_free_blocks (self, first, count_blocks (wanted));
  Lines lines =
      has_holes (self->states[first + count]) ? self->blocks[first + count].free_lines : 0;

  return count * PETRI_BLOCK_SIZE + find_first_line (~lines) * PETRI_LINE_SIZE;
}

/* The bytes of the hole with which a block ends. It has a line in use. */
static gsize
measure_tail (const Block *block)
{
  Lines used = ~block->free_lines;

  return PETRI_LINE_SIZE
         * (gsize) (used >> 64 != 0 ? __builtin_clzll ((guint64) (used >> 64))
                                    : 64 + __builtin_clzll ((guint64) used));
}

/* Whether an object can start in the block. A large one may go on into the next. */
static gboolean
can_start (const OldSpace *self, gsize index, gsize size)
{
  const Block *block = &self->blocks[index];
  gsize tail = size > PETRI_LARGEST_EVACUATED ? measure_tail (block) : 0;

  return block->longest_hole * PETRI_LINE_SIZE >= size
         || (tail > 0 && tail + measure_run (self, index + 1, size - tail) >= size);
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
      if (can_start (self, index, size))
        return index;
    }
  return self->capacity;
}

static gboolean
has_blocks_to_spare (const OldSpace *self)
{
  return (double) self->free_bytes
         > (double) (self->capacity * PETRI_BLOCK_SIZE) / FREE_SHARE * (1 + 2 * self->long_share);
}

static gboolean
is_in_wilderness (const OldSpace *self, gsize index)
{
  return index >= self->capacity - self->capacity / WILDERNESS_SHARE;
}

static gsize
find_free_blocks (OldSpace *self, gsize size)
{
  BlockState first = size > PETRI_BLOCK_SIZE ? BLOCK_VACATED : BLOCK_FREE;
  BlockState second = size > PETRI_BLOCK_SIZE ? BLOCK_FREE : BLOCK_VACATED;
  gsize index = find_free_run (self, first, count_blocks (size));
  gsize other =
      is_in_wilderness (self, index) ? find_free_run (self, second, count_blocks (size)) : index;

  return MIN (index, other);
}

/* Free blocks, or else a hole of any kind, or else the wilderness. Holes among smaller objects come
 * first, since larger ones lose nothing by that. */
static gsize
find_any_room (OldSpace *self, gsize size)
{
  gsize run = find_free_blocks (self, size);

  for (BlockState state = BLOCK_DENSE; is_in_wilderness (self, run) && has_holes (state); state--)
    {
      gsize index =
          find_hole (self, state, size, run < self->capacity ? SHORT_SEARCH : LONG_SEARCH);

      if (index < self->capacity)
        return index;
    }
  return run;
}

static gsize
choose_block (OldSpace *self, gsize size)
{
  gsize none = self->capacity;
  gsize index = find_hole (self, BLOCK_SPARSE, size, SHORT_SEARCH);

  if (index == none && !has_blocks_to_spare (self))
    index = find_hole (self, BLOCK_DENSE, size, SHORT_SEARCH);
  return index != none ? index : find_any_room (self, size);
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

static BlockState
get_use (const OldSpace *self, const Cursor *cursor)
{
  return cursor == &self->huge ? BLOCK_HUGE : cursor == &self->large ? BLOCK_LARGE : 0;
}

static void
open_block (Lxr *self, Cursor *cursor, gsize index)
{
  OldSpace *old = &self->old;

  if (cursor->block != NULL)
    petri_stack_push (&self->batch->closed, (guint64) (cursor->block - old->blocks));
  self->batch->skipped_bytes += count_line_bytes (cursor->lines);
  cursor->block = &old->blocks[index];
  cursor->block->use = get_use (old, cursor);
  cursor->lines = is_free (old->states[index]) ? ALL_LINES : cursor->block->free_lines;
  publish (&old->taken, old->taken + lxr_get_offered_bytes (old, index));
  publish (&old->high_water, MAX (old->high_water, index + 1));
  old->untouched = MAX (old->untouched, index + 1);
  lxr_set_block_state (old, index, BLOCK_OPEN);
}

/* These blocks were committed when the heap was sized. */
static void
overdraw (OldSpace *self, gsize size)
{
  gsize capacity = self->capacity + count_blocks (size);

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

/* Removes the next hole from the cursor's block, which has one. */
static PetriRange
take_hole (const OldSpace *self, Cursor *cursor)
{
  gsize index = (gsize) (cursor->block - self->blocks);
  guint first;
  gsize length = cut_hole (&cursor->lines, &first);
  char *start = get_block_range (self, index, index).start + first * PETRI_LINE_SIZE;

  return (PetriRange){ start, start + length * PETRI_LINE_SIZE };
}

static void
go_to_next_hole (Lxr *self, Cursor *cursor)
{
  record (self->batch, cursor);
  self->batch->skipped_bytes +=
      petri_align_down (petri_range_get_size (cursor->room), PETRI_LINE_SIZE);
  cursor->room = take_hole (&self->old, cursor);
  cursor->unrecorded = cursor->room.start;
}

/* Whether the cursor's room ends with its block, and enough is free after that for @size bytes. */
static gboolean
can_go_on (const OldSpace *self, const Cursor *cursor, gsize size)
{
  gsize lacking = size - petri_range_get_size (cursor->room);

  return cursor->block != NULL && (gsize) cursor->room.end % PETRI_BLOCK_SIZE == 0
         && measure_run (self, get_block_index (self, cursor->room.end), lacking) >= lacking;
}

/* Goes to the first hole of the block that holds @size bytes, or else to its last. */
static void
skip_holes (Lxr *self, Cursor *cursor, gsize size)
{
  while (petri_range_get_size (cursor->room) < size && cursor->lines != 0)
    go_to_next_hole (self, cursor);
}

/* Moves the cursor to where an object can start. Returns FALSE if there is no such place. */
static gboolean
find_start (Lxr *self, Cursor *cursor, gsize size)
{
  OldSpace *old = &self->old;

  skip_holes (self, cursor, size);
  if (petri_range_get_size (cursor->room) >= size)
    return TRUE;

  gsize index = find_hole (old, get_use (old, cursor), size,
                           has_blocks_to_spare (old) ? LARGE_SEARCH : LONG_SEARCH);
  if (index == old->capacity && can_go_on (old, cursor, size)
      && !is_in_wilderness (old, get_block_index (old, cursor->room.end)))
    return TRUE;
  if (index == old->capacity)
    index = find_any_room (old, size);
  if (is_in_wilderness (old, index) && can_go_on (old, cursor, size))
    return TRUE;
  if (index == old->capacity)
    return FALSE;
  open_block (self, cursor, index);
  skip_holes (self, cursor, size);
  return TRUE;
}

gpointer
lxr_take_run (Lxr *self, gsize size)
{
  OldSpace *old = &self->old;
  Cursor *cursor = size > PETRI_BLOCK_SIZE ? &old->huge : &old->large;

  if (!find_start (self, cursor, size))
    return NULL;
  while (petri_range_get_size (cursor->room) < size)
    {
      open_block (self, cursor, get_block_index (old, cursor->room.end));
      cursor->room.end = take_hole (old, cursor).end;
    }
  cursor->room.start += size;
  publish (&old->long_bytes, old->long_bytes + size);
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

  if (size >= SHORTEST_LONG)
    publish (&old->long_bytes, old->long_bytes + size);

  Cursor *cursor = size > PETRI_LINE_SIZE ? &old->medium : &old->small;
  while (petri_range_get_size (cursor->room) < size)
    {
      if (cursor->lines == 0)
        open_next_block (self, cursor, size);
      go_to_next_hole (self, cursor);
    }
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
