/* Finding holes and free blocks, and choosing the blocks to evacuate. */
#include <petri/toolkit/blocks.h>
#include <string.h>

/* This share of the blocks is kept from the program, so that there is always room to evacuate. */
#define HEADROOM_SHARE 40

/* However fragmented the heap is, the program gets this share of the other free blocks. */
#define UNSAVED_SHARE 4

/* Holes hardly matter while they are under this share of the free memory. */
#define HOLE_SHARE 16

/* Even with the largest gaps between copies, no fuller block needs more than one block for them. */
#define FULLEST_EVACUATED ((PETRI_BLOCK_SIZE - PETRI_LARGEST_EVACUATED) / PETRI_LINE_SIZE)

/* An object of up to this many blocks gets a run this many times as long, to share with the next.
 */
#define LARGE_RUN_FACTOR 4

#define PAGE_SIZE (4 * PETRI_KB)
#define LARGEST_EXTENT (PETRI_HEAP_ADDRESS_LIMIT - 2048 * PETRI_MB)

static gsize
count_available_blocks (const PetriBlocks *self)
{
  gsize limit = self->capacity - self->capacity / HEADROOM_SHARE;

  return limit - MIN (self->used_blocks + self->saved_blocks, limit);
}

static gsize
count_free_blocks (const PetriBlocks *self)
{
  return self->capacity - MIN (self->used_blocks, self->capacity);
}

static gsize
count_blocks (gsize bytes)
{
  return (bytes + PETRI_BLOCK_SIZE - 1) / PETRI_BLOCK_SIZE;
}

/* Returns whether the first @count blocks are committed. */
static gboolean
commit_blocks (PetriBlocks *self, gsize count)
{
  char *start = self->extent.start;

  if (count > self->committed)
    self->committed =
        (gsize) (petri_range_commit ((PetriRange){ start + self->committed * PETRI_BLOCK_SIZE,
                                                   start + count * PETRI_BLOCK_SIZE })
                 - start)
        / PETRI_BLOCK_SIZE;
  return count <= self->committed;
}

/* The first of @count free blocks in a row, or the number of blocks. */
static gsize
find_free_blocks (PetriBlocks *self, gsize count)
{
  gsize run = 0;

  while (self->first_free < self->high_water
         && self->blocks[self->first_free].state != PETRI_BLOCK_FREE)
    self->first_free++;
  for (gsize i = self->first_free; i < self->block_count; i++)
    {
      run = self->blocks[i].state == PETRI_BLOCK_FREE ? run + 1 : 0;
      if (run == count)
        return commit_blocks (self, i + 1) ? i + 1 - count : self->block_count;
    }
  return self->block_count;
}

static PetriRange
claim_blocks (PetriBlocks *self, gsize count, PetriBlockState state)
{
  gsize first = find_free_blocks (self, count);
  char *start = self->extent.start + first * PETRI_BLOCK_SIZE;

  if (first == self->block_count)
    return (PetriRange){ 0 };
  for (gsize i = first; i < first + count; i++)
    self->blocks[i] = (PetriBlock){ .state = state, .is_touched = TRUE };
  self->high_water = MAX (self->high_water, first + count);
  return (PetriRange){ start, start + count * PETRI_BLOCK_SIZE };
}

static PetriRange
take_block (PetriBlocks *self, gsize available)
{
  PetriRange block =
      available > 0 ? claim_blocks (self, 1, PETRI_BLOCK_UNAVAILABLE) : (PetriRange){ 0 };

  self->used_blocks += block.start != NULL;
  return block;
}

/* An ordinary evacuation may use up blocks and free none, so half of the headroom is kept from it.
 */
static gsize
count_evacuation_blocks (const PetriBlocks *self)
{
  gsize reserve = self->is_defragmenting ? 0 : (self->capacity / HEADROOM_SHARE + 1) / 2;

  return count_free_blocks (self) - MIN (reserve + self->saved_blocks, count_free_blocks (self));
}

