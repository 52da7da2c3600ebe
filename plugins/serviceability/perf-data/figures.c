/* A store to the table may wait for the disk, so no pause makes one: a pause's listener only notes
 * its figures, and the sampler copies them. */
#include "figures.h"
#include "table.h"

#include <petri/compile-time.h>
#include <petri/events.h>
#include <petri/heap.h>
#include <petri/metadata.h>
#include <petri/registry.h>

#define NO_CAUSE "No GC"
#define CAUSE_SIZE 80
#define PAUSE_KINDS (PETRI_PAUSE_CYCLE + 1)

/* The spaces that jstat has columns for. Whatever is not young counts as old. */
typedef enum
{
  EDEN,
  SURVIVOR_0,
  SURVIVOR_1,
  OLD,
  SPACE_COUNT,
} Space;

typedef struct
{
  gint64 used;
  gint64 capacity;
  gint64 maximum;
} Sizes;

typedef struct
{
  gint64 count;
  gint64 time;
  gint64 last_start;
  gint64 last_end;
} Pauses;

typedef struct
{
  gint64 ticks;
  Sizes spaces[SPACE_COUNT];
  Sizes generations[2];
  Sizes metaspace;
  Pauses pauses[PAUSE_KINDS];
  gint64 loaded_classes;
  gint64 unloaded_classes;
  gint64 loaded_bytes;
  gint64 unloaded_bytes;
  PetriCompileTotals compiler;
  char cause[CAUSE_SIZE];
  char last_cause[CAUSE_SIZE];
} Figures;

/* Where a field of the Figures goes in the table. */
typedef struct
{
  gpointer target;
  guint16 offset;
  guint16 size;
} Copy;

static GArray *copies;

static GMutex lock; /* guards the rest */
static Figures figures = { .cause = NO_CAUSE, .last_cause = NO_CAUSE };
static gboolean is_pausing;
static PetriMetadataUsage classes_before_pause;

/* A collector's usage counts its survivor spaces as one. Its map shows them apart. */
static gboolean may_have_two_survivors;
static PetriArea survivors[2];
static guint survivor_count;

static void
add_field (PetriPerfCounter counter, gconstpointer field, gsize text_size)
{
  Copy copy = { petri_perf_add (counter, text_size), (const char *) field - (char *) &figures,
                MAX (text_size, sizeof (gint64)) };

  g_array_append_val (copies, copy);
}

static void
add_number (const char *prefix, const char *name, PetriPerfUnits units, const gint64 *field)
{
  char full_name[64];

  g_stpcpy (g_stpcpy (full_name, prefix), name);
  add_field ((PetriPerfCounter){ full_name, units, PETRI_PERF_VARIABLE }, field, 0);
}

static void
add_constant (const char *name, PetriPerfUnits units, gint64 value)
{
  *(gint64 *) petri_perf_add ((PetriPerfCounter){ name, units, PETRI_PERF_CONSTANT }, 0) = value;
}

static void
add_sizes (const char *prefix, const Sizes *sizes)
{
  add_number (prefix, "used", PETRI_PERF_BYTES, &sizes->used);
  add_number (prefix, "capacity", PETRI_PERF_BYTES, &sizes->capacity);
  add_number (prefix, "maxCapacity", PETRI_PERF_BYTES, &sizes->maximum);
}

static void
add_pauses (const char *prefix, PetriPauseKind kind)
{
  const Pauses *pauses = &figures.pauses[kind];
  g_autofree char *name = g_strconcat (prefix, "name", NULL);

  petri_perf_add_text (name, petri_heap.collector->bean_names[kind] ?: "");
  add_number (prefix, "invocations", PETRI_PERF_EVENTS, &pauses->count);
  add_number (prefix, "time", PETRI_PERF_TICKS, &pauses->time);
  add_number (prefix, "lastEntryTime", PETRI_PERF_TICKS, &pauses->last_start);
  add_number (prefix, "lastExitTime", PETRI_PERF_TICKS, &pauses->last_end);
}

