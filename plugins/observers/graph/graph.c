/* The graph observer: decides when to draw, and joins a source, a view and a file. */
#include "sources/acquaintances.h"
#include "sources/sources.h"
#include "views/views.h"

#include <petri/config.h>
#include <petri/file-names.h>
#include <petri/heap-tools.h>

#define DEFAULT_FILE "heap.svg"

/* An image should fit a slide; a DOT file is usually for other tools. */
#define SLIDE_NODES 25
#define DOT_NODES 200

/* Stopping the world guards this, and Graphviz, which is not made for threads. */
static guint picture_count, collection_pictures;

/* A collector says what kind a pause is only once it is under way. So the picture before it is
 * drawn at the start, and is captioned and written, or else dropped, at the end. */
static struct
{
  gboolean is_sketched;
  PetriCanvas *canvas; /* NULL if there is an error */
  GError *error;
} before;

static const char *const *moments;
static GStrv collections;

static PetriGraphOptions
read_options (const char *file)
{
  gboolean has_max_nodes = petri_settings.is_set ("graph.max-nodes");
  guint default_max_nodes = g_str_has_suffix (file, ".dot") ? DOT_NODES : SLIDE_NODES;

  return (PetriGraphOptions){
    .root = petri_settings.get_text ("graph.root"),
    .max_nodes =
        has_max_nodes ? (guint) petri_settings.get_number ("graph.max-nodes") : default_max_nodes,
    .has_max_nodes = has_max_nodes,
    .max_elements = (guint) petri_settings.get_number ("graph.max-elements"),
    .folds = petri_settings.get_boolean ("graph.fold"),
  };
}

static gboolean
draw_dump (const char *dump, const char *file, GError **error)
{
  g_autoptr (PetriHeapGraph) heap =
      petri_picture_check_path (file, error) ? petri_heap_graph_new_from_dump (dump, error) : NULL;

  if (heap == NULL)
    return FALSE;

  PetriGraphOptions options = read_options (file);
  g_autoptr (PetriCanvas) canvas = petri_canvas_new (heap, &options);
  return petri_view_draw (canvas, petri_settings.get_text ("graph.view"), error)
         && petri_canvas_write (canvas, NULL, file, error);
}

/* The array in which the program passed its objects must not count as keeping them alive. */
static void
take_subjects (PetriCanvas *canvas, PetriRef array)
{
  GArray *roots = canvas->heap->roots;
  PetriNode node = petri_live_graph_find (canvas->heap, array);
  PetriSlots elements = petri_node_get_slots (canvas->heap, node);

  for (guint32 i = 0; i < elements.count; i++)
    {
      PetriNode subject = petri_slots_get_target (&elements, i);

      g_array_append_vals (canvas->subjects, &subject, subject != 0);
    }
  for (guint i = roots->len; i-- > 0;)
    if (g_array_index (roots, PetriHeapRoot, i).node == node)
      g_array_remove_index (roots, i);
}

/* With the world stopped. @pause is the one about to begin, or NULL. NULL on failure. */
static PetriCanvas *
sketch (const PetriGraphRequest *request, const PetriPause *pause, GError **error)
{
  PetriGraphOptions options = read_options (request->file);
  g_autoptr (PetriHeapGraph) heap = petri_heap_graph_new_live (pause);
  g_autoptr (PetriCanvas) canvas = petri_canvas_new (heap, &options);

  if (request->roots != NULL)
    take_subjects (canvas, *request->roots);
  if (!petri_view_draw (canvas, request->view ?: petri_settings.get_text ("graph.view"), error))
    return NULL;
  canvas->heap = NULL;
  return g_steal_pointer (&canvas);
}

/* Writes what sketch () gave, with the world still stopped. @title may be NULL. */
static gboolean
publish (PetriCanvas *canvas, const char *title, const char *pattern, GError **error)
{
  g_autofree char *file = petri_file_name_expand (pattern, ++picture_count);
  gboolean is_written = canvas != NULL && petri_picture_check_path (file, error)
                        && petri_canvas_write (canvas, title, file, error);

  petri_acquaintances_settle (is_written);
  return is_written;
}

