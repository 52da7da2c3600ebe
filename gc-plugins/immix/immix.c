/* Immix (Blackburn and McKinley, 2008): objects are allocated into the holes between marked lines,
 * and the trace moves them out of nearly empty blocks for as long as there is room.
 *
 * Invariant: every line that a marked object touches is marked, and only unmarked lines are reused.
 *
 * In the generational mode marks are sticky: they outlast a collection, so marked means old. Then
 * also: an old object that refers to a young one is in a log. The barrier logs an old object the
 * first time it changes, and of a large array only the piece that changes. */
#include "trace.h"

#include <petri/toolkit/plan.h>
#include <petri/toolkit/space.h>

/* A full collection is due when young ones leave less than this share of what the last one did. */
#define FULL_COLLECTION_SHARE 3

/* The heap is fragmented when the garbage in used lines passes this share of the free memory. */
#define LOST_SHARE 4

/* The mutator's words: its log, which is a PetriStack of log entries, and the collector. */
#define LOG_WORD 0
#define IMMIX_WORD 1

typedef struct
{
  PetriPlan plan;
  PetriBlocks blocks;
  Trace trace;
  gboolean is_generational;
  gsize free_after_full;
  gboolean is_full_due;

  GMutex log_lock;
  PetriStack log; /* of the threads that have ended, and in a pause of all */
} Immix;

/* The barrier. */

static void
log_stores (PetriMutator *mutator, PetriObject *object, PetriRef *slots, gsize count)
{
  const Trace *trace = &((Immix *) mutator->words[IMMIX_WORD])->trace;
  PetriStack *log = (PetriStack *) mutator->words[LOG_WORD];

  if (!(petri_object_get_header (object) & UNLOGGED) || count == 0)
    return;
  if (has_pieces (trace, object))
    {
      for (guint32 i = find_piece (object, slots); i <= find_piece (object, slots + count - 1); i++)
        if (petri_metadata_compare_and_set (&trace->logged_pieces, get_piece (object, i), FALSE,
                                            TRUE))
          petri_stack_push (log, make_log_entry (object, i));
    }
  else if (__atomic_fetch_and (&object->header, ~UNLOGGED, __ATOMIC_RELAXED) & UNLOGGED)
    petri_stack_push (log, make_log_entry (object, WHOLE_OBJECT));
}

static void
log_store (PetriAccess *access)
{
  log_stores (access->mutator, access->object, access->slot, 1);
}

static const PetriBarrier logging_barrier = {
  .filters = { { PETRI_FILTER_HEADER_EQUALS, PETRI_OPERAND_OBJECT, .mask = UNLOGGED,
                 .value = UNLOGGED } },
  .action = PETRI_ACTION_CALL,
  .function = log_store,
  .range = log_stores,
  .skip_on_fresh_object = TRUE,
};

static void
take_log (PetriMutator *mutator, gpointer data)
{
  PetriStack *log = (PetriStack *) mutator->words[LOG_WORD];

  petri_stack_move (log, &((Immix *) data)->log, petri_stack_get_size (log));
}

static void
attach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  mutator->words[LOG_WORD] = (guintptr) g_new0 (PetriStack, 1);
  mutator->words[IMMIX_WORD] = (guintptr) collector;
}

static void
detach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  Immix *self = (Immix *) collector;
  g_autofree PetriStack *log = (PetriStack *) mutator->words[LOG_WORD];

  g_mutex_lock (&self->log_lock);
  take_log (mutator, self);
  g_mutex_unlock (&self->log_lock);
  petri_stack_clear (log);
}

/* Collection. */

/* The young objects get half of the free memory; the other half is there to evacuate them into. */
static void
set_allowance (Immix *self)
{
  gsize chosen = (gsize) self->plan.host->settings->get_number ("heap.young");

  if (self->is_generational)
    self->blocks.allowance =
        chosen > 0 ? chosen : MAX (petri_blocks_get_free (&self->blocks) / 2, PETRI_BLOCK_SIZE);
}

static void
finish_trace (Immix *self, PetriPause *pause)
{
  self->log.top = self->log.base;
  petri_blocks_sweep (&self->blocks);
  pause->copied_bytes = self->trace.evacuated_bytes;
}

static gboolean
collect_young (Immix *self, PetriCollection *collection)
{
  PetriBlocks *blocks = &self->blocks;

  collection->pause->kind = PETRI_PAUSE_YOUNG;
  collection->pause->name = "Young";
  trace_young (&self->trace, &self->log);
  finish_trace (self, collection->pause);
  collection->pause->promoted_bytes = self->trace.evacuated_bytes;
  self->is_full_due =
      petri_blocks_get_free (blocks) < self->free_after_full / FULL_COLLECTION_SHARE;
  if (self->is_full_due)
    petri_report_decision (self->plan.host, "full collection next", 0,
                           "%zu bytes are free, against %zu after the last one",
                           petri_blocks_get_free (blocks), self->free_after_full);
  return petri_blocks_set_capacity (blocks, blocks->capacity * PETRI_BLOCK_SIZE,
                                    collection->needed);
}

