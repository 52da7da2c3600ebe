/* The thread dump that SIGQUIT and jstack ask for, in the shape that tools know from HotSpot. */
#include "java-threads.h"
#include "modules/modules.h"
#include "thread-snapshots.h"

#include <petri/debug-info.h>
#include <petri/launcher.h>
#include <stdio.h>

#define THREAD "java/lang/Thread"

static const struct
{
  const char *summary;
  const char *state;
  const char *lock_verb;
} activities[] = {
  [PETRI_ACTIVITY_RUNNABLE] = { "runnable", "RUNNABLE" },
  [PETRI_ACTIVITY_BLOCKED] = { "waiting for monitor entry", "BLOCKED (on object monitor)",
                               "waiting to lock" },
  [PETRI_ACTIVITY_WAITING] = { "in Object.wait()", "WAITING (on object monitor)", "waiting on" },
  [PETRI_ACTIVITY_TIMED_WAITING] = { "in Object.wait()", "TIMED_WAITING (on object monitor)",
                                     "waiting on" },
  [PETRI_ACTIVITY_PARKED] = { "waiting on condition", "WAITING (parking)", "parking to wait for " },
  [PETRI_ACTIVITY_TIMED_PARKED] = { "waiting on condition", "TIMED_WAITING (parking)",
                                    "parking to wait for " },
  [PETRI_ACTIVITY_SLEEPING] = { "waiting on condition", "TIMED_WAITING (sleeping)" },
};

static void
append_name (GString *text, PetriThread *thread, PetriRef object)
{
  g_autofree char *name = petri_java_thread_dup_name (thread, object);

  g_string_append_printf (text, "\"%s\"", name);
}

static void
append_object (GString *text, PetriRef object)
{
  g_autofree char *type = petri_class_dup_java_name (petri_ref_get_class (object));

  g_string_append_printf (text, "<0x%016" G_GINTPTR_MODIFIER "x> (a %s)",
                          (guintptr) petri_ref_get_object (object), type);
}

static void
append_lock (GString *text, const char *verb, PetriRef object)
{
  g_string_append_printf (text, "\t- %s ", verb);
  append_object (text, object);
  g_string_append_c (text, '\n');
}

static void
append_frame (GString *text, PetriFrame frame)
{
  PetriClass *klass = frame.method->owner;
  const PetriModule *module = petri_class_get_module (klass);
  g_autofree char *class_name = petri_class_dup_java_name (klass);
  const char *file = petri_method_get_source_file (frame.method);
  gint line = frame.bci >= 0 ? petri_method_get_line (frame.method, frame.bci) : -1;

  g_string_append_printf (text, "\tat %s.%s(", class_name, frame.method->name);
  if (module != NULL && module->name != NULL)
    g_string_append_printf (text, "%s%s%s/", module->name, module->version != NULL ? "@" : "",
                            module->version != NULL ? module->version : "");
  if (frame.method->access & PETRI_ACC_NATIVE)
    g_string_append (text, "Native Method)\n");
  else if (file != NULL && line >= 0)
    g_string_append_printf (text, "%s:%d)\n", file, line);
  else
    g_string_append_printf (text, "%s)\n", file != NULL ? file : "Unknown Source");
}

static void
append_awaited_class (GString *text, PetriRef mirror)
{
  g_autofree char *name = petri_class_dup_java_name (petri_class_from_mirror (mirror));

  g_string_append_printf (text, "\t- waiting on the Class initialization monitor for %s\n", name);
}

static void
append_stack (GString *text, const PetriThreadSnapshot *snapshot)
{
  for (guint depth = 0; depth < snapshot->frames->len; depth++)
    {
      append_frame (text, g_array_index (snapshot->frames, PetriFrame, depth));
      if (depth == 0 && *snapshot->lock != PETRI_NULL && snapshot->mounted == NULL)
        append_lock (text, activities[snapshot->activity].lock_verb, *snapshot->lock);
      if (depth == 0 && *snapshot->awaited_class != PETRI_NULL)
        append_awaited_class (text, *snapshot->awaited_class);
      for (guint i = 0; i < snapshot->monitors->len; i++)
        {
          PetriHeldMonitor monitor = g_array_index (snapshot->monitors, PetriHeldMonitor, i);

          if ((guint) MAX (monitor.depth, 0) == depth)
            append_lock (text, "locked", *monitor.object);
        }
    }
}

static gint64
get_id (const PetriThreadSnapshot *snapshot)
{
  static PetriKnownField id = { THREAD, "tid" };

  return PETRI_FIELD (gint64, *snapshot->object, &id);
}

