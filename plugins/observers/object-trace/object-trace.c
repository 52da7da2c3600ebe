/* The object-trace observer: every allocation, store and death. trace.h has the method. */
#include "trace.h"

#include <petri/events.h>
#include <petri/file-names.h>

static GMutex lock;
static gboolean is_brute_force;
static gboolean has_ended;

#define LOCK_UNLESS_ENDED()                                     \
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock); \
  if (has_ended)                                                \
  return

static void
set_still (PetriThread *thread, gboolean is_still)
{
  LOCK_UNLESS_ENDED ();
  petri_stack_set_still (thread, is_still);
}

static void
look_at_roots (gboolean settles)
{
  LOCK_UNLESS_ENDED ();
  petri_stacks_scan ();
  if (settles)
    petri_lives_settle ();
}

static void
will_allocate (PetriThread *thread)
{
  set_still (thread, TRUE);
  petri_world_stop (thread);
  look_at_roots (is_brute_force);
  petri_world_resume ();
  set_still (thread, FALSE);
}

static void
allocated (PetriThread *thread, PetriRef ref, gsize size)
{
  LOCK_UNLESS_ENDED ();
  petri_trace_time += size;

  PetriLife life = petri_life_new (ref);
  petri_lines_add_allocation (petri_life_get_number (life), petri_site_find (thread, ref), size,
                              thread->serial);
}

static void
lost (PetriRef ref)
{
  if (ref == PETRI_NULL)
    return;

  LOCK_UNLESS_ENDED ();
  petri_life_stamp (petri_life_of_ref (ref));
}

static void
weakly_read (PetriRef ref)
{
  LOCK_UNLESS_ENDED ();
  petri_life_revive (petri_life_of_ref (ref));
}

/* The stamps matter only if another thread allocates while this one picks these objects up. */
static void
stored (PetriObject *holder, const PetriRef *slots, const PetriRef *values, gsize count)
{
  LOCK_UNLESS_ENDED ();
  PetriLife life = petri_life_of (holder);

  petri_life_stamp (life);
  for (gsize i = 0; i < count; i++)
    {
      PetriLife value = petri_life_of_ref (values[i]);

      petri_life_stamp (value);
      petri_lines_add_store (petri_life_get_number (life),
                             (gsize) ((const char *) &slots[i] - (char *) holder),
                             petri_life_get_number (value));
    }
}

static void
report_deaths (gboolean is_at_exit)
{
  LOCK_UNLESS_ENDED ();
  petri_lives_report (is_at_exit);
  has_ended = is_at_exit;
  if (has_ended)
    petri_lines_close ();
}

static void
listen (const PetriEvent *event, gpointer data)
{
  if (event->kind == PETRI_EVENT_PAUSE_BEGIN)
    look_at_roots (TRUE);
  else if (event->kind == PETRI_EVENT_PAUSE_END)
    report_deaths (FALSE);
  else
    {
      petri_world_stop (event->thread);
      look_at_roots (TRUE);
      report_deaths (TRUE);
      petri_world_resume ();
    }
}

static gboolean
start (const PetriObserverHost *host, GError **error)
{
  const char *pattern = host->settings->get_text ("object-trace.file");

  if (pattern == NULL)
    return TRUE;

  g_autofree char *path = petri_file_name_expand (pattern, 0);
  if (!petri_lines_open (path, error))
    {
      g_prefix_error (error, "%s: ", host->settings->get_origin ("object-trace.file"));
      return FALSE;
    }
  is_brute_force = g_str_equal (host->settings->get_text ("object-trace.method"), "brute-force");
  petri_lives_start (is_brute_force);
  petri_stacks_start ();
  petri_heap.root_lost = lost;
  petri_object_events_listen (&(PetriObjectListener){
      will_allocate, allocated, lost, stored, weakly_read, .visit_followed = petri_lives_visit });
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_BEGIN)
                       | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END)
                       | PETRI_EVENT_BIT (PETRI_EVENT_EXIT),
                   listen, NULL);
  return TRUE;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriSetting settings[] = {
    { "object-trace.file", PETRI_SETTING_PATH, NULL,
      "Every allocation, store and death, as JSON Lines" },
    { "object-trace.method", PETRI_SETTING_CHOICE, "merlin",
      "How deaths are timed; brute-force marks the heap at every allocation, as a check",
      .choices = "merlin brute-force" },
    { NULL },
  };
  static const PetriObserverInterface interface = { start };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_OBSERVER,
    .name = "object-trace",
    .summary = "Traces every allocation, store and death, with exact times of death",
    .settings = settings,
    .interface = &interface,
  };
  return &plugin;
}