/* Only evacuation wins back the garbage that shares its lines with live objects. Where that is much
 * of the room, a fixed headroom would win back less in each collection than is lost meanwhile. */
static void
save_headroom (Immix *self, gsize needed)
{
  PetriBlocks *blocks = &self->blocks;
  gsize lost = blocks->live_bytes - self->trace.marked_bytes;

  if (lost < petri_blocks_get_free (blocks) / LOST_SHARE)
    return;
  petri_blocks_save_headroom (blocks, lost / 2, needed);
  if (blocks->saved_blocks > 0)
    petri_report_decision (self->plan.host, "save headroom",
                           blocks->saved_blocks * PETRI_BLOCK_SIZE,
                           "%zu bytes are lost in lines that hold live objects", lost);
}

static gboolean
trace_fully (Immix *self, PetriCollection *collection)
{
  const PetriHost *host = self->plan.host;
  PetriBlocks *blocks = &self->blocks;

  trace_everything (&self->trace, collection->clear_soft);
  finish_trace (self, collection->pause);
  host->release_class_ids ();

  gsize capacity = petri_choose_capacity (
      blocks->capacity * PETRI_BLOCK_SIZE, blocks->used_blocks * PETRI_BLOCK_SIZE,
      2 * collection->needed + PETRI_BLOCK_SIZE, host->initial_size, host->maximum_size);
  gboolean has_room = petri_blocks_set_capacity (blocks, capacity, collection->needed);
  if (has_room)
    save_headroom (self, collection->needed);
  self->free_after_full = petri_blocks_get_free (blocks);
  self->is_full_due = FALSE;
  return has_room;
}

/* Rather than fail, it collects again for as long as that frees blocks. */
static gboolean
collect_fully (Immix *self, PetriCollection *collection)
{
  const PetriHost *host = self->plan.host;
  PetriBlocks *blocks = &self->blocks;

  if (blocks->saved_blocks > 0)
    petri_blocks_weigh (blocks, &self->trace.marks, host->shapes);
  petri_blocks_prepare_full_collection (blocks);
  for (gsize used = G_MAXSIZE; !trace_fully (self, collection); used = blocks->used_blocks)
    {
      if (collection->needed == 0 || blocks->used_blocks >= used
          || !petri_blocks_prepare_defragmentation (blocks, &self->trace.marks, host->shapes))
        return FALSE;
      petri_report_decision (host, "defragment", collection->needed,
                             "live objects are spread over %zu of %zu blocks", blocks->used_blocks,
                             blocks->capacity);
      petri_plan_continue_as_full (&self->plan, collection);
    }
  return TRUE;
}

static gboolean
collect (PetriPlan *plan, PetriCollection *collection)
{
  Immix *self = (Immix *) plan;
  gboolean has_room = FALSE;

  plan->host->foreach_mutator (take_log, self);
  trace_unlog_pieces (&self->trace, &self->log);
  if (self->is_generational && !collection->whole_heap && !self->is_full_due)
    {
      has_room = collect_young (self, collection);
      if (!has_room)
        petri_plan_continue_as_full (plan, collection);
    }
  if (!has_room)
    has_room = collect_fully (self, collection);
  set_allowance (self);
  return has_room;
}

/* What the VM asks of the collector. */

/* A large object never goes into an allocator's buffer, where it would pin a block of small ones.
 */
static gpointer
try_allocate (PetriPlan *plan, PetriMutator *mutator, gsize size)
{
  PetriRangeSource *source = &((Immix *) plan)->blocks.source;

  if (size <= PETRI_LARGEST_EVACUATED)
    return plan->collector.allocator->allocate (plan->collector.allocator, mutator, size);

  char *memory = source->take (source, size, size).start;
  if (memory != NULL)
    mutator->given_bytes += size;
  return memory;
}

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  Immix *self = (Immix *) collector;
  gsize committed = self->blocks.capacity * PETRI_BLOCK_SIZE;

  usage->space_count = 1;
  usage->spaces[0] = (PetriSpaceUsage){
    .name = "heap",
    .pool_name = "Immix Heap",
    .role = PETRI_SPACE_WHOLE,
    .used = MIN (self->blocks.live_bytes + self->blocks.given_bytes, committed),
    .committed = committed,
    .maximum = self->plan.host->maximum_size,
  };
}

static gboolean
is_young (PetriCollector *collector, PetriRef ref)
{
  return !petri_bitmap_test (&((Immix *) collector)->trace.marks, ref);
}

static PetriLocation
locate (PetriCollector *collector, PetriRef ref)
{
  const PetriBlocks *blocks = &((Immix *) collector)->blocks;

  return (PetriLocation){ 0, (gint) (petri_blocks_find (blocks, petri_ref_get_address (ref))
                                     - blocks->blocks) };
}

