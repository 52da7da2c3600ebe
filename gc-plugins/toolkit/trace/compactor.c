/* Compaction. The heap is cut into jobs, each the marked objects that start in one chunk. */
#include <petri/toolkit/compactor.h>
#include <petri/toolkit/gatherer.h>
#include <petri/toolkit/report.h>
#include <petri/toolkit/roots.h>

#define JOBS_BEFORE_RECRUITING 8
#define JOBS_PER_PART 32
#define PREFETCH_DISTANCE 2048
#define WORD_SPAN ((gsize) PETRI_BITMAP_WORD_BITS * PETRI_OBJECT_ALIGNMENT)

/* The table has a reference, 4 bytes, for each 512 bytes of heap. */
#define DESTINATION_SHIFT 7

typedef struct
{
  PetriRange from; /* starts with an object */
  char *chunk_end; /* no object of the job starts at or after it */
  PetriRange to;
  gboolean is_pinned;
  gsize size;
} Job;

typedef struct
{
  PetriCompactor *compactor;
  const PetriHost *host;
  GArray *jobs;
  PetriRefRange moving; /* no object outside it moves */

  GMutex lock;
  guint next_job;
  const Job **running; /* by worker */
} Compaction;

void
petri_compactor_init (PetriCompactor *self, PetriMarker *marker, PetriBitmap *starts)
{
  *self = (PetriCompactor){ .marker = marker, .starts = starts };
  self->destinations_size = marker->marks.size / sizeof (guint64) * sizeof (PetriRef);
  self->destinations =
      petri_table_new_for_heap (marker->heap, DESTINATION_SHIFT, self->destinations_size, NULL);
  petri_table_expect_random_use (self->destinations, self->destinations_size, marker->tracer.host);
}

void
petri_compactor_clear (PetriCompactor *self)
{
  petri_table_free (self->destinations, self->destinations_size);
}

/* Planning. */

