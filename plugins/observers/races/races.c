/* Provokes races in the collector and the allocator, in a deterministic run.
 *
 * Each of their instructions that accesses memory is a switch point. A point is armed by writing a
 * trap over it, so their source needs no marks and other runs pay nothing. The thread that meets
 * an armed point disarms it, and sleeps there while the others go on. As in PCT (Burckhardt and
 * others, 2010), a few long delays make rare orders likely.
 *
 * Points are armed again by lot, whether they run often or seldom, as with DataCollider (Erickson
 * and others, 2010). So a barrier's slow path gets as many delays as the marking loop; and a point
 * at which threads have met over one word gets more.
 *
 * Only the thread with the turn runs this code, so it needs no lock, and follows from the seed. */
#include "races.h"

#include <errno.h>
#include <petri/events.h>
#include <petri/native-stack.h>
#include <petri/registry.h>
#include <stdio.h>
#include <unistd.h>

#define SHORTEST_DELAY_LOG2 10 /* of nanoseconds */
#define SHORTEST_CONTENDED_DELAY_LOG2 16
#define LONGEST_DELAY_LOG2 19
#define ROUND_NANOSECONDS 20000

/* How often a point is armed between two pauses, if threads have met there. */
#define CONTENDED_TICKETS 8

typedef struct
{
  guint8 *instruction;
  guint8 first_byte;
  AccessKind kind;
  gboolean is_armed;
  gboolean is_seen;
  gboolean is_contended; /* another thread has changed its target under a sleeper */
  guint tickets;         /* each arms it once more */
} Point;

static GHashTable *points; /* by instruction */
static GPtrArray *seen;    /* the points that have ever been met */
static GPtrArray *waiting; /* those that are not armed, and have a ticket */
static guint32 arrivals;   /* among those; the task that arms them sleeps on this */
static GRand *dice;
static PetriCounter *switches;

static gboolean
is_lucky (gint32 odds)
{
  return g_rand_int_range (dice, 0, odds) == 0;
}

static void
arm (Point *self)
{
  self->is_armed = TRUE;
  *self->instruction = races_trap;
}

static void
add_point (guint8 *instruction, AccessKind kind)
{
  Point *self = g_memdup2 (&(Point){ instruction, *instruction, kind }, sizeof (Point));

  g_hash_table_insert (points, instruction, self);
  arm (self);
}

static void
queue (Point *self)
{
  if (self->is_armed || self->tickets == 0)
    return;
  g_ptr_array_add (waiting, self);
  arrivals++;
  if (waiting->len == 1)
    petri_scheduler_wake (&arrivals, 1);
}

static void
disarm (Point *self)
{
  if (!self->is_armed)
    return;
  if (!self->is_seen)
    g_ptr_array_add (seen, self);
  self->is_seen = TRUE;
  self->is_armed = FALSE;
  *self->instruction = self->first_byte;
  queue (self);
}

/* Tickets bound the delays between two pauses. Nearly every race ends in a write. */
static void
deal_tickets (const PetriEvent *event, gpointer unused)
{
  g_ptr_array_set_size (waiting, 0);
  for (guint i = 0; i < seen->len; i++)
    {
      Point *point = seen->pdata[i];

      if (point->kind == ACCESS_READ)
        point->tickets = is_lucky (point->is_contended ? 4 : 64);
      else
        point->tickets = point->is_contended ? CONTENDED_TICKETS : is_lucky (8);
      queue (point);
    }
}

/* Points are armed at all times, and so not always before their first use in a phase. */
static void
keep_arming (gpointer unused)
{
  for (;;)
    {
      if (waiting->len == 0)
        petri_scheduler_wait (&arrivals, arrivals, PETRI_FOREVER);
      races_sleep (ROUND_NANOSECONDS);
      for (guint i = waiting->len; i-- > 0;)
        if (is_lucky (2))
          {
            Point *point = g_ptr_array_steal_index_fast (waiting, i);

            point->tickets--;
            arm (point);
          }
    }
}

