/* The objects' records, and the working out of their deaths.
 *
 * An object finds its record through its identity hash, which is a scrambling of the record's
 * index. That goes with it wherever a collector moves it. */
#include "trace.h"

#include <petri/vm.h>

/* Each is the other's inverse, modulo 2^32. */
#define SCRAMBLE 0x9e3779b1u
#define UNSCRAMBLE 0x0e8b2f51u

typedef struct
{
  guint64 number; /* 0 if the record is free */
  guint64 stamp;  /* it was reachable until then at least */
  PetriRef ref;   /* null once the collector has freed it */
  guint32 mark : 31;
  guint32 is_unsettled : 1; /* its stamp has yet to be passed on to what it holds */
} Record;

typedef struct
{
  guint64 stamp;
  guint64 number;
  PetriLife life;
} Death;

guint64 petri_trace_time;

static gboolean is_brute_force;
static GArray *records;
static GArray *free_lives;
static GArray *unscanned;
static guint64 last_number;
static guint32 marking = 1; /* the latest */

static inline Record *
get (PetriLife life)
{
  return &g_array_index (records, Record, life);
}

static PetriLife
pop (GArray *lives)
{
  return g_array_index (lives, PetriLife, --lives->len);
}

void
petri_lives_start (gboolean uses_brute_force)
{
  is_brute_force = uses_brute_force;
  records = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Record)), 1);
  free_lives = g_array_new (FALSE, FALSE, sizeof (PetriLife));
  unscanned = g_array_new (FALSE, FALSE, sizeof (PetriLife));
}

PetriLife
petri_life_new (PetriRef ref)
{
  PetriLife life = free_lives->len > 0 ? pop (free_lives) : records->len;

  if (life == G_MAXINT32)
    petri_vm_fail ("object-trace cannot follow more than %d objects at once", G_MAXINT32);
  if (life == records->len)
    g_array_set_size (records, life + 1);
  *get (life) = (Record){ ++last_number, petri_trace_time, ref, marking, TRUE };
  __atomic_fetch_or (&petri_ref_get_object (ref)->header,
                     (guint64) (life * SCRAMBLE & G_MAXINT32) << PETRI_HEADER_HASH_SHIFT,
                     __ATOMIC_RELAXED);
  return life;
}

PetriLife
petri_life_of (const PetriObject *object)
{
  guint64 header = petri_object_get_header (object);

  /* Under a load barrier, a slot may still name an old copy. */
  if (header & PETRI_HEADER_FORWARDED)
    header = petri_object_get_header (petri_ref_get_object (petri_header_get_forwardee (header)));
  return (guint32) petri_header_get_hash (header) * UNSCRAMBLE & G_MAXINT32;
}

guint64
petri_life_get_number (PetriLife self)
{
  return get (self)->number;
}

void
petri_life_stamp (PetriLife self)
{
  if (is_brute_force)
    return;
  get (self)->stamp = petri_trace_time;
  get (self)->is_unsettled = TRUE;
}

/* An object holds its slots, its class, and a referent that awaits its finalizer. */
static inline __attribute__ ((always_inline)) void
scan_all (PetriSlotFunc func, gpointer data)
{
  while (unscanned->len > 0)
    {
      PetriObject *object = petri_ref_get_object (get (pop (unscanned))->ref);
      PetriClassId id = petri_object_get_class_id (object);

      func (&petri_class_objects[id], data);
      petri_object_foreach_slot (&petri_shapes, object, func, data);
      if ((petri_shapes.shapes[id].flags & PETRI_SHAPE_STRENGTH_MASK) == PETRI_STRENGTH_FINAL
          && *petri_object_get_slot (object, petri_reference_layout.next_offset) != PETRI_NULL)
        func (petri_object_get_slot (object, petri_reference_layout.referent_offset), data);
    }
}

/* Marking. */

static void
mark (PetriLife life)
{
  Record *record = get (life);

  if (life == 0 || record->mark == marking)
    return;
  record->mark = marking;
  record->stamp = petri_trace_time;
  record->is_unsettled = TRUE;
  g_array_append_val (unscanned, life);
}

