/* The heap-dump observer: writes an HPROF file at the first OutOfMemoryError, or on request. */
#include "writer.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <petri/file-names.h>
#include <petri/heap-tools.h>
#include <petri/heap.h>
#include <petri/launcher.h>

static char *dump_path; /* NULL while no dump is wanted */

static gboolean
fail (GError **error, const char *path, int code)
{
  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (code),
               "cannot write the heap dump %s: %s", path, g_strerror (code));
  return FALSE;
}

/* A dump holds every secret that the program has, so only its user may read it. */
static gint64
write_file (PetriThread *thread, const char *path, GError **error)
{
  int descriptor = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

  if (descriptor < 0)
    return fail (error, path, errno);

  petri_world_stop (thread);
  petri_heap_make_walkable ();
  gint64 size = petri_hprof_write (descriptor);
  int code = size < 0 ? errno : 0;
  petri_world_resume ();

  if (close (descriptor) != 0 && code == 0)
    code = errno;
  if (code == 0)
    return size;

  /* Part of a dump is no use, and may be what has filled the disk. */
  (void) g_unlink (path);
  return fail (error, path, code);
}

static gboolean
dump (PetriThread *thread, const char *file, GError **error)
{
  return write_file (thread, file, error) > 0;
}

static void
dump_once (const PetriEvent *event, gpointer data)
{
  static gint has_dumped;
  g_autofree char *path = g_strdup (dump_path);
  g_autoptr (GError) error = NULL;

  if (path == NULL || !g_atomic_int_compare_and_exchange (&has_dumped, FALSE, TRUE))
    return;
  petri_launcher.print (stdout, "java.lang.OutOfMemoryError: %s\n", event->message);
  petri_launcher.print (stdout, "Dumping heap to %s ...\n", path);

  gint64 start = g_get_monotonic_time ();
  gint64 size = write_file (event->thread, path, &error);
  if (size > 0)
    petri_launcher.print (stdout,
                          "Heap dump file created [%" G_GINT64_FORMAT " bytes in %.3f secs]\n",
                          size, (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC);
  else
    g_printerr ("petri: %s\n", error->message);
}

static char *
choose_path (const char *setting)
{
  g_autofree char *path = petri_file_name_expand (setting != NULL ? setting : "", 0);
  g_autofree char *name = petri_file_name_expand ("java_pid%p.hprof", 0);

  if (setting == NULL || g_file_test (path, G_FILE_TEST_IS_DIR))
    return g_build_filename (path, name, NULL);
  return g_steal_pointer (&path);
}

/* jinfo runs this again, with the world stopped, when it changes a setting. */
static gboolean
start (const PetriObserverHost *host, GError **error)
{
  static gboolean has_subscribed;

  g_clear_pointer (&dump_path, g_free);
  if (!host->settings->get_boolean ("heap-dump.on-out-of-memory"))
    return TRUE;

  dump_path = choose_path (host->settings->get_text ("heap-dump.path"));
  g_autofree char *folder = g_path_get_dirname (dump_path);

  /* These are warnings: a server must be able to restart beside the dump of its last failure. */
  if (g_access (folder, W_OK | X_OK) != 0)
    g_printerr ("petri: a heap dump could not be written to %s: %s\n", dump_path,
                g_strerror (errno));
  else if (g_file_test (dump_path, G_FILE_TEST_EXISTS))
    g_printerr ("petri: %s exists, and a heap dump will not replace it\n", dump_path);
  if (!has_subscribed)
    host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_OUT_OF_MEMORY), dump_once, NULL);
  has_subscribed = TRUE;
  return TRUE;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriSetting settings[] = {
    { "heap-dump.on-out-of-memory", PETRI_SETTING_BOOLEAN, "false",
      "Dump the heap at the first OutOfMemoryError" },
    { "heap-dump.path", PETRI_SETTING_PATH, NULL,
      "The dump's file, or its folder; default: java_pid%p.hprof" },
    { NULL },
  };
  static const PetriHeapDumpInterface interface = { { start }, dump };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_OBSERVER,
    .name = "heap-dump",
    .summary = "Writes the heap as an HPROF file, which VisualVM and petri graph read",
    .settings = settings,
    .interface = &interface,
  };
  return &plugin;
}