void
petri_blocks_save_headroom (PetriBlocks *self, gsize bytes, gsize needed)
{
  gsize spare = count_available_blocks (self);

  spare -= MIN (spare, count_blocks (needed) + 1);
  self->saved_blocks = MIN (bytes / PETRI_BLOCK_SIZE, spare - spare / UNSAVED_SHARE);
}

PetriRange
petri_blocks_take_for_evacuation (PetriBlocks *self)
{
  return take_block (self, count_evacuation_blocks (self));
}

/* The first hole of at least @size bytes from the line *@next on, which it advances. */
static PetriRange
find_hole (const PetriBlocks *self, gsize *next, gsize size)
{
  while (*next < self->high_water * PETRI_LINES_PER_BLOCK)
    {
      gsize block_end = petri_align_up (*next + 1, PETRI_LINES_PER_BLOCK);
      gsize first = *next;

      if (self->blocks[first / PETRI_LINES_PER_BLOCK].state != PETRI_BLOCK_RECYCLABLE)
        first = block_end;
      while (first < block_end && self->lines[first])
        first++;
      for (*next = first; *next < block_end && !self->lines[*next];)
        ++*next;
      if ((*next - first) * PETRI_LINE_SIZE >= size)
        return (PetriRange){ self->extent.start + first * PETRI_LINE_SIZE,
                             self->extent.start + *next * PETRI_LINE_SIZE };
    }
  return (PetriRange){ 0 };
}

static PetriRange
cut (PetriRange *range, gsize minimum, gsize wanted)
{
  gsize size = MIN (petri_range_get_size (*range), wanted);

  if (size < minimum)
    return (PetriRange){ 0 };
  range->start += size;
  return (PetriRange){ range->start - size, range->start };
}

/* Large objects. */

/* What @size more bytes of them would add to the used blocks. */
static gsize
price_large (const PetriBlocks *self, gsize size)
{
  return count_blocks (self->large_bytes + size) - count_blocks (self->large_bytes);
}

/* Takes at least @size bytes, a number of lines, if the heap has that much to spare. */
static PetriRange
take_large_hole (PetriBlocks *self, gsize size)
{
  gsize count = count_blocks (size);

  if (price_large (self, size) > count_available_blocks (self))
    return (PetriRange){ 0 };

  PetriRange hole = petri_holes_take_small (&self->large_holes, size);
  if (hole.start == NULL && size < self->unfound_size
      && (hole = petri_holes_search (&self->large_holes, size)).start == NULL)
    self->unfound_size = size;
  if (hole.start == NULL && count <= LARGE_RUN_FACTOR)
    hole = claim_blocks (self, count * LARGE_RUN_FACTOR, PETRI_BLOCK_LARGE);
  return hole.start != NULL ? hole : claim_blocks (self, count, PETRI_BLOCK_LARGE);
}

static PetriRange
take_large (PetriBlocks *self, gsize size)
{
  gsize rounded = petri_align_up (size, PETRI_LINE_SIZE);
  PetriRange hole = take_large_hole (self, rounded);

  if (hole.start == NULL)
    return hole;
  self->used_blocks += price_large (self, rounded);
  self->large_bytes += rounded;
  petri_holes_add (&self->large_holes, (PetriRange){ hole.start + rounded, hole.end });
  if (petri_range_get_size (hole) >= 2 * rounded)
    self->unfound_size = MAX (self->unfound_size, rounded + 1);
  return (PetriRange){ hole.start, hole.start + size };
}

/* The first line from @line up to @end whose mark is @mark, or else @end. */
static gsize
find_line (const PetriBlocks *self, gsize line, gsize end, gboolean mark)
{
  const guint8 *found = memchr (self->lines + line, mark, end - line);

  return found != NULL ? (gsize) (found - self->lines) : end;
}

static void
list_large_holes (PetriBlocks *self)
{
  petri_holes_reset (&self->large_holes);
  self->unfound_size = G_MAXSIZE;
  for (gsize block = 0; block < self->high_water; block++)
    {
      gsize line = block * PETRI_LINES_PER_BLOCK;

      while (block < self->high_water && self->blocks[block].state == PETRI_BLOCK_LARGE)
        block++;
      for (gsize end = block * PETRI_LINES_PER_BLOCK;
           (line = find_line (self, line, end, FALSE)) < end;)
        {
          char *start = self->extent.start + line * PETRI_LINE_SIZE;

          line = find_line (self, line, end, TRUE);
          petri_holes_add (&self->large_holes,
                           (PetriRange){ start, self->extent.start + line * PETRI_LINE_SIZE });
        }
    }
}

