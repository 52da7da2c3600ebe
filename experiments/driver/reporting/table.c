/* Tables of text. */
#include "table.h"

#include <stdio.h>

struct PetriTable
{
  GByteArray *is_numeric; /* for each column */
  GPtrArray *cells;       /* the titles, then the rows */
};

PetriTable *
petri_table_new (void)
{
  PetriTable *self = g_new (PetriTable, 1);
  *self = (PetriTable){ g_byte_array_new (), g_ptr_array_new_with_free_func (g_free) };
  return self;
}

void
petri_table_free (PetriTable *self)
{
  g_byte_array_unref (self->is_numeric);
  g_ptr_array_unref (self->cells);
  g_free (self);
}

char *
petri_text_make_printable (const char *text)
{
  char *printable = g_utf8_make_valid (text, -1);
  for (char *at = printable; *at != '\0'; at++)
    if (g_ascii_iscntrl (*at))
      *at = ' ';
  return printable;
}

void
petri_table_add_column (PetriTable *self, const char *title, gboolean is_numeric)
{
  g_byte_array_append (self->is_numeric, &(guint8){ is_numeric }, 1);
  petri_table_add (self, "%s", title);
}

void
petri_table_add (PetriTable *self, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_ptr_array_add (self->cells, petri_text_make_printable (text));
}

void
petri_json_print (JsonBuilder *builder)
{
  g_autoptr (JsonNode) root = json_builder_get_root (builder);
  g_autofree char *text = json_to_string (root, TRUE);
  puts (text);
}

static void
print_json (const PetriTable *self)
{
  g_autoptr (JsonBuilder) json = json_builder_new ();
  guint columns = self->is_numeric->len;

  json_builder_begin_array (json);
  for (guint row = columns; row < self->cells->len; row += columns)
    {
      json_builder_begin_object (json);
      for (guint column = 0; column < columns; column++)
        {
          const char *cell = self->cells->pdata[row + column];
          json_builder_set_member_name (json, self->cells->pdata[column]);
          if (self->is_numeric->data[column])
            json_builder_add_int_value (json, g_ascii_strtoll (cell, NULL, 10));
          else
            json_builder_add_string_value (json, cell);
        }
      json_builder_end_object (json);
    }
  petri_json_print (json_builder_end_array (json));
}

static void
print_text (const PetriTable *self)
{
  guint columns = self->is_numeric->len;
  g_autofree int *widths = g_new0 (int, columns);
  g_autoptr (GString) line = g_string_new (NULL);

  for (guint i = 0; i < self->cells->len; i++)
    widths[i % columns] = MAX (widths[i % columns], g_utf8_strlen (self->cells->pdata[i], -1));
  for (guint i = 0; i < self->cells->len; i++)
    {
      const char *cell = self->cells->pdata[i];
      int padding = widths[i % columns] - (int) g_utf8_strlen (cell, -1);
      int before = self->is_numeric->data[i % columns] ? padding : 0;
      g_string_append_printf (line, "%*s%s%*s  ", before, "", cell, padding - before, "");
      if (i % columns == columns - 1)
        {
          puts (g_strchomp (line->str));
          g_string_truncate (line, 0);
        }
    }
}

void
petri_table_print (const PetriTable *self, gboolean as_json)
{
  (as_json ? print_json : print_text) (self);
}

void
petri_table_print_markdown (const PetriTable *self)
{
  guint columns = self->is_numeric->len;
  for (guint i = 0; i < self->cells->len; i++)
    {
      g_autoptr (GString) cell = g_string_new (self->cells->pdata[i]);
      g_string_replace (cell, "|", "\\|", 0);
      printf ("| %s %s", cell->str, i % columns == columns - 1 ? "|\n" : "");
      for (guint column = 0; i == columns - 1 && column < columns; column++)
        printf ("|---%s", column == columns - 1 ? "|\n" : "");
    }
}

void
petri_html_append (GString *html, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_markup_vprintf_escaped (format, arguments);
  va_end (arguments);
  g_string_append (html, text);
}

void
petri_table_append_html (const PetriTable *self, GString *html)
{
  guint columns = self->is_numeric->len;

  g_string_append (html, "<div class=\"table\"><table>\n");
  for (guint i = 0; i < self->cells->len; i++)
    {
      const char *tag = i < columns ? "th" : "td";
      g_autofree char *cell = g_markup_escape_text (self->cells->pdata[i], -1);
      g_string_append_printf (html, "%s<%s%s>%s</%s>%s", i % columns == 0 ? "<tr>" : "", tag,
                              self->is_numeric->data[i % columns] ? " class=\"number\"" : "", cell,
                              tag, i % columns == columns - 1 ? "</tr>\n" : "");
    }
  g_string_append (html, "</table></div>\n");
}

/* Each of these sets the right sign in LaTeX's old font encoding as well as in T1. */
static void
append_latex_text (GString *latex, const char *text)
{
  static const char *const commands[][2] = {
    { "\\", "\\textbackslash{}" },  { "^", "\\textasciicircum{}" },
    { "~", "\\textasciitilde{}" },  { "<", "\\textless{}" },
    { ">", "\\textgreater{}" },     { "|", "\\textbar{}" },
    { "`", "\\textasciigrave{}" },  { "'", "\\textquotesingle{}" },
    { "\"", "\\texttt{\\char34}" }, { "±", "$\\pm$" },
  };

  for (const char *at = text; *at != '\0';)
    {
      gsize i = 0;
      while (i < G_N_ELEMENTS (commands) && !g_str_has_prefix (at, commands[i][0]))
        i++;
      if (i < G_N_ELEMENTS (commands))
        g_string_append (latex, commands[i][1]);
      else if (strchr ("#$%&_{}", *at) != NULL)
        g_string_append_printf (latex, "\\%c", *at);
      /* The end of the row before would take these as its own, and -- would become a dash. */
      else if (strchr ("[*", *at) != NULL || (strchr ("-,", *at) != NULL && at[1] == *at))
        g_string_append_printf (latex, "{}%c{}", *at);
      else
        g_string_append_c (latex, *at);
      at += i < G_N_ELEMENTS (commands) ? strlen (commands[i][0]) : 1;
    }
}

char *
petri_table_format_latex (const PetriTable *self)
{
  GString *latex = g_string_new ("% Needs \\usepackage{booktabs}.\n\\begin{tabular}{");
  guint columns = self->is_numeric->len;

  for (guint column = 0; column < columns; column++)
    g_string_append_c (latex, self->is_numeric->data[column] ? 'r' : 'l');
  g_string_append (latex, "}\n\\toprule\n");
  for (guint i = 0; i < self->cells->len; i++)
    {
      append_latex_text (latex, self->cells->pdata[i]);
      g_string_append (latex, i % columns < columns - 1 ? " & " : " \\\\\n");
      g_string_append (latex, i == columns - 1 ? "\\midrule\n" : "");
    }
  g_string_append (latex, "\\bottomrule\n\\end{tabular}\n");
  return g_string_free (latex, FALSE);
}

gboolean
petri_table_is_empty (const PetriTable *self)
{
  return self->cells->len == self->is_numeric->len;
}
