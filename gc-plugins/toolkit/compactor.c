/* Compaction. The heap is cut into jobs, each the marked objects that start in one chunk. */
#include <petri/toolkit/compactor.h>
#include <petri/toolkit/plan.h>

#define JOBS_BEFORE_RECRUITING 8
#define PREFETCH_DISTANCE 1024

typedef struct
{
  PetriRange from; /* starts with an object */
  PetriRange to;
  gboolean is_pinned;
} Job;

typedef struct
{
  PetriRootVisitor root_updater;
  PetriCompactor *compactor;
  const PetriHost *host;
  GArray *jobs;

  GMutex lock;
  guint next_job;
  const Job **running; /* by worker */
} Compaction;

static gsize
get_table_size (const PetriCompactor *self)
{
  return self->marker->marks.size / sizeof (guint64) * sizeof (PetriRef);
}

void
petri_compactor_init (PetriCompactor *self, PetriMarker *marker, PetriBitmap *starts)
{
  *self = (PetriCompactor){ .marker = marker, .starts = starts };
  self->destinations = petri_table_new (get_table_size (self), TRUE);
}

void
petri_compactor_clear (PetriCompactor *self)
{
  petri_table_free (self->destinations, get_table_size (self));
}

/* Planning. */

__attribute__ ((target_clones ("popcnt", "default"))) static void
record_destinations (PetriCompactor *self, const Job *job, const char *chunk_end)
{
  const guint64 *marks = self->marker->marks.words;
  PetriRef first = petri_address_get_ref (job->from.start);
  gsize word = first / PETRI_BITMAP_WORD_BITS;
  gsize last_word = (petri_address_get_ref (chunk_end) - 1) / PETRI_BITMAP_WORD_BITS;

  /* The marks before the first object are the end of an earlier job's last one. */
  PetriRef next =
      petri_address_get_ref (job->to.start)
      - (PetriRef) __builtin_popcountll (marks[word] & (petri_bitmap_get_bit (first) - 1));
  for (; word <= last_word; word++)
    {
      self->destinations[word] = next;
      next += (PetriRef) __builtin_popcountll (marks[word]);
    }
}

/* Where the next job goes. */
typedef struct
{
  PetriCompactedRange *range;
  char *cursor;
} Packer;

static void
leave_range (Packer *packer)
{
  if (!packer->range->is_pinned)
    packer->range->top = packer->cursor;
  packer->range++;
}

/* At worst a job stays in its own range, where it must fit. */
static PetriRange
pack (Packer *packer, gsize size)
{
  while (packer->range->is_pinned || size > (gsize) (packer->range->end - packer->cursor))
    {
      leave_range (packer);
      packer->cursor = packer->range->start;
    }
  packer->cursor += size;
  return (PetriRange){ packer->cursor - size, packer->cursor };
}

static void
plan_range (Compaction *self, PetriCompactedRange range, Packer *packer)
{
  PetriMarker *marker = self->compactor->marker;

  for (char *chunk = range.start; chunk < range.top; chunk += PETRI_CHUNK_SIZE)
    {
      char *end = MIN (chunk + PETRI_CHUNK_SIZE, range.top);
      Job job = { .from = { petri_marker_find_first_object (marker, chunk, end), end },
                  .is_pinned = range.is_pinned };

      if (job.from.start >= end)
        continue;
      if (end < range.top)
        job.from.end += (gsize) marker->overhangs[(gsize) end >> PETRI_CHUNK_SHIFT] * 8;
      job.to = range.is_pinned ? job.from
                               : pack (packer, petri_bitmap_count_bytes (&marker->marks, job.from));
      record_destinations (self->compactor, &job, end);
      g_array_append_val (self->jobs, job);
    }
}

static void
plan (Compaction *self, PetriCompactedRange *ranges, guint count)
{
  Packer packer = { ranges, ranges->start };

  for (guint i = 0; i < count; i++)
    {
      if (self->compactor->starts != NULL)
        petri_bitmap_unset_range (self->compactor->starts,
                                  (PetriRange){ ranges[i].start, ranges[i].top });
      plan_range (self, ranges[i], &packer);
    }
  for (leave_range (&packer); packer.range < ranges + count; leave_range (&packer))
    packer.cursor = packer.range->start;
}

/* Updating and moving. */

typedef struct
{
  const guint64 *marks;
  const PetriRef *destinations;
} Forwarding;

static inline void
update_slot (PetriRef *slot, gpointer data)
{
  const Forwarding *self = data;
  gsize word = *slot / PETRI_BITMAP_WORD_BITS;
  guint64 before = self->marks[word] & (petri_bitmap_get_bit (*slot) - 1);

  *slot = self->destinations[word] + (PetriRef) __builtin_popcountll (before);
}

static void
update_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  *slot = petri_compactor_forward (((Compaction *) visitor)->compactor, *slot);
}

/* Another job's objects may share the first and the last word of the bitmap. */
static inline void
record_start (const PetriBitmap *starts, const Job *job, const char *address)
{
  const gsize span = (gsize) PETRI_BITMAP_WORD_BITS * PETRI_OBJECT_ALIGNMENT;

  if (G_LIKELY (address >= job->to.start + span && address + span <= job->to.end))
    petri_bitmap_set (starts, petri_address_get_ref (address));
  else
    petri_bitmap_set_atomically (starts, petri_address_get_ref (address));
}

