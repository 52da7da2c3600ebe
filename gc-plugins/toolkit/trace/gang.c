/* Worker threads, which sleep and wake only through the host. */
#include <petri/toolkit/gang.h>

#define OPEN (1u << 31)

/* Waking is slow, and a job may end soon. A call wakes this many for each that is at work. */
#define HELPERS_PER_WORKER 2

/* The last helpers leave within microseconds: sooner than a sleeper would wake. */
#define YIELDS_BEFORE_SLEEP 100

typedef struct
{
  PetriGang *gang;
  guint index;
  PetriTask *task;
} Helper;

struct PetriGang
{
  const PetriHost *host;
  guint size;
  PetriGangFunc func;
  gpointer data;
  guint32 state;       /* OPEN, plus the number of helpers in the job */
  guint32 calls;       /* rises to wake helpers */
  gboolean is_calling; /* no helper has answered the last call yet */
  gboolean has_started;
  gboolean is_stopping;
  Helper helpers[];
};

static void
help (PetriGang *self, guint index)
{
  guint32 state = __atomic_load_n (&self->state, __ATOMIC_SEQ_CST);

  do
    if (!(state & OPEN))
      return;
  while (!__atomic_compare_exchange_n (&self->state, &state, state + 1, TRUE, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST));
  self->func (self->data, index);
  if (__atomic_sub_fetch (&self->state, 1, __ATOMIC_SEQ_CST) == 0)
    self->host->wake (&self->state, 1);
}

static void
run_helper (gpointer data)
{
  const Helper *helper = data;
  PetriGang *self = helper->gang;

  for (guint32 answered = 0;;)
    {
      while (__atomic_load_n (&self->calls, __ATOMIC_SEQ_CST) == answered)
        self->host->wait (&self->calls, answered, PETRI_FOREVER);
      answered = __atomic_load_n (&self->calls, __ATOMIC_SEQ_CST);
      if (g_atomic_int_get (&self->is_stopping))
        return;
      g_atomic_int_set (&self->is_calling, FALSE);
      help (self, helper->index);
    }
}

static void
call_helpers (PetriGang *self, guint count)
{
  __atomic_add_fetch (&self->calls, 1, __ATOMIC_SEQ_CST);
  self->host->wake (&self->calls, count);
}

static void
start_helpers (PetriGang *self)
{
  self->has_started = TRUE;
  for (guint i = 1; i < self->size; i++)
    {
      self->helpers[i] = (Helper){ .gang = self, .index = i };
      self->helpers[i].task = self->host->spawn ("GC Thread", run_helper, &self->helpers[i]);
    }
}

PetriGang *
petri_gang_new (const PetriHost *host, guint size)
{
  PetriGang *self = g_malloc0 (sizeof (PetriGang) + size * sizeof (Helper));

  self->host = host;
  self->size = size;
  return self;
}

void
petri_gang_free (PetriGang *self)
{
  g_atomic_int_set (&self->is_stopping, TRUE);
  call_helpers (self, self->size);
  for (guint i = 1; i < self->size && self->has_started; i++)
    self->host->join (self->helpers[i].task);
  g_free (self);
}

guint
petri_gang_get_size (const PetriGang *self)
{
  return self->size;
}

void
petri_gang_run (PetriGang *self, PetriGangFunc func, gpointer data)
{
  self->func = func;
  self->data = data;
  __atomic_store_n (&self->state, OPEN, __ATOMIC_SEQ_CST);
  func (data, 0);

  guint32 helpers = __atomic_and_fetch (&self->state, ~OPEN, __ATOMIC_SEQ_CST);
  for (guint round = 0; helpers != 0; round++)
    {
      if (round < YIELDS_BEFORE_SLEEP)
        self->host->yield ();
      else
        self->host->wait (&self->state, helpers, PETRI_FOREVER);
      helpers = petri_gang_count_helpers (self);
    }
}

typedef struct
{
  PetriGang *gang;
  PetriPartFunc func;
  gpointer data;
  gint64 start;
  guint next_part;
} Parts;

static void
do_parts (gpointer data, guint worker)
{
  Parts *self = data;

  while (self->func (self->data, worker, (guint) g_atomic_int_add (&self->next_part, 1)))
    if (self->gang->size > 1 && self->gang->host->now () - self->start >= PETRI_RECRUITING_DELAY)
      petri_gang_recruit (self->gang);
}

void
petri_gang_foreach (PetriGang *self, PetriPartFunc func, gpointer data)
{
  petri_gang_run (self, do_parts, &(Parts){ self, func, data, self->host->now () });
}

void
petri_gang_recruit (PetriGang *self)
{
  if (petri_gang_count_helpers (self) + 1 == self->size || g_atomic_int_get (&self->is_calling)
      || !g_atomic_int_compare_and_exchange (&self->is_calling, FALSE, TRUE))
    return;
  if (!self->has_started)
    start_helpers (self);
  call_helpers (self, HELPERS_PER_WORKER * (petri_gang_count_helpers (self) + 1));
}

guint
petri_gang_count_helpers (const PetriGang *self)
{
  return __atomic_load_n (&self->state, __ATOMIC_SEQ_CST) & ~OPEN;
}

gboolean
petri_gang_is_open (const PetriGang *self)
{
  return (__atomic_load_n (&self->state, __ATOMIC_SEQ_CST) & OPEN) != 0;
}