/* Small objects. */

/* Holes come before free blocks. An object longer than a line that does not fit the present hole
 * goes to the overflow block, since skipping holes for its sake would waste them. It gets no buffer
 * there, which small objects would then fill, unless the holes hardly matter. */
static PetriRange
find_room (PetriBlocks *self, gsize minimum, gsize wanted)
{
  if (minimum > PETRI_LARGEST_EVACUATED)
    return take_large (self, minimum);
  if (minimum <= petri_range_get_size (self->hole))
    return cut (&self->hole, minimum, wanted);

  if (minimum > PETRI_LINE_SIZE)
    {
      if (minimum > petri_range_get_size (self->overflow) && count_available_blocks (self) > 0)
        self->overflow = take_block (self, 1);
      if (minimum <= petri_range_get_size (self->overflow))
        return cut (&self->overflow, minimum, self->has_few_holes ? wanted : minimum);
    }
  self->hole = find_hole (self, &self->next_line, minimum);
  if (self->hole.start == NULL)
    self->hole = take_block (self, count_available_blocks (self));
  return cut (&self->hole, minimum, wanted);
}

/* An allocator may lay an object across two ranges in a row, so those must be walked as one. */
static void
record_gift (PetriBlocks *self, PetriRange range, gboolean is_large)
{
  guint *index = is_large ? &self->last_large_gift : &self->last_small_gift;
  PetriRange *last =
      *index < self->given->len ? &g_array_index (self->given, PetriRange, *index) : NULL;

  self->given_bytes += petri_range_get_size (range);
  if (last != NULL && last->end == range.start)
    last->end = range.end;
  else
    {
      *index = self->given->len;
      g_array_append_val (self->given, range);
    }
}

static PetriRange
take (PetriRangeSource *source, gsize minimum, gsize wanted)
{
  PetriBlocks *self = (PetriBlocks *) source;
  PetriRange range = { 0 };

  g_mutex_lock (&self->lock);
  if (self->given_bytes < self->allowance)
    range = find_room (self, minimum, MAX (minimum, wanted));
  if (range.start != NULL)
    record_gift (self, range, minimum > PETRI_LARGEST_EVACUATED);
  g_mutex_unlock (&self->lock);

  if (range.start != NULL)
    memset (range.start, 0, petri_range_get_size (range));
  return range;
}

/* Takes the emptiest blocks first, for as long as what lived in them would fit @count blocks. A
 * block that is left only in part would use up room and free none. Returns the lines to be gained.
 */
static gsize
choose_evacuated (PetriBlocks *self, gsize count)
{
  gsize quotas[PETRI_LINES_PER_BLOCK + 1] = { 0 }; /* of blocks, by their live lines */
  gsize room = count * PETRI_LINES_PER_BLOCK;
  gsize gain = 0;

  for (const PetriBlock *block = self->blocks; block < self->blocks + self->high_water; block++)
    quotas[block->live_lines] += block->live_lines > 0 && block->live_lines <= FULLEST_EVACUATED;
  for (gsize lines = 1; lines <= FULLEST_EVACUATED; lines++)
    {
      quotas[lines] = MIN (quotas[lines], room / lines);
      room -= quotas[lines] * lines;
      gain += quotas[lines] * (PETRI_LINES_PER_BLOCK - lines);
    }
  for (PetriBlock *block = self->blocks; block < self->blocks + self->high_water; block++)
    {
      block->is_evacuated = quotas[block->live_lines] > 0;
      quotas[block->live_lines] -= block->is_evacuated;
    }
  return gain;
}

static void
clear_line_marks (PetriBlocks *self)
{
  petri_metadata_set_range (&self->line_marks, petri_blocks_get_used_range (self), FALSE);
}

