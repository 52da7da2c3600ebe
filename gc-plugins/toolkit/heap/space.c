/* Contiguous spaces, and how large they should be. */
#include <petri/toolkit/space.h>

#define PAGE_SIZE (4 * PETRI_KB)

/* A space grows when it is fuller than a half, and shrinks when it is emptier than an eighth. */
#define GROWTH_FACTOR 2
#define SHRINKAGE_FACTOR 8

/* A space that commits as it fills asks for this share more than it needs. */
#define COMMIT_AHEAD_SHARE 4

static GMutex commit_lock;

void
petri_space_commit (PetriSpace *self, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&commit_lock);
  char *goal =
      self->start
      + MIN (petri_align_up (size, PETRI_SPACE_ALIGNMENT), petri_space_get_capacity (self));

  if (goal <= self->committed)
    return;

  char *reached = petri_range_commit ((PetriRange){ self->committed, goal });
  if (reached < goal)
    __atomic_store_n (&self->limit, reached, __ATOMIC_RELAXED);
  __atomic_store_n (&self->committed, reached, __ATOMIC_RELEASE);
}

/* The bytes from @top on that may be taken, once @wanted of them have been committed if need be. */
static gsize
get_room (PetriSpace *self, char *top, gsize wanted)
{
  char *limit = __atomic_load_n (&self->limit, __ATOMIC_RELAXED);
  char *committed = __atomic_load_n (&self->committed, __ATOMIC_ACQUIRE);

  if (G_UNLIKELY (committed < limit && wanted > (gsize) (committed - top)))
    {
      gsize size = (gsize) (top - self->start) + wanted;

      petri_space_commit (self, MAX (size + size / COMMIT_AHEAD_SHARE, PETRI_HUGE_PAGE_SIZE));
      committed = __atomic_load_n (&self->committed, __ATOMIC_ACQUIRE);
    }
  return (gsize) (MIN (limit, committed) - top);
}

static PetriRange
claim (PetriSpace *self, gsize minimum, gsize wanted)
{
  char *top = __atomic_load_n (&self->top, __ATOMIC_ACQUIRE);
  gsize size;

  do
    {
      gsize room = get_room (self, top, MAX (minimum, wanted));

      size = MIN (MAX (minimum, wanted), room);
      if (size < minimum)
        return (PetriRange){ 0 };
    }
  while (!__atomic_compare_exchange_n (&self->top, &top, top + size, TRUE, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE));
  return (PetriRange){ top, top + size };
}

/* Zeroing here, a little at a time, leaves the memory in the cache for the thread that uses it. */
static PetriRange
take_zeroed (PetriRangeSource *source, gsize minimum, gsize wanted)
{
  PetriSpace *self = (PetriSpace *) source;
  PetriRange range = claim (self, minimum, wanted);

  if (range.start != NULL && range.start < self->untouched)
    memset (range.start, 0, (gsize) (MIN (range.end, self->untouched) - range.start));
  return range;
}

static PetriSpace *
get_space (PetriBufferSource *buffers)
{
  return (PetriSpace *) ((char *) buffers - offsetof (PetriSpace, buffers));
}

static PetriRange
take_buffer (PetriBufferSource *buffers, gsize minimum, gsize wanted)
{
  return claim (get_space (buffers), minimum, wanted);
}

static void
give_back_buffer (PetriBufferSource *buffers, PetriRange buffer, char *top)
{
  PetriSpace *self = get_space (buffers);

  if (buffer.end == self->top)
    petri_space_set_top (self, top);
  else
    petri_range_fill ((PetriRange){ top, buffer.end });
}

void
petri_space_init (PetriSpace *self, PetriRange extent, gsize capacity)
{
  *self = (PetriSpace){
    .source = { .take = take_zeroed },
    .buffers = { .take = take_buffer, .give_back = give_back_buffer },
    .start = extent.start,
    .top = extent.start,
    .limit = extent.start,
    .end = extent.end,
    .untouched = extent.start,
    .backed = extent.start,
    .committed = extent.start,
  };
  petri_space_set_capacity (self, capacity);
}

gboolean
petri_space_reserve (PetriSpace *self, const PetriHost *host, gsize size, GError **error)
{
  PetriRange extent =
      petri_range_reserve (host, petri_align_down (size, PETRI_SPACE_ALIGNMENT), error);

  petri_space_init (self, extent, size);
  return extent.start != NULL;
}

gboolean
petri_space_reserve_growing (PetriSpace *self, const PetriHost *host, gsize size, gsize capacity,
                             GError **error)
{
  PetriRange extent =
      petri_range_reserve_uncommitted (host, petri_align_down (size, PETRI_SPACE_ALIGNMENT), error);

  petri_space_init (self, extent, capacity);
  return extent.start != NULL;
}

void
petri_space_lift_limit (PetriSpace *self)
{
  self->limit = self->end;
  self->source.capacity = petri_space_get_capacity (self);
}

void
petri_space_set_capacity (PetriSpace *self, gsize capacity)
{
  capacity = petri_align_up (MAX (capacity, petri_space_get_used (self)), PETRI_SPACE_ALIGNMENT);
  self->limit = self->start + MIN (capacity, (gsize) (self->end - self->start));
  petri_space_commit (self, capacity);
  self->source.capacity = petri_space_get_capacity (self);

  /* Only whole huge pages go, since one that has been split stays split. */
  char *kept = (char *) petri_align_up ((gsize) self->limit, PETRI_HUGE_PAGE_SIZE);
  char *touched = MAX (self->untouched, self->backed);
  if (touched > kept && petri_range_release ((PetriRange){ kept, touched }))
    {
      self->untouched = MIN (self->untouched, kept);
      self->backed = MIN (self->backed, kept);
    }
}

void
petri_space_set_top (PetriSpace *self, char *top)
{
  self->untouched = MAX (self->untouched, self->top);
  self->top = top;
  if (top > self->limit)
    petri_space_set_capacity (self, 0);
}

void
petri_space_back (PetriSpace *self, gsize size)
{
  char *top = petri_space_get_objects (self).end;
  gsize room = get_room (self, top, size);
  char *goal = top + MIN (size, room);
  char *page = __atomic_load_n (&self->backed, __ATOMIC_RELAXED);

  page = (char *) petri_align_up ((gsize) MAX (page, MAX (top, self->untouched)), PAGE_SIZE);
  if (page >= goal)
    return;
  __atomic_store_n (&self->backed, goal, __ATOMIC_RELAXED);
  petri_range_back ((PetriRange){ page, goal });
}

PetriSpaceUsage
petri_space_get_usage (const PetriSpace *self, const char *name, const char *pool_name,
                       PetriSpaceRole role)
{
  gsize used = petri_space_get_used (self);

  return (PetriSpaceUsage){ .name = name,
                            .pool_name = pool_name,
                            .role = role,
                            .used = used,
                            .committed = MAX (used, petri_space_get_capacity (self)),
                            .maximum = (gsize) (self->end - self->start) };
}

gsize
petri_choose_capacity (gsize present, gsize live, gsize needed, gsize initial, gsize maximum)
{
  gsize least = live * GROWTH_FACTOR + needed;
  gsize most = live * SHRINKAGE_FACTOR + needed;
  gsize capacity = CLAMP (present, least, MAX (most, present / 2));

  return MIN (MAX (capacity, initial), maximum);
}
