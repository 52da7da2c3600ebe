/* Writes a picture: as DOT, or laid out and rendered by Graphviz. */
#include "layout.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <petri/config.h>

/* Laying out more would take minutes, and nobody could read the result. */
#define MAX_RENDERED_NODES 2000
#define MAX_RENDERED_EDGES 5000

/* Past this many edges, the layout trades beauty for speed. */
#define MANY_EDGES 400

typedef struct
{
  Agraph_t *graph;
  const char *format;
  GBytes *result;
} Job;

static const char *
get_format (const char *path)
{
  static const char *const formats[] = { "dot", "svg", "png", "pdf" };
  const char *dot = strrchr (path, '.');

  for (gsize i = 0; dot != NULL && i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strcasecmp (dot + 1, formats[i]) == 0)
      return formats[i];
  return NULL;
}

static gboolean
fail_to_write (const char *path, GError **error)
{
  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (errno),
               "cannot write the graph %s: %s", path, g_strerror (errno));
  return FALSE;
}

gboolean
petri_picture_check_path (const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  if (get_format (path) == NULL)
    {
      g_set_error (error, PETRI_CONFIG_ERROR, 0,
                   "the graph %s must end in .dot, .svg, .png or .pdf", path);
      return FALSE;
    }
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    errno = EISDIR;
  else if (g_access (path, W_OK) == 0 || (errno == ENOENT && g_access (folder, W_OK | X_OK) == 0))
    return TRUE;
  return fail_to_write (path, error);
}

static GBytes *
write_dot (Agraph_t *graph)
{
  char *text = petri_picture_dup_dot (graph);

  return g_bytes_new_take (text, strlen (text));
}

static gpointer
render (gpointer data)
{
  static GVC_t *context;
  Job *job = data;
  g_autofree char *bytes = NULL;
  gsize length = 0;

  if (context == NULL)
    context = gvContext ();
  petri_picture_fit (job->graph, context);
  if (!petri_picture_lay_out (job->graph, context))
    return NULL;

  /* Not gvRenderData (), whose length has another type from Graphviz 13 on. */
  FILE *stream = open_memstream (&bytes, &length);
  int status = gvRender (context, job->graph, job->format, stream);
  if (fclose (stream) == 0 && status == 0)
    job->result = g_bytes_new (bytes, length);
  gvFreeLayout (context, job->graph);
  return NULL;
}

static GBytes *
make_image (Agraph_t *graph, const char *format, GError **error)
{
  Job job = { graph, format };

  if (agnnodes (graph) > MAX_RENDERED_NODES || agnedges (graph) > MAX_RENDERED_EDGES)
    {
      g_set_error (
          error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
          "the graph has %d nodes and %d edges, and an image may have %d and %d: draw less, "
          "or write a .dot file",
          agnnodes (graph), agnedges (graph), MAX_RENDERED_NODES, MAX_RENDERED_EDGES);
      return NULL;
    }
  if (agnedges (graph) > MANY_EDGES)
    {
      petri_picture_set (graph, "nslimit", "1");
      petri_picture_set (graph, "mclimit", "0.1");
      petri_picture_set (graph, "splines", "line");
    }
  if (g_str_equal (format, "png"))
    petri_picture_set (graph, "size", "80,80");

  /* Graphviz recurses, and a Java thread may have little stack left. */
  g_thread_join (g_thread_new ("graphviz", render, &job));
  if (job.result == NULL)
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                 "Graphviz could not make a .%s file; try .dot", format);
  return job.result;
}

gboolean
petri_picture_write (Agraph_t *graph, const char *path, GError **error)
{
  const char *format = get_format (path);

  g_autoptr (GBytes) bytes =
      g_str_equal (format, "dot") ? write_dot (graph) : make_image (graph, format, error);
  if (bytes == NULL)
    return FALSE;

  FILE *file = fopen (path, "we");
  if (file == NULL)
    return fail_to_write (path, error);

  gboolean is_written =
      fwrite (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 1, file) == 1;
  return (fclose (file) == 0 && is_written) || fail_to_write (path, error);
}