void
petri_blocks_prepare_full_collection (PetriBlocks *self)
{
  self->saved_blocks = 0;
  choose_evacuated (self, count_evacuation_blocks (self));
  clear_line_marks (self);
}

typedef struct
{
  const PetriBlocks *blocks;
  const PetriShapeTable *shapes;
  gsize *bytes; /* by block */
} Census;

/* An object that will not leave with its block makes that block count as full. */
static void
count_object (PetriRef ref, PetriObject *object, gpointer data)
{
  Census *census = data;
  gsize size = petri_object_get_size (census->shapes, object);
  gsize offset = (gsize) ((char *) object - census->blocks->extent.start);
  gboolean stays =
      size > PETRI_LARGEST_EVACUATED || offset % PETRI_BLOCK_SIZE + size > PETRI_BLOCK_SIZE;

  for (gsize i = offset / PETRI_BLOCK_SIZE; i < count_blocks (offset + size); i++)
    census->bytes[i] += stays ? PETRI_BLOCK_SIZE : size;
}

/* Line marks cannot tell a full block from one with a small object on every line. */
void
petri_blocks_weigh (PetriBlocks *self, const PetriBitmap *marks, const PetriShapeTable *shapes)
{
  g_autofree gsize *bytes = g_new0 (gsize, self->high_water);

  petri_bitmap_walk (marks, petri_blocks_get_used_range (self), count_object,
                     &(Census){ self, shapes, bytes });
  for (gsize i = 0; i < self->high_water; i++)
    if (self->blocks[i].state != PETRI_BLOCK_LARGE)
      self->blocks[i].live_lines =
          (guint8) MIN ((bytes[i] + PETRI_LINE_SIZE - 1) / PETRI_LINE_SIZE, PETRI_LINES_PER_BLOCK);
}

/* The chosen blocks are sure to be freed, which restores the headroom. */
gboolean
petri_blocks_prepare_defragmentation (PetriBlocks *self, const PetriBitmap *marks,
                                      const PetriShapeTable *shapes)
{
  petri_blocks_weigh (self, marks, shapes);
  if (choose_evacuated (self, count_free_blocks (self)) < PETRI_LINES_PER_BLOCK)
    return FALSE;
  self->is_defragmenting = TRUE;
  clear_line_marks (self);
  return TRUE;
}

void
petri_blocks_sweep (PetriBlocks *self)
{
  self->used_blocks = self->live_bytes = self->large_bytes = 0;
  for (gsize i = 0; i < self->high_water; i++)
    {
      PetriBlock *block = &self->blocks[i];
      guint8 live = 0;

      for (gsize line = 0; line < PETRI_LINES_PER_BLOCK; line++)
        live += self->lines[i * PETRI_LINES_PER_BLOCK + line];
      self->live_bytes += live * PETRI_LINE_SIZE;
      if (block->state == PETRI_BLOCK_LARGE && live > 0)
        {
          block->live_lines = PETRI_LINES_PER_BLOCK; /* so that it is not evacuated */
          self->large_bytes += live * PETRI_LINE_SIZE;
          continue;
        }
      block->live_lines = live;
      block->state =
          live == PETRI_LINES_PER_BLOCK ? PETRI_BLOCK_UNAVAILABLE : PETRI_BLOCK_RECYCLABLE;
      if (live == 0)
        block->state = PETRI_BLOCK_FREE;
      self->used_blocks += live > 0;
    }
  self->used_blocks += count_blocks (self->large_bytes);
  list_large_holes (self);
  self->given_bytes = self->next_line = self->first_free = 0;
  self->is_defragmenting = FALSE;
  self->hole = self->overflow = (PetriRange){ 0 };
  g_array_set_size (self->given, 0);
}

