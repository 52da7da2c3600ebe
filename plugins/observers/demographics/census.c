/* Follows every object from its birth until the collector frees it. A thread only notes its new
 * objects in a list of its own; they are counted in the pause that finds them dead. */
#include "census.h"

#include <petri/live-heap.h>

/* Collectors seldom look at old objects. So the census traces the heap itself whenever this many
 * times their size has been allocated, which bounds the cost. */
#define ALLOCATION_PER_LOOK 2
#define LEAST_UNITS_PER_LOOK 1024

typedef struct
{
  PetriRef ref;
  guint32 site : 26;
  guint32 first_step : 6; /* in which its life may end; 0 until it has been seen alive */
  guint32 words;
  guint32 birth; /* in PETRI_AGE_UNITs */
} Record;

typedef struct
{
  Record *records;
  gsize length;
  gsize capacity;
} List;

/* One thread's. Objects stay listed here while young collections look at them. */
typedef struct
{
  List young;
  List born_old;
  guint64 unclocked_bytes;
  PetriActivityTotals activity;
  gboolean has_ended;
} Nursery;

static __thread Nursery *own_nursery;
static _Atomic guint32 now;
static gboolean has_finished;

static GMutex lock;
static GPtrArray *nurseries;

/* Stopping the world guards these. */
static PetriCensus census;
static PetriActivityTotals activity;
static List old;
static gboolean was_old_visited;
static _Atomic guint32 cycle_start;
static guint32 last_look;
static guint64 units_per_look = LEAST_UNITS_PER_LOOK;

static inline void
append (List *self, Record record)
{
  if (G_UNLIKELY (self->length == self->capacity))
    {
      self->capacity = MAX (2 * self->capacity, 64);
      self->records = g_renew (Record, self->records, self->capacity);
    }
  self->records[self->length++] = record;
}

static gboolean
is_old (PetriRef ref)
{
  PetriCollector *collector = petri_heap.collector;

  return collector->is_young != NULL && !collector->is_young (collector, ref);
}

/* The threads' side. */

static inline Nursery *
get_nursery (void)
{
  Nursery *nursery = own_nursery;

  if (G_LIKELY (nursery != NULL))
    return nursery;
  nursery = own_nursery = g_new0 (Nursery, 1);
  g_mutex_lock (&lock);
  g_ptr_array_add (nurseries, nursery);
  g_mutex_unlock (&lock);
  return nursery;
}

static void
allocated (PetriThread *thread, PetriRef ref, gsize size)
{
  Nursery *nursery = get_nursery ();

  if (has_finished)
    return;
  nursery->activity.allocated_bytes += size;
  nursery->unclocked_bytes += size;
  if (nursery->unclocked_bytes >= PETRI_AGE_UNIT)
    {
      now += (guint32) (nursery->unclocked_bytes / PETRI_AGE_UNIT);
      nursery->unclocked_bytes %= PETRI_AGE_UNIT;
    }
  append (is_old (ref) ? &nursery->born_old : &nursery->young,
          (Record){ ref, petri_site_find (thread, ref)->index,
                    .words = (guint32) (size / PETRI_OBJECT_ALIGNMENT), .birth = now });
}

static void
stored (PetriObject *holder, const PetriRef *slots, const PetriRef *values, gsize count)
{
  PetriActivityTotals *totals = &get_nursery ()->activity;
  gboolean is_holder_old =
      petri_heap.barriers.handle_table == NULL && is_old (petri_object_get_direct_ref (holder));

  totals->stores += count;
  for (gsize i = 0; i < count; i++)
    if (values[i] == PETRI_NULL)
      totals->null_stores++;
    else if (is_holder_old && !is_old (values[i]))
      totals->old_to_young_stores++;
}

static void
thread_ended (void)
{
  if (own_nursery != NULL)
    g_steal_pointer (&own_nursery)->has_ended = TRUE;
}

/* Counting. */

static guint
get_age_step (const Record *record, guint32 time)
{
  /* Times 181 / 128, the root of two, so that the logarithm rounds to the nearest. */
  guint64 age = (guint64) (time - record->birth) * 181 / 128;

  return MIN (g_bit_storage (age) - 1, PETRI_AGE_STEPS - 2);
}

