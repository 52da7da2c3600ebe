/* Puts a recording and the files of page/ together into one HTML file. */
#include "replay.h"

#include <petri/output-files.h>
#include <petri/readable-text.h>
#include <petri/registry.h>

/* A recording over this size is written again with coarser maps. */
#define BUDGET 9500000
#define COARSEST 128

/* The page reads a recording of this format only. */
#define RUN_START "<script type=\"application/json\" class=\"run\">"
#define FORMAT "{\"format\":1,"
#define SCRIPT_END "</script>\n"

static void
append_steps (GString *json, const GArray *steps, guint coarseness)
{
  const PetriFrameOfHeap *previous = NULL;

  g_string_append (json, ",\"steps\":[");
  for (const PetriStep *step = (PetriStep *) steps->data;
       step < (PetriStep *) steps->data + steps->len; step++)
    {
      g_string_append_printf (petri_next_element (json), "\n[%s,", step->facts);
      petri_frame_append (json, step->before, previous, coarseness);
      if (step->after != NULL)
        petri_frame_append (g_string_append_c (json, ','), step->after, step->before, coarseness);
      g_string_append_c (json, ']');
      previous = step->after;
    }
  g_string_append_c (json, ']');
}

/* In JSON, < occurs only within strings. */
static void
append_loader_trace (GString *json, const PetriRecording *recording)
{
  g_autofree char *readable = petri_text_dup_readable (recording->loader_trace);
  g_autoptr (GString) lines = g_string_new (g_strchomp (readable));

  g_string_replace (lines, "<", "\\u003c", 0);
  g_strdelimit (lines->str, "\n", ',');
  g_string_append_printf (json, ",\"loaderTrace\":[%s],\"isTraceCut\":%d", lines->str,
                          recording->is_trace_cut);
}

static GString *
describe_run (const PetriRecording *recording, const char *path, guint coarseness)
{
  g_autofree char *name = g_path_get_basename (path);
  GString *json = g_string_new (FORMAT);

  g_string_append_printf (
      json, "\"name\":%d,\"collector\":%d,\"maximum\":%zu,\"omitted\":%u,\"colours\":[",
      petri_texts_add (name), petri_texts_add (petri_settings.get_text ("heap.collector")),
      petri_heap.host->maximum_size / 1024, recording->omitted_pauses);
  for (PetriAreaRole role = PETRI_AREA_FREE; role <= PETRI_AREA_HUMONGOUS; role++)
    petri_append_json_text (petri_next_element (json), petri_area_role_get_colour (role));
  g_string_append_c (json, ']');
  append_steps (json, recording->steps, coarseness);
  append_loader_trace (json, recording);
  petri_texts_append_all (g_string_append (json, ",\"texts\":"));
  return g_string_append_c (json, '}');
}

static gboolean
append_file (GString *page, const char *before, const char *name, const char *after, GError **error)
{
  g_autofree char *path =
      g_build_filename (petri_registry_get_installation (), "lib/petri/replay", name, NULL);
  g_autofree char *text = NULL;

  if (!g_file_get_contents (path, &text, NULL, error))
    return FALSE;
  g_string_append_printf (page, "%s%s%s", before, text, after);
  return TRUE;
}

gboolean
petri_page_write (const PetriRecording *recording, const char *path, GError **error)
{
  static const char *const scripts[] = { "elements.js", "recording.js", "heap.js", "loaders.js",
                                         "player.js" };
  g_autoptr (GString) page = g_string_new (NULL);
  g_autoptr (GString) run = describe_run (recording, path, 1);

  for (guint coarseness = 2; run->len > BUDGET && coarseness <= COARSEST; coarseness *= 2)
    {
      g_string_free (run, TRUE);
      run = describe_run (recording, path, coarseness);
    }
  if (!append_file (page, "", "page.html", "", error)
      || !append_file (page, "<style>\n", "page.css", "</style>\n", error))
    return FALSE;
  g_string_append_printf (page, RUN_START "%s" SCRIPT_END, run->str);
  if (recording->other_run != NULL)
    g_string_append_printf (page, RUN_START "%s" SCRIPT_END, recording->other_run);
  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    if (!append_file (page, "<script>\n", scripts[i], SCRIPT_END, error))
      return FALSE;
  return petri_write_text (path, page->str, error);
}

char *
petri_page_read_run (const char *path, GError **error)
{
  g_autofree char *page = NULL;

  if (!g_file_get_contents (path, &page, NULL, error))
    return NULL;

  const char *start = strstr (page, RUN_START FORMAT);
  const char *end = start != NULL ? strchr (start += strlen (RUN_START), '<') : NULL;
  if (end != NULL && g_str_has_prefix (end, "</script>"))
    return g_strndup (start, (gsize) (end - start));
  g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
               "%s is not a whole page that replay.file has written", path);
  return NULL;
}
