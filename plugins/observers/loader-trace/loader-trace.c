/* The loader-trace observer: who asked for each class, whom the loaders asked in turn, and what
 * became of it. */
#include "routes.h"
#include "trace.h"

#include <errno.h>
#include <petri/file-names.h>
#include <petri/heap-tools.h>
#include <petri/picture.h>

static const PetriSetting declarations[] = {
  { "loader-trace.file", PETRI_SETTING_PATH, NULL,
    "Where the trace goes: .txt, .jsonl, .dot, .svg, .png or .pdf; by default, standard error" },
  { "loader-trace.classes", PETRI_SETTING_WORDS, NULL,
    "The classes, services and resources to trace, such as org.h2.*; by default, all" },
  { NULL },
};

static GMutex lock;
static char *path;
static FILE *file; /* NULL for a picture, which is drawn at the end */
static void (*write_entry) (FILE *file, PetriEntry *entry);
static gboolean has_ended;
static FILE *copy;

static void
copy_json_to (FILE *stream)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  copy = stream;
}

/* Each tree is flushed, so a run that is killed still leaves its trace. */
static void
take_entry (PetriEntry *entry)
{
  if (has_ended)
    return;
  if (copy != NULL)
    petri_trace_copy_json (copy, entry);
  if (file == NULL)
    petri_trace_add_to_picture (entry);
  else
    {
      write_entry (file, entry);
      (void) fflush (file);
    }
}

static void
end_trace (void)
{
  g_autoptr (GError) error = NULL;

  if (has_ended)
    return;
  has_ended = TRUE;
  if (file == NULL && !petri_trace_write_picture (path, &error))
    g_printerr ("petri: %s\n", error->message);
  if (file == NULL || path == NULL)
    return;

  gboolean has_failed = ferror (file);
  if (fclose (g_steal_pointer (&file)) != 0 || has_failed)
    g_printerr ("petri: the trace %s is incomplete: it could not all be written\n", path);
}

static void
hear (const PetriEvent *event, gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  /* jcmd may start it again, so a search that is under way is followed to its end. */
  if (has_ended && !petri_recorder_is_in_search ())
    return;
  if (event->kind == PETRI_EVENT_EXIT)
    end_trace ();
  else
    petri_recorder_hear (event);
}

static gboolean
is_picture (void)
{
  return g_regex_match_simple ("\\.(dot|svg|png|pdf)$", path, G_REGEX_CASELESS, 0);
}

static gboolean
open_output (const char *pattern, GError **error)
{
  write_entry = petri_trace_write_text;
  if (pattern == NULL)
    {
      file = stderr;
      return TRUE;
    }

  g_free (path);
  path = petri_file_name_expand (pattern, 0);
  if (is_picture ())
    return petri_picture_check_path (path, error);
  if (g_str_has_suffix (path, ".jsonl"))
    write_entry = petri_trace_write_json;
  file = fopen (path, "we");
  if (file == NULL)
    g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (errno),
                 "cannot write the trace %s: %s", path, g_strerror (errno));
  return file != NULL;
}

static char **
dup_patterns (const PetriSettingsReader *settings)
{
  g_autofree char *words = g_strjoinv (",", (char **) settings->get_list ("loader-trace.classes"));
  return g_strsplit (words, ",", -1);
}

static gboolean
start (const PetriObserverHost *host, GError **error)
{
  if (!open_output (host->settings->get_text ("loader-trace.file"), error))
    {
      g_prefix_error (error, "%s: ", host->settings->get_origin ("loader-trace.file"));
      return FALSE;
    }
  has_ended = FALSE;
  petri_routes_clear ();
  petri_recorder_start (dup_patterns (host->settings), take_entry);
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_CLASS) | PETRI_EVENT_BIT (PETRI_EVENT_DELEGATION)
                       | PETRI_EVENT_BIT (PETRI_EVENT_EXIT),
                   hear, NULL);
  return TRUE;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriLoaderTraceInterface observer = { { start }, copy_json_to };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_OBSERVER,
    .name = "loader-trace",
    .summary = "Traces each request for a class or a resource, and each class's life",
    .settings = declarations,
    .interface = &observer,
  };
  return &plugin;
}