static void
add_new_sites (void)
{
  const GPtrArray *sites = petri_sites_get_all ();

  while (sites != NULL && census.sites->len < sites->len)
    {
      const PetriSite *site = sites->pdata[census.sites->len];
      PetriLifetimes *lifetimes = g_hash_table_lookup (census.classes, site->class_name);

      if (lifetimes == NULL)
        {
          lifetimes = g_new0 (PetriLifetimes, 1);
          lifetimes->name = site->class_name;
          g_hash_table_insert (census.classes, site->class_name, lifetimes);
        }
      g_array_append_vals (census.sites, &(PetriSiteTotals){ site, .lifetimes = lifetimes }, 1);
    }
}

static void
add_object (PetriVolume *volume, guint64 size)
{
  volume->objects++;
  volume->bytes += size;
}

static void
count (const Record *record, guint last_step)
{
  PetriSiteTotals *totals = &g_array_index (census.sites, PetriSiteTotals, record->site);
  guint64 size = (guint64) record->words * PETRI_OBJECT_ALIGNMENT;

  add_object (&totals->allocated, size);
  add_object (&census.sizes[g_bit_storage (size - 1)], size);
  if (record->first_step > 0)
    add_object (&totals->survived, size);
  totals->lifetimes->total_bytes += size;
  totals->lifetimes->bytes[record->first_step][MAX (last_step, record->first_step)] += size;
}

/* What a pause has shown of the objects that it kept. */
typedef struct
{
  gboolean is_proof;
  guint32 time; /* they were alive then, if they had been born */
} Verdict;

/* Counts the dead, and moves the records of old objects to their own list. */
static void
review (List *list, Verdict verdict)
{
  guint32 time = now;
  gsize kept = 0;

  for (gsize i = 0; i < list->length; i++)
    {
      Record record = list->records[i];

      if (record.ref == PETRI_NULL)
        {
          count (&record, get_age_step (&record, time));
          continue;
        }
      if (verdict.is_proof && time - verdict.time <= time - record.birth)
        record.first_step = MAX (record.first_step, get_age_step (&record, verdict.time) + 1);
      if (list != &old && is_old (record.ref))
        append (&old, record);
      else
        list->records[kept++] = record;
    }
  list->length = kept;
}

static gboolean
has_dead (const List *list)
{
  for (gsize i = 0; i < list->length; i++)
    if (list->records[i].ref == PETRI_NULL)
      return TRUE;
  return FALSE;
}

/* A pause of a cycle that frees something has finished marking what lived when the cycle began. */
static gboolean
has_finished_marking (void)
{
  gboolean has_freed = was_old_visited && has_dead (&old);

  for (guint i = 0; i < nurseries->len && was_old_visited && !has_freed; i++)
    has_freed = has_dead (&((Nursery *) nurseries->pdata[i])->young);
  return has_freed;
}

static void
note_activity (void)
{
  for (guint i = 0; i < nurseries->len; i++)
    {
      PetriActivityTotals *own = &((Nursery *) nurseries->pdata[i])->activity;

      activity.allocated_bytes += own->allocated_bytes;
      activity.stores += own->stores;
      activity.null_stores += own->null_stores;
      activity.old_to_young_stores += own->old_to_young_stores;
      *own = (PetriActivityTotals){ 0 };
    }
  g_array_append_val (census.activity, activity);
}

static gboolean
is_reachable (const Record *record, const PetriObjectSet *reachable)
{
  return petri_object_set_contains (reachable, record->ref)
         || (g_array_index (census.sites, PetriSiteTotals, record->site).site->holds_statics
             && petri_object_set_resolve (reachable, record->ref) != PETRI_NULL);
}

/* Does for the old objects' records what a full collection would. */
static void
look_at_old_objects (void)
{
  g_autoptr (PetriObjectSet) reachable = petri_object_set_new_reachable ();
  guint64 live_bytes = 0;

  for (Record *record = old.records; record < old.records + old.length; record++)
    if (is_reachable (record, reachable))
      live_bytes += (guint64) record->words * PETRI_OBJECT_ALIGNMENT;
    else
      record->ref = PETRI_NULL;
  review (&old, (Verdict){ TRUE, now });
  last_look = now;
  units_per_look = MAX (ALLOCATION_PER_LOOK * live_bytes / PETRI_AGE_UNIT, LEAST_UNITS_PER_LOOK);
}