static void
add_heap_counters (void)
{
  add_sizes ("sun.gc.generation.0.", &figures.generations[0]);
  add_sizes ("sun.gc.generation.0.space.0.", &figures.spaces[EDEN]);
  add_sizes ("sun.gc.generation.0.space.1.", &figures.spaces[SURVIVOR_0]);
  add_sizes ("sun.gc.generation.0.space.2.", &figures.spaces[SURVIVOR_1]);
  add_sizes ("sun.gc.generation.1.", &figures.generations[1]);
  add_sizes ("sun.gc.generation.1.space.0.", &figures.spaces[OLD]);
  add_sizes ("sun.gc.metaspace.", &figures.metaspace);
  add_constant ("sun.gc.compressedclassspace.used", PETRI_PERF_BYTES, 0);
  add_constant ("sun.gc.compressedclassspace.capacity", PETRI_PERF_BYTES, 0);
  add_constant ("sun.gc.compressedclassspace.maxCapacity", PETRI_PERF_BYTES, 0);
  add_pauses ("sun.gc.collector.0.", PETRI_PAUSE_YOUNG);
  add_pauses ("sun.gc.collector.1.", PETRI_PAUSE_FULL);
  add_pauses ("sun.gc.collector.2.", PETRI_PAUSE_CYCLE);
  add_field ((PetriPerfCounter){ "sun.gc.cause", PETRI_PERF_STRING, PETRI_PERF_VARIABLE },
             figures.cause, CAUSE_SIZE);
  add_field ((PetriPerfCounter){ "sun.gc.lastCause", PETRI_PERF_STRING, PETRI_PERF_VARIABLE },
             figures.last_cause, CAUSE_SIZE);
  petri_perf_add_text ("sun.gc.policy.name", petri_heap.collector->title ?: "");
}

static void
add_other_counters (void)
{
  add_constant ("sun.os.hrt.frequency", PETRI_PERF_HERTZ, 1000000000);
  add_number ("sun.os.hrt.", "ticks", PETRI_PERF_TICKS, &figures.ticks);
  add_constant ("sun.rt.createVmBeginTime", PETRI_PERF_NONE, petri_clock_get_epoch () / 1000000);

  add_number ("java.cls.", "loadedClasses", PETRI_PERF_EVENTS, &figures.loaded_classes);
  add_number ("java.cls.", "unloadedClasses", PETRI_PERF_EVENTS, &figures.unloaded_classes);
  add_number ("sun.cls.", "loadedBytes", PETRI_PERF_BYTES, &figures.loaded_bytes);
  add_number ("sun.cls.", "unloadedBytes", PETRI_PERF_BYTES, &figures.unloaded_bytes);
  add_constant ("java.cls.sharedLoadedClasses", PETRI_PERF_EVENTS, 0);
  add_constant ("java.cls.sharedUnloadedClasses", PETRI_PERF_EVENTS, 0);
  add_constant ("sun.cls.sharedLoadedBytes", PETRI_PERF_BYTES, 0);
  add_constant ("sun.cls.sharedUnloadedBytes", PETRI_PERF_BYTES, 0);

  add_number ("java.ci.", "totalTime", PETRI_PERF_TICKS, &figures.compiler.nanoseconds);
  add_number ("sun.ci.", "totalCompiles", PETRI_PERF_EVENTS, &figures.compiler.compiled);
  add_number ("sun.ci.", "totalBailouts", PETRI_PERF_EVENTS, &figures.compiler.failed);
}

static void
count_pause (const PetriPause *pause)
{
  Pauses *pauses = &figures.pauses[pause->kind];
  PetriMetadataUsage classes = petri_metadata_get_usage ();

  *pauses = (Pauses){ pauses->count + 1, pauses->time + pause->end_time - pause->start_time,
                      pause->start_time, pause->end_time };
  if (pause->cause != NULL)
    g_strlcpy (figures.last_cause, pause->cause, CAUSE_SIZE);
  if (classes.unloaded_count != classes_before_pause.unloaded_count)
    figures.unloaded_bytes += MAX ((gint64) (classes_before_pause.used - classes.used), 0);
}

static void
note_area (const PetriArea *area, gpointer unused)
{
  if (area->role == PETRI_AREA_SURVIVOR && survivor_count++ < G_N_ELEMENTS (survivors))
    survivors[survivor_count - 1] = *area;
}

