/* The serial collector with one mistake put in, to prove that the conformance trials find it. */
#include <petri/registry.h>
#include <petri/toolkit/plan.h>

#define COPIED_SHAPES 64

static const PetriHost *real_host;
static PetriHost host;
static PetriRangeSource *real_source;
static PetriShapeTable shapes;
static PetriRef no_class_objects[PETRI_CLASS_ID_LIMIT];

static gboolean
has_fault (const char *name)
{
  return g_str_equal (real_host->settings->get_text ("faulty.fault"), name);
}

static void
visit_roots (PetriRoots roots, PetriRootVisitor *visitor)
{
  if (has_fault ("missed-root"))
    roots &= ~PETRI_ROOTS_GLOBAL;
  if (has_fault ("missed-weak-root"))
    roots &= ~PETRI_ROOTS_WEAK;
  if (has_fault ("crash"))
    *(volatile int *) NULL = 0;
  while (has_fault ("deadlock"))
    real_host->wait (&(guint32){ 0 }, 0, PETRI_FOREVER);
  while (has_fault ("endless-loop"))
    real_host->yield ();
  real_host->visit_roots (roots, visitor);
}

/* Hides the eighth field of every class from the collector. */
static gboolean
stop_world_with_wrong_shapes (PetriMutator *mutator, PetriPause *pause)
{
  for (guint id = 0; id < COPIED_SHAPES; id++)
    {
      shapes.shapes[id] = real_host->shapes->shapes[id];
      shapes.shapes[id].reference_map &= ~0x80u;
      shapes.further_slots[id] = real_host->shapes->further_slots[id];
    }
  return real_host->stop_world (mutator, pause);
}

static void
drop_references (const PetriRef *references, gsize count)
{
}

static gboolean
never (const PetriObject *reference)
{
  return FALSE;
}

static PetriRange
take_unzeroed (PetriRangeSource *source, gsize minimum, gsize wanted)
{
  PetriRange range = real_source->take (real_source, minimum, wanted);

  if (range.start != NULL)
    range.start[minimum - 1] = 1;
  return range;
}

/* No mistake: an empty range may lie anywhere. */
static PetriRange
take_or_end (PetriRangeSource *source, gsize minimum, gsize wanted)
{
  static char end;
  PetriRange range = real_source->take (real_source, minimum, wanted);

  return range.start != NULL ? range : (PetriRange){ &end, &end };
}

static PetriAllocator *
create_spoilt_allocator (const char *name, PetriRangeSource *source, GError **error)
{
  static PetriRangeSource spoilt;

  real_source = source;
  spoilt = (PetriRangeSource){ has_fault ("empty-range") ? take_or_end : take_unzeroed,
                               source->capacity };
  return real_host->create_allocator (name, &spoilt, error);
}

static void
retire_without_filler (PetriAllocator *allocator, PetriMutator *mutator)
{
  mutator->cursor = mutator->limit = NULL;
}

static void
spoil_host (void)
{
  host = *real_host;
  host.visit_roots = visit_roots;
  if (has_fault ("stale-reference"))
    {
      host.shapes = &shapes;
      host.stop_world = stop_world_with_wrong_shapes;
    }
  if (has_fault ("unqueued-reference"))
    host.enqueue_references = drop_references;
  if (has_fault ("eager-soft"))
    host.keeps_soft_referent = never;
  if (has_fault ("unkept-class"))
    host.class_objects = no_class_objects;
  if (has_fault ("unzeroed-memory") || has_fault ("empty-range"))
    host.create_allocator = create_spoilt_allocator;
}

static PetriCollector *
create (const PetriHost *given_host, GError **error)
{
  const PetriPlugin *serial = petri_registry_load (PETRI_PLUGIN_COLLECTOR, "serial", error);

  if (serial == NULL)
    return NULL;
  real_host = given_host;
  spoil_host ();

  PetriCollector *collector =
      ((const PetriCollectorInterface *) serial->interface)->create (&host, error);
  if (collector == NULL)
    return NULL;
  if (has_fault ("missing-barrier") || has_fault ("unchecked-missing-barrier"))
    collector->barriers.after_store = (PetriBarrier){ 0 };
  if (has_fault ("unchecked-missing-barrier"))
    collector->check_slot = NULL;
  if (has_fault ("no-function"))
    collector->barriers.after_load.action = PETRI_ACTION_CALL;
  if (has_fault ("null-header"))
    collector->barriers.after_store.filters[0] =
        (PetriFilter){ PETRI_FILTER_HEADER_EQUALS, PETRI_OPERAND_VALUE };
  if (has_fault ("late-old-value"))
    collector->barriers.after_store.operand = PETRI_OPERAND_OLD_VALUE;
  if (has_fault ("missing-filler"))
    collector->allocator->retire_mutator = retire_without_filler;
  return collector;
}

static const PetriSetting settings[] = {
  { "faulty.fault", PETRI_SETTING_CHOICE, "none", "The mistake to make",
    .choices = "none missed-root missed-weak-root missing-barrier unchecked-missing-barrier "
               "stale-reference unqueued-reference eager-soft unkept-class unzeroed-memory "
               "missing-filler crash empty-range no-function null-header late-old-value "
               "deadlock endless-loop" },
  { NULL },
};

PETRI_DEFINE_COLLECTOR ("faulty", create, settings, "Serial with a deliberate mistake")
