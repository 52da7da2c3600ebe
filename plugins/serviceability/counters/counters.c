/* The counters service. Its thread is outside the VM: it takes no turn in a deterministic run, and
 * no pause waits for it to stop. */
#include "figures.h"
#include "files.h"
#include "table.h"

#include <petri/events.h>
#include <pthread.h>

#define SAMPLING_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)
#define SAMPLER_STACK_SIZE (128 << 10)

typedef struct
{
  gint64 *value;
  gint64 (*read) (void);
} Sampled;

static GArray *sampled;
static GMutex lock;
static gboolean has_ended;

static void
start (void)
{
  sampled = g_array_new (FALSE, FALSE, sizeof (Sampled));
  petri_table_start ();
  petri_figures_start ();
}

static void
add_sampled (PetriPerfCounter counter, gint64 (*read) (void))
{
  Sampled entry = { petri_table_add (counter, 0), read };

  if (entry.value != NULL)
    g_array_append_val (sampled, entry);
}

static void
sample (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (has_ended)
    return;
  petri_figures_sample ();
  for (guint i = 0; i < sampled->len; i++)
    *g_array_index (sampled, Sampled, i).value = g_array_index (sampled, Sampled, i).read ();
}

static gpointer
keep_sampling (gpointer unused)
{
  while (!g_atomic_int_get (&has_ended))
    {
      g_usleep (SAMPLING_INTERVAL);
      sample ();
    }
  return NULL;
}

static gboolean
start_sampler (void)
{
  pthread_attr_t attributes;
  pthread_t thread;

  pthread_attr_init (&attributes);
  (void) pthread_attr_setstacksize (&attributes, SAMPLER_STACK_SIZE);
  pthread_attr_setdetachstate (&attributes, PTHREAD_CREATE_DETACHED);
  int failure = pthread_create (&thread, &attributes, keep_sampling, NULL);
  pthread_attr_destroy (&attributes);
  return failure == 0;
}

static void
end (const PetriEvent *event, gpointer unused)
{
  g_atomic_int_set (&has_ended, TRUE);
  petri_files_remove_own ();
}

static void
share (void)
{
  sample ();
  if (!petri_files_create_own ())
    return;
  if (start_sampler ())
    petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_EXIT), end, NULL);
  else
    petri_files_remove_own ();
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriCounters counters = {
    .start = start,
    .share = share,
    .add = petri_table_add,
    .add_text = petri_table_add_text,
    .add_sampled = add_sampled,
    .sample = sample,
    .map_other = petri_files_map_other,
  };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_SERVICE,
    .name = "counters",
    .summary = "Shows the heap's and the classes' figures to jps and jstat",
    .interface = &counters,
  };

  return &plugin;
}