static void
note_contention (Point *self)
{
  if (self->is_contended)
    return;
  self->is_contended = TRUE;
  if (self->kind != ACCESS_WRITE && self->kind != ACCESS_UPDATE)
    return;
  dprintf (STDERR_FILENO, "races: a plain store overwrites what another thread has just written\n");
  petri_native_code_print (STDERR_FILENO, self->instruction);
}

static void
sleep_at (Point *self, gpointer target, gsize size)
{
  gint32 shortest = self->is_contended ? SHORTEST_CONTENDED_DELAY_LOG2 : SHORTEST_DELAY_LOG2;
  guint64 before = 0;

  memcpy (&before, target ?: &before, size);
  races_sleep (1 << g_rand_int_range (dice, shortest, LONGEST_DELAY_LOG2 + 1));
  if (size == 0 || memcmp (&before, target, size) == 0)
    return;
  note_contention (self);

  /* The delay may as well have come between the instruction's read and its write. */
  if (self->kind == ACCESS_UPDATE)
    memcpy (target, &before, size);
}

static gboolean
handle_fault (int signal, siginfo_t *info, gpointer context)
{
  Point *point = g_hash_table_lookup (points, races_get_instruction (context));
  int saved_errno = errno;
  gsize size;

  if (point == NULL || !point->is_armed)
    return FALSE;
  disarm (point);
  petri_counter_add (switches, 1);

  gpointer target = races_get_target (context, &size);
  sleep_at (point, target, size);
  disarm (point);
  errno = saved_errno;
  return TRUE;
}

static gboolean
add_points (PetriPluginKind kind, const char *setting, GError **error)
{
  const char *name = petri_settings.get_text (setting);
  const PetriPlugin *plugin = petri_registry_load (kind, name, error);

  if (plugin == NULL)
    return FALSE;
  races_make_own_locks_cooperative (plugin);
  if (races_open_code (plugin, add_point, error))
    return TRUE;
  g_prefix_error (error, "races.provoke cannot work on %s: ", name);
  return FALSE;
}

static gboolean
start (const PetriObserverHost *host, GError **error)
{
  if (!host->settings->get_boolean ("races.provoke"))
    return TRUE;
  /* A thread outside the schedule keeps jstat's counters, and it would call the collector. */
  if (!petri_scheduler_is_deterministic () || host->settings->get_boolean ("tools.counters"))
    {
      g_set_error (error, PETRI_VM_ERROR, 0,
                   "races.provoke needs vm.deterministic=true and tools.counters=false");
      return FALSE;
    }

  points = g_hash_table_new (NULL, NULL);
  seen = g_ptr_array_new ();
  waiting = g_ptr_array_new ();
  dice = g_rand_new_with_seed ((guint32) host->settings->get_number ("vm.seed"));
  switches = host->declare_counter ("switch_points", PETRI_COUNTER_SUM);
  races_make_locks_cooperative (petri_registry_load (
      PETRI_PLUGIN_SCHEDULER, host->settings->get_text ("vm.scheduler"), NULL));
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END), deal_tickets, NULL);
  petri_vm_add_fault_handler (handle_fault);

  PetriTask *task = petri_task_spawn ("Races", 0, keep_arming, NULL);
  if (task == NULL)
    petri_vm_fail ("races.provoke cannot start its thread: %s", g_strerror (errno));
  petri_task_detach (task);
  return add_points (PETRI_PLUGIN_COLLECTOR, "heap.collector", error)
         && add_points (PETRI_PLUGIN_ALLOCATOR, "heap.allocator", error);
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriSetting settings[] = {
    { "races.provoke", PETRI_SETTING_BOOLEAN, "false",
      "In a deterministic run, hold threads up in the middle of the collector's code" },
    { NULL },
  };
  static const PetriObserverInterface interface = { start };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_OBSERVER,
    .name = "races",
    .summary = "Provokes races in the collector and the allocator, by a seed that replays them",
    .settings = settings,
    .interface = &interface,
  };

  return &plugin;
}