/* While no Java code runs. */
static void
find_survivors (void)
{
  survivor_count = 0;
  if (may_have_two_survivors)
    petri_heap.collector->map (petri_heap.collector, note_area, NULL);
  may_have_two_survivors = survivor_count == 2;
}

static void
hear_pause (const PetriEvent *event, gpointer unused)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (event->kind == PETRI_EVENT_PAUSE_END)
    {
      find_survivors ();
      return;
    }
  is_pausing = event->kind == PETRI_EVENT_PAUSE_BEGIN;
  g_strlcpy (figures.cause, (is_pausing ? event->pause->cause : NULL) ?: NO_CAUSE, CAUSE_SIZE);
  if (is_pausing)
    classes_before_pause = petri_metadata_get_usage ();
  else
    count_pause (event->pause);
}

static void
add_usage (Space space, PetriSpaceUsage usage)
{
  guint64 limit = petri_heap.host->maximum_size;
  Sizes *sums[] = { &figures.spaces[space], &figures.generations[space == OLD] };

  /* A space with no maximum of its own may take any region. */
  usage.maximum = usage.maximum != 0 ? MIN (usage.maximum, limit) : limit;
  for (guint i = 0; i < G_N_ELEMENTS (sums); i++)
    {
      sums[i]->used += (gint64) usage.used;
      sums[i]->capacity += (gint64) MAX (usage.committed, usage.used);
      sums[i]->maximum = (gint64) MIN (sums[i]->maximum + usage.maximum, limit);
    }
}

static void
measure_heap (void)
{
  PetriHeapUsage heap = {};

  petri_heap.collector->get_usage (petri_heap.collector, &heap);
  memset (figures.spaces, 0, sizeof figures.spaces);
  memset (figures.generations, 0, sizeof figures.generations);
  for (const PetriSpaceUsage *space = heap.spaces; space < heap.spaces + heap.space_count; space++)
    if (space->role != PETRI_SPACE_SURVIVOR)
      add_usage (space->role == PETRI_SPACE_EDEN ? EDEN : OLD, *space);
    else if (survivor_count != 2)
      add_usage (SURVIVOR_1, *space);
    else if (figures.spaces[SURVIVOR_0].maximum == 0)
      for (guint i = 0; i < 2; i++)
        add_usage (SURVIVOR_0 + i, (PetriSpaceUsage){ .used = survivors[i].used,
                                                      .committed = survivors[i].capacity,
                                                      .maximum = space->maximum });
}

static void
measure_classes (void)
{
  PetriMetadataUsage classes = petri_metadata_get_usage ();
  gint64 used = (gint64) classes.used;

  figures.metaspace = (Sizes){ used, used, (gint64) classes.maximum ?: used };
  figures.loaded_classes = (gint64) classes.loaded_count;
  figures.unloaded_classes = (gint64) classes.unloaded_count;
  figures.loaded_bytes = used + figures.unloaded_bytes;
}

static Figures
measure (void)
{
  const PetriCompileTotals *compiler =
      petri_registry_find_published (PETRI_COMPILE_TIME, PETRI_COMPILE_TIME_VERSION);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  figures.ticks = petri_clock_now ();
  if (compiler != NULL)
    figures.compiler = *compiler;
  /* In mid-collection an object may be in two spaces. */
  if (!is_pausing)
    {
      measure_heap ();
      measure_classes ();
    }
  return figures;
}

void
petri_figures_sample (void)
{
  Figures now = measure ();

  for (guint i = 0; i < copies->len; i++)
    {
      const Copy *copy = &g_array_index (copies, Copy, i);

      memcpy (copy->target, (const char *) &now + copy->offset, copy->size);
    }
}

void
petri_figures_start (void)
{
  PetriHeapUsage usage = {};

  petri_heap.collector->get_usage (petri_heap.collector, &usage);
  for (guint i = 0; i < usage.space_count; i++)
    if (usage.spaces[i].role == PETRI_SPACE_SURVIVOR)
      may_have_two_survivors = usage.region_size == 0 && petri_heap.collector->map != NULL;
  find_survivors ();

  copies = g_array_sized_new (FALSE, FALSE, sizeof (Copy), 64);
  add_heap_counters ();
  add_other_counters ();
  petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_BEGIN)
                              | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END)
                              | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_DONE),
                          hear_pause, NULL);
}
