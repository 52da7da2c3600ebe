/* The trace as JSON Lines. There are millions, so they are made without printf (). */
#include "trace.h"

#include <petri/output-files.h>
#include <petri/readable-text.h>

#define BUFFER_SIZE (1 << 20)

static char *path;
static FILE *file;
static GString *text;
static GPtrArray *site_texts; /* by index: the members "class" and "site" */
static int failure;

#define ADD(literal) g_string_append_len (text, literal, sizeof (literal) - 1)

gboolean
petri_lines_open (const char *name, GError **error)
{
  path = g_strdup (name);
  file = fopen (path, "we");
  text = g_string_sized_new (BUFFER_SIZE);
  site_texts = g_ptr_array_new ();
  return file != NULL || petri_fail_to_write (path, error);
}

static void
flush (void)
{
  if (failure == 0 && fwrite (text->str, 1, text->len, file) < text->len)
    failure = errno;
  g_string_truncate (text, 0);
}

static void
add_number (guint64 number)
{
  char digits[20], *first = digits + sizeof digits;

  do
    *--first = (char) ('0' + number % 10);
  while ((number /= 10) != 0);
  g_string_append_len (text, first, digits + sizeof digits - first);
}

static void
add_object_and_time (guint64 object, guint64 time)
{
  add_number (object);
  ADD (",\"time\":");
  add_number (time);
}

static void
end_line (void)
{
  ADD ("}\n");
  if (text->len >= BUFFER_SIZE)
    flush ();
}

static const char *
get_site_text (const PetriSite *site)
{
  if (site->index >= site_texts->len)
    g_ptr_array_set_size (site_texts, (gint) site->index + 1);
  if (site_texts->pdata[site->index] == NULL)
    {
      GString *members = g_string_new (",\"class\":");

      petri_append_json_text (members, site->class_name);
      petri_append_json_text (g_string_append (members, ",\"site\":"), site->frame);
      g_string_replace (members, "\\u003c", "<", 0);
      site_texts->pdata[site->index] = g_string_free (members, FALSE);
    }
  return site_texts->pdata[site->index];
}

void
petri_lines_add_allocation (guint64 object, const PetriSite *site, gsize size, guint64 thread)
{
  ADD ("{\"event\":\"allocate\",\"object\":");
  add_object_and_time (object, petri_trace_time);
  g_string_append (text, get_site_text (site));
  ADD (",\"bytes\":");
  add_number (size);
  ADD (",\"thread\":");
  add_number (thread);
  end_line ();
}

void
petri_lines_add_store (guint64 object, gsize offset, guint64 value)
{
  ADD ("{\"event\":\"store\",\"object\":");
  add_object_and_time (object, petri_trace_time);
  ADD (",\"offset\":");
  add_number (offset);
  ADD (",\"value\":");
  add_number (value);
  end_line ();
}

void
petri_lines_add_death (guint64 object, guint64 time, gboolean is_at_exit)
{
  ADD ("{\"event\":\"die\",\"object\":");
  add_object_and_time (object, time);
  if (is_at_exit)
    ADD (",\"at_exit\":true");
  end_line ();
}

void
petri_lines_close (void)
{
  flush ();
  if (fclose (file) != 0 && failure == 0)
    failure = errno;
  if (failure != 0)
    g_printerr ("petri: the trace %s is incomplete: %s\n", path, g_strerror (failure));
}