/* A line cannot be parsed, since holes cut through dead objects. The marks lead to the old objects,
 * and the young ones fill the ranges that the allocator was given. */
static void
walk (PetriCollector *collector, PetriObjectFunc func, gpointer data)
{
  Immix *self = (Immix *) collector;
  const GArray *given = self->blocks.given;

  petri_bitmap_walk (&self->trace.marks, petri_blocks_get_used_range (&self->blocks), func, data);
  for (guint i = 0; i < given->len; i++)
    petri_range_walk (g_array_index (given, PetriRange, i), self->plan.host->shapes, func, data);
}

/* A block uses the lines that were marked at the last sweep, and what has been given since. */
static void
map (PetriCollector *collector, PetriAreaFunc func, gpointer data)
{
  const PetriBlocks *blocks = &((Immix *) collector)->blocks;
  gsize count = MAX (blocks->high_water, blocks->capacity);
  g_autofree gsize *given = g_new0 (gsize, count);

  for (guint i = 0; i < blocks->given->len; i++)
    for (PetriRange rest = g_array_index (blocks->given, PetriRange, i); rest.start < rest.end;)
      {
        gsize index = (gsize) (petri_blocks_find (blocks, rest.start) - blocks->blocks);
        char *end = MIN (rest.end, blocks->extent.start + (index + 1) * PETRI_BLOCK_SIZE);

        given[index] += (gsize) (end - rest.start);
        rest.start = end;
      }
  for (gsize i = 0; i < count; i++)
    {
      gsize used = given[i];

      for (gsize line = 0; i < blocks->high_water && line < PETRI_LINES_PER_BLOCK; line++)
        used += blocks->lines[i * PETRI_LINES_PER_BLOCK + line] * PETRI_LINE_SIZE;
      func (&(PetriArea){ used > 0 ? "heap" : "free", NULL,
                          used > 0 ? PETRI_AREA_WHOLE : PETRI_AREA_FREE,
                          blocks->extent.start + i * PETRI_BLOCK_SIZE, PETRI_BLOCK_SIZE,
                          MIN (used, PETRI_BLOCK_SIZE), .has_holes = used > 0, .is_region = TRUE,
                          .line_size = PETRI_LINE_SIZE },
            data);
    }
}

static const char *
check_slot (PetriCollector *collector, PetriObject *object, PetriRef *slot)
{
  const Trace *trace = &((Immix *) collector)->trace;

  if (!(object->header & UNLOGGED) || !is_young (collector, *slot)
      || (has_pieces (trace, object)
          && petri_metadata_get (&trace->logged_pieces,
                                 get_piece (object, find_piece (object, slot)))))
    return NULL;
  return "a young object, but the old one that holds it was not logged";
}

static void
destroy (PetriCollector *collector)
{
  Immix *self = (Immix *) collector;

  petri_plan_clear (&self->plan);
  trace_clear (&self->trace);
  petri_blocks_clear (&self->blocks);
  petri_stack_clear (&self->log);
  g_mutex_clear (&self->log_lock);
  g_free (self);
}

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  g_autofree Immix *self = g_new0 (Immix, 1);
  PetriCollector *collector = &self->plan.collector;

  if (!petri_blocks_init (&self->blocks, host, error))
    return NULL;
  trace_init (&self->trace, host, &self->blocks);
  g_mutex_init (&self->log_lock);
  self->is_generational = host->settings->get_boolean ("immix.generational");
  self->free_after_full = petri_blocks_get_free (&self->blocks);
  self->plan.collect = collect;

  *collector = (PetriCollector){ .title = "Immix",
                                 .bean_names[PETRI_PAUSE_FULL] = "Immix Full",
                                 .attach_mutator = attach_mutator,
                                 .detach_mutator = detach_mutator,
                                 .get_usage = get_usage,
                                 .walk = walk,
                                 .locate = locate,
                                 .map = map,
                                 .destroy = destroy };
  if (self->is_generational)
    {
      collector->barriers.after_store = logging_barrier;
      collector->bean_names[PETRI_PAUSE_YOUNG] = "Immix Young";
      collector->is_young = is_young;
      collector->check_slot = check_slot;
    }
  if (!petri_plan_init (&self->plan, host, &self->blocks.source, error))
    {
      destroy ((PetriCollector *) g_steal_pointer (&self));
      return NULL;
    }
  self->plan.try_allocate = try_allocate;
  collector->max_fast_size = PETRI_LARGEST_EVACUATED;
  set_allowance (self);
  return (PetriCollector *) g_steal_pointer (&self);
}

static const PetriSetting settings[] = {
  { "immix.generational", PETRI_SETTING_BOOLEAN, "true",
    "Keep marks between collections, and collect the unmarked objects on their own" },
  { NULL },
};

PETRI_DEFINE_COLLECTOR ("immix", create, settings,
                        "Reuses free lines within blocks, and evacuates when it has room")