/* Updates the slots of the objects in @run, which will move to @to. */
PETRI_TEMPLATE void
update_run (const Compaction *self, const Job *job, PetriRange run, const char *to)
{
  const PetriCompactor *compactor = self->compactor;
  const PetriShapeTable *shapes = self->host->shapes;
  Forwarding forwarding = { compactor->marker->marks.words, compactor->destinations };

  for (char *address = run.start; address < run.end;)
    {
      PetriObject *object = (PetriObject *) address;
      PetriShape shape = shapes->shapes[petri_object_get_class_id (object)];
      gsize size = petri_shape_get_size (shape, (guint32) petri_object_get_length (object));

      __builtin_prefetch (address + PREFETCH_DISTANCE, 1);
      petri_object_foreach_slot (shapes, object, update_slot, &forwarding);
      if (G_UNLIKELY (shape.flags & PETRI_SHAPE_STRENGTH_MASK))
        update_slot (petri_reference_get_referent (self->host, object), &forwarding);
      if (compactor->starts != NULL)
        record_start (compactor->starts, job, to + (address - run.start));
      address += size;
    }
}

__attribute__ ((target_clones ("arch=x86-64-v3", "default"))) static void
pass_over_job (const Compaction *self, const Job *job, gboolean updates, gboolean moves)
{
  const PetriBitmap *marks = &self->compactor->marker->marks;
  PetriRange rest = job->from;

  for (char *to = job->to.start; to < job->to.end;)
    {
      PetriRange run = petri_bitmap_find_run (marks, rest, TRUE);
      gsize size = petri_range_get_size (run);

      if (size == 0)
        return;
      if (job->is_pinned)
        to = run.start;
      if (updates)
        update_run (self, job, run, to);
      if (moves && to != run.start)
        memmove (to, run.start, size);
      to += size;
      rest.start = run.end;
    }
}

/* Whether an earlier job has yet to move out of the place where @job goes. */
static gboolean
is_blocked (Compaction *self, const Job *job)
{
  for (guint i = 0; i < self->compactor->marker->tracer.worker_count; i++)
    {
      const Job *other = __atomic_load_n (&self->running[i], __ATOMIC_ACQUIRE);

      if (other != NULL && other < job && other->from.start < job->to.end
          && job->to.start < other->from.end)
        return TRUE;
    }
  return FALSE;
}

static void
run_job (Compaction *self, const Job *job)
{
  gboolean updates = self->compactor->marker->tracer.liveness.handle_table == NULL;

  if (is_blocked (self, job))
    {
      pass_over_job (self, job, updates, FALSE);
      updates = FALSE;
      while (is_blocked (self, job))
        self->host->yield ();
    }
  pass_over_job (self, job, updates, TRUE);
}

static const Job *
take_job (Compaction *self, guint worker)
{
  g_mutex_lock (&self->lock);
  const Job *job =
      self->next_job < self->jobs->len ? &g_array_index (self->jobs, Job, self->next_job++) : NULL;
  __atomic_store_n (&self->running[worker], job, __ATOMIC_RELEASE);
  g_mutex_unlock (&self->lock);
  return job;
}

static void
run_jobs (gpointer data, guint worker)
{
  Compaction *self = data;

  for (const Job *job = take_job (self, worker); job != NULL; job = take_job (self, worker))
    {
      if (job + JOBS_BEFORE_RECRUITING < &g_array_index (self->jobs, Job, self->jobs->len))
        petri_gang_recruit (self->compactor->marker->tracer.gang);
      run_job (self, job);
      self->host->count_work (petri_range_get_size (job->to));
    }
}

static guint64
count_moved_bytes (const GArray *jobs)
{
  guint64 bytes = 0;

  for (guint i = 0; i < jobs->len; i++)
    {
      const Job *job = &g_array_index (jobs, Job, i);
      bytes += job->from.start != job->to.start ? petri_range_get_size (job->to) : 0;
    }
  return bytes;
}

void
petri_compactor_slide (PetriCompactor *self, PetriCompactedRange *ranges, guint count)
{
  PetriTracer *tracer = &self->marker->tracer;
  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (Job));
  g_autofree const Job **running = g_new0 (const Job *, tracer->worker_count);
  Compaction compaction = { .root_updater.visit = update_root,
                            .compactor = self,
                            .host = tracer->host,
                            .jobs = jobs,
                            .running = running };
  gint64 start = tracer->host->now ();

  plan (&compaction, ranges, count);
  petri_report_phase (tracer->host, "Compute new addresses", &start);
  if (tracer->liveness.handle_table == NULL)
    tracer->host->visit_roots (PETRI_ROOTS_ALL, &compaction.root_updater);
  petri_gang_run (tracer->gang, run_jobs, &compaction);
  self->moved_bytes = count_moved_bytes (jobs);
  petri_report_phase (tracer->host, "Move objects", &start);
}

void
petri_compactor_collect (PetriCompactor *self, PetriCompactedRange *ranges, guint count,
                         gboolean clear_soft)
{
  g_autofree PetriCompactedRange *before = g_memdup2 (ranges, count * sizeof *ranges);

  petri_marker_mark_heap (self->marker, clear_soft);
  petri_compactor_slide (self, ranges, count);
  for (guint i = 0; i < count; i++)
    petri_marker_unmark (self->marker, (PetriRange){ before[i].start, before[i].top });
  self->marker->tracer.host->release_class_ids ();
}