static gboolean
draw_stopped (const PetriGraphRequest *request, const char *title, GError **error)
{
  g_autoptr (PetriCanvas) canvas = sketch (request, NULL, error);

  return publish (canvas, title, request->file, error);
}

static gboolean
draw_heap (PetriThread *thread, const PetriGraphRequest *request, GError **error)
{
  petri_world_stop (thread);
  gboolean is_drawn = draw_stopped (request, NULL, error);
  petri_world_resume ();
  return is_drawn;
}

static const char *
get_file (void)
{
  const char *file = petri_settings.get_text ("graph.file");

  return file != NULL ? file : DEFAULT_FILE;
}

/* "3" or "3-7" */
static gboolean
parse_range (const char *text, guint64 *first, guint64 *last)
{
  g_auto (GStrv) ends = g_strsplit (text, "-", 2);

  return ends[0] != NULL
         && g_ascii_string_to_unsigned (g_strstrip (ends[0]), 10, 0, G_MAXUINT, first, NULL)
         && g_ascii_string_to_unsigned (g_strstrip (ends[ends[1] != NULL]), 10, *first, G_MAXUINT,
                                        last, NULL);
}

/* A pause that begins as a full one may yet turn out young, unless it @has_ended. */
static gboolean
is_chosen (const PetriPause *pause, gboolean has_ended)
{
  guint64 first, last;

  for (char **item = collections; *item != NULL; item++)
    if (parse_range (*item, &first, &last) ? pause->number >= first && pause->number <= last
        : !has_ended                       ? pause->kind != PETRI_PAUSE_CYCLE
        : g_str_equal (*item, "young")     ? pause->kind == PETRI_PAUSE_YOUNG
                                           : pause->kind == PETRI_PAUSE_FULL)
      return petri_base_classes.object_array != NULL;
  return FALSE;
}

static guint
get_max_pictures (void)
{
  return (guint) petri_settings.get_number ("graph.max-pictures");
}

static gboolean
count_collection_picture (void)
{
  guint limit = get_max_pictures ();

  if (collection_pictures++ == limit)
    g_printerr ("petri: no more collections are drawn, past graph.max-pictures = %u\n", limit);
  return collection_pictures <= limit;
}

/* A picture that fails is reported, and the program goes on. */
static void
report (GError **error)
{
  if (*error != NULL)
    g_printerr ("petri: %s\n", (*error)->message);
  g_clear_error (error);
}

static void
draw_moment (PetriThread *thread, const char *title)
{
  GError *error = NULL;

  petri_world_stop (thread);
  draw_stopped (&(PetriGraphRequest){ get_file () }, title, &error);
  petri_world_resume ();
  report (&error);
}

static void
begin_pause (const PetriPause *pause)
{
  before.is_sketched = is_chosen (pause, FALSE) && collection_pictures <= get_max_pictures ();
  if (before.is_sketched)
    before.canvas = sketch (&(PetriGraphRequest){ get_file () }, pause, &before.error);
}

static void
end_pause (const PetriEvent *event)
{
  const PetriPause *pause = event->pause;
  gboolean is_wanted = is_chosen (pause, TRUE);
  g_autofree char *before_title =
      g_strdup_printf ("Before GC(%u) Pause %s.", pause->number, pause->name);
  g_autofree char *after_title =
      g_strdup_printf ("After GC(%u) Pause %s.", pause->number, pause->name);

  if (before.is_sketched && is_wanted && count_collection_picture ())
    {
      publish (before.canvas, before_title, get_file (), &before.error);
      report (&before.error);
    }
  else if (before.is_sketched)
    petri_acquaintances_settle (FALSE);
  g_clear_pointer (&before.canvas, petri_canvas_free);
  g_clear_error (&before.error);

  if (is_wanted && g_strv_contains (moments, "after-gc") && count_collection_picture ())
    draw_moment (event->thread, after_title);
}

