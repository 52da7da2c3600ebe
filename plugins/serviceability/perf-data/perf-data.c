/* The life of the counters: private at first, then shared, and at last removed. */
#include "figures.h"
#include "files.h"
#include "table.h"

#include <petri/events.h>

typedef struct
{
  gint64 *value;
  gint64 (*read) (void);
} Sampled;

static GArray *sampled;
static GMutex lock;
static gboolean is_shared;

void
petri_perf_start (void)
{
  sampled = g_array_new (FALSE, FALSE, sizeof (Sampled));
  petri_table_start ();
  petri_figures_start ();
}

void
petri_perf_add_sampled (PetriPerfCounter counter, gint64 (*read) (void))
{
  Sampled entry = { petri_perf_add (counter, 0), read };

  if (entry.value != NULL)
    g_array_append_val (sampled, entry);
}

static void
store_values (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  petri_figures_sample ();
  for (guint i = 0; i < sampled->len; i++)
    *g_array_index (sampled, Sampled, i).value = g_array_index (sampled, Sampled, i).read ();
}

gboolean
petri_perf_sample (void)
{
  gboolean is_wanted = g_atomic_int_get (&is_shared);

  if (is_wanted)
    store_values ();
  return is_wanted;
}

static void
end (const PetriEvent *event, gpointer unused)
{
  g_atomic_int_set (&is_shared, FALSE);
  petri_files_remove_own ();
}

void
petri_perf_share (void)
{
  store_values ();
  g_atomic_int_set (&is_shared, petri_files_create_own ());
  if (is_shared)
    petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_EXIT), end, NULL);
}