static void
append_state_and_stack (GString *text, const PetriThreadSnapshot *snapshot)
{
  const PetriThreadSnapshot *mounted = snapshot->mounted;

  if (mounted == NULL)
    {
      g_string_append_printf (text, " %s\n   java.lang.Thread.State: %s\n",
                              *snapshot->awaited_class != PETRI_NULL
                                  ? "in Object.wait()"
                                  : activities[snapshot->activity].summary,
                              activities[snapshot->activity].state);
      return append_stack (text, snapshot);
    }
  g_string_append_printf (text, "\n   Carrying virtual thread #%" G_GINT64_FORMAT "\n",
                          get_id (mounted));
  append_stack (text, snapshot);
  g_string_append_printf (text, "   Mounted virtual thread #%" G_GINT64_FORMAT "\n",
                          get_id (mounted));
  append_stack (text, mounted);
}

static void
append_thread (GString *text, PetriThread *thread, const PetriThreadSnapshot *snapshot)
{
  PetriRef object = *snapshot->object;
  gint64 cpu_time = MAX (snapshot->cpu_time, 0);

  append_name (text, thread, object);
  g_string_append_printf (
      text, " #%" G_GINT64_FORMAT "%s prio=%d cpu=%ld.%02ldms tid=0x%016lx nid=0x%x",
      get_id (snapshot), PETRI_THREAD_FIELD (guint8, object, daemon) ? " daemon" : "",
      PETRI_THREAD_FIELD (gint32, object, priority), cpu_time / 1000000, cpu_time / 10000 % 100,
      (guintptr) petri_thread_from_object (object), snapshot->system_id);
  append_state_and_stack (text, snapshot);
  g_string_append_c (text, '\n');
}

static void
append_synchronizers (GString *text, PetriRef owner, const GPtrArray *synchronizers)
{
  gsize start = g_string_append (text, "   Locked ownable synchronizers:\n")->len;

  for (guint i = 0; i < synchronizers->len; i += 2)
    if (*(PetriRef *) synchronizers->pdata[i + 1] == owner)
      {
        g_string_append (text, "\t- ");
        append_object (text, *(PetriRef *) synchronizers->pdata[i]);
        g_string_append_c (text, '\n');
      }
  g_string_append (text, text->len == start ? "\t- None\n\n" : "\n");
}

static void
append_deadlock (GString *text, PetriThread *thread, const GPtrArray *cycle)
{
  g_string_append (text, "\nFound one Java-level deadlock:\n=============================\n");
  for (guint i = 0; i < cycle->len; i++)
    {
      const PetriThreadSnapshot *snapshot = cycle->pdata[i];

      append_name (text, thread, *snapshot->object);
      g_string_append (text, snapshot->activity == PETRI_ACTIVITY_BLOCKED
                                 ? ":\n  waiting to lock monitor "
                                 : ":\n  waiting for ownable synchronizer ");
      append_object (text, *snapshot->lock);
      g_string_append (text, ",\n  which is held by ");
      append_name (text, thread, *snapshot->lock_owner);
      g_string_append (text, "\n\n");
    }
  g_string_append (text, "Java stack information for the threads listed above:\n"
                         "===================================================\n");
  for (guint i = 0; i < cycle->len; i++)
    {
      const PetriThreadSnapshot *snapshot = cycle->pdata[i];

      append_name (text, thread, *snapshot->object);
      g_string_append (text, ":\n");
      append_stack (text, snapshot);
    }
}

void
petri_stack_append_all (GString *text, PetriThread *thread, gboolean with_synchronizers)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  g_autoptr (GPtrArray) synchronizers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) petri_root_free);
  g_autoptr (GPtrArray) snapshots = petri_thread_snapshots_take_all (
      thread, with_synchronizers ? petri_synchronizers_find : NULL, synchronizers);
  g_autoptr (GPtrArray) cycles = petri_thread_snapshots_find_deadlocks (snapshots, FALSE);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *date = g_date_time_format (now, "%F %T");

  g_string_append_printf (text, "%s\nFull thread dump Petri (" PETRI_VERSION "):\n\n", date);
  for (guint i = 0; i < snapshots->len; i++)
    {
      const PetriThreadSnapshot *snapshot = snapshots->pdata[i];

      append_thread (text, thread, snapshot);
      if (with_synchronizers)
        append_synchronizers (text, *snapshot->object, synchronizers);
    }
  for (guint i = 0; i < cycles->len; i++)
    append_deadlock (text, thread, cycles->pdata[i]);
  if (cycles->len > 0)
    g_string_append_printf (text, "\nFound %u deadlock%s.\n\n", cycles->len,
                            cycles->len > 1 ? "s" : "");
}

void
petri_stack_print_all (PetriThread *thread)
{
  g_autoptr (GString) text = g_string_new (NULL);

  petri_stack_append_all (text, thread, FALSE);

  /* The output may be a full pipe, and collections must not wait for its reader. */
  petri_thread_become_safe (thread);
  petri_launcher.print (stdout, "%s", text->str);
  petri_thread_become_running (thread);
}