static void
listen (const PetriEvent *event, gpointer data)
{
  static gint has_run_out;

  if (event->kind == PETRI_EVENT_PAUSE_BEGIN)
    begin_pause (event->pause);
  else if (event->kind == PETRI_EVENT_PAUSE_END)
    end_pause (event);
  else if (event->kind == PETRI_EVENT_EXIT)
    draw_moment (event->thread, "At exit.");
  else if (g_atomic_int_compare_and_exchange (&has_run_out, FALSE, TRUE))
    {
      g_autofree char *title = g_strdup_printf ("At OutOfMemoryError: %s.", event->message);

      draw_moment (event->thread, title);
    }
}

static gboolean
read_collections (const PetriSettingsReader *settings, GError **error)
{
  guint64 first, last;

  g_autofree char *text = g_ascii_strdown (settings->get_text ("graph.collections"), -1);
  collections = g_strsplit (text, ",", -1);
  for (char **item = collections; *item != NULL; item++)
    if (!g_str_equal (g_strstrip (*item), "young") && !g_str_equal (*item, "full")
        && !parse_range (*item, &first, &last))
      return petri_config_fail (
          error, settings->get_origin ("graph.collections"),
          "graph.collections cannot have \"%s\": list young, full, numbers and "
          "ranges such as 3-7",
          *item);
  return TRUE;
}

static guint32
choose_events (void)
{
  static const struct
  {
    const char *moment;
    PetriEventKind kind;
  } events[] = { { "exit", PETRI_EVENT_EXIT },
                 { "oom", PETRI_EVENT_OUT_OF_MEMORY },
                 { "before-gc", PETRI_EVENT_PAUSE_BEGIN },
                 { "before-gc", PETRI_EVENT_PAUSE_END },
                 { "after-gc", PETRI_EVENT_PAUSE_END } };
  guint32 kinds = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (events); i++)
    if (g_strv_contains (moments, events[i].moment))
      kinds |= PETRI_EVENT_BIT (events[i].kind);
  return kinds;
}

static gboolean
start (const PetriObserverHost *host, GError **error)
{
  g_autofree char *first_file = petri_file_name_expand (get_file (), 1);

  moments = host->settings->get_list ("graph.when");
  if (choose_events () != 0 && !petri_picture_check_path (first_file, error))
    return FALSE;
  host->subscribe (choose_events (), listen, NULL);
  return read_collections (host->settings, error);
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriSetting settings[] = {
    { "graph.file", PETRI_SETTING_PATH, NULL,
      "The picture: .dot, .svg, .png or .pdf, where %n numbers several; default: " DEFAULT_FILE },
    { "graph.when", PETRI_SETTING_CHOICE_LIST, "exit", "When to draw, besides calls of petri.Heap",
      .choices = "exit oom before-gc after-gc never" },
    { "graph.view", PETRI_SETTING_CHOICE, "objects", "What to draw", .choices = PETRI_VIEW_NAMES },
    { "graph.root", PETRI_SETTING_TEXT, NULL,
      "A static field, a class or a loader's name; default: the program's roots" },
    { "graph.max-nodes", PETRI_SETTING_INTEGER, NULL,
      "The most nodes in a picture; default: 25 in an image, 200 in DOT", 1, 10000000 },
    { "graph.max-elements", PETRI_SETTING_INTEGER, "16",
      "The most references drawn from one array or collection", 1, G_MAXINT32 },
    { "graph.fold", PETRI_SETTING_BOOLEAN, "true", "Hide the JDK's own roots and inner objects" },
    { "graph.collections", PETRI_SETTING_TEXT, "young, full",
      "The collections to draw: young, full, and numbers or ranges as in the log" },
    { "graph.max-pictures", PETRI_SETTING_INTEGER, "100", "The most pictures of collections", 1,
      G_MAXINT32 },
    { NULL },
  };
  static const PetriGraphInterface interface = { { start }, draw_heap, draw_dump };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_OBSERVER,
    .name = "graph",
    .summary =
        "Draws the heap with Graphviz: objects, classes, dominators, paths, loaders, threads",
    .settings = settings,
    .interface = &interface,
  };
  return &plugin;
}