PETRI_POPCOUNT_CODE static void
record_destinations (PetriCompactor *self, Job *job)
{
  const guint64 *marks = self->marker->marks.words;
  PetriRef first = petri_address_get_ref (job->from.start);
  gsize word = first / PETRI_BITMAP_WORD_BITS;
  gsize last_word = (petri_address_get_ref (job->chunk_end) - 1) / PETRI_BITMAP_WORD_BITS;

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
note_movement (Compaction *self, const Job *job)
{
  PetriRefRange *moving = &self->moving;
  PetriRefRange refs = petri_range_get_refs (job->from);
  PetriRef end = MAX (moving->first + moving->count, refs.first + refs.count);

  if (job->to.start == job->from.start && job->to.end == job->from.end)
    return;
  moving->first = moving->count == 0 ? refs.first : MIN (moving->first, refs.first);
  moving->count = end - moving->first;
}

/* A job starts out as a chunk, with the rest of its range in .from. */
static void
list_chunks (Compaction *self, PetriCompactedRange range)
{
  for (char *start = range.start; start < range.top;)
    {
      Job job = { .from = { start, range.top }, .is_pinned = range.is_pinned };

      start = job.chunk_end =
          MIN ((char *) petri_align_up ((gsize) start + 1, PETRI_CHUNK_SIZE), range.top);
      g_array_append_val (self->jobs, job);
    }
}

/* Leaves the size at zero if no object starts in the chunk. */
static void
measure_job (PetriCompactor *self, Job *job)
{
  const PetriMarker *marker = self->marker;
  PetriRange chunk = { job->from.start, job->chunk_end };

  if (self->starts != NULL)
    petri_bitmap_unset_range (self->starts, chunk);
  job->from.start = petri_bitmap_find (&marker->reached, chunk, TRUE);
  if (job->from.start == chunk.end)
    return;

  char *next = petri_bitmap_find (&marker->reached, (PetriRange){ chunk.end, job->from.end }, TRUE);
  job->from.end = petri_bitmap_find (&marker->marks, (PetriRange){ chunk.end, next }, FALSE);
  job->size = petri_bitmap_count_bytes (&marker->marks, job->from);
}

typedef struct
{
  Compaction *compaction;
  void (*func) (PetriCompactor *compactor, Job *job);
} Pass;

static gboolean
pass_over_part (gpointer data, guint worker, guint part)
{
  const Pass *pass = data;
  GArray *jobs = pass->compaction->jobs;
  guint first = MIN (part * JOBS_PER_PART, jobs->len);
  guint end = MIN (first + JOBS_PER_PART, jobs->len);

  for (guint i = first; i < end; i++)
    pass->func (pass->compaction->compactor, &g_array_index (jobs, Job, i));
  pass->compaction->host->count_work ((end - first) * PETRI_CHUNK_SIZE / PETRI_BITMAP_WORD_BITS);
  return first < end;
}

/* Only the packing is on one thread, and it does not look at the bitmaps. */
static void
plan (Compaction *self, PetriCompactedRange *ranges, guint count)
{
  PetriGang *gang = self->compactor->marker->tracer.gang;
  Packer packer = { ranges, ranges->start };
  guint kept = 0;

  for (guint i = 0; i < count; i++)
    list_chunks (self, ranges[i]);
  petri_gang_foreach (gang, pass_over_part, &(Pass){ self, measure_job });
  for (guint i = 0; i < self->jobs->len; i++)
    {
      Job job = g_array_index (self->jobs, Job, i);

      if (job.size == 0)
        continue;
      job.to = job.is_pinned ? job.from : pack (&packer, job.size);
      note_movement (self, &job);
      g_array_index (self->jobs, Job, kept++) = job;
    }
  self->host->count_work (self->jobs->len * sizeof (Job));
  g_array_set_size (self->jobs, kept);
  for (leave_range (&packer); packer.range < ranges + count; leave_range (&packer))
    packer.cursor = packer.range->start;
  petri_gang_foreach (gang, pass_over_part, &(Pass){ self, record_destinations });
}

/* Updating and moving. */

static void
update_root (gpointer compactor, guint worker, PetriRef *slot)
{
  *slot = petri_compactor_forward (compactor, *slot);
}

PETRI_TEMPLATE void
update_slots (guint64 *first, const guint64 *end, gpointer compactor)
{
  for (const guint64 *slot = first; slot < end; slot++)
    *(PetriRef *) *slot = petri_compactor_forward (compactor, *(PetriRef *) *slot);
}

/* Other jobs' objects may share the words at either end. */
static inline void
record_starts (PetriBitmap *starts, const Job *job, PetriRef first, guint64 bits)
{
  const char *address = petri_ref_get_address (first);

  petri_bitmap_set_bits (starts, first, bits,
                         address < job->to.start + WORD_SPAN
                             || address + 2 * WORD_SPAN > job->to.end);
}

/* The bitmap says where the objects start, so none has to wait for the size of the one before. */
PETRI_TEMPLATE void
update_job (const Compaction *compaction, const Job *job, gboolean vectors)
{
  const PetriCompactor *compactor = compaction->compactor;
  const PetriShapeTable *shapes = compaction->host->shapes;
  guint64 slots[PETRI_GATHERED_CAPACITY];
  PetriGatherer gatherer = {
    vectors, compaction->host, compaction->moving, compaction->compactor, slots, slots
  };

  for (char *block = (char *) petri_align_down ((gsize) job->from.start, WORD_SPAN);
       block < job->chunk_end; block += WORD_SPAN)
    {
      gsize word = (gsize) block / WORD_SPAN;
      guint64 marks = compactor->marker->marks.words[word];
      guint64 new_starts = 0;

      for (guint64 starts = compactor->marker->reached.words[word]; starts != 0;
           starts &= starts - 1)
        {
          PetriObject *object = (PetriObject *) block + __builtin_ctzll (starts);

          __builtin_prefetch ((char *) object + PREFETCH_DISTANCE);
          petri_gather_object (&gatherer, object,
                               shapes->shapes[petri_object_get_class_id (object)], update_slots);
          new_starts |= G_GUINT64_CONSTANT (1)
                        << __builtin_popcountll (marks & ~starts & (starts - 1));
        }
      if (compactor->starts != NULL && new_starts != 0)
        record_starts (compactor->starts, job, compactor->destinations[word], new_starts);
    }
  petri_gatherer_flush (&gatherer, update_slots);
}

PETRI_VECTOR_CODE static void
update_job_with_vectors (const Compaction *self, const Job *job)
{
  update_job (self, job, TRUE);
}

static void
move_job (const Compaction *self, const Job *job)
{
  PetriRange rest = job->from;

  for (char *to = job->to.start; to < job->to.end;)
    {
      PetriRange run = petri_bitmap_find_run (&self->compactor->marker->marks, rest, TRUE);

      if (to != run.start)
        memmove (to, run.start, petri_range_get_size (run));
      to += petri_range_get_size (run);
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

/* The objects are updated where they are, and are still in the cache when they move. */
static void
run_job (Compaction *self, const Job *job)
{
  const PetriMarker *marker = self->compactor->marker;

  if (marker->tracer.liveness.handle_table == NULL && marker->has_vectors)
    update_job_with_vectors (self, job);
  else if (marker->tracer.liveness.handle_table == NULL)
    update_job (self, job, FALSE);
  if (job->is_pinned)
    return;
  while (is_blocked (self, job))
    self->host->yield ();
  move_job (self, job);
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
  Compaction compaction = {
    .compactor = self, .host = tracer->host, .jobs = jobs, .running = running
  };
  gint64 start = tracer->host->now ();

  plan (&compaction, ranges, count);
  petri_report_phase (tracer->host, "Compute new addresses", &start);
  if (tracer->liveness.handle_table == NULL)
    petri_roots_visit (tracer->host, tracer->gang, PETRI_ROOTS_ALL,
                       (PetriRootTask){ update_root, .data = self });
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
  self->later_bytes = 0;
  for (guint i = 1; i < count; i++)
    self->later_bytes += petri_bitmap_count_bytes (&self->marker->marks,
                                                   (PetriRange){ ranges[i].start, ranges[i].top });
  petri_compactor_slide (self, ranges, count);
  for (guint i = 0; i < count; i++)
    petri_marker_unmark (self->marker, (PetriRange){ before[i].start, before[i].top });
  self->marker->tracer.host->release_class_ids ();
}
