/* The look of a picture, and the escaping of its texts. */
#include <petri/picture.h>

#include <stdio.h>

#define FONT "DejaVu Sans"
#define CAPTION_COLUMNS 110

Agraph_t *
petri_picture_new (const char *name)
{
  static const struct
  {
    int kind;
    const char *name, *value;
  } defaults[] = {
    { AGRAPH, "rankdir", "LR" },
    { AGRAPH, "fontname", FONT },
    { AGRAPH, "fontsize", "12" },
    { AGRAPH, "nodesep", "0.2" },
    { AGRAPH, "ranksep", "0.3" },
    { AGRAPH, "labeljust", "l" },
    { AGRAPH, "pad", "0.15" },

    { AGRAPH, "newrank", "true" },
    { AGNODE, "shape", "box" },
    { AGNODE, "style", "filled,rounded" },
    { AGNODE, "fontname", FONT },
    { AGNODE, "fontsize", "12" },
    { AGNODE, "color", "#44546a" },
    { AGEDGE, "fontname", FONT },
    { AGEDGE, "fontsize", "11" },
    { AGEDGE, "color", "#44546a" },
    { AGEDGE, "arrowsize", "0.7" },
  };
  Agraph_t *graph = agopen ((char *) name, Agdirected, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (defaults); i++)
    agattr (graph, defaults[i].kind, (char *) defaults[i].name, (char *) defaults[i].value);
  return graph;
}

/* Graphviz gives a meaning to backslashes and, in a label, to entities such as &lt;. */
static GString *
escape (const char *text, gboolean is_label, const char *newline)
{
  GString *escaped = g_string_new (NULL);

  for (; *text != '\0'; text++)
    if (*text == '\\' || *text == '\n')
      g_string_append (escaped, *text == '\\' ? "\\\\" : newline);
    else if (*text == '&' && is_label)
      g_string_append (escaped, "&amp;");
    else
      g_string_append_c (escaped, *text);
  return escaped;
}

void
petri_picture_set (gpointer element, const char *name, const char *text)
{
  g_autoptr (GString) escaped =
      escape (text, g_str_equal (name, "label"), AGTYPE (element) == AGRAPH ? "\\l" : "\\n");

  agsafeset (element, (char *) name, escaped->str, "");
}

void
petri_picture_set_number (gpointer element, const char *name, guint64 number)
{
  g_autofree char *text = g_strdup_printf ("%lu", number);

  petri_picture_set (element, name, text);
}

void
petri_picture_set_caption (Agraph_t *graph, const char *text)
{
  g_autofree char *broken = g_strdup (text);
  char *line = broken, *space = NULL;

  for (char *next = broken; *next != '\0'; next++)
    {
      if (*next == ' ' || *next == '\n')
        space = next;
      if (space != NULL && (*next == '\n' || next - line > CAPTION_COLUMNS))
        {
          *space = '\n';
          line = space + 1;
          space = NULL;
        }
    }
  petri_picture_set (graph, "label", broken);
}

void
petri_picture_set_table (Agnode_t *node, const char *rows)
{
  g_autofree char *table = g_strdup_printf (
      "<table border=\"0\" cellborder=\"1\" cellspacing=\"0\" cellpadding=\"4\">%s</table>", rows);

  /* The copy is left for agclose (): agstrfree () differs between versions of Graphviz. */
  agsafeset (node, "label", agstrdup_html (agraphof (node), table), "");
  petri_picture_set (node, "shape", "plain");
  petri_picture_set (node, "style", "solid");
}

char *
petri_picture_dup_dot (Agraph_t *graph)
{
  char *text = NULL;
  gsize length = 0;
  FILE *stream = open_memstream (&text, &length);

  agwrite (graph, stream);
  (void) fclose (stream);
  return text;
}

void
petri_picture_add_line (Agnode_t *node, const char *format, ...)
{
  va_list arguments;

  if (node == NULL)
    return;
  va_start (arguments, format);
  g_autofree char *line = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autoptr (GString) escaped = escape (line, TRUE, "\\n");
  g_autofree char *label = g_strconcat (agget (node, "label"), "\\n", escaped->str, NULL);
  agset (node, "label", label);
}