static void
review_all (PetriPauseKind kind)
{
  Verdict on_old = { kind == PETRI_PAUSE_FULL, now };
  Verdict on_young = { kind != PETRI_PAUSE_CYCLE, now };

  if (kind == PETRI_PAUSE_CYCLE)
    on_old = (Verdict){ has_finished_marking (), cycle_start };
  if (petri_heap.collector->is_young == NULL)
    on_young = on_old;
  add_new_sites ();
  note_activity ();
  if (was_old_visited)
    review (&old, on_old);
  was_old_visited = FALSE;

  for (guint i = nurseries->len; i-- > 0;)
    {
      Nursery *nursery = nurseries->pdata[i];

      review (&nursery->young, on_young);
      review (&nursery->born_old, on_old);
      if (nursery->has_ended && nursery->young.length == 0)
        {
          g_free (nursery->young.records);
          g_free (nursery->born_old.records);
          g_ptr_array_remove_index_fast (nurseries, i);
        }
    }
  if (kind == PETRI_PAUSE_FULL)
    last_look = now;
  else if (old.length > 0 && now - last_look >= units_per_look)
    look_at_old_objects ();
}

static void
visit_list (List *list, PetriRootVisitor *visitor)
{
  for (Record *record = list->records; record < list->records + list->length; record++)
    if (record->ref != PETRI_NULL)
      visitor->visit (visitor, &record->ref);
}

static void
visit_followed (PetriRootVisitor *visitor, gboolean only_young)
{
  for (guint i = 0; i < nurseries->len; i++)
    {
      visit_list (&((Nursery *) nurseries->pdata[i])->young, visitor);
      visit_list (&((Nursery *) nurseries->pdata[i])->born_old, visitor);
    }
  if (!only_young)
    visit_list (&old, visitor);
  was_old_visited |= !only_young;
}

static void
listen (const PetriEvent *event, gpointer data)
{
  if (event->kind == PETRI_EVENT_PAUSE_END && !has_finished)
    review_all (event->pause->kind);
  else if (event->kind == PETRI_EVENT_REPORT && event->report->kind == PETRI_REPORT_CYCLE_BEGIN)
    cycle_start = now;
}

void
petri_census_start (const PetriObserverHost *host)
{
  nurseries = g_ptr_array_new_with_free_func (g_free);
  census.sites = g_array_new (FALSE, FALSE, sizeof (PetriSiteTotals));
  census.classes = g_hash_table_new (g_str_hash, g_str_equal);
  census.activity = g_array_new (FALSE, FALSE, sizeof (PetriActivityTotals));
  petri_object_events_listen (&(PetriObjectListener){ .allocated = allocated,
                                                      .stored = stored,
                                                      .thread_ended = thread_ended,
                                                      .visit_followed = visit_followed });
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END) | PETRI_EVENT_BIT (PETRI_EVENT_REPORT),
                   listen, NULL);
}

/* As if one more collection came now. */
static void
settle (List *list, const PetriObjectSet *reachable)
{
  for (Record *record = list->records; record < list->records + list->length; record++)
    {
      guint step = get_age_step (record, now);
      gboolean is_alive = is_reachable (record, reachable);

      if (is_alive)
        record->first_step = step + 1;
      count (record, is_alive ? PETRI_AGE_STEPS - 1 : step);
    }
  list->length = 0;
}

PetriCensus *
petri_census_finish (void)
{
  g_autoptr (PetriObjectSet) reachable = petri_object_set_new_reachable ();

  has_finished = TRUE;
  add_new_sites ();
  note_activity ();
  settle (&old, reachable);
  for (guint i = 0; i < nurseries->len; i++)
    {
      settle (&((Nursery *) nurseries->pdata[i])->young, reachable);
      settle (&((Nursery *) nurseries->pdata[i])->born_old, reachable);
    }
  return &census;
}