static void
mark_slot (PetriRef *slot, gpointer data)
{
  mark (petri_life_of_ref (*slot));
}

static void
mark_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  mark_slot (slot, NULL);
}

void
petri_life_revive (PetriLife self)
{
  if (!is_brute_force)
    return petri_life_stamp (self);
  mark (self);
  scan_all (mark_slot, NULL);
}

static void
mark_reachable (void)
{
  marking = marking % G_MAXINT32 + 1;
  petri_stacks_foreach_held (mark);
  petri_heap.host->visit_roots (PETRI_ROOTS_STRONG, &(PetriRootVisitor){ mark_root });
  scan_all (mark_slot, NULL);
}

/* Passing stamps on. */

static gint
compare_deaths (gconstpointer a, gconstpointer b)
{
  const Death *first = a, *second = b;

  if (first->stamp != second->stamp)
    return first->stamp < second->stamp ? -1 : 1;
  return first->number < second->number ? -1 : 1;
}

/* Earliest first. */
static GArray *
list_deaths (gboolean (*is_listed) (const Record *record))
{
  GArray *deaths = g_array_new (FALSE, FALSE, sizeof (Death));

  for (PetriLife life = 1; life < records->len; life++)
    if (get (life)->number != 0 && is_listed (get (life)))
      g_array_append_vals (deaths, &(Death){ get (life)->stamp, get (life)->number, life }, 1);
  g_array_sort (deaths, compare_deaths);
  return deaths;
}

static void
raise_stamp (PetriRef *slot, gpointer stamp)
{
  PetriLife life = petri_life_of_ref (*slot);

  if (life == 0 || get (life)->stamp >= *(guint64 *) stamp)
    return;
  get (life)->stamp = *(guint64 *) stamp;
  get (life)->is_unsettled = FALSE;
  g_array_append_val (unscanned, life);
}

/* An object that died earlier may point at freed memory, and has nothing new to pass on. */
static gboolean
is_newly_dead (const Record *record)
{
  return record->mark != marking && record->is_unsettled && record->ref != PETRI_NULL;
}

/* Latest first, so that each object is raised once. */
static void
pass_stamps_on (void)
{
  g_autoptr (GArray) deaths = list_deaths (is_newly_dead);

  for (guint i = deaths->len; i-- > 0;)
    {
      Death *death = &g_array_index (deaths, Death, i);

      if (!get (death->life)->is_unsettled)
        continue;
      get (death->life)->is_unsettled = FALSE;
      g_array_append_val (unscanned, death->life);
      scan_all (raise_stamp, &death->stamp);
    }
}

void
petri_lives_settle (void)
{
  /* What was reachable before the last allocation has lived through it. */
  for (PetriLife life = 1; is_brute_force && life < records->len; life++)
    if (get (life)->mark == marking)
      get (life)->stamp = petri_trace_time;
  mark_reachable ();
  if (!is_brute_force)
    pass_stamps_on ();
}

/* Reporting. Until the collector frees an object, a weak reference may bring it back. */

static gboolean
is_freed (const Record *record)
{
  return record->ref == PETRI_NULL;
}

static gboolean
is_any (const Record *record)
{
  return TRUE;
}

void
petri_lives_report (gboolean is_at_exit)
{
  g_autoptr (GArray) deaths = list_deaths (is_at_exit ? is_any : is_freed);

  for (guint i = 0; i < deaths->len; i++)
    {
      const Death *death = &g_array_index (deaths, Death, i);

      petri_lines_add_death (death->number, death->stamp,
                             is_at_exit && get (death->life)->mark == marking);
      *get (death->life) = (Record){ 0 };
      g_array_append_val (free_lives, death->life);
    }
}

void
petri_lives_visit (PetriRootVisitor *visitor, gboolean only_young)
{
  for (PetriLife life = 1; life < records->len; life++)
    if (get (life)->ref != PETRI_NULL)
      visitor->visit (visitor, &get (life)->ref);
}