/* Gives the system back the pages of a block on which nothing lives. Returns their size. */
static gsize
release_free_pages (PetriBlocks *self, gsize index)
{
  char *start = self->extent.start + index * PETRI_BLOCK_SIZE;
  const guint8 *lines = self->lines + index * PETRI_LINES_PER_BLOCK;
  gsize released = 0, run = 0;

  for (gsize at = 0; at <= PETRI_BLOCK_SIZE; at += PAGE_SIZE)
    if (at < PETRI_BLOCK_SIZE
        && memchr (lines + at / PETRI_LINE_SIZE, TRUE, PAGE_SIZE / PETRI_LINE_SIZE) == NULL)
      run += PAGE_SIZE;
    else
      {
        if (run > 0 && petri_range_release ((PetriRange){ start + at - run, start + at }))
          released += run;
        run = 0;
      }
  return released;
}

/* Large objects may be spread over more blocks than the heap has. The process must not hold more
 * memory for that than it would under another collector. */
static void
release_surplus (PetriBlocks *self)
{
  gsize held = 0;

  for (gsize i = 0; i < self->high_water; i++)
    held += self->blocks[i].is_touched * PETRI_BLOCK_SIZE;
  for (gsize i = self->high_water; i-- > 0 && held > self->capacity * PETRI_BLOCK_SIZE;)
    {
      PetriBlock *block = &self->blocks[i];

      if (block->is_touched
          && (block->state == PETRI_BLOCK_FREE || block->state == PETRI_BLOCK_LARGE))
        {
          gsize released = release_free_pages (self, i);

          held -= released;
          block->is_touched = released < PETRI_BLOCK_SIZE;
        }
    }
}

gboolean
petri_blocks_set_capacity (PetriBlocks *self, gsize bytes, gsize needed)
{
  gsize line = 0;

  commit_blocks (self, MIN (bytes / PETRI_BLOCK_SIZE, self->block_count));
  self->capacity = MAX (MIN (bytes / PETRI_BLOCK_SIZE, self->committed), self->used_blocks);
  self->source.capacity = petri_blocks_get_free (self);
  self->has_few_holes =
      self->used_blocks * PETRI_BLOCK_SIZE - self->live_bytes < self->source.capacity / HOLE_SHARE;
  release_surplus (self);
  if (needed > PETRI_LARGEST_EVACUATED)
    {
      PetriRange hole = take_large_hole (self, petri_align_up (needed, PETRI_LINE_SIZE));

      petri_holes_add (&self->large_holes, hole);
      self->unfound_size = G_MAXSIZE;
      return hole.start != NULL;
    }
  if (count_available_blocks (self) > 0 && find_free_blocks (self, 1) < self->block_count)
    return TRUE;
  return find_hole (self, &line, MAX (needed, 1)).start != NULL;
}

gsize
petri_blocks_get_free (const PetriBlocks *self)
{
  return (self->used_blocks + count_available_blocks (self)) * PETRI_BLOCK_SIZE - self->live_bytes
         - self->given_bytes;
}

gboolean
petri_blocks_init (PetriBlocks *self, const PetriHost *host, GError **error)
{
  gsize size = petri_align_up (MIN (2 * host->maximum_size, LARGEST_EXTENT), PETRI_BLOCK_SIZE);

  *self = (PetriBlocks){ .source.take = take,
                         .extent = petri_range_reserve_uncommitted (host, size, error),
                         .block_count = size / PETRI_BLOCK_SIZE,
                         .large_holes.smallest = PETRI_LARGEST_EVACUATED,
                         .allowance = G_MAXSIZE };
  if (self->extent.start == NULL)
    return FALSE;
  self->blocks = g_new0 (PetriBlock, self->block_count);
  petri_metadata_init (&self->line_marks, self->extent, PETRI_LINE_SHIFT, 8);
  self->lines = petri_metadata_get_byte (&self->line_marks, self->extent.start);
  self->given = g_array_new (FALSE, FALSE, sizeof (PetriRange));
  g_mutex_init (&self->lock);
  petri_blocks_set_capacity (self, host->initial_size, 0);
  return TRUE;
}

void
petri_blocks_clear (PetriBlocks *self)
{
  g_free (self->blocks);
  petri_metadata_clear (&self->line_marks);
  petri_holes_clear (&self->large_holes);
  g_array_unref (self->given);
  g_mutex_clear (&self->lock);
}
